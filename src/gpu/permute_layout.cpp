#include "gpu/permute_layout.hpp"

#include "core/tile_shape.hpp"
#include "gpu/divisor.hpp"
#include "gpu/thresholds.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::gpu {
namespace {

using kernels::BoxAxes;
using kernels::PermuteParams;
using kernels::Steps;

constexpr uint32_t sector_bytes = 32;
// Longer runs of the destination are split, to keep the tables of their elements small.
constexpr uint32_t most_run_elements = 512;
// The reads and writes of this many tiles take a good part of the L2 cache.
constexpr uint64_t far_tiles = 256;

uint32_t words_to_cover(uint32_t bytes, uint32_t word) {
    return (bytes + word - 1) / word;
}

// The largest power of two, up to `most`, that divides a number with these bits.
uint32_t alignment_of(uint64_t bits, uint32_t most) {
    return 1U << std::countr_zero(bits | most);
}

// The widest word that divides every address, stride and row.
uint32_t widest_element(const Transfer &transfer) {
    uint64_t bits = transfer.dst.address | transfer.src.address | transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        bits |= static_cast<uint64_t>(transfer.dst.stride[axis] | transfer.src.stride[axis]);
    return alignment_of(bits, 16);
}

bool suits_permute(const Transfer &transfer, uint32_t element) {
    const Thresholds &limits = thresholds();
    if (transfer.row_bytes >=
        (element == 2 || element == 4 ? limits.permute_to_odd_row : limits.tile_to_row))
        return false;
    // The destination's fastest axis is the first. The source's must be another.
    uint32_t src_fastest = 0;
    for (uint32_t axis = 1; axis < transfer.rank; ++axis) {
        const uint64_t stride = magnitude(transfer.src.stride[axis]);
        src_fastest = stride < magnitude(transfer.src.stride[src_fastest]) ? axis : src_fastest;
    }
    if (src_fastest == 0)
        return false;
    const uint64_t shorter = std::min(transfer.extent[0], transfer.extent[src_fastest]);
    // The tile kernel is quicker between an image's planes and pixels of 2 or 3 one-byte channels.
    if (transfer.rank == 2 && transfer.row_bytes == 1 && shorter <= 3)
        return false;
    // It is as quick where two long axes make a plain, aligned transpose.
    const auto bits =
        static_cast<uint64_t>(transfer.dst.stride[src_fastest] | transfer.src.stride[0]) |
        transfer.dst.address | transfer.src.address;
    return element == 1 || element != transfer.row_bytes || shorter < limits.permute_to_extent ||
           bits % sector_bytes != 0;
}

// A sector that two tiles share is written twice, and in part, which costs far more than reading
// one twice. So where the destination's runs do not start on sectors, they are made the longer.
TileLimits tile_limits(const Transfer &transfer, uint32_t element, uint32_t multiprocessors) {
    const Thresholds &limits = thresholds();
    uint64_t bits = transfer.dst.address;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        bits |= transfer.dst.stride[axis] >= 256 ? transfer.dst.stride[axis] : 0;
    const uint64_t weight = bits % sector_bytes == 0 ? 16
                            : element == 1           ? limits.permute_odd_byte_weight
                                                     : limits.permute_odd_weight;
    const uint64_t most = element < 4 ? limits.permute_narrow_tile_bytes : limits.tile_bytes;
    const uint64_t share = total_bytes(transfer) / (2 * std::max(multiprocessors, 1U));
    return {static_cast<uint32_t>(std::min(std::max<uint64_t>(share, 4096), most)),
            static_cast<uint32_t>(weight), 2 * sector_bytes};
}

// Whether the kernel's 32-bit numbers hold the count of tiles, each index, and offsets in a tile.
bool fits_32_bits(const TileShape &tile) {
    uint64_t tiles = 1, dst_span = 0, src_span = 0;
    for (const TileAxis &axis : tile.axes()) {
        tiles *= (axis.extent + axis.size - 1) / axis.size;
        dst_span += magnitude(axis.dst) * (axis.size - 1);
        src_span += magnitude(axis.src) * (axis.size - 1);
        if (std::max({axis.extent, tiles, dst_span, src_span}) >
            INT32_MAX - kernels::permute_max_shared_bytes)
            return false;
    }
    return true;
}

Steps steps_over(uint64_t extent, uint32_t step) {
    return {divisor((extent + step - 1) / step), step, static_cast<uint32_t>(extent - step)};
}

// The bits in which the addresses that these steps reach may differ.
uint64_t stepped_bits(const Steps &steps, int64_t stride) {
    const auto bits = static_cast<uint64_t>(stride);
    return steps.count.value == 1 ? 0 : bits * steps.step | bits * steps.last;
}

void add_box_axis(BoxAxes &box, const Steps &steps, int64_t global, int32_t shared) {
    if (steps.count.value == 1)
        return;
    box.axes[box.rank++] = {steps, static_cast<int32_t>(global), shared};
    box.count *= steps.count.value;
}

void share_among_threads(kernels::TileSide &side, uint32_t words) {
    side.words = words;
    side.words_magic = words_to_cover(1U << 31, words);
    side.runs_at_once = std::max(kernels::block_threads / words, 1U);
}

// Fills in the parameters for one tile shape.
class PermuteWriter {
public:
    PermuteWriter(const Transfer &transfer, const TileShape &tile, PermuteParams &params)
        : tile_(tile), params_(params), load_(kernels::permute_load_bytes(tile.element())),
          store_(kernels::permute_store_bytes(tile.element())) {
        params = {};
        params.read.runs.count = params.write.runs.count = params.elements.count = 1;
        dst_bits_ = params.dst = transfer.dst.address;
        params.src = transfer.src.address;
        params.readable_begin = transfer.src.place.begin;
        params.readable_end = transfer.src.place.end;
    }

