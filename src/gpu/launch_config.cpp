#include "gpu/launch_config.hpp"

#include "gpu/tiling.hpp"

#include <algorithm>
#include <new>

namespace pitchcopy::gpu {
namespace {

using kernels::Body;
using kernels::Kernel;

// The least that the GPU reads from its memory.
constexpr uint64_t device_sector_bytes = 32;

// The bits in which rows' addresses may differ from the first's.
uint64_t varying_bits(const Transfer &transfer, const Side &side) {
    uint64_t bits = 0;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        bits |= static_cast<uint64_t>(side.stride[axis]);
    if (side.offsets == nullptr)
        return bits;
#pragma GCC unroll 8
    for (uint64_t copy = 0; copy < transfer.count; ++copy)
        bits |= side.offsets[copy];
    return bits;
}

bool is_near(const Transfer &transfer, const Side &side) {
    const ByteRange span = byte_range(transfer, side);
    return span.end - span.begin <= INT32_MAX;
}

bool is_transposed(const Transfer &transfer) {
    for (uint32_t axis = 1; axis < transfer.rank; ++axis) {
        if (magnitude(transfer.src.stride[axis]) < magnitude(transfer.src.stride[0]))
            return true;
    }
    return false;
}

// Narrow rows that fill at most half of their pitch, on both sides. A tile's stores lie closer in
// time, which helps memory to merge them into its sectors.
bool is_large_and_sparse(const Transfer &transfer) {
    const Thresholds &limits = thresholds();
    const uint64_t pitch =
        std::min(magnitude(transfer.src.stride[0]), magnitude(transfer.dst.stride[0]));
    return transfer.row_bytes <= std::min(pitch / 2, limits.sparse_tile_to_row) &&
           total_bytes(transfer) >= limits.sparse_tile_from_bytes;
}

// Over PCIe every access is a packet, so the host side wants whole words most.
bool wants_tiles(const Transfer &transfer, uint32_t unit) {
    const Thresholds &limits = thresholds();
    const uint64_t row = transfer.row_bytes;
    if (transfer.rank == 0 || total_bytes(transfer) < limits.tile_from_bytes)
        return false;
    if (is_transposed(transfer) && row < (unit < 4 ? limits.tile_to_row : device_sector_bytes))
        return true;
    const bool dense = transfer.dst.stride[0] == static_cast<int64_t>(row);
    if (is_host(transfer.dst)) {
        // A tile writes the ends of its lines unit by unit.
        const uint64_t line = row * transfer.extent[0];
        const bool few_ends = line % 16 == 0 || line >= limits.pcie_tile_from_line;
        return dense && few_ends && unit < 4 && row < limits.pcie_tile_to_row;
    }
    const bool close = magnitude(transfer.src.stride[0]) <= row + limits.tile_gap;
    if (is_host(transfer.src))
        return close && unit <= 4 && row < limits.tile_to_row;
    // A row of one word is already one load, so a tile pays only if it skips little.
    const bool gathers = row > unit || magnitude(transfer.src.stride[0]) * unit <= 2;
    const uint64_t to_row = close ? limits.tile_to_row : limits.realigned_from_row;
    return (dense && gathers && unit < 4 && row < to_row) || is_large_and_sparse(transfer);
}

Body body_for(const Transfer &transfer, uint32_t unit) {
    if (forced().body)
        return *forced().body;
    if (wants_tiles(transfer, unit))
        return Body::tile;
    const Thresholds &limits = thresholds();
    const uint64_t row = transfer.row_bytes;
    const bool to_host = is_host(transfer.dst);
    const bool from_host = is_host(transfer.src);
    const bool realigned =
        to_host     ? unit < 4 && row >= limits.pcie_realigned_from_row
        : from_host ? unit < 16 && row >= limits.realigned_from_row
                    : unit <= limits.realigned_to_unit && row >= limits.realigned_from_row * unit;
    return realigned ? Body::realigned : Body::vectorized;
}

// PC_KERNELS lists, for each word size from 1 to 16 bytes, the vectorized kernels (shallow, deep,
// far) and then the tile kernel; and after those the realigned ones (shallow, deep, far).
Kernel kernel_for(const kernels::CopyDescriptor &desc, bool deep, bool near) {
    const auto of_unit = static_cast<uint32_t>(std::countr_zero(desc.unit)) * 4;
    static_assert(static_cast<uint32_t>(Kernel::tile16) == 4 * 4 + 3);
    static_assert(static_cast<uint32_t>(Kernel::vectorized1_deep) == 1 &&
                  static_cast<uint32_t>(Kernel::vectorized1_far) == 2);
    static_assert(static_cast<uint32_t>(Kernel::realigned_far) ==
                  static_cast<uint32_t>(Kernel::realigned_shallow) + 2);
    if (desc.body == Body::tile)
        return static_cast<Kernel>(of_unit + 3);
    const uint32_t first =
        desc.body == Body::realigned ? static_cast<uint32_t>(Kernel::realigned_shallow) : of_unit;
    return static_cast<Kernel>(first + (!near ? 2 : deep ? 1 : 0));
}

} // namespace

[[gnu::hot]] LaunchConfig launch_config_for(const Transfer &transfer,
                                            uint32_t multiprocessors) noexcept {
    LaunchConfig config{};
    kernels::CopyDescriptor &desc = config.params.desc;
    desc.dst = device_address(transfer.dst.place, transfer.dst.address);
    desc.src = device_address(transfer.src.place, transfer.src.address);
    desc.readable_begin = device_address(transfer.src.place, transfer.src.place.begin);
    desc.readable_end = device_address(transfer.src.place, transfer.src.place.end);
    desc.row_bytes = static_cast<uint32_t>(transfer.row_bytes);
    desc.has_offsets = transfer.dst.offsets != nullptr;
    const uint64_t dst_bits = varying_bits(transfer, transfer.dst) | 16;
    const uint64_t bits =
        dst_bits | varying_bits(transfer, transfer.src) | desc.dst | desc.src | desc.row_bytes;
    desc.unit = static_cast<uint8_t>(bits & -bits);

    const Body body = body_for(transfer, desc.unit);
    if (body == Body::tile && lay_out_tiles(transfer, multiprocessors, config.params)) {
        desc.body = Body::tile;
        config.single_tasks = config.params.tasks = desc.items;
        config.shared_bytes = kernels::tile_shared_bytes;
        config.kernel = kernel_for(desc, true, true);
        return config;
    }

    // A tile that cannot be laid out leaves the choice between the other two.
    const bool realigned =
        body == Body::realigned ||
        (body == Body::tile && desc.unit < 4 && desc.row_bytes >= thresholds().realigned_from_row);
    desc.body = realigned && desc.row_bytes > 1 ? Body::realigned : Body::vectorized;
    const uint64_t step = dst_bits & -dst_bits;
    const uint64_t latest_start = 16 - step + desc.dst % step;
    desc.per_row = divisor(desc.body == Body::realigned ? (latest_start + desc.row_bytes + 15) / 16
                                                        : desc.row_bytes / desc.unit);
    desc.rank = static_cast<uint8_t>(transfer.rank);
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        config.params.axes[axis] = {transfer.dst.stride[axis], transfer.src.stride[axis],
                                    divisor(transfer.extent[axis])};
    }
    desc.items =
        static_cast<uint32_t>(desc.per_row.value * rows_per_copy(transfer) * transfer.count);

