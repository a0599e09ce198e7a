// What every call of the runtime goes through, and how one fails. Any thread may call.
#pragma once

#include "headers.hpp"

namespace mock::runtime {

// Runs the body, and makes its failure the result and the thread's last error. In a `per_thread`
// call, stream 0 is the thread's own.
cudaError_t run_call(const char *name, bool per_thread, void (*body)(const void *),
                     const void *closure);

template <class Body>
cudaError_t run_call(const char *name, bool per_thread, const Body &body) {
    const auto invoke = [](const void *closure) { (*static_cast<const Body *>(closure))(); };
    return run_call(name, per_thread, invoke, &body);
}

bool in_per_thread_call();

struct Failure {
    cudaError_t code;
};

// Throws Failure, and gives the reason to the mock's trace and to pc_mock_last_refusal.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(cudaError_t code, const char *format, ...);

// The driver's results have the same numbers as the runtime's.
inline void check(CUresult result) {
    if (result != CUDA_SUCCESS)
        throw Failure{static_cast<cudaError_t>(result)};
}

template <class Type>
Type &required(Type *pointer) {
    if (!pointer)
        fail(cudaErrorInvalidValue, "a required pointer argument is NULL");
    return *pointer;
}

} // namespace mock::runtime