    void write() {
        describe_grid();
        find_source_run();
        place_source_runs();
        describe_destination();
        allot_shared_memory();
    }

private:
    // Tiles that share a sector or a cache line should run at about the same time. So they are
    // numbered along the destination's runs first, then along the source's until those are long,
    // and then in the destination's order.
    void describe_grid() {
        params_.tiles = 1;
        uint32_t taken = 0;
        const auto take = [&](size_t number) {
            const TileAxis &axis = tile_.axes()[number];
            if (axis.size == axis.extent || (taken >> number & 1) != 0)
                return;
            taken |= 1U << number;
            const Steps steps = steps_over(axis.extent, axis.size);
            params_.grid[params_.grid_rank++] = {steps, axis.dst, axis.src};
            params_.tiles *= steps.count.value;
            dst_bits_ |= stepped_bits(steps, axis.dst);
            src_bits_ |= stepped_bits(steps, axis.src);
        };
        const uint32_t along_dst = tile_.dst_chain().axis[tile_.dst_run().length - 1];
        const uint32_t along_src = tile_.src_chain().axis[tile_.src_run().length - 1];
        const auto tiles_along = [&](uint32_t number) {
            return tile_.axes()[number].extent / tile_.axes()[number].size;
        };
        // In a tall, narrow matrix, the source's lines would leave L2 before their next tile came.
        if (tiles_along(along_dst) > far_tiles && tiles_along(along_src) < far_tiles / 8)
            take(along_src);
        take(along_dst);
        for (uint32_t link = 0; link < tile_.src_chain().length; ++link) {
            const uint32_t number = tile_.src_chain().axis[link];
            const TileAxis &axis = tile_.axes()[number];
            if (magnitude(axis.src) * axis.size < thresholds().permute_long_run)
                take(number);
        }
        for (size_t number = 0; number < tile_.axes().size(); ++number)
            take(number);
    }

    // A run lies in shared memory as it does in the source.
    void find_source_run() {
        uint32_t bytes = tile_.element();
        for (uint32_t link = 0, length = tile_.src_run().length; link < length; ++link) {
            const uint32_t number = tile_.src_chain().axis[link];
            const TileAxis &axis = tile_.axes()[number];
            // A warp gathers along this axis, and such a stride would put it on few banks.
            if (bytes >= 128 && bytes % 32 == 0 && axis.dst < int64_t{32} * store_)
                break;
            shared_[number] = static_cast<int32_t>(axis.src);
            before_first_ += axis.src < 0 ? bytes * (axis.size - 1) : 0;
            bytes *= axis.size;
        }
        params_.read.run_bytes = bytes;
        params_.src -= before_first_;
        src_bits_ |= params_.src;
    }

