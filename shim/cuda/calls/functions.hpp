// The table of exported functions.
#pragma once

#include "calls/driver_api.hpp"

namespace mock {

enum class Function {
#define MODELLED(name, since, count) name,
#define STREAMED(name, since, count, suffix) name, name##suffix,
#define DECLINED(name, since) name,
#include "calls/functions.inc"
    any
};

struct FunctionInfo {
    const char *name;
    int since;
    bool per_thread;
};

inline constexpr FunctionInfo functions[] = {
#define MODELLED(name, since, count) {#name, since, false},
#define STREAMED(name, since, count, suffix) {#name, since, false}, {#name #suffix, since, true},
#define DECLINED(name, since) {#name, since, false},
#include "calls/functions.inc"
    {"*", 0, false}};

constexpr size_t index_of(Function function) {
    return static_cast<size_t>(function);
}

// NULL and "*" name Function::any. Refuses an unknown name.
Function function_named(const char *name);

} // namespace mock
