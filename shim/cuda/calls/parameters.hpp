// Macros that spell out a declared function's parameters, to define another with the same ones.
// PARAMETERS_2(f) declares a0 and a1 with f's types. ARGUMENTS_2(g) is g(a0), g(a1).
#pragma once

#include <cstddef>
#include <tuple>

template <class Result, class... Parameters>
std::tuple<Parameters...> parameters_of(Result (*)(Parameters...));
template <class Function, size_t index>
using Parameter =
    std::tuple_element_t<index, decltype(parameters_of(static_cast<Function *>(nullptr)))>;

#define PARAMETERS_0(f)
#define PARAMETERS_1(f) Parameter<decltype(f), 0> a0
#define PARAMETERS_2(f) PARAMETERS_1(f), Parameter<decltype(f), 1> a1
#define PARAMETERS_3(f) PARAMETERS_2(f), Parameter<decltype(f), 2> a2
#define PARAMETERS_4(f) PARAMETERS_3(f), Parameter<decltype(f), 3> a3
#define PARAMETERS_5(f) PARAMETERS_4(f), Parameter<decltype(f), 4> a4
#define PARAMETERS_6(f) PARAMETERS_5(f), Parameter<decltype(f), 5> a5
#define PARAMETERS_7(f) PARAMETERS_6(f), Parameter<decltype(f), 6> a6
#define PARAMETERS_8(f) PARAMETERS_7(f), Parameter<decltype(f), 7> a7
#define PARAMETERS_9(f) PARAMETERS_8(f), Parameter<decltype(f), 8> a8
#define PARAMETERS_10(f) PARAMETERS_9(f), Parameter<decltype(f), 9> a9
#define PARAMETERS_11(f) PARAMETERS_10(f), Parameter<decltype(f), 10> a10

#define ARGUMENTS_0(f)
#define ARGUMENTS_1(f) f(a0)
#define ARGUMENTS_2(f) ARGUMENTS_1(f), f(a1)
#define ARGUMENTS_3(f) ARGUMENTS_2(f), f(a2)
#define ARGUMENTS_4(f) ARGUMENTS_3(f), f(a3)
#define ARGUMENTS_5(f) ARGUMENTS_4(f), f(a4)
#define ARGUMENTS_6(f) ARGUMENTS_5(f), f(a5)
#define ARGUMENTS_7(f) ARGUMENTS_6(f), f(a6)
#define ARGUMENTS_8(f) ARGUMENTS_7(f), f(a7)
#define ARGUMENTS_9(f) ARGUMENTS_8(f), f(a8)
#define ARGUMENTS_10(f) ARGUMENTS_9(f), f(a9)
#define ARGUMENTS_11(f) ARGUMENTS_10(f), f(a10)

#define AS_IS(value) value
