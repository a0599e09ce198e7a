#include "copy.hpp"

#include "direct.hpp"
#include "order.hpp"
#include "view.hpp"

#include <algorithm>
#include <array>

namespace pitchcopy::python {
namespace {

constexpr std::array names = {
    "dst", "src", "stream", "blocking", "max_blocks", "max_host_threads", "no_kernels"};
using Values = std::array<PyObject *, names.size()>;

// Borrowed, in the order of `names`. False stands for a default of 0 too.
Values bind(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
    Values values = {nullptr, nullptr, Py_None, Py_False, Py_False, Py_False, Py_False};
    const auto positional = static_cast<size_t>(count);
    if (positional > names.size())
        fail(PyExc_TypeError, "copy() takes at most %zu arguments, not %zd", names.size(), count);
    std::copy_n(arguments, count, values.begin());
    for (Py_ssize_t i = 0; keywords != nullptr && i < length(keywords); ++i) {
        PyObject *keyword = item(keywords, i);
        size_t slot = positional;
        while (slot < names.size() && PyUnicode_CompareWithASCIIString(keyword, names[slot]) != 0)
            ++slot;
        if (slot == names.size())
            fail(PyExc_TypeError, "copy() got an unknown or repeated argument %R", keyword);
        values[slot] = arguments[count + i];
    }
    if (values[0] == nullptr || values[1] == nullptr)
        fail(PyExc_TypeError, "copy() needs dst and src");
    return values;
}

// Not a static's initialiser: importing can release the GIL while that holds its lock.
PyObject *helper(PyObject *&kept, const char *module, const char *name) {
    if (kept == nullptr)
        kept = imported(module, name).release();
    return kept;
}

Reference handle_of(PyObject *stream) {
    static PyObject *function = nullptr;
    if (stream == Py_None || PyLong_CheckExact(stream))
        return Reference(Py_NewRef(stream));
    return owned(PyObject_CallFunctionObjArgs(helper(function, "pitchcopy._streams", "handle_of"),
                                              stream, nullptr));
}

Reference read_pair(PyObject *dst, PyObject *src, PyObject *stream) {
    static PyObject *function = nullptr;
    return owned(PyObject_CallFunctionObjArgs(helper(function, "pitchcopy._views", "read_pair"),
                                              dst, src, stream, nullptr));
}

void run(const Side &dst, const Side &src, const pc_memcpynd_params &params, const Options &options,
         PyObject *dst_keeper, PyObject *src_keeper) {
    Order order(options);
    order.add(dst);
    order.add(src);
    PinnedUse pinned;
    pinned.add(dst, src);
    const auto body = [&](const pc_options *chosen, pc_error *error) {
        return pc_memcpynd(dst.base(), src.base(), &params, chosen, error);
    };
    order.run(std::cref(body), pinned, dst_keeper, src_keeper);
}

} // namespace

void copy(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
    const Values values = bind(arguments, count, keywords);
    PyObject *dst = values[0], *src = values[1];
    const Reference stream = handle_of(values[2]);
    const Options options(stream.get(), values[3], values[4], values[5], values[6]);

    DirectArray to, from;
    std::optional<pc_stream> cupy_stream;
    if (options.names_stream)
        cupy_stream = options.library.stream;
    if (to.read(dst, cupy_stream) && from.read(src, cupy_stream) && to.takes(from))
        return run(to, from, to.params_from(from), options, dst, src);

    const Reference views = read_pair(dst, src, stream.get());
    const View dst_view(item(views.get(), 0)), src_view(item(views.get(), 1));
    run(dst_view, src_view, params_for(dst_view, src_view), options, views.get(), Py_None);
}

} // namespace pitchcopy::python
