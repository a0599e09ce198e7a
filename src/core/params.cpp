#include "core/params.hpp"

namespace pitchcopy {
namespace {

void check_memory(const Role &role, pc_memory memory) {
    if (memory > PC_MEMORY_ARRAY)
        fail(PC_ERR_INVALID_VALUE, "%s_memory %u is no PC_MEMORY_ value; the last is %u",
             role.field, memory, PC_MEMORY_ARRAY);
}

} // namespace

[[gnu::hot]] void check_common_fields(uint32_t flags, uint64_t element_size, pc_memory src,
                                      pc_memory dst) {
    if (const uint32_t unknown = flags & ~(PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST | PC_ALLOW_OVERLAP))
        fail(PC_ERR_NOT_SUPPORTED, "params.flags has bits 0x%x, which this library does not know",
             unknown);
    check_memory(source, src);
    check_memory(destination, dst);
    if (element_size == 0)
        fail(PC_ERR_INVALID_VALUE, "element_size is 0; set it to 1 to count in bytes");
}

void check_empty_is_allowed(uint32_t flags, const char *zero_field) {
    if ((flags & PC_ALLOW_EMPTY) == 0)
        fail(PC_ERR_INVALID_VALUE, "%s is 0; an empty copy needs PC_ALLOW_EMPTY", zero_field);
}

} // namespace pitchcopy
