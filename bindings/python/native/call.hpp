// Calls the library, and raises its failures as pitchcopy.Error.
#pragma once

#include "python.hpp"

#include <pitchcopy.h>

namespace pitchcopy::python {

[[noreturn]] void raise_error(const pc_error &error);
// A refusal of the extension's own. `message` is a str.
[[noreturn]] void raise_error(pc_status status, const Reference &message);

// Runs `body(pc_error *)` without the GIL.
template <class Body>
void call_library(Body body) {
    pc_error error;
    if (without_gil([&] { return body(&error); }) != PC_OK)
        raise_error(error);
}

} // namespace pitchcopy::python
