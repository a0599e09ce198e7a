// How a call fails: with a result, and the rule that it broke.
#pragma once

#include "calls/driver_api.hpp"

namespace mock {

struct Refusal {
    CUresult code;
};

constexpr size_t refusal_bytes = 512;

// These keep the text for the thread's last_refusal(), and throw Refusal. The code of invalid() is
// CUDA_ERROR_INVALID_VALUE.
[[noreturn, gnu::format(printf, 2, 3)]] void refuse(CUresult code, const char *format, ...);
[[noreturn, gnu::format(printf, 1, 2)]] void invalid(const char *format, ...);
const char *last_refusal();

// Writes one line to standard error.
[[gnu::format(printf, 1, 2)]] void say(const char *format, ...);

template <class Type>
Type &required(Type *pointer) {
    if (!pointer)
        invalid("a required pointer argument is NULL");
    return *pointer;
}

// Refuses any bit outside `known`.
void allow_flags(uint64_t flags, uint64_t known);

// NULL, and -1, for what is not a result.
const char *result_name(int code);
int result_named(const char *name);

} // namespace mock
