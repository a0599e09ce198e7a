#include "elements.hpp"

#include <array>

namespace pitchcopy::python {
namespace {

struct KnownDtype {
    Reference dtype;
    Element element;
};

} // namespace

bool find_element(PyObject *dtype, Element &element) {
    // Never destroyed, since the interpreter is gone by the time that static destructors run.
    static auto &known = *new std::array<KnownDtype, 16>;
    static size_t oldest = 0;
    static PyObject *from_dtype = nullptr;
    for (const KnownDtype &entry : known) {
        if (entry.dtype.get() == dtype) {
            element = entry.element;
            return true;
        }
    }
    const Reference answer(PyObject_CallFunctionObjArgs(
        imported_once(from_dtype, "pitchcopy._elements", "from_dtype"), dtype, nullptr));
    if (!answer) {
        PyErr_Clear();
        return false;
    }
    element.set(answer.get());
    KnownDtype &slot = known[oldest++ % known.size()];
    // Dropping a dtype can run Python code, so that waits until the slot is whole again.
    const Reference evicted = std::move(slot.dtype);
    slot.element = element;
    slot.dtype = retained(dtype);
    return true;
}

} // namespace pitchcopy::python
