// A plan in a capsule, which owns it. _plan.py keeps its arrays alive, and lets one thread use it
// at a time. Each add takes arrays as `View`s, and returns how many copies it added.
#pragma once

#include "order.hpp"

namespace pitchcopy::python {

Reference create_plan(bool disjoint, bool allow_overlap);
void clear_plan(PyObject *plan);
uint64_t add_to_plan(PyObject *plan, PyObject *dst, PyObject *src);
// Each of the indices, along the first axis, is a tuple of integers, or None.
uint64_t add_indexed_to_plan(PyObject *plan, PyObject *dst, PyObject *src, PyObject *dst_indices,
                             PyObject *src_indices, bool skip_negative);
// `request` is an `IndexedRequest` of _native.pyi.
uint64_t add_blocks_to_plan(PyObject *plan, PyObject *request);

// `leaders` is a tuple with an array for each stream that a run must be ordered with.
void run_plan(PyObject *plan, PyObject *leaders, const Options &options, PyObject *keepers);
Reference explain_plan(PyObject *plan, PyObject *leaders, const Options &options);

} // namespace pitchcopy::python
