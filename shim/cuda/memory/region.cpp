#include "memory/region.hpp"

#include "graphs/memory_nodes.hpp"
#include "memory/allocation.hpp"
#include "memory/array.hpp"

namespace mock {
namespace {

bool fits(uint64_t origin, uint64_t extent, uint64_t limit) {
    return origin <= limit && extent <= limit - origin;
}

// base + count * stride
int64_t step(const Operand &side, int64_t base, uint64_t count, int64_t stride) {
    int64_t result = 0;
    if (__builtin_mul_overflow(count, stride, &result) ||
        __builtin_add_overflow(base, result, &result))
        invalid("%s: %lu steps of %ld bytes overflow an address", side.name, count, stride);
    return result;
}

Region array_region(const Operand &side, const Extent &extent) {
    if (!side.array)
        invalid("%s: the array is NULL", side.name);
    const auto array = find<Array>(side.array);
    if (array->descriptor.Format == CU_AD_FORMAT_NV12)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model copies of planar arrays");
    if (!fits(side.x, extent.width, array->row_bytes) ||
        !fits(side.y, extent.height, array->rows) || !fits(side.z, extent.depth, array->slices))
        invalid(
            "%s: %lu bytes x %lu x %lu at (%lu, %lu, %lu) leave the array of %lu bytes x %lu x %lu",
            side.name, extent.width, extent.height, extent.depth, side.x, side.y, side.z,
            array->row_bytes, array->rows, array->slices);
    if (settings().strict && (side.x % array->texel != 0 || extent.width % array->texel != 0))
        invalid("%s: x %lu and width %lu take part of a texel of %lu bytes (strict)", side.name,
                side.x, extent.width, array->texel);
    const uint64_t slice = array->row_bytes * array->rows;
    return {Place::array,
            side.x + side.y * array->row_bytes + side.z * slice,
            static_cast<int64_t>(array->row_bytes),
            static_cast<int64_t>(slice),
            side.array,
            array->owner};
}

void check_strictly(const Operand &side, const Extent &extent) {
    if (static_cast<int64_t>(side.pitch) < 0)
        invalid("%s: pitch %ld is negative (strict)", side.name, static_cast<int64_t>(side.pitch));
    if (side.pitch == 0 && !extent.one_row())
        invalid("%s: pitch is 0 for %lu x %lu rows (strict)", side.name, extent.height,
                extent.depth);
    if (side.height == 0 && extent.depth > 1)
        invalid("%s: slice height is 0 for %lu slices (strict)", side.name, extent.depth);
}

// A pitch or slice height of 0 is accepted, and taken to mean no padding.
Region lay_out(const Operand &side, const Extent &extent) {
    if (side.address == 0)
        invalid("%s: the pointer is NULL", side.name);
    if (side.pitch != 0 && !fits(side.x, extent.width, side.pitch))
        invalid("%s: x %lu + width %lu is more than the pitch %lu", side.name, side.x, extent.width,
                side.pitch);
    if (side.height != 0 && !fits(side.y, extent.height, side.height))
        invalid("%s: y %lu + height %lu is more than the slice height %lu", side.name, side.y,
                extent.height, side.height);
    if (settings().strict)
        check_strictly(side, extent);

    Region region;
    region.pitch = static_cast<int64_t>(side.pitch ? side.pitch : extent.width);
    if (extent.depth > 1 || side.z != 0)
        region.slice = step(side, 0, side.height ? side.height : extent.height, region.pitch);
    int64_t first = step(side, static_cast<int64_t>(side.address), side.x, 1);
    first = step(side, first, side.y, region.pitch);
    region.first = step(side, first, side.z, region.slice);
    return region;
}

// Work may name a graph's memory at any time, though the bytes must exist when the work runs.
const Allocation *nameable_at(uint64_t address) {
    const GraphMemory *in_graph = graph_memory_at(address);
    return in_graph ? &in_graph->description : allocation_at(address);
}

void check_access(const Operand &side, const Allocation &memory, Use use, const Context &user) {
    // The copy engines need no peer access: what the owning device may do is enough.
    unsigned access = memory.writable ? read_write : read_only;
    if (memory.grants)
        access = (*memory.grants)[user.device] | (*memory.grants)[memory.home()];
    if (access == no_access)
        invalid("%s: the mapping at %#lx has no access set", side.name, memory.begin);
    if (access == read_only && use == Use::write)
        invalid("%s: the memory at %#lx is read-only", side.name, memory.begin);
}

void check_bounds(const Operand &side, const Allocation &start, uint64_t begin, uint64_t end,
                  Use use, const Context &user) {
    const Allocation *memory = nameable_at(begin);
    if (!memory || (memory != &start && (!start.range || memory->range != start.range)))
        invalid("%s: the rows begin %lu bytes before the allocation of %lu bytes at %#lx",
                side.name, start.begin - begin, start.size, start.begin);
    for (;;) {
        check_access(side, *memory, use, user);
        if (end <= memory->end())
            return;
        const Allocation *next = allocation_at(memory->end());
        if (memory->kind != Kind::mapping || !next || next->range != memory->range)
            invalid("%s: the last row ends %lu bytes past the allocation of %lu bytes at %#lx",
                    side.name, end - memory->end(), memory->size, memory->begin);
        memory = next;
    }
}

} // namespace

Region checked_region(const Operand &side, const Extent &extent, Use use, const Context &user) {
    if (side.type == CU_MEMORYTYPE_ARRAY)
        return array_region(side, extent);
    if (side.type < CU_MEMORYTYPE_HOST || side.type > CU_MEMORYTYPE_UNIFIED)
        invalid("%s: %d is not a memory type", side.name, side.type);

    Region region = lay_out(side, extent);
    const auto first = static_cast<int64_t>(region.first);
    const int64_t last = step(side, step(side, first, extent.height - 1, region.pitch),
                              extent.depth - 1, region.slice);
    const uint64_t end = step(side, std::max(first, last), extent.width, 1);

    // An origin that jumps out of the stated pointer's allocation must not land in another.
    const Allocation *memory = nameable_at(side.address);
    if (!memory || memory->kind == Kind::mapping)
        memory = nameable_at(region.first);
    if (!memory) {
        if (side.type == CU_MEMORYTYPE_DEVICE || reservation_at(region.first))
            invalid("%s: %#lx is %s", side.name, region.first, describe_unallocated(region.first));
        return region;
    }
    if (settings().strict && side.type == CU_MEMORYTYPE_HOST && memory->on_device())
        invalid("%s: %#lx is device memory, declared as host (strict)", side.name, side.address);
    const uint64_t begin = std::min(first, last);
    check_bounds(side, *memory, region.first >= memory->end() ? memory->begin : begin, end, use,
                 user);
    region.place = memory->on_host()     ? Place::pinned
                   : memory->on_device() ? Place::device
                                         : Place::managed;
    region.sync_memops = memory->sync_memops;
    region.owner = memory->context ? memory->context->id : 0;
    return region;
}

Cursor::Cursor(const Region &region) {
    if (region.place == Place::pageable) {
        end_ = UINT64_MAX;
    } else if (region.place == Place::array) {
        const auto array = try_find<Array>(region.array);
        if (!array)
            refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "queued work used array %p, which was destroyed",
                   static_cast<void *>(region.array));
        end_ = UINT64_MAX;
        bytes_ = reinterpret_cast<uintptr_t>(array->storage->bytes());
    }
}

void Cursor::seek(uint64_t address) {
    const Allocation *memory = allocation_at(address);
    if (!memory)
        refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "queued work used %#lx, which is %s", address,
               describe_unallocated(address));
    begin_ = memory->begin;
    end_ = memory->end();
    bytes_ = reinterpret_cast<uintptr_t>(memory->bytes());
}

} // namespace mock
