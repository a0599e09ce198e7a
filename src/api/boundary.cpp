#include "api/boundary.hpp"

#include "dispatch/registry.hpp"

namespace pitchcopy {

void check_struct_size(uint32_t size, size_t known, const char *name) {
    // Bounds how far an uninitialised size can lead the search for unknown fields.
    constexpr uint32_t largest = 4096;
    if (size < known)
        fail(PC_ERR_INVALID_VALUE,
             "%s.struct_size %u is less than version 1's %zu; set it to the struct's sizeof", name,
             size, known);
    if (size % 8 != 0 || size > largest)
        fail(PC_ERR_INVALID_VALUE,
             "%s.struct_size %u is not a multiple of 8 up to %u; set it to the struct's sizeof",
             name, size, largest);
}

void check_unknown_fields(const void *given, uint32_t size, size_t known, const char *name) {
    for (size_t byte = known; byte < size; ++byte) {
        if (static_cast<const unsigned char *>(given)[byte] != 0)
            fail(PC_ERR_NOT_SUPPORTED,
                 "%s (struct_size %u) sets a field at byte %zu, past the %zu bytes that this "
                 "library knows",
                 name, size, byte, known);
    }
}

[[gnu::hot]] pc_options read_options(const pc_options *given) {
    pc_options options = given != nullptr ? input(given, "options") : pc_options{};
    options.struct_size = sizeof options;
    if (const uint32_t unknown =
            options.flags & ~(PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS | PC_FLAG_DEFERRED))
        fail(PC_ERR_NOT_SUPPORTED, "options.flags has bits 0x%x, which this library does not know",
             unknown);
    if ((options.flags & (PC_FLAG_ASYNC | PC_FLAG_DEFERRED)) == PC_FLAG_DEFERRED)
        fail(PC_ERR_INVALID_VALUE, "options.flags has PC_FLAG_DEFERRED without PC_FLAG_ASYNC");
    if (options.reserved != 0)
        fail(PC_ERR_NOT_SUPPORTED, "options.reserved is %u, and this library knows only 0",
             options.reserved);
    named_backend(options.backend);
    return options;
}

} // namespace pitchcopy
