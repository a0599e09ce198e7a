#include "plan/indexed.hpp"

#include "core/check.hpp"
#include "core/cover.hpp"
#include "core/overlap/overlap.hpp"
#include "plan/index_lists.hpp"

#include <cinttypes>

namespace pitchcopy {
namespace {

// Runs `body`, and names the buffer in any refusal.
template <class Body>
void in_buffer(const Role &role, size_t buffer, Body body) {
    try {
        body();
    } catch (const Failure &cause) {
        throw prefixed(cause, "%ss[%zu]", role.field, buffer);
    }
}

// Checks the pointers, and returns the cover of all the buffers, whose offsets are `addresses`.
Transfer cover_buffers(Cover &cover, std::span<const void *const> pointers,
                       std::vector<uint64_t> &addresses) {
    addresses.resize(pointers.size());
    for (size_t buffer = 0; buffer < pointers.size(); ++buffer) {
        in_buffer(*cover.region.role, buffer, [&] {
            set_pointer(cover.region, pointers[buffer]);
            check_no_wrap(cover.region);
        });
        addresses[buffer] = cover.region.pointer;
    }
    Transfer all = cover.shape;
    all.count = addresses.size();
    all.dst.offsets = all.src.offsets = addresses.data();
    return all;
}

[[noreturn]] void refuse_undecided(const char *question, const char *advice) {
    fail(PC_ERR_NOT_SUPPORTED, "whether %s could not be decided within the limit of work%s",
         question, advice);
}

// Goes through the steps of one indexed copy, in the order of their refusals.
class IndexedBuilder {
public:
    IndexedBuilder(IndexedCopy &copy, const Placement &placement)
        : copy_(copy),
          block_(copy.block.transfer), placement_{placement.context, placement.uses, &cache_} {
        group_.indexed = std::make_unique<IndexedParts>();
    }

    CopyGroup build() {
        const bool has_blocks = copy_.indices.dst.limit != 0 && copy_.indices.src.limit != 0;
        simplify_and_check_writes(copy_.block.transfer);
        if (has_blocks)
            check_buffers();
        read_indices();
        if (!has_blocks) {
            count_rejected_alone();
        } else {
            if (parts().on_device)
                check_device_overlap();
            else
                check_host_overlap();
            make_transfers();
        }
        if (parts().on_device)
            check_needs(*group_.owner, PC_FEATURE_INDEXING);
        return std::move(group_);
    }

private:
    IndexedParts &parts() const { return *group_.indexed; }
    bool promised_disjoint() const { return (copy_.indices.flags & PC_INDEX_DISJOINT) != 0; }

    void check_buffers() {
        const pc_indexed_params &indices = copy_.indices;
        if (indices.src.stride == 0 && indices.src.limit > 1 && !copy_.allow_broadcast)
            fail(PC_ERR_INVALID_VALUE,
                 "indices.src.stride is 0 with limit %" PRIu64
                 "; repeating a block needs PC_ALLOW_BROADCAST",
                 indices.src.limit);
        src_ = checked_cover(block_, block_.src, copy_.block.src, indices.src);
        dst_ = checked_cover(block_, block_.dst, copy_.block.dst, indices.dst);
        parts().src_cover = cover_buffers(src_, {copy_.srcs, copy_.buffers}, parts().src_pointers);
        parts().dst_cover = cover_buffers(dst_, {copy_.dsts, copy_.buffers}, parts().dst_pointers);

        // One search clears the usual case, in which no two buffers share anything.
        sides_may_overlap_ = clash_of_covers(copy_.buffers).overlap != Overlap::none;
        if (!sides_may_overlap_)
            return;
        const NumberedCopies writes = writes_of(parts().dst_cover, 0);
        const Clash clash = find_clash({&writes, 1});
        if (clash.overlap == Overlap::found && dst_.exact)
            fail(PC_ERR_OVERLAP, "dsts[%" PRIu64 "] overlaps dsts[%" PRIu64 "]", clash.index,
                 clash.other_index);
        if (clash.overlap != Overlap::none)
            refuse_undecided("the buffers of dsts overlap each other", "");
    }

    // The destinations are numbered from 0, and the sources from `first_source`. With 0 for that, a
    // buffer's own two sides are not compared.
    Clash clash_of_covers(uint64_t first_source) const {
        const NumberedCopies covers[] = {writes_of(parts().dst_cover, 0),
                                         reads_of(parts().src_cover, first_source)};
        return find_clash(covers);
    }

    void read_indices() {
        const PlacedIndices placed = place_indices(copy_.indices, placement_);
        pc_indexing &indexing = parts().indexing = placed.indexing;
        group_.owner = placed.owner;
        parts().on_device = placed.owner != nullptr;
        if (parts().on_device) {
            keep_host_list(indexing, indexing.src, parts().src_host_values);
            keep_host_list(indexing, indexing.dst, parts().dst_host_values);
            group_.needs = PC_FEATURE_INDEXING;
        } else {
            BlockOffsets offsets = read_host_indices(indexing);
            group_.dst_offsets = std::move(offsets.dst);
            group_.src_offsets = std::move(offsets.src);
        }
    }

