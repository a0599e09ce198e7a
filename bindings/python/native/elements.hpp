// The element type of a NumPy, CuPy or PyTorch dtype object. _elements.py names each dtype once,
// and the latest answers are kept here.
#pragma once

#include "array.hpp"

namespace pitchcopy::python {

// False if the dtype is refused. No exception is left set.
bool find_element(PyObject *dtype, Element &element);

} // namespace pitchcopy::python
