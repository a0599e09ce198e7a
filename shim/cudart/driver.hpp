// The way to the driver, which is opened at the first call and never closed. Functions are found
// as NVIDIA's runtime finds them, so that an interposer sees the same calls. Any thread may call.
#pragma once

#include "call.hpp"

#include <atomic>
#include <bit>
#include <type_traits>

namespace mock::runtime {

// Null if there is no driver, or it lacks the symbol.
void *driver_symbol(const char *name);

// `known` keeps the plain and the per-thread form.
void *driver_function(std::atomic<void *> (&known)[2], const char *name, int version);

// The runtime's handles, enumerations and many of its structs are the driver's under other names.
template <class To, class From>
To as_driver_type(From value) {
    if constexpr (std::is_convertible_v<From, To>)
        return value;
    else if constexpr (std::is_pointer_v<From> && std::is_pointer_v<To>)
        return (To)value; // which may also drop a const
    else
        return std::bit_cast<To>(value);
}

template <class... Parameters, class... Arguments>
CUresult call_driver(CUresult (*function)(Parameters...), Arguments... arguments) {
    return function(as_driver_type<Parameters>(arguments)...);
}

} // namespace mock::runtime

// TRY_CU(cuMemFree, 3020, address) calls the form that CUDA 3.2 brought, and gives its result. CU
// throws Failure instead. The name is used as written, whatever macro cuda.h has for it.
#define CALL_TYPED(Type, text, version, ...)                                                       \
    ::mock::runtime::call_driver(reinterpret_cast<Type>([] {                                       \
        static std::atomic<void *> forms_found[2];                                                 \
        return ::mock::runtime::driver_function(forms_found, text, version);                       \
    }()) __VA_OPT__(, ) __VA_ARGS__)
#define TRY_CU(name, version, ...) CALL_TYPED(PFN_##name##_v##version, #name, version, __VA_ARGS__)
#define CU(name, version, ...)                                                                     \
    ::mock::runtime::check(CALL_TYPED(PFN_##name##_v##version, #name, version, __VA_ARGS__))
