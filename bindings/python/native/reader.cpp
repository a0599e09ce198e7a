#include "reader.hpp"

#include "ndarrays.hpp"

namespace pitchcopy::python {
namespace {

// Puts the name of a list's item before the message of the exception that is set.
void name_the_item(const Name &name) {
    PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
    const std::string text = name.text();
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    const Reference errors(PyImport_ImportModule("pitchcopy._errors"));
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors.get(), "name_item", "Os", value, text.c_str()));
    PyErr_Restore(type, value, traceback);
}

} // namespace

void Reader::Objects::add(PyObject *object) {
    if (count_ == few_.size())
        many_.assign(few_.begin(), few_.end());
    if (count_ < few_.size())
        few_[count_] = object;
    else
        many_.push_back(object);
    ++count_;
}

std::span<PyObject *const> Reader::Objects::all() const {
    return {count_ <= few_.size() ? few_.data() : many_.data(), count_};
}

PyObject *Reader::array_or_tuple(PyObject *given, const char *name) {
    static PyObject *in_python = nullptr;
    if (given_ == Given::views || given == Py_None || is_plain_tensor(given) ||
        is_plain_ndarray(given))
        return given;
    made_.push_back(owned(
        PyList_CheckExact(given) || PyTuple_CheckExact(given)
            ? PySequence_Tuple(given)
            : PyObject_CallFunction(imported_once(in_python, "pitchcopy._views", "array_or_tuple"),
                                    "Os", given, name)));
    if (PyTuple_CheckExact(made_.back().get()))
        prefetch_tensors(made_.back().get());
    return made_.back().get();
}

PyObject *Reader::describe(PyObject *object, Array &array) {
    static PyObject *read_in_python = nullptr;
    array.below = 0;
    array.size = PC_SIZE_UNKNOWN;
    array.writable = true;
    if (given_ == Given::arrays) {
        const bool is_tensor = is_plain_tensor(object);
        if (is_tensor ? tensors_.read(object, array) : read_ndarray(object, array, cupy_stream_)) {
            keepers_.add(object);
            return is_tensor ? object : nullptr;
        }
        const std::optional<pc_stream> stream = order_.stream();
        const Reference handle = stream ? owned(PyLong_FromSize_t(*stream)) : retained(Py_None);
        made_.push_back(
            call(imported_once(read_in_python, "pitchcopy._views", "read"), object, handle.get()));
        object = made_.back().get();
    }
    array.read_view(object);
    keepers_.add(object);
    PyObject *tensor = item(object, 6);
    return tensor != Py_None ? tensor : nullptr;
}

void Reader::read_unordered(PyObject *object, const Name &name, Array &array) {
    try {
        describe(object, array);
    } catch (const Raised &) {
        name_the_item(name);
        throw;
    }
}

void Reader::read(PyObject *object, const Name &name, Access access, Array &array) {
    try {
        PyObject *tensor = describe(object, array);
        if (tensor != nullptr && access == Access::write)
            written_tensors_.add(tensor);
    } catch (const Raised &) {
        if (name.index >= 0)
            name_the_item(name);
        throw;
    }
    order_.add(array.placement, access);
}

void Reader::run(const Run &body) {
    order_.run(body, [this] { return tuple_of(keepers_.all()); });
    if (!written_tensors_.all().empty())
        bump_versions(written_tensors_.all());
}

} // namespace pitchcopy::python
