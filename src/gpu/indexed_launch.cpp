#include "gpu/indexed_launch.hpp"

#include "core/indexing.hpp"
#include "core/saturate.hpp"
#include "core/simplify.hpp"
#include "core/split.hpp"

#include <algorithm>

namespace pitchcopy::gpu {
namespace {

// A launch numbers its items in 31 bits, and its last task may reach past the end.
constexpr uint64_t most_items = (uint64_t{1} << 31) - kernels::indexed_task_items;

// The widest word, up to 16 bytes, that divides every address, stride and row.
uint32_t widest_word(std::span<const Transfer> buffers) {
    const Transfer &first = buffers.front();
    uint64_t bits = 16 | first.row_bytes |
                    static_cast<uint64_t>(first.indexing->dst.stride | first.indexing->src.stride);
    for (uint32_t axis = 0; axis < first.rank; ++axis)
        bits |= static_cast<uint64_t>(first.dst.stride[axis] | first.src.stride[axis]);
    for (const Transfer &buffer : buffers) {
        bits |= device_address(buffer.dst.place, buffer.dst.address) |
                device_address(buffer.src.place, buffer.src.address);
    }
    return static_cast<uint32_t>(bits & -bits);
}

// The part of the work that one launch can take.
struct LaunchSize {
    uint64_t buffers, pairs;
};

// Calls `visit(part, size)` for each part of the block's shape; a block of up to 1 GiB is one part.
template <class Visit>
void for_each_block_part(std::span<const Transfer> buffers, uint32_t unit, Visit visit) {
    const Transfer &first = buffers.front();
    for (uint64_t position = 0; position < bytes_per_copy(first);) {
        Transfer part = sub_transfer_at(first, position, kernels::max_descriptor_bytes, 1);
        simplify(part);
        position += bytes_per_copy(part);
        const uint64_t blocks = most_items / (bytes_per_copy(part) / unit);
        const uint64_t at_once =
            std::min<uint64_t>({buffers.size(), kernels::many_buffers, blocks});
        visit(part, LaunchSize{at_once, blocks / at_once});
    }
}

bool is_on_host(const pc_index_list &list) {
    return list.address != 0 && list.place.kind == PC_KIND_PAGEABLE;
}

kernels::IndexList kernel_list(const pc_index_list &list, uint64_t count, bool by_position,
                               std::vector<unsigned char> &tables) {
    if (list.address == 0)
        return {0, list.stride, list.limit, list.value_size, by_position};
    uint64_t values = device_address(list.place, list.address);
    if (list.place.kind == PC_KIND_PAGEABLE) {
        values = tables.size();
        const auto *bytes = reinterpret_cast<const unsigned char *>(list.address);
        tables.insert(tables.end(), bytes, bytes + count * list.value_size);
        tables.resize((tables.size() + 15) / 16 * 16);
    }
    return {values, list.stride, list.limit, list.value_size, by_position};
}

void describe_block(kernels::IndexedCopy &copy, const Transfer &block, uint32_t unit) {
    copy.desc.unit = static_cast<uint8_t>(unit);
    copy.desc.rank = static_cast<uint8_t>(block.rank);
    copy.desc.per_row = divisor(block.row_bytes / unit);
    copy.per_block = divisor(bytes_per_copy(block) / unit);
    for (uint32_t axis = 0; axis < block.rank; ++axis) {
        copy.axes[axis] = {block.dst.stride[axis], block.src.stride[axis],
                           divisor(block.extent[axis])};
    }
}

} // namespace

[[gnu::noinline]] uint64_t count_indexed_launches(std::span<const Transfer> buffers) noexcept {
    const uint64_t pairs = buffers.front().indexing->count;
    uint64_t launches = 0;
    for_each_block_part(buffers, widest_word(buffers), [&](const Transfer &, LaunchSize size) {
        launches = saturated_sum(launches, ((buffers.size() - 1) / size.buffers + 1) *
                                               ((pairs - 1) / size.pairs + 1));
    });
    return launches;
}

void add_indexed_launches(std::span<const Transfer> buffers, const RouteInputs &inputs,
                          std::vector<IndexedLaunch> &launches,
                          std::vector<unsigned char> &tables) {
    const Transfer &first = buffers.front();
    const pc_indexing &indexing = *first.indexing;
    const uint32_t unit = widest_word(buffers);

    IndexedLaunch launch{{}, {}, is_on_host(indexing.dst), is_on_host(indexing.src)};
    kernels::IndexedCopy &copy = launch.params.copy;
    copy.dst = kernel_list(indexing.dst, indexing.count,
                           (indexing.flags & index_dst_by_position) != 0, tables);
    copy.src = kernel_list(indexing.src, indexing.count,
                           (indexing.flags & index_src_by_position) != 0, tables);
    copy.flags = indexing.flags;
    copy.count_size = indexing.count_size;
    copy.count_address = device_address(indexing.count_place, indexing.count_address);
    copy.rejected_address = device_address(indexing.rejected_place, indexing.rejected_address);

    for_each_block_part(buffers, unit, [&](const Transfer &part, LaunchSize size) {
        describe_block(copy, part, unit);
        for (size_t begin = 0; begin < buffers.size(); begin += size.buffers) {
            const auto group =
                buffers.subspan(begin, std::min(size.buffers, buffers.size() - begin));
            kernels::Offsets *block_0 = launch.params.buffers;
            for (const Transfer &buffer : group) {
                *block_0++ = {device_address(buffer.dst.place, buffer.dst.address) +
                                  (part.dst.address - first.dst.address),
                              device_address(buffer.src.place, buffer.src.address) +
                                  (part.src.address - first.src.address)};
            }
            copy.buffers = divisor(group.size());
            copy.desc.items = copy.per_block.value * copy.buffers.value;
            const kernels::Kernel kernel = group.size() <= kernels::few_buffers
                                               ? kernels::Kernel::indexed_few
                                               : kernels::Kernel::indexed_many;
            for (uint64_t pair = 0; pair < indexing.count; pair += size.pairs) {
                copy.first_pair = static_cast<uint32_t>(pair);
                copy.pairs = static_cast<uint32_t>(std::min(size.pairs, indexing.count - pair));
                const uint64_t tasks =
                    (uint64_t{copy.pairs} * copy.desc.items - 1) / kernels::indexed_task_items + 1;
                launch.shape = launch_shape(kernel, kernel, tasks, 0,
                                            is_host(first.dst) || is_host(first.src), inputs);
                launches.push_back(launch);
            }
            // Every pair has now been seen once, and counted if it was out of range.
            copy.rejected_address = 0;
        }
    });
}

} // namespace pitchcopy::gpu
