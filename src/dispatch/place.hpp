// Places a request's sides, and checks what the driver would have: kind, bounds and access.
#pragma once

#include "core/request.hpp"
#include "dispatch/backend.hpp"

#include <vector>

namespace pitchcopy {

// An allocation, mapping or array that a request relies on, as it was found.
struct Claim {
    uint64_t address; // the first byte of it, or the handle
    pc_location location;
    const Role *role;
    uint64_t copy; // the first of the request's that touches it
};

// Null for a pageable side.
struct Owners {
    const Backend *dst, *src;
};

// The request is checked and not empty. `preferred` is asked first and takes the arrays; `claims`
// gains what the request relies on. Either may be null.
Owners place(Request &request, const Backend *preferred, std::vector<Claim> *claims);

// The one of the two that is not null, if any is. Two different ones are refused.
inline const Backend *sole_backend(const Backend *first, const char *first_is,
                                   const Backend *second, const char *second_is) {
    if (first != nullptr && second != nullptr && first != second)
        fail(PC_ERR_NOT_SUPPORTED,
             "a copy or plan cannot span back ends: %s belongs to %s, and %s to %s", first_is,
             first->table.name, second_is, second->table.name);
    return first != nullptr ? first : second;
}

} // namespace pitchcopy
