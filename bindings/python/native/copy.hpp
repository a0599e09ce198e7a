// Single copies, and lists of them. No Python code stands before pitchcopy.copy, since a tiny copy
// would notice.
#pragma once

#include "reader.hpp"

namespace pitchcopy::python {

inline constexpr char copy_doc[] = R"(copy(dst, src, stream=None, blocking=False, max_blocks=0,
     max_host_threads=0, no_kernels=False, *, deferred=False, allow_overlap=False)
--

Copies `src` to `dst`, which have one shape and element type, and any strides.

The copy is queued on the current stream of the arrays' framework, and a host destination may
be read on return. With `stream`, it is queued there instead, and a pinned destination may be
read once that stream has been waited for. A capturing stream records the copy.

Args:
    blocking: Return only when every byte has landed.
    max_blocks: A cap on a kernel's thread blocks; 0 is no cap.
    max_host_threads: A cap on host threads, the caller's included; 0 lets the library pick.
    no_kernels: Use the copy engines alone.
    deferred: Only queue the copy, even of pageable memory. Until the stream has passed it,
        neither change a host source nor read a host destination. Both are kept alive.
    allow_overlap: Copy as if all of `src` were read before `dst` is written.

Raises:
    TypeError: The element types differ, or an argument is no array.
    ValueError: The shapes differ, `dst` is read-only, or an array means more than its bytes.
    Error: The library refused the copy, for instance for overlap, or the driver failed.)";

// The arguments are those of METH_FASTCALL | METH_KEYWORDS.
void copy(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords);

void copy_pair(Reader &reader, PyObject *dst, PyObject *src, bool allow_overlap);

// Each side is a sequence of arrays, or one array that is taken along its first axis.
void copy_many(Reader &reader, PyObject *dsts, PyObject *srcs, bool allow_overlap, bool disjoint);

} // namespace pitchcopy::python
