#include "gpu/cost_model.hpp"

#include "backends/host/copy.hpp"
#include "gpu/thresholds.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

constexpr uint64_t line_bytes = 64;

double real(uint64_t value) {
    return static_cast<double>(value);
}

double ns(uint64_t picoseconds) {
    return real(picoseconds) / 1000;
}

double percent(uint64_t value) {
    return real(value) / 100;
}

// The host side, as the link sees it.
struct Layout {
    double bytes, rows, slices;
    double runs;    // of adjacent bytes
    double traffic; // in whole cache lines
    uint64_t row_bytes, run_bytes;
    uint64_t step;      // from one run to the next; 0 if there is only one
    uint64_t alignment; // of the rows' starts, up to a line
};

Layout layout_of(const Transfer &transfer, const Side &side) {
    uint64_t run = transfer.row_bytes, step = 0;
    for (uint32_t pass = 0; pass < transfer.rank && step == 0; ++pass) {
        uint32_t next = transfer.rank;
        for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
            const uint64_t stride = magnitude(side.stride[axis]);
            if (stride >= run && (next == transfer.rank || stride < magnitude(side.stride[next])))
                next = axis;
        }
        if (next == transfer.rank)
            break;
        if (magnitude(side.stride[next]) == run)
            run *= transfer.extent[next];
        else
            step = magnitude(side.stride[next]);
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

double slice_cost(const Layout &host, const Thresholds &limits) {
    return host.slices * real(limits.engine_slice_ns);
}

double pages_a_run(const Layout &host) {
    return std::min(real(host.step) / 4096, 1.0);
}

bool shares_lines(const Layout &host) {
    return host.step < host.run_bytes + line_bytes;
}

// Rows a multiple of a page apart fall in few of a cache's sets.
bool is_aliased(const Layout &host) {
    return host.step % 4096 == 0;
}

// The bytes of the lines that hold so many, on average over the starts that their alignment allows.
double in_lines(uint64_t bytes, const Layout &host) {
    return real((bytes - 1) / host.alignment * host.alignment + line_bytes);
}

// Reads fetch whole lines. Rows that share one cost a kernel nothing more, and the engine most.
LinkCosts upload_costs(const Layout &host, const Thresholds &limits) {
    const auto fetching = [&](double pieces, uint64_t bytes) {
        return pieces * in_lines(bytes, host) / real(limits.link_bytes_per_ns);
    };
    const double row = host.step < line_bytes
                           ? ns(limits.engine_near_read_ps)
                           : ns(limits.request_ps) + pages_a_run(host) * ns(limits.engine_page_ps);
    const double misses = host.step >= (1 << 20) ? host.runs * ns(limits.engine_far_read_ps) : 0;
    return {
        std::max(fetching(host.rows, host.row_bytes), host.rows * row + slice_cost(host, limits)) +
            misses,
        shares_lines(host)
            ? host.traffic / real(limits.link_bytes_per_ns)
            : std::max(fetching(host.runs, host.run_bytes), host.runs * ns(limits.request_ps))};
}

// Every run is a write of its own, and a kernel's narrow ones are slower than the engine's.
LinkCosts download_costs(const Layout &host, const Thresholds &limits) {
    const double link = host.bytes / real(limits.link_bytes_per_ns);
    const auto write = [&](double bytes) {
        return ns(limits.engine_write_ps) + bytes * ns(limits.write_byte_ps);
    };
    const bool splits_lines = host.run_bytes > host.row_bytes && host.alignment < line_bytes;
    const double engine_row = write(real(host.row_bytes)) +
                              (splits_lines ? ns(limits.engine_split_ps) : 0) +
                              pages_a_run(host) * ns(limits.engine_page_ps);
    const double kernel_run =
        host.run_bytes == 1 && host.step < 4
            ? ns(limits.kernel_byte_write_ps)
            : write(real(host.run_bytes)) * percent(limits.kernel_write_percent);
    const double aliased = is_aliased(host) ? ns(limits.aliased_write_ps) : 0;
    return {std::max(link, host.rows * engine_row + slice_cost(host, limits)),
            std::max(link, host.step != 0 ? host.runs * (kernel_run + aliased) : 0)};
}

double one_thread_ns(const Layout &host, bool uploads, const Thresholds &limits) {
    const double touched =
        shares_lines(host) ? host.traffic : host.runs * in_lines(host.run_bytes, host);
    const double lines = touched / line_bytes;
    return lines * ns(uploads ? limits.thread_read_ps : limits.thread_write_ps) +
           std::max(lines - real(limits.thread_cached_lines), 0.0) * ns(limits.thread_miss_ps) +
           host.runs * pages_a_run(host) *
               ns(limits.thread_page_ps + (is_aliased(host) ? limits.thread_aliased_ps : 0));
}

void add_staging(LinkCosts &costs, const Layout &host, bool uploads, uint32_t max_host_threads) {
    const Thresholds &limits = thresholds();
    const unsigned threads = staging_threads(static_cast<uint64_t>(host.bytes),
                                             static_cast<uint64_t>(host.traffic), max_host_threads);
    costs.packing_ns = one_thread_ns(host, uploads, limits) / threads;
    costs.link_ns = host.bytes / real(limits.link_bytes_per_ns);
    costs.staged_ns =
        real(limits.staging_start_ns) + costs.packing_ns +
        costs.link_ns * percent(uploads ? limits.staged_up_percent : limits.staged_down_percent);
}

} // namespace

bool staging_beats_engine(const LinkCosts &costs) noexcept {
    const Thresholds &limits = thresholds();
    return costs.staged_ns * percent(limits.staging_margin_percent) +
               real(limits.staging_margin_ns) <
           costs.engine_ns;
}

double direct_share(const LinkCosts &costs, double direct_ns, bool late) noexcept {
    const Thresholds &limits = thresholds();
    // About half of the packed bytes cross while threads are still at work.
    const double link_idle = std::max(costs.packing_ns - costs.link_ns / 2, 0.0);
    const double delay = late ? real(limits.late_workers_ns) : 0;
    const double share =
        (link_idle * percent(limits.direct_percent) + delay) / (link_idle + direct_ns);
    const double saved = (1 - share) * (direct_ns - costs.link_ns);
    return late && (share >= 1 || saved < real(limits.staging_start_ns)) ? 1 : share;
}

unsigned staging_threads(uint64_t bytes, uint64_t host_traffic,
                         uint32_t max_host_threads) noexcept {
    return host::threads_for(bytes, (bytes + host_traffic) * thresholds().staged_weight,
                             max_host_threads);
}

LinkCosts link_costs(const Transfer &transfer, uint64_t engine_calls,
                     uint32_t max_host_threads) noexcept {
    const Thresholds &limits = thresholds();
    const bool uploads = is_host(transfer.src);
    const Layout host = layout_of(transfer, uploads ? transfer.src : transfer.dst);
    LinkCosts costs = uploads ? upload_costs(host, limits) : download_costs(host, limits);
    costs.engine_ns += real(engine_calls - 1) * real(limits.engine_call_ns);
    costs.kernel_ns =
        costs.kernel_ns * percent(limits.kernel_link_percent) + real(limits.kernel_start_ns);

    // Counting threads may read the CPU quota, so it waits until staging stands a chance.
    if (std::min(costs.engine_ns, costs.kernel_ns) > real(limits.staging_start_ns))
        add_staging(costs, host, uploads, max_host_threads);
    return costs;
}

} // namespace pitchcopy::cuda
