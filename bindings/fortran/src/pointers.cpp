// The module's pc_allocate and pc_free: device and pinned memory as Fortran pointers.
#include "boundary.hpp"

#include <algorithm>
#include <array>

namespace pitchcopy::fortran {
namespace {

using Indices = std::array<CFI_index_t, CFI_MAX_RANK>;

CFI_index_t integer_at(const CFI_cdesc_t &list, CFI_index_t index, const char *name) {
    const void *address = static_cast<const char *>(list.base_addr) + index * list.dim[0].sm;
    if (list.type == CFI_type_int64_t)
        return *static_cast<const int64_t *>(address);
    if (list.type == CFI_type_int32_t)
        return *static_cast<const int32_t *>(address);
    fail(PC_ERR_INVALID_VALUE, "%s must be integers of 32 or 64 bits", name);
}

Indices read_indices(const CFI_cdesc_t &list, const CFI_cdesc_t &array, const char *name) {
    if (list.dim[0].extent != array.rank)
        fail(PC_ERR_INVALID_VALUE, "size(%s) is %td, but the pointer has rank %d", name,
             list.dim[0].extent, array.rank);
    Indices indices{};
    for (int axis = 0; axis < array.rank; ++axis)
        indices[axis] = integer_at(list, axis, name);
    return indices;
}

// An empty array gets a byte, since a pointer with no address is not associated.
void *allocate_bytes(uint64_t bytes, const int *memory, const int *device) {
    void *address = nullptr;
    call(pc_alloc, &address, nullptr, std::max<uint64_t>(bytes, 1), 1,
         value_or(memory, PC_MEMORY_DEVICE), value_or(device, 0));
    return address;
}

void allocate_array(CFI_cdesc_t &array, const CFI_cdesc_t &extents, const int *memory,
                    const CFI_cdesc_t *lbounds, const int *device) {
    CFI_setpointer(&array, nullptr, nullptr);
    Indices extent = read_indices(extents, array, "extents"), lower{};
    lower.fill(1);
    if (lbounds != nullptr)
        lower = read_indices(*lbounds, array, "lbounds");
    auto bytes = static_cast<CFI_index_t>(array.elem_len);
    for (int axis = 0; axis < array.rank; ++axis) {
        // As in ALLOCATE, an upper bound below the lower one makes an empty array.
        extent[axis] = std::max<CFI_index_t>(extent[axis], 0);
        if (__builtin_mul_overflow(bytes, extent[axis], &bytes))
            fail(PC_ERR_INVALID_VALUE, "extents overflow 63 bits at dimension %d", axis + 1);
    }

    void *address = allocate_bytes(bytes, memory, device);
    CFI_CDESC_T(CFI_MAX_RANK) storage;
    auto *target = reinterpret_cast<CFI_cdesc_t *>(&storage);
    if (CFI_establish(target, address, CFI_attribute_other, array.type, array.elem_len, array.rank,
                      extent.data()) != CFI_SUCCESS ||
        CFI_setpointer(&array, target, lower.data()) != CFI_SUCCESS) {
        pc_free(address, nullptr);
        fail(PC_ERR_INTERNAL, "the Fortran runtime would not associate the pointer");
    }
}

void free_array(CFI_cdesc_t &array) {
    call(pc_free, array.base_addr);
    CFI_setpointer(&array, nullptr, nullptr);
}

} // namespace

// Fortran needs a name for each type, though the descriptor says all.
#define PC_POINTER_PROCEDURES(type)                                                                \
    PC_PROCEDURE pc_fortran_allocate_##type(                                                       \
        CFI_cdesc_t *array, const CFI_cdesc_t *extents, const int *memory,                         \
        const CFI_cdesc_t *lbounds, const int *device, int *stat, const CFI_cdesc_t *errmsg) {     \
        reporting("pc_allocate", stat, errmsg,                                                     \
                  [&] { allocate_array(*array, *extents, memory, lbounds, device); });             \
    }                                                                                              \
    PC_PROCEDURE pc_fortran_free_##type(CFI_cdesc_t *array, int *stat,                             \
                                        const CFI_cdesc_t *errmsg) {                               \
        reporting("pc_free", stat, errmsg, [&] { free_array(*array); });                           \
    }

PC_POINTER_PROCEDURES(int8)
PC_POINTER_PROCEDURES(int16)
PC_POINTER_PROCEDURES(int32)
PC_POINTER_PROCEDURES(int64)
PC_POINTER_PROCEDURES(real32)
PC_POINTER_PROCEDURES(real64)
PC_POINTER_PROCEDURES(complex32)
PC_POINTER_PROCEDURES(complex64)

PC_PROCEDURE pc_fortran_allocate_bytes(void **address, const size_t *bytes, const int *memory,
                                       const int *device, int *stat, const CFI_cdesc_t *errmsg) {
    *address = nullptr;
    reporting("pc_allocate", stat, errmsg,
              [&] { *address = allocate_bytes(*bytes, memory, device); });
}

PC_PROCEDURE pc_fortran_free_bytes(void **address, int *stat, const CFI_cdesc_t *errmsg) {
    reporting("pc_free", stat, errmsg, [&] {
        call(pc_free, *address);
        *address = nullptr;
    });
}

} // namespace pitchcopy::fortran
