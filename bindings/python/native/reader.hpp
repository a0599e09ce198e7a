// Reads the arrays of one call, each by the quickest way that its type allows, and then runs the
// call's copies in the right order. It keeps alive what it has read until it is destroyed.
#pragma once

#include "order.hpp"
#include "tensors.hpp"

#include <array>

namespace pitchcopy::python {

// What the objects given to a Reader are: arrays, or the `View`s that _views.py made of them.
enum class Given : uint8_t { arrays, views };

class Reader {
public:
    explicit Reader(const Order &order, Given given = Given::arrays)
        : order_(order), given_(given), cupy_stream_(order.named_stream()) {}

    // `object` must outlive the Reader.
    void read(PyObject *object, const Name &name, Access access, Array &array);
    // For an array whose values the call reads itself, so that no stream of its matters later.
    void read_unordered(PyObject *object, const Name &name, Array &array);

    // As array_or_tuple in _views.py, which is called only for unusual types. The Reader keeps the
    // answer.
    PyObject *array_or_tuple(PyObject *given, const char *name);

    Order &order() { return order_; }

    // As Order::run. Afterwards, autograd knows of the tensors that were written.
    void run(const Run &body);

private:
    // Returns the tensor behind the array, if there is one.
    PyObject *describe(PyObject *object, Array &array);

    // Borrowed objects. A few need no allocation, which a tiny copy would notice.
    class Objects {
    public:
        void add(PyObject *object);
        std::span<PyObject *const> all() const;

    private:
        size_t count_ = 0;
        std::array<PyObject *, 4> few_{};
        std::vector<PyObject *> many_;
    };

    Order order_;
    Given given_;
    TensorReader tensors_;
    std::optional<pc_stream> cupy_stream_;
    std::vector<Reference> made_; // views and tuples
    Objects keepers_, written_tensors_;
};

} // namespace pitchcopy::python
