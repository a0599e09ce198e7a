// The exported symbols, made from the list of functions.
#include "calls/api.hpp"
#include "calls/dispatch.hpp"
#include "calls/parameters.hpp"

#include <cstring>
#include <type_traits>

namespace {

template <class Closure>
void invoke(const void *closure) {
    (*static_cast<const Closure *>(closure))();
}

// For the trace. A struct passed by value shows its first bytes.
template <class Value>
uint64_t as_number(Value value) {
    if constexpr (std::is_class_v<Value>) {
        uint64_t first = 0;
        std::memcpy(&first, &value, sizeof first);
        return first;
    } else {
        return (uint64_t)value;
    }
}

void decline(const void * /*closure*/) {
    mock::refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model this function");
}

} // namespace

// The assembler names keep these apart from cuda.h's declarations, which not every Toolkit has.
#define EXPORT(symbol, name, count)                                                                \
    CUresult exported_##symbol(PARAMETERS_##count(::name)) __asm__(#symbol);                       \
    CUresult exported_##symbol(PARAMETERS_##count(::name)) {                                       \
        const auto body = [&] { mock::api::name(ARGUMENTS_##count(AS_IS)); };                      \
        return mock::dispatch(mock::Function::symbol, {ARGUMENTS_##count(as_number)},              \
                              invoke<decltype(body)>, &body);                                      \
    }

#define MODELLED(name, since, count) EXPORT(name, name, count)
#define STREAMED(name, since, count, suffix)                                                       \
    EXPORT(name, name, count) EXPORT(name##suffix, name, count)
#define DECLINED(name, since)                                                                      \
    CUresult exported_##name() __asm__(#name);                                                     \
    CUresult exported_##name() {                                                                   \
        return mock::dispatch(mock::Function::name, {}, decline, nullptr);                         \
    }

#pragma GCC visibility push(default)
#include "calls/functions.inc"
#pragma GCC visibility pop
