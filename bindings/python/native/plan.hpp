// A plan in a capsule. _plan.py keeps its arrays alive, and lets one thread use it at a time.
#pragma once

#include "python.hpp"

#include "order.hpp"
#include "view.hpp"

namespace pitchcopy::python {

Reference create_plan(bool disjoint);
void clear_plan(PyObject *plan);
void add_to_plan(PyObject *plan, const View &dst, const View &src);
// The indices, along the first axis, are tuples of equal length.
void add_indexed_to_plan(PyObject *plan, const View &dst, const View &src, PyObject *dst_indices,
                         PyObject *src_indices);
void run_plan(PyObject *plan, Order order, PyObject *arrays);
Reference explain_plan(PyObject *plan, const Order &order);

} // namespace pitchcopy::python
