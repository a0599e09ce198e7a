// Reads plain NumPy and CuPy arrays without running Python code. Whatever is unusual or wrong is
// declined, and left for _views.py to read or to refuse.
#pragma once

#include "array.hpp"

namespace pitchcopy::python {

// The first call of each counts, and its objects are kept for good.
void use_ndarrays(PyObject *type);
// `current_stream` is cupy.cuda.get_current_stream.
void use_cupy_arrays(PyObject *type, PyObject *current_stream);

bool is_plain_ndarray(PyObject *object);

// False for any other type too. CuPy is asked for its current stream only if `cupy_stream` is
// empty, and the answer goes there.
bool read_ndarray(PyObject *object, Array &array, std::optional<pc_stream> &cupy_stream);

} // namespace pitchcopy::python