    const auto tasks_at = [&](uint32_t depth) {
        return (desc.items - 1) / (kernels::block_threads * depth) + 1;
    };
    const bool words = desc.body == Body::vectorized;
    config.params.tasks =
        tasks_at(words ? kernels::batch_vectorized_depth(desc.unit) : kernels::realigned_depth);
    const bool near = is_near(transfer, transfer.dst) && is_near(transfer, transfer.src);
    const bool deep = !near || desc.items > thresholds().deep_from_words;
    config.single_tasks = tasks_at(!deep   ? 1
                                   : words ? kernels::vectorized_depth(desc.unit)
                                           : kernels::realigned_depth);
    config.kernel = kernel_for(desc, deep, near);
    return config;
}

[[gnu::hot]] LaunchShape launch_shape(Kernel kernel, Kernel wide_kernel, uint64_t tasks,
                                      uint32_t shared_bytes, bool crosses_pcie,
                                      const RouteInputs &inputs) noexcept {
    uint64_t blocks = std::clamp<uint64_t>(tasks, 1, INT32_MAX);
    if (crosses_pcie)
        blocks = std::min(blocks, thresholds().pcie_blocks * inputs.device->multiprocessors);
    if (inputs.max_blocks == 0 || blocks <= inputs.max_blocks)
        return {kernel, static_cast<uint32_t>(blocks), kernels::block_threads, shared_bytes};
    // Few blocks keep PCIe busy only if each has many loads in flight. A tile's barrier and shared
    // memory belong to a whole block, so tiles cannot be run four to a block.
    if (shared_bytes != 0)
        return {kernel, inputs.max_blocks, kernels::block_threads, shared_bytes};
    return {wide_kernel, inputs.max_blocks, kernels::wide_block_threads, 0};
}

[[gnu::hot]] SingleLaunch::SingleLaunch(const Transfer &transfer,
                                        const RouteInputs &inputs) noexcept {
    const uint32_t multiprocessors = inputs.device->multiprocessors;
    const Kernel kernel =
        total_bytes(transfer) < thresholds().permute_from_bytes
            ? Kernel::count
            : lay_out_permute(transfer, multiprocessors, *new (&permute) kernels::PermuteParams);
    permutes = kernel != Kernel::count;
    if (permutes) {
        shape = launch_shape(kernel, kernel, permute.tiles, permute.shared_bytes, false, inputs);
        return;
    }
    new (&config) LaunchConfig(launch_config_for(transfer, multiprocessors));
    shape = launch_shape(config.kernel, Kernel::single_wide, config.single_tasks,
                         config.shared_bytes, !is_device_to_device(transfer), inputs);
    if (shape.kernel != Kernel::single_wide)
        config.params.tasks = config.single_tasks;
}

const char *SingleLaunch::body_name() const noexcept {
    return permutes ? "permute" : name_of(config.params.desc.body);
}

const char *name_of(Body body) noexcept {
    switch (body) {
    case Body::vectorized:
        return "vectorized";
    case Body::realigned:
        return "realigned";
    case Body::tile:
        return "tile";
    }
    return "unknown";
}

} // namespace pitchcopy::gpu
