// The bodies of the modelled functions. Each takes the arguments of its namesake in
// cuda_runtime_api.h, and fails by throwing Failure.
#pragma once

#include "call.hpp"

namespace mock::runtime::api {

template <class Function>
struct Body;
template <class... Arguments>
struct Body<cudaError_t(Arguments...)> {
    using type = void(Arguments...);
};

#define MODELLED(name, count, suffix) Body<decltype(::name)>::type name;
#define FORWARDED(name, count, suffix, needs, driver, version)
#define BY_HAND(name)
#define DECLINED(name)
#include "functions.inc"

} // namespace mock::runtime::api