    // The other axes step from run to run, in the destination's order. Each keeps the source's
    // alignment within a loaded word, and leaves room for the words that overhang a run's ends.
    void place_source_runs() {
        const std::span<const TileAxis> axes = tile_.axes();
        const auto steps_runs = [&](size_t number) {
            return shared_[number] == 0 && axes[number].size > 1;
        };
        for (size_t number = 0; number < axes.size(); ++number)
            src_bits_ |= steps_runs(number) ? static_cast<uint64_t>(axes[number].src) : 0;
        data_bytes_ = params_.read.run_bytes + load_ - alignment_of(src_bits_, load_);
        share_among_threads(params_.read, words_to_cover(data_bytes_, load_));

        int64_t lowest = 0, highest = params_.read.run_bytes;
        for (size_t number = 0; number < axes.size(); ++number) {
            if (!steps_runs(number))
                continue;
            const TileAxis &axis = axes[number];
            uint32_t pitch = data_bytes_ + (static_cast<uint32_t>(axis.src) - data_bytes_) % load_;
            // An odd number of words between neighbouring runs spreads them over the banks.
            if (params_.read.runs.rank == 0 && pitch % (2 * load_) == 0)
                pitch += load_;
            shared_[number] = static_cast<int32_t>(pitch);
            data_bytes_ = pitch * axis.size;
            add_box_axis(params_.read.runs, steps_over(axis.size, 1), axis.src, shared_[number]);
            (axis.src < 0 ? lowest : highest) += axis.src * (axis.size - 1);
        }
        params_.safe_begin = (params_.readable_begin + load_ - 1) / load_ * load_ - lowest;
        params_.safe_end = params_.readable_end / load_ * load_ - highest + 1;
    }

    void describe_destination() {
        const uint32_t element = tile_.element();
        BoxAxes &elements = params_.elements;
        bool run_goes_on = true;
        for (size_t number = 0; number < tile_.axes().size(); ++number) {
            const TileAxis &axis = tile_.axes()[number];
            const uint32_t bytes = elements.count * element;
            const uint32_t in_run = !run_goes_on || axis.dst != bytes
                                        ? 1
                                        : even_size(axis.size, most_run_elements / elements.count,
                                                    store_ / alignment_of(bytes, store_));
            run_goes_on = run_goes_on && in_run == axis.extent;
            add_box_axis(elements, steps_over(in_run, 1), 0, shared_[number]);
            const Steps steps = steps_over(axis.size, in_run);
            add_box_axis(params_.write.runs, steps, axis.dst, shared_[number]);
            dst_bits_ |= stepped_bits(steps, axis.dst);
        }
        const uint32_t bytes = params_.write.run_bytes = elements.count * element;
        share_among_threads(params_.write, bytes / store_);
        params_.alignments = (dst_bits_ | bytes) % store_ == 0 ? 1 : store_ / element;
    }

    void allot_shared_memory() {
        uint32_t &used = params_.shared_bytes = 2 * sizeof(kernels::TileStart);
        const auto take = [&used](uint32_t bytes) {
            return std::exchange(used, used + words_to_cover(bytes, 16) * 16);
        };
        const uint32_t position_bytes = params_.elements.count * sizeof(uint16_t);
        params_.read.runs.table = take(params_.read.runs.count * sizeof(kernels::RunStart));
        params_.write.runs.table = take(params_.write.runs.count * sizeof(kernels::RunStart));
        params_.elements.table = take(position_bytes);
        params_.word_table =
            take(store_ > tile_.element() ? params_.alignments * position_bytes : 0);
        // The whole tile moves up by its source's misalignment, and its last word overhangs.
        params_.data = take(data_bytes_ + 2 * load_);
        params_.first_element = params_.data + before_first_;
    }

    const TileShape &tile_;
    PermuteParams &params_;
    const uint32_t load_, store_;
    std::array<int32_t, max_tile_axes> shared_{}; // each axis's stride in shared memory
    // The bytes of the source's first run that lie below its first element, if axes are flipped.
    uint32_t before_first_ = 0;
    uint32_t data_bytes_ = 0;
    uint64_t dst_bits_ = 0, src_bits_ = 0; // the bits that are set in any run's address
};

} // namespace

kernels::Kernel lay_out_permute(const Transfer &transfer, uint32_t multiprocessors,
                                PermuteParams &params) noexcept {
    constexpr kernels::Kernel none = kernels::Kernel::count;
    // Over PCIe the number of requests matters, not the sectors that this kernel saves.
    if (is_host(transfer.dst) || is_host(transfer.src) || forced().body)
        return none;
    const uint32_t element = widest_element(transfer);
    if (!suits_permute(transfer, element))
        return none;
    TileShape tile(transfer, element);
    tile.grow(tile_limits(transfer, element, multiprocessors));
    if (std::min(tile.dst_run().bytes, tile.src_run().bytes) < sector_bytes ||
        tile.bytes() < 2048 || !fits_32_bits(tile))
        return none;
    PermuteWriter(transfer, tile, params).write();
    if (params.shared_bytes > kernels::permute_max_shared_bytes)
        return none;
    return static_cast<kernels::Kernel>(static_cast<int>(kernels::Kernel::permute1) +
                                        std::countr_zero(element));
}

bool can_permute(const Transfer &transfer) noexcept {
    // So large a copy has full tiles for any number of multiprocessors.
    PermuteParams params;
    return !has_array(transfer) && lay_out_permute(transfer, 1, params) != kernels::Kernel::count;
}

} // namespace pitchcopy::gpu
