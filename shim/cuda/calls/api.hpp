// The bodies of the modelled functions. Each takes the arguments of its namesake in cuda.h, runs
// with the lock held, and reports failure through refuse().
#pragma once

#include "calls/driver_api.hpp"
#include "calls/refusal.hpp"

namespace mock::api {

template <class Function>
struct Body;
template <class... Arguments>
struct Body<CUresult(Arguments...)> {
    using type = void(Arguments...);
};

#define MODELLED(name, since, count) Body<decltype(::name)>::type name;
#define STREAMED(name, since, count, suffix) MODELLED(name, since, count)
#define DECLINED(name, since)
#include "calls/functions.inc"

} // namespace mock::api
