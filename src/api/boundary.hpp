// What every exported function does at the edge of the library: it holds off thread cancellation,
// checks the caller's pointers and struct sizes, and turns any exception into a status. It keeps no
// state and none of the caller's memory; any thread may call it.
#pragma once

// The layers are compiled hidden, so the public declarations must be seen here first.
#pragma GCC visibility push(default)
#include <pitchcopy/backend.h>
#pragma GCC visibility pop

#include "core/error.hpp"

#include <span>

#include <pthread.h>

namespace pitchcopy {

// Cancellation would unwind through the driver, and through code that other threads wait for.
class Uncancellable {
public:
    Uncancellable() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
    Uncancellable(const Uncancellable &) = delete;
    Uncancellable &operator=(const Uncancellable &) = delete;
    ~Uncancellable() { pthread_setcancelstate(previous_, nullptr); }

private:
    int previous_ = PTHREAD_CANCEL_ENABLE;
};

// Runs the body of an exported function, and returns its status.
template <class Body>
pc_status entered(pc_error *error, Body &&body) noexcept {
    const Uncancellable scope;
    return guarded(error, body);
}

template <class Pointee>
Pointee *required(Pointee *pointer, const char *name) {
    if (pointer == nullptr)
        fail(PC_ERR_INVALID_VALUE, "%s is NULL", name);
    return pointer;
}

// The pointer may be null if there are no items.
template <class Item>
std::span<Item> items(Item *first, size_t count, const char *name) {
    return {count != 0 ? required(first, name) : first, count};
}

// No struct that a caller passes has grown since it first appeared, so one that passes has all the
// fields that this library knows.
void check_struct_size(uint32_t size, size_t known, const char *name);
void check_unknown_fields(const void *given, uint32_t size, size_t known, const char *name);

// Refuses NULL and a bad struct_size. `input` also refuses non-zero fields that it does not know.
template <class Struct>
Struct &sized(Struct *given, const char *name) {
    if (required(given, name)->struct_size != sizeof(Struct))
        check_struct_size(given->struct_size, sizeof(Struct), name);
    return *given;
}

template <class Struct>
const Struct &input(const Struct *given, const char *name) {
    if (sized(given, name).struct_size != sizeof(Struct))
        check_unknown_fields(given, given->struct_size, sizeof(Struct), name);
    return *given;
}

// False too for parameters that cannot be read, which `input` then refuses.
inline bool has_many_axes(const pc_strided_params *params) {
    return params != nullptr && params->struct_size >= sizeof *params && params->rank > PC_MAX_RANK;
}

pc_options read_options(const pc_options *given);

} // namespace pitchcopy
