// The library as a whole: its version, its statuses and its back ends.
#include "api/boundary.hpp"

#include "dispatch/registry.hpp"

using namespace pitchcopy;

uint32_t pc_version(void) {
    return PC_VERSION;
}

const char *pc_error_string(pc_status status) {
    switch (status) {
    case PC_OK:
        return "success";
    case PC_ERR_INVALID_VALUE:
        return "invalid value";
    case PC_ERR_OUT_OF_BOUNDS:
        return "out of bounds";
    case PC_ERR_OVERLAP:
        return "overlap";
    case PC_ERR_NOT_SUPPORTED:
        return "not supported";
    case PC_ERR_NO_DRIVER:
        return "no driver";
    case PC_ERR_NO_DEVICE:
        return "no device";
    case PC_ERR_OUT_OF_MEMORY:
        return "out of memory";
    case PC_ERR_DRIVER:
        return "driver error";
    case PC_ERR_INTERNAL:
        return "internal error";
    default:
        return "unknown status";
    }
}

void pc_trim(void) {
    entered(nullptr, [] {
        for (const Backend &backend : backends()) {
            if (backend.table.trim != nullptr)
                backend.table.trim();
        }
    });
}

pc_status pc_backend_load(const char *path, uint32_t *backend, pc_error *error) {
    return entered(error, [&] {
        const uint32_t id = load_backend(required(path, "path")).id;
        if (backend != nullptr)
            *backend = id;
    });
}

pc_status pc_backend_describe(char *text, size_t capacity, pc_error *error) {
    return entered(error, [&] { describe_backends(items(text, capacity, "text")); });
}