    // A side has no blocks, so no pair can be copied, and the pointers may be anything. What is
    // left is to count bad device indices, with a transfer that stands in their memory and moves
    // nothing.
    void count_rejected_alone() {
        pc_indexing &indexing = parts().indexing;
        if (!parts().on_device || indexing.rejected_address == 0)
            return;
        check_counter_is_clear_of_inputs();
        Transfer &transfer =
            group_.transfers.emplace_back(flat_transfer(indexing.count_address, 1));
        transfer.dst.place = indexing.count_place;
        for (pc_index_list *list : {&indexing.dst, &indexing.src}) {
            list->stride = 0;
            if (list->place.kind != PC_KIND_PAGEABLE) {
                transfer.dst.address = list->address;
                transfer.dst.place = list->place;
            }
        }
        transfer.src = transfer.dst;
        transfer.indexing = &indexing;
    }

    void check_counter_is_clear_of_inputs() const {
        const uint64_t counter = parts().indexing.rejected_address;
        for_each_device_input(parts().indexing, [&](uint64_t address, uint64_t bytes,
                                                    const char *name) {
            if (AddressRange{address, address + bytes}.meets({counter, counter + sizeof counter}))
                fail(PC_ERR_OVERLAP, "indices.rejected overlaps %s", name);
        });
    }

    static void check_clear_of(const Cover &cover, std::span<const uint64_t> pointers,
                               uint64_t address, uint64_t bytes, const char *name) {
        Region region = cover.region;
        for (size_t buffer = 0; buffer < pointers.size(); ++buffer) {
            region.pointer = pointers[buffer];
            if (region.range().meets({address, address + bytes}) &&
                touches(cover.shape, cover.shape.dst, region.pointer, address, bytes) !=
                    Overlap::none)
                fail(PC_ERR_OVERLAP, "%s overlaps the blocks of %ss[%zu]", name, region.role->field,
                     buffer);
        }
    }

    void check_device_overlap() {
        for_each_device_input(parts().indexing,
                              [&](uint64_t address, uint64_t bytes, const char *name) {
                                  check_clear_of(dst_, parts().dst_pointers, address, bytes, name);
                              });
        if (const uint64_t counter = parts().indexing.rejected_address) {
            check_counter_is_clear_of_inputs();
            check_clear_of(dst_, parts().dst_pointers, counter, sizeof counter, "indices.rejected");
            check_clear_of(src_, parts().src_pointers, counter, sizeof counter, "indices.rejected");
        }
        if (!sides_may_overlap_ || promised_disjoint())
            return;
        if (!copy_.block.allow_overlap)
            fail(PC_ERR_OVERLAP,
                 "blocks of dsts may overlap blocks of srcs, and device indices cannot be checked "
                 "in the call; set PC_ALLOW_OVERLAP, or promise PC_INDEX_DISJOINT");
        group_.needs |= PC_FEATURE_OVERLAP;
    }

    // Whether every buffer's destination lies at the same distance from its source.
    bool buffers_are_alike() const {
        const std::vector<uint64_t> &dsts = parts().dst_pointers, &srcs = parts().src_pointers;
        for (size_t buffer = 1; buffer < dsts.size(); ++buffer) {
            if (dsts[buffer] - srcs[buffer] != dsts[0] - srcs[0])
                return false;
        }
        return true;
    }

    // Needs buffers_are_alike(), so that the first buffer can answer for all.
    void drop_pairs_onto_themselves() {
        if (!std::equal(block_.dst.stride, block_.dst.stride + block_.rank, block_.src.stride))
            return;
        const uint64_t first_dst = parts().dst_pointers[0] + block_.dst.address;
        const uint64_t first_src = parts().src_pointers[0] + block_.src.address;
        std::vector<uint64_t> &dst = group_.dst_offsets, &src = group_.src_offsets;
        size_t kept = 0;
        for (size_t pair = 0; pair < dst.size(); ++pair) {
            if (first_dst + dst[pair] != first_src + src[pair]) {
                dst[kept] = dst[pair];
                src[kept++] = src[pair];
            }
        }
        dst.resize(kept);
        src.resize(kept);
    }

