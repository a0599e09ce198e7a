// The table of exported functions.
#pragma once

#include "calls/driver_api.hpp"

#include <string_view>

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

constexpr bool is_per_thread(std::string_view name) {
    return name.ends_with("_ptsz") || name.ends_with("_ptds");
}

inline constexpr FunctionInfo functions[] = {
#define MODELLED(name, since, count) {#name, since, false},
#define STREAMED(name, since, count, suffix) {#name, since, false}, {#name #suffix, since, true},
#define DECLINED(name, since) {#name, since, is_per_thread(#name)},
#include "calls/functions.inc"
    {"*", 0, false}};

constexpr size_t index_of(Function function) {
    return static_cast<size_t>(function);
}

// The file that the mock was loaded from. Call it without the lock, as the loader has its own.
const char *own_path();

// NULL and "*" name Function::any. Refuses an unknown name.
Function function_named(const char *name);

} // namespace mock
