#include "copy.hpp"

#include "list.hpp"

#include <algorithm>
#include <array>

namespace pitchcopy::python {
namespace {

// From "stream" to "deferred", they are the values of an Options.
constexpr std::array names = {"dst",        "src",        "stream",
                              "blocking",   "max_blocks", "max_host_threads",
                              "no_kernels", "deferred",   "allow_overlap"};
constexpr size_t most_positional = 7;
using Values = std::array<PyObject *, names.size()>;

// In the order of `names`. False stands for a default of 0 too.
Values bind(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
    Values values = {nullptr, nullptr, Py_None};
    std::fill(values.begin() + 3, values.end(), Py_False);
    const auto positional = static_cast<size_t>(count);
    if (positional > most_positional)
        fail(PyExc_TypeError, "copy() takes at most %zu positional arguments, not %zd",
             most_positional, count);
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

void run_list(Reader &reader, const CopyList &list) {
    reader.run(
        [&](const pc_options *options, pc_error *error) { return list.run(options, error); });
}

// One side of copy_many.
class ArrayList {
public:
    ArrayList(Reader &reader, PyObject *given, const char *name, Access access)
        : reader_(reader), tuple_(PyTuple_CheckExact(given) ? given : nullptr), name_{name},
          access_(access) {
        if (tuple_ != nullptr) {
            count_ = length(tuple_);
            return;
        }
        reader.read(given, name_, access, array_);
        if (array_.rank == 0)
            fail(PyExc_ValueError, "%s is one array, with no axis to take it along", name);
        count_ = array_.extent[0];
        first_address_ = array_.address;
        step_ = array_.stride[0];
        array_.drop_first_axis();
    }

    Py_ssize_t size() const { return count_; }
    const Name &name() const { return name_; }

    // The answer, and the name, last until the next call.
    const Array &at(Py_ssize_t index) {
        name_.index = index;
        if (tuple_ != nullptr)
            reader_.read(item(tuple_, index), name_, access_, array_);
        else
            array_.address = first_address_ + static_cast<uint64_t>(index) * step_;
        return array_;
    }

private:
    Reader &reader_;
    PyObject *tuple_;
    Name name_;
    Access access_;
    Py_ssize_t count_ = 0;
    uint64_t first_address_ = 0;
    int64_t step_ = 0;
    Array array_;
};

} // namespace

void copy(PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
    const Values values = bind(arguments, count, keywords);
    Reader reader{Order(Options(&values[2]))};
    copy_pair(reader, values[0], values[1], is_true(values[8]));
}

void copy_pair(Reader &reader, PyObject *dst, PyObject *src, bool allow_overlap) {
    Array to, from;
    reader.read(dst, {"dst"}, Access::write, to);
    reader.read(src, {"src"}, Access::read, from);
    check_pair(to, {"dst"}, from, {"src"});
    const uint32_t flags = allow_overlap ? PC_ALLOW_OVERLAP : 0;
    if (to.element.has_gaps) {
        CopyList list(1, flags);
        list.add(to, from);
        return run_list(reader, list);
    }
    const StridedCopy strided(to, from, flags);
    const auto body = [&](const pc_options *options, pc_error *error) {
        return pc_memcpy_strided(strided.dst_pointer, strided.src_pointer, &strided.params, options,
                                 error);
    };
    reader.run(std::cref(body));
}

void copy_many(Reader &reader, PyObject *dsts, PyObject *srcs, bool allow_overlap, bool disjoint) {
    dsts = reader.array_or_tuple(dsts, "dsts");
    srcs = reader.array_or_tuple(srcs, "srcs");
    ArrayList to(reader, dsts, "dsts", Access::write), from(reader, srcs, "srcs", Access::read);
    if (to.size() != from.size())
        fail(PyExc_ValueError, "there are %zd dsts and %zd srcs", to.size(), from.size());
    CopyList list(to.size(),
                  (allow_overlap ? PC_ALLOW_OVERLAP : 0) | (disjoint ? PC_PLAN_DISJOINT : 0));
    for (Py_ssize_t i = 0; i < to.size(); ++i) {
        const Array &dst = to.at(i), &src = from.at(i);
        check_pair(dst, to.name(), src, from.name());
        list.add(dst, src);
    }
    run_list(reader, list);
}

} // namespace pitchcopy::python
