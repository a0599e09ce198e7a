#include "plan/index_lists.hpp"

#include "core/check.hpp"
#include "core/indexing.hpp"
#include "core/log.hpp"
#include "plan/copy_group.hpp"

#include <cinttypes>

namespace pitchcopy {
namespace {

constexpr Role dst_values_role{"indices.dst.values", "list of indices", PC_ACCESS_READ};
constexpr Role src_values_role{"indices.src.values", "list of indices", PC_ACCESS_READ};
constexpr Role count_role{"indices.device_count", "count", PC_ACCESS_READ};
constexpr Role counter_role{"indices.rejected", "counter", PC_ACCESS_WRITE};

void check_integer_size(const char *prefix, const char *field, uint32_t size) {
    if (size != sizeof(int32_t) && size != sizeof(int64_t))
        fail(PC_ERR_INVALID_VALUE, "indices.%s%s %u is neither 4 nor 8", prefix, field, size);
}

void check_list_fields(const pc_indices &list, const char *side) {
    if (list.values != nullptr)
        check_integer_size(side, ".value_size", list.value_size);
    if (list.memory > PC_MEMORY_DEVICE)
        fail(PC_ERR_INVALID_VALUE,
             "indices.%s.memory %u is none of PC_MEMORY_AUTO, PC_MEMORY_HOST and PC_MEMORY_DEVICE",
             side, list.memory);
    if (!fits_63_bits(list.limit))
        fail(PC_ERR_INVALID_VALUE, "indices.%s.limit %" PRIu64 " overflows 63 bits", side,
             list.limit);
}

// `count` integers of `size` bytes each.
struct Integers {
    const Role &role;
    const void *pointer;
    uint32_t size;
    uint64_t count;

    uint64_t address() const { return reinterpret_cast<uintptr_t>(pointer); }

    pc_kind kind(pc_memory declared, const Placement &placement) const {
        return placement.cache->find(address(), role, declared, placement.context)
            .location.place.kind;
    }

    // Checks alignment, bounds and access, for memory that the device is to use.
    const Backend *place_for_device(Place &found, const Placement &placement) const {
        if (address() % size != 0)
            fail(PC_ERR_INVALID_VALUE, "%s %p is not a multiple of its %u bytes", role.field,
                 pointer, size);
        Transfer shape = flat_transfer(0, count * size);
        Region region{};
        region.role = &role;
        region.size = PC_SIZE_UNKNOWN;
        region.touched = {0, static_cast<int64_t>(shape.row_bytes)};
        region.pointer = address();
        check_no_wrap(region);
        const Backend *owner = place_linear(region, shape, shape.src, placement);
        found = shape.src.place;
        return owner;
    }

