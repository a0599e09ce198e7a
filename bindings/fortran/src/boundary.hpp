// What every procedure of the Fortran module does at its edge. An absent optional argument is a
// null pointer. All arguments are the caller's, and any thread may call.
#pragma once

#include "core/error.hpp"

#include <ISO_Fortran_binding.h>

#include <string_view>

// The procedures are declared in pitchcopy.f90 alone.
#define PC_PROCEDURE extern "C" [[gnu::visibility("default")]] void

namespace pitchcopy::fortran {

// Assigns to a character variable: cut, or padded with blanks.
void assign_text(const CFI_cdesc_t &variable, std::string_view text);

// Sets `stat` and `errmsg`, or with no `stat` stops the program.
void report_failure(const char *procedure, const pc_error &error, int *stat,
                    const CFI_cdesc_t *errmsg);

template <class Body>
void reporting(const char *procedure, int *stat, const CFI_cdesc_t *errmsg, Body body) {
    pc_error error;
    if (guarded(&error, body) != PC_OK)
        report_failure(procedure, error, stat, errmsg);
    else if (stat != nullptr)
        *stat = PC_OK;
}

// Calls a function of the library, and throws its failure.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    Failure refusal;
    if (function(arguments..., &refusal.error) != PC_OK)
        fail(refusal);
}

inline int value_or(const int *argument, int absent) {
    return argument != nullptr ? *argument : absent;
}

} // namespace pitchcopy::fortran
