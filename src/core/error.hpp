// Inside the library every failure is thrown as a Failure, which holds the caller's pc_error by
// value. `guarded` turns it back into a status at each C boundary. Any thread may call these.
#pragma once

#include <pitchcopy.h>

#include <exception>

namespace pitchcopy {

struct Failure {
    pc_error error;
};

// Cold, so that the compiler moves every refusal out of the way of a good copy.
[[gnu::cold, gnu::format(printf, 2, 3)]] Failure failure(pc_status status, const char *format, ...);
[[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void fail(pc_status status, const char *format,
                                                             ...);
[[noreturn, gnu::cold]] void fail(const Failure &refusal);

// The cause, with its message after the formatted text and a colon.
[[gnu::cold, gnu::format(printf, 2, 3)]] Failure prefixed(const Failure &cause, const char *format,
                                                          ...);
// The cause, with its message after "copy N: ", and N as its index.
[[gnu::cold]] Failure at_copy(uint64_t index, const Failure &cause);

// Describes the exception being handled. `error` may be null.
[[gnu::cold]] pc_status report_current_exception(pc_error *error) noexcept;

template <class Body>
pc_status guarded(pc_error *error, Body &&body) noexcept {
    try {
        body();
        return PC_OK;
    } catch (...) {
        return report_current_exception(error);
    }
}

} // namespace pitchcopy