    [[noreturn]] void refuse_kind(pc_kind found, const char *wanted) const {
        fail(PC_ERR_INVALID_VALUE, "%s %p is %s memory%s, but %s", role.field, pointer,
             kind_name(found), found == PC_KIND_PAGEABLE ? " (or has been freed)" : "", wanted);
    }
};

bool kind_is_host(pc_kind kind) {
    return kind == PC_KIND_PAGEABLE || kind == PC_KIND_PINNED;
}

// Returns the owner of a list in device memory, else null.
const Backend *place_list(pc_index_list &list, const pc_indices &given, const Role &role,
                          uint64_t count, const Placement &placement) {
    const Integers values{role, given.values, given.value_size, count};
    list = {values.address(), given.value_size, 0, given.stride, given.limit, {}};
    if (given.values == nullptr)
        return nullptr;
    const pc_kind kind = values.kind(given.memory, placement);
    if (!is_as_declared(kind, given.memory))
        values.refuse_kind(kind, given.memory == PC_MEMORY_HOST ? "is declared PC_MEMORY_HOST"
                                                                : "is declared PC_MEMORY_DEVICE");
    return kind_is_host(kind) ? nullptr : values.place_for_device(list.place, placement);
}

const void *values_of(const pc_index_list &list) {
    return reinterpret_cast<const void *>(list.address);
}

int64_t host_block(const pc_indexing &indexing, const pc_index_list &list, uint64_t position) {
    return block_at(list, values_of(list), position, indexing.flags);
}

[[noreturn, gnu::cold]] void refuse_index(const pc_indexing &indexing, const pc_index_list &list,
                                          uint64_t position) {
    const char *side = &list == &indexing.dst ? "dst" : "src";
    Failure refusal{};
    if (list.address == 0) {
        refusal = failure(PC_ERR_OUT_OF_BOUNDS,
                          "indices.%s has no values, so pair %" PRIu64 " uses block %" PRIu64
                          ", which is out of range for limit %" PRIu64,
                          side, position, position, list.limit);
    } else {
        refusal = failure(PC_ERR_OUT_OF_BOUNDS,
                          "indices.%s.values[%" PRIu64 "] is %" PRId64
                          ", which is out of range for limit %" PRIu64 "%s",
                          side, position, index_value(values_of(list), list.value_size, position),
                          list.limit,
                          (indexing.flags & PC_INDEX_FROM_ONE) != 0 ? ", counting from 1" : "");
    }
    refusal.error.index = position;
    fail(refusal);
}

[[noreturn, gnu::cold]] void refuse_repeat(uint64_t position, uint64_t earlier, int64_t block) {
    Failure refusal = failure(PC_ERR_OVERLAP,
                              "indices.dst.values[%" PRIu64 "] repeats [%" PRIu64
                              "], so block %" PRId64 " is written twice",
                              position, earlier, block);
    refusal.error.index = position;
    refusal.error.other_index = earlier;
    fail(refusal);
}

bool may_repeat(const pc_indexing &indexing) {
    return indexing.dst.address != 0 && (indexing.flags & PC_INDEX_DISJOINT) == 0;
}

uint64_t offset_of_block(const pc_index_list &list, int64_t block) {
    return static_cast<uint64_t>(block) * static_cast<uint64_t>(list.stride);
}

} // namespace

void check_index_fields(const pc_indexed_params &indices) {
    constexpr uint32_t known =
        PC_INDEX_SKIP_NEGATIVE | PC_INDEX_WRAP_NEGATIVE | PC_INDEX_DISJOINT | PC_INDEX_FROM_ONE;
    if (const uint32_t unknown = indices.flags & ~known)
        fail(PC_ERR_NOT_SUPPORTED, "indices.flags has bits 0x%x, which this library does not know",
             unknown);
    if (indices.reserved != 0)
        fail(PC_ERR_NOT_SUPPORTED, "indices.reserved is %u, and this library knows only 0",
             indices.reserved);
    const uint32_t rivals = indices.flags & (PC_INDEX_SKIP_NEGATIVE | PC_INDEX_FROM_ONE);
    if ((indices.flags & PC_INDEX_WRAP_NEGATIVE) != 0 && rivals != 0)
        fail(PC_ERR_INVALID_VALUE, "indices.flags has both PC_INDEX_WRAP_NEGATIVE and %s",
             rivals == PC_INDEX_FROM_ONE ? "PC_INDEX_FROM_ONE" : "PC_INDEX_SKIP_NEGATIVE");
    check_list_fields(indices.dst, "dst");
    check_list_fields(indices.src, "src");
    if (indices.device_count != nullptr)
        check_integer_size("", "device_count_size", indices.device_count_size);
    if (indices.count > max_indexed_pairs)
        fail(PC_ERR_NOT_SUPPORTED,
             "indices.count %" PRIu64 " is past the limit of %" PRIu64 " (2^30)", indices.count,
             max_indexed_pairs);
}

PlacedIndices place_indices(const pc_indexed_params &indices, const Placement &placement) {
    PlacedIndices placed{};
    pc_indexing &indexing = placed.indexing;
    indexing.struct_size = sizeof indexing;
    indexing.flags = indices.flags;
    indexing.count = indices.count;
    const auto owned_by = [&](const Backend *owner, const Role &role) {
        placed.owner = sole_backend(placed.owner, "a list of indices", owner, role.field);
    };
    owned_by(place_list(indexing.dst, indices.dst, dst_values_role, indices.count, placement),
             dst_values_role);
    owned_by(place_list(indexing.src, indices.src, src_values_role, indices.count, placement),
             src_values_role);

    if (indices.device_count != nullptr) {
        const Integers count{count_role, indices.device_count, indices.device_count_size, 1};
        if (const pc_kind kind = count.kind(PC_MEMORY_DEVICE, placement); kind_is_host(kind))
            count.refuse_kind(kind,
                              "it must be device memory; a count on the host is indices.count");
        owned_by(count.place_for_device(indexing.count_place, placement), count_role);
        indexing.count_address = count.address();
        indexing.count_size = count.size;
    }
    if (indices.rejected != nullptr) {
        const Integers counter{counter_role, indices.rejected, sizeof *indices.rejected, 1};
        if (const pc_kind kind = counter.kind(PC_MEMORY_AUTO, placement); kind == PC_KIND_PAGEABLE)
            counter.refuse_kind(kind, "it must be device or pinned memory");
        // Host indices are never skipped for their range, so the counter is then left alone.
        const bool used = placed.owner != nullptr;
        const Backend *owner = counter.place_for_device(
            indexing.rejected_place,
            {placement.context, used ? placement.uses : nullptr, placement.cache});
        owned_by(used ? owner : nullptr, counter_role);
        indexing.rejected_address = counter.address();
    }
    return placed;
}

BlockOffsets read_host_indices(const pc_indexing &indexing) {
    BlockOffsets offsets;
    offsets.dst.reserve(indexing.count);
    offsets.src.reserve(indexing.count);
    const bool find_repeats = may_repeat(indexing);
    BlockSet written(indexing.dst.limit, find_repeats ? indexing.count : 0);
    for (uint64_t position = 0; position < indexing.count; ++position) {
        const int64_t dst = host_block(indexing, indexing.dst, position);
        const int64_t src = host_block(indexing, indexing.src, position);
        if ((dst | src) < 0) [[unlikely]] {
            if (dst == padding_index || src == padding_index)
                continue;
            refuse_index(indexing, src == bad_index ? indexing.src : indexing.dst, position);
        }
        const uint64_t offset = offset_of_block(indexing.dst, dst);
        if (find_repeats && !written.insert(static_cast<uint64_t>(dst)))
            refuse_repeat(position, position_writing(indexing, offset), dst);
        offsets.dst.push_back(offset);
        offsets.src.push_back(offset_of_block(indexing.src, src));
    }
    return offsets;
}

void keep_host_list(pc_indexing &indexing, pc_index_list &list, std::vector<int64_t> &copy) {
    if (list.address == 0 && indexing.count > list.limit)
        refuse_index(indexing, list, list.limit);
    if (list.address == 0 || list.place.kind != PC_KIND_PAGEABLE)
        return;
    // The copy is what is checked, so no change to the caller's values can slip past.
    copy.resize(indexing.count);
    for (uint64_t position = 0; position < indexing.count; ++position)
        copy[position] = index_value(values_of(list), list.value_size, position);
    list.address = reinterpret_cast<uintptr_t>(copy.data());
    list.value_size = sizeof(int64_t);

    const bool find_repeats = &list == &indexing.dst && may_repeat(indexing);
    BlockSet written(list.limit, find_repeats ? indexing.count : 0);
    for (uint64_t position = 0; position < indexing.count; ++position) {
        const int64_t block = host_block(indexing, list, position);
        if (block == bad_index)
            refuse_index(indexing, list, position);
        if (find_repeats && block != padding_index &&
            !written.insert(static_cast<uint64_t>(block))) {
            uint64_t earlier = 0;
            while (host_block(indexing, list, earlier) != block)
                ++earlier;
            refuse_repeat(position, earlier, block);
        }
    }
}

uint64_t position_writing(const pc_indexing &indexing, uint64_t dst_offset) {
    for (uint64_t position = 0; position < indexing.count; ++position) {
        const int64_t dst = host_block(indexing, indexing.dst, position);
        if (dst >= 0 && host_block(indexing, indexing.src, position) >= 0 &&
            offset_of_block(indexing.dst, dst) == dst_offset)
            return position;
    }
    return PC_NO_INDEX;
}

} // namespace pitchcopy
