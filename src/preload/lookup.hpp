// Answers the program's lookups of the driver's functions, by dlsym and by cuGetProcAddress.
// A lookup loads nothing and starts nothing. Any thread may call these.
#pragma once

#include "preload/dlsym.hpp"

#include <cstdint>

namespace pitchcopy::preload {

struct WrappedFunction;

// The dlsym that is to answer a call from the address `caller`.
Dlsym *dlsym_for_driver_name(void *handle, const char *name, const void *caller);

// The driver's own function, or null if the process has not loaded the driver.
void *driver_function(const char *symbol);

// What a program that links `function` would have been bound to; null if there is no driver.
void *find_linked_successor(WrappedFunction &function);

// Asks the driver's cuGetProcAddress for a name at a version, with its flags. Null on failure.
struct Resolver {
    void *(*resolve)(void *get_proc_address, const char *name, int version, uint64_t flags);
    void *get_proc_address;
};

// What to hand the program in place of `address`, which `resolver` gave for `name` at `version`.
void *wrap_proc_address(const Resolver &resolver, const char *name, int version, void *address);

} // namespace pitchcopy::preload