    void check_host_overlap() {
        if (!sides_may_overlap_)
            return;
        const bool alike = buffers_are_alike();
        if (alike)
            drop_pairs_onto_themselves();
        const uint64_t pairs = group_.dst_offsets.size();
        if (promised_disjoint() || pairs == 0)
            return;

        // Where each buffer meets only its partner, and all in the same way, one speaks for all.
        const bool one_for_all = alike && clash_of_covers(0).overlap == Overlap::none;
        const size_t compared = one_for_all ? 1 : copy_.buffers;
        std::vector<Transfer> transfers;
        transfers.reserve(compared); // so that `sides` can point into it
        std::vector<NumberedCopies> sides;
        for (size_t buffer = 0; buffer < compared; ++buffer) {
            point_at_offsets(append_block(transfers, buffer));
            sides.push_back(writes_of(transfers[buffer], 0));
            sides.push_back(reads_of(transfers[buffer], pairs));
        }
        const Clash clash = find_clash(sides);
        if (clash.overlap == Overlap::none)
            return;
        if (!copy_.block.allow_overlap)
            refuse_read_and_written(clash, pairs);
        group_.needs |= PC_FEATURE_OVERLAP;
    }

    // The clash numbers the writes from 0, and the reads from `pairs`.
    [[noreturn]] void refuse_read_and_written(const Clash &clash, uint64_t pairs) const {
        if (clash.overlap == Overlap::undecided)
            refuse_undecided("a block is both read and written",
                             "; set PC_ALLOW_OVERLAP, or promise PC_INDEX_DISJOINT");
        const pc_indexing &indexing = parts().indexing;
        const auto position = [&](uint64_t number) {
            return position_writing(indexing, group_.dst_offsets[number % pairs]);
        };
        const uint64_t reader = position(clash.index), writer = position(clash.other_index);
        Failure refusal = failure(PC_ERR_OVERLAP,
                                  "pair %" PRIu64 " of the indices reads a byte that pair %" PRIu64
                                  " writes; to read every block first, set PC_ALLOW_OVERLAP",
                                  reader, writer);
        refusal.error.index = std::max(reader, writer);
        refusal.error.other_index = std::min(reader, writer);
        fail(refusal);
    }

    // Block 0 of a buffer, made in place: a transfer is large.
    Transfer &append_block(std::vector<Transfer> &transfers, size_t buffer) const {
        Transfer &transfer = transfers.emplace_back(block_);
        transfer.dst.address += parts().dst_pointers[buffer];
        transfer.src.address += parts().src_pointers[buffer];
        return transfer;
    }

    void point_at_offsets(Transfer &transfer) const {
        transfer.count = group_.dst_offsets.size();
        if (transfer.count == 1) {
            transfer.dst.address += group_.dst_offsets[0];
            transfer.src.address += group_.src_offsets[0];
        } else {
            transfer.dst.offsets = group_.dst_offsets.data();
            transfer.src.offsets = group_.src_offsets.data();
        }
    }

    Place place_buffer(Cover &cover, size_t buffer, uint64_t pointer) {
        cover.region.pointer = pointer;
        cover.shape.dst.place = {};
        in_buffer(*cover.region.role, buffer, [&] {
            const Backend *owner =
                place_linear(cover.region, cover.shape, cover.shape.dst, placement_);
            group_.owner =
                sole_backend(group_.owner, "the copy's other memory", owner, "this buffer");
        });
        return cover.shape.dst.place;
    }

    void make_transfers() {
        group_.transfers.reserve(copy_.buffers);
        for (size_t buffer = 0; buffer < copy_.buffers; ++buffer) {
            Transfer &transfer = append_block(group_.transfers, buffer);
            transfer.src.place = place_buffer(src_, buffer, parts().src_pointers[buffer]);
            transfer.dst.place = place_buffer(dst_, buffer, parts().dst_pointers[buffer]);
            if (parts().on_device)
                transfer.indexing = &parts().indexing;
            else
                point_at_offsets(transfer);
        }
        if (!parts().on_device && group_.dst_offsets.empty())
            group_.transfers.clear();
    }

    IndexedCopy &copy_;
    const Transfer &block_; // with addresses that count from a buffer's pointers
    LocationCache cache_;
    Placement placement_;
    Cover dst_{}, src_{};
    bool sides_may_overlap_ = false; // some block of dsts may share a byte with some block of srcs
    CopyGroup group_;
};

} // namespace

CopyGroup group_of(IndexedCopy &copy, const Placement &placement) {
    check_index_fields(copy.indices);
    if (copy.buffers > max_indexed_buffers)
        fail(PC_ERR_NOT_SUPPORTED, "buffers %zu is past the limit of %" PRIu64 " (2^16)",
             copy.buffers, max_indexed_buffers);
    if (copy.block.empty || copy.buffers == 0 || copy.indices.count == 0)
        return {};
    const uint64_t block_bytes = bytes_per_copy(copy.block.transfer);
    if (!fits_63_bits(saturated_product(block_bytes, copy.indices.count * copy.buffers)))
        fail(PC_ERR_INVALID_VALUE,
             "indices.count %" PRIu64 " times %zu buffers times %" PRIu64
             " bytes overflows 63 bits",
             copy.indices.count, copy.buffers, block_bytes);
    return IndexedBuilder(copy, placement).build();
}

} // namespace pitchcopy
