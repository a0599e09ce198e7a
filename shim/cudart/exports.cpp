// The exported symbols, made from the list of functions.
#include "api.hpp"
#include "context.hpp"
#include "driver.hpp"

#include "../cuda/calls/parameters.hpp"

using namespace mock::runtime;

namespace {

cudaError_t decline(const char *name) {
    return run_call(name, false,
                    [] { fail(cudaErrorNotSupported, "the mock does not model this function"); });
}

} // namespace

#define DEFINE(symbol, name, count, per_thread, statement)                                         \
    cudaError_t exported_##symbol(PARAMETERS_##count(::name)) __asm__(#symbol);                    \
    cudaError_t exported_##symbol(PARAMETERS_##count(::name)) {                                    \
        return run_call(#symbol, per_thread, [&] { statement; });                                  \
    }

// A function, and its per-thread form if the suffix names one.
#define FORMS_(name, count, statement) DEFINE(name, name, count, false, statement)
#define FORMS__ptds(name, count, statement)                                                        \
    FORMS_(name, count, statement) DEFINE(name##_ptds, name, count, true, statement)
#define FORMS__ptsz(name, count, statement)                                                        \
    FORMS_(name, count, statement) DEFINE(name##_ptsz, name, count, true, statement)

#define MODELLED(name, count, suffix)                                                              \
    FORMS_##suffix(name, count, api::name(ARGUMENTS_##count(AS_IS)))
#define FORWARDED(name, count, suffix, needs, driver, version)                                     \
    FORMS_##suffix(name, count,                                                                    \
                   (need_##needs(), check(CALL_TYPED(PFN_##driver##_v##version, #driver, version,  \
                                                     ARGUMENTS_##count(AS_IS)))))
#define BY_HAND(name)
#define DECLINED(name)                                                                             \
    cudaError_t exported_##name() __asm__(#name);                                                  \
    cudaError_t exported_##name() {                                                                \
        return decline(#name);                                                                     \
    }

#pragma GCC visibility push(default)
#include "functions.inc"
#pragma GCC visibility pop
