#include "gpu/cost_model.hpp"

#include "backends/host/copy.hpp"
#include "backends/host/thresholds.hpp"
#include "core/split.hpp"
#include "gpu/pitched_calls.hpp"
#include "threads/task_group.hpp"

#include <algorithm>

namespace pitchcopy::gpu {
namespace {

constexpr uint64_t line_bytes = 64; // the host's cache line, and what one PCIe read fetches

double real(uint64_t value) {
    return static_cast<double>(value);
}

double ns(uint64_t picoseconds) {
    return real(picoseconds) / 1000;
}

double percent(uint64_t value) {
    return real(value) / 100;
}

// How a transfer's rows lie in host memory. A run is a stretch of adjacent bytes: one row, or
// several that touch.
struct HostLayout {
    double bytes, rows, slices, runs;
    double traffic; // bytes of the cache lines that it touches
    uint64_t row_bytes, run_bytes;
    uint64_t step;      // from one run to the next; 0 if there is only one
    uint64_t alignment; // of the rows' starts, up to a cache line
};

HostLayout layout_of(const Transfer &transfer, const Side &side) {
    uint64_t run = transfer.row_bytes, step = 0;
    for (const uint32_t axis : axes_by_stride(transfer, side)) {
        const uint64_t stride = magnitude(side.stride[axis]);
        if (stride == run)
            run *= transfer.extent[axis];
        if (stride > run) {
            step = stride;
            break;
        }
    }
    const uint64_t rows = rows_per_copy(transfer) * transfer.count;
    const uint64_t bits =
        side.address | (run != transfer.row_bytes ? transfer.row_bytes : 0) | step | line_bytes;
    const double bytes = real(rows * transfer.row_bytes);
    return {bytes,
            real(rows),
            transfer.rank > 1 ? real(rows) / real(transfer.extent[0]) : 0,
            bytes / real(run),
            real(host::traffic(transfer, side)),
            transfer.row_bytes,
            run,
            step,
            bits & -bits};
}

HostLayout host_layout_of(const Transfer &transfer) {
    return layout_of(transfer, is_host(transfer.src) ? transfer.src : transfer.dst);
}

double slice_cost(const HostLayout &host) {
    return host.slices * real(thresholds().engine_slice_ns);
}

double pages_a_run(const HostLayout &host) {
    return std::min(real(host.step) / 4096, 1.0);
}

bool runs_share_lines(const HostLayout &host) {
    return host.step < host.run_bytes + line_bytes;
}

// Rows a multiple of a page apart fall in few of a cache's sets.
bool is_aliased(const HostLayout &host) {
    return host.step % 4096 == 0;
}

// The bytes of the cache lines that hold `bytes`, on average over the starts that are possible.
double in_whole_lines(uint64_t bytes, const HostLayout &host) {
    return real((bytes - 1) / host.alignment * host.alignment + line_bytes);
}

// Reads fetch whole lines. Rows that share one cost a kernel nothing more, and the engine most.
DirectCosts upload_costs(const HostLayout &host, double bytes_per_ns, double packet_scale) {
    const Thresholds &limits = thresholds();
    const auto fetching = [&](double pieces, uint64_t bytes) {
        return pieces * in_whole_lines(bytes, host) / bytes_per_ns;
    };
    const double request = ns(limits.request_ps) * packet_scale;
    const double row = host.step < line_bytes
                           ? ns(limits.engine_near_read_ps) * packet_scale
                           : request + pages_a_run(host) * ns(limits.engine_page_ps);
    const double misses = host.step >= (1 << 20) ? host.runs * ns(limits.engine_far_read_ps) : 0;
    return {std::max(fetching(host.rows, host.row_bytes), host.rows * row + slice_cost(host)) +
                misses,
            runs_share_lines(host)
                ? host.traffic / bytes_per_ns
                : std::max(fetching(host.runs, host.run_bytes), host.runs * request)};
}

// Every run is a PCIe write of its own, and a kernel's narrow ones are slower than the engine's.
DirectCosts download_costs(const HostLayout &host, double bytes_per_ns, double packet_scale) {
    const Thresholds &limits = thresholds();
    const double dense = host.bytes / bytes_per_ns;
    const auto write = [&](uint64_t bytes) {
        return (ns(limits.engine_write_ps) + real(bytes) * ns(limits.write_byte_ps)) * packet_scale;
    };
    const bool splits_lines = host.run_bytes > host.row_bytes && host.alignment < line_bytes;
    const double engine_row = write(host.row_bytes) +
                              (splits_lines ? ns(limits.engine_split_ps) : 0) +
                              pages_a_run(host) * ns(limits.engine_page_ps);
    const double kernel_run = host.run_bytes == 1 && host.step < 4
                                  ? ns(limits.kernel_byte_write_ps) * packet_scale
                                  : write(host.run_bytes) * percent(limits.kernel_write_percent);
    const double aliased = is_aliased(host) ? ns(limits.aliased_write_ps) : 0;
    return {std::max(dense, host.rows * engine_row + slice_cost(host)),
            std::max(dense, host.step != 0 ? host.runs * (kernel_run + aliased) : 0)};
}

// One CPU thread's time to read, or to write, the host side.
double one_thread_ns(const HostLayout &host, bool reads) {
    const Thresholds &limits = thresholds();
    const double touched =
        runs_share_lines(host) ? host.traffic : host.runs * in_whole_lines(host.run_bytes, host);
    const double lines = touched / line_bytes;
    return lines * ns(reads ? limits.thread_read_ps : limits.thread_write_ps) +
           std::max(lines - real(limits.thread_cached_lines), 0.0) * ns(limits.thread_miss_ps) +
           host.runs * pages_a_run(host) *
               ns(limits.thread_page_ps + (is_aliased(host) ? limits.thread_aliased_ps : 0));
}

// The caller works alone until the other threads have woken.
double with_threads_ns(double alone_ns, unsigned threads) {
    const double head_start = std::min(alone_ns, real(thresholds().worker_wake_ns));
    return head_start + (alone_ns - head_start) / threads;
}

// The driver's copies of pageable memory run on one CPU thread. After a pause, that moves about 5
// bytes a nanosecond to the device and 7.5 from it. A row costs it about 12 ns, 60 in a 3D copy,
// and 250 if it is wider than 16 bytes and no multiple of that.
double driver_pageable_ns(const Transfer &transfer) {
    const double rows = real(rows_per_copy(transfer) * transfer.count);
    const bool is_odd = transfer.row_bytes > 16 && transfer.row_bytes % 16 != 0;
    const double row_ns = is_odd ? 250 : transfer.rank > 1 ? 60 : 12;
    return real(total_bytes(transfer)) / (is_host(transfer.src) ? 5 : 7.5) + rows * row_ns;
}

// Packing and PCIe overlap, so the slower sets the pace, and about half of the other shows.
double staged_pageable_ns(const Transfer &transfer, const RouteInputs &inputs) {
    const HostLayout host = host_layout_of(transfer);
    const bool uploads = is_host(transfer.src);
    const unsigned threads = staging_threads(static_cast<uint64_t>(host.bytes),
                                             static_cast<uint64_t>(host.traffic), !uploads, inputs);
    const double packing = with_threads_ns(one_thread_ns(host, uploads), threads);
    const double pcie = host.bytes / inputs.device->interconnect_bytes_per_ns;
    return real(thresholds().staging_start_ns) + std::max(packing, pcie) +
           std::min(packing, pcie) / 2;
}

// Within a device, the engine's pitched copy reaches about half of the memory's speed, and takes
// at least 0.6 ns a row. A kernel runs at the speed of memory, in whole 32-byte sectors.
double within_device_ns(const Transfer &transfer, Route route, const DeviceProfile &device) {
    const double rows = real(rows_per_copy(transfer) * transfer.count);
    const double dense = 2 * real(total_bytes(transfer)) / device.memory_bytes_per_ns;
    if (route == Route::engine)
        return transfer.rank == 0 ? dense : std::max(2 * dense, 0.6 * rows);
    const auto touched = [&](const Side &side) { return real(host::traffic(transfer, side)); };
    return (touched(transfer.dst) + touched(transfer.src)) / device.memory_bytes_per_ns;
}

} // namespace

[[gnu::noinline]] DirectCosts direct_costs(const Transfer &transfer, uint64_t engine_calls,
                                           const DeviceProfile &device) noexcept {
    const Thresholds &limits = thresholds();
    const double rate = device.interconnect_bytes_per_ns;
    const double packet_scale = real(limits.measured_pcie_bytes_per_ns) / rate;
    const HostLayout host = host_layout_of(transfer);
    const DirectCosts costs = is_host(transfer.src) ? upload_costs(host, rate, packet_scale)
                                                    : download_costs(host, rate, packet_scale);
    return {costs.engine_ns + real(engine_calls - 1) * real(limits.engine_call_ns),
            costs.kernel_ns * percent(limits.kernel_pcie_percent) + real(limits.kernel_start_ns)};
}

[[gnu::noinline]] double staged_ns(const Transfer &transfer, const RouteInputs &inputs) noexcept {
    const Thresholds &limits = thresholds();
    const bool uploads = is_host(transfer.src);
    const HostLayout host = host_layout_of(transfer);
    const unsigned threads = staging_threads(static_cast<uint64_t>(host.bytes),
                                             static_cast<uint64_t>(host.traffic), !uploads, inputs);
    return real(limits.staging_start_ns) + with_threads_ns(one_thread_ns(host, uploads), threads) +
           host.bytes / inputs.device->interconnect_bytes_per_ns *
               percent(uploads ? limits.staged_up_percent : limits.staged_down_percent);
}

unsigned staging_threads(uint64_t bytes, uint64_t host_traffic, bool downloads,
                         const RouteInputs &inputs) noexcept {
    const Thresholds &limits = thresholds();
    const uint64_t traffic = bytes + host_traffic;
    const uint64_t least_traffic =
        downloads ? limits.download_workers_from_traffic : limits.workers_from_traffic;
    if (bytes < host::threshold::threaded_bytes || traffic < least_traffic)
        return 1;
    const uint64_t cap =
        inputs.max_host_threads != 0 ? inputs.max_host_threads : limits.default_threads;
    return static_cast<unsigned>(std::min<uint64_t>(
        {traffic / limits.traffic_per_worker + 1, cap, inputs.cpus, threads::max_threads}));
}

double estimated_ns(const Transfer &transfer, Route route, const RouteInputs &inputs) noexcept {
    const DeviceProfile &device = *inputs.device;
    if (route == Route::staged)
        return has_pageable(transfer) ? staged_pageable_ns(transfer, inputs)
                                      : staged_ns(transfer, inputs);
    if (route == Route::host) {
        const uint64_t traffic =
            host::traffic(transfer, transfer.dst) + host::traffic(transfer, transfer.src);
        const double alone = (one_thread_ns(layout_of(transfer, transfer.src), true) +
                              one_thread_ns(layout_of(transfer, transfer.dst), false));
        return with_threads_ns(alone,
                               staging_threads(total_bytes(transfer), traffic, false, inputs));
    }
    const uint64_t calls =
        route == Route::engine ? count_pitched_calls(transfer, device.max_pitch) : 1;
    const double further_calls = real(calls - 1) * real(thresholds().engine_call_ns);
    if (has_pageable(transfer) || is_host_to_host(transfer))
        return driver_pageable_ns(transfer) + further_calls;
    if (!is_host(transfer.dst) && !is_host(transfer.src))
        return within_device_ns(transfer, route, device) + further_calls;
    const DirectCosts costs = direct_costs(transfer, calls, device);
    return route == Route::engine ? costs.engine_ns : costs.kernel_ns;
}

} // namespace pitchcopy::gpu
