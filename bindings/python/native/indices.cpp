#include "indices.hpp"

#include "call.hpp"

#include <cstring>
#include <string_view>

namespace pitchcopy::python {
namespace {

// The library's limit.
constexpr uint64_t most_indices = uint64_t{1} << 30;

template <class Integer>
void widen(const Array &array, std::vector<int64_t> &values, const char *name) {
    for (size_t i = 0; i < values.size(); ++i) {
        Integer value;
        std::memcpy(&value, reinterpret_cast<void *>(array.address + i * array.stride[0]),
                    sizeof value);
        values[i] = static_cast<int64_t>(value); // NOLINT(bugprone-signed-char-misuse): a number
        if (std::is_unsigned_v<Integer> && values[i] < 0)
            fail(PyExc_IndexError, "%s[%zu] is %llu, past any array", name, i, value + 0ULL);
    }
}

// PyTorch's bool scalars pass for integers, so a scalar is asked for its value in Python's types.
bool is_bool(PyObject *value) {
    if (PyLong_Check(value) || PyIndex_Check(value) == 0 ||
        PyObject_HasAttrString(value, "item") == 0)
        return PyBool_Check(value);
    return PyBool_Check(owned(PyObject_CallMethod(value, "item", nullptr)).get());
}

int64_t index_in(PyObject *tuple, size_t position, const char *name) {
    PyObject *value = item(tuple, static_cast<Py_ssize_t>(position));
    if (is_bool(value))
        fail(PyExc_TypeError, "%s[%zu] is a bool: indices are integers, not a mask", name,
             position);
    if (PyIndex_Check(value) == 0)
        fail(PyExc_TypeError, "%s[%zu] is %R, not an integer", name, position, value);
    int overflow = 0;
    const int64_t index = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow != 0)
        fail(PyExc_IndexError, "%s[%zu] is %R, past any array", name, position, value);
    if (index == -1 && PyErr_Occurred() != nullptr)
        throw Raised{};
    return index;
}

} // namespace

char integer_kind(const Element &element) {
    std::string_view name = checked(PyUnicode_AsUTF8AndSize(element.name(), nullptr));
    const char kind = name.substr(0, 1) == "u" ? 'u' : 'i';
    name.remove_prefix(kind == 'u' ? 1 : 0);
    return name == "int64" || name == "int32" || name == "int16" || name == "int8" ? kind : '\0';
}

Indices::Indices(Reader &reader, PyObject *given, const char *name)
    : name_(name), given_(given != Py_None) {
    if (!given_)
        return;
    given = reader.array_or_tuple(given, name);
    if (PyTuple_CheckExact(given)) {
        on_host_.resize(size_ = length(given));
        for (size_t i = 0; i < size_; ++i)
            on_host_[i] = index_in(given, i, name);
        return;
    }
    Array array;
    reader.read_unordered(given, {name}, array);
    if (array.rank != 1)
        fail(PyExc_ValueError, "%s has shape %R, and indices have one axis", name,
             array.shape().get());
    size_ = array.extent[0];
    if (size_ > most_indices)
        raise_error(PC_ERR_NOT_SUPPORTED,
                    owned(PyUnicode_FromFormat("%s is longer than the limit, 2^30", name)));
    // An empty list becomes an array of floats in NumPy and PyTorch.
    if (size_ == 0)
        return;
    const char kind = integer_kind(array.element);
    if (kind == 0)
        fail(PyExc_TypeError, "%s holds %S: indices are integers in this machine's byte order",
             name, array.element.name());
    if (array.placement.seen_by_cpu) {
        copy_from_host(array, kind == 'i');
        return;
    }
    if (kind != 'i' || array.element.size < 4)
        fail(PyExc_TypeError, "%s holds %S, and indices on a device are int32 or int64", name,
             array.element.name());
    if (size_ > 1 && array.stride[0] != static_cast<int64_t>(array.element.size))
        fail(PyExc_ValueError, "%s is strided, and indices on a device must be contiguous", name);
    reader.order().add(array.placement, Access::read);
    on_device_ = {reinterpret_cast<void *>(array.address),
                  static_cast<uint32_t>(array.element.size), PC_MEMORY_DEVICE, 0, 0};
}

void Indices::copy_from_host(const Array &array, bool is_signed) {
    const Placement &placement = array.placement;
    if (placement.kind == Kind::device)
        fail(PyExc_ValueError, "%s is a host array over device memory", name_);
    if (placement.stream && !is_capturing(*placement.stream)) {
        call_library([&](pc_error *error) {
            return pc_stream_synchronize(*placement.stream, placement.device, error);
        });
    }
    on_host_.resize(size_);
    switch (array.element.size) {
    case 1:
        return (is_signed ? widen<int8_t> : widen<uint8_t>)(array, on_host_, name_);
    case 2:
        return (is_signed ? widen<int16_t> : widen<uint16_t>)(array, on_host_, name_);
    case 4:
        return (is_signed ? widen<int32_t> : widen<uint32_t>)(array, on_host_, name_);
    default:
        return (is_signed ? widen<int64_t> : widen<uint64_t>)(array, on_host_, name_);
    }
}

void Indices::check_range(uint64_t blocks, const char *array_name, bool skip_negative) const {
    const auto limit = static_cast<long long>(blocks);
    for (size_t i = 0; i < on_host_.size(); ++i) {
        const long long index = on_host_[i];
        if (index >= limit || (index < -limit && !skip_negative))
            fail(PyExc_IndexError, "%s[%zu] is %lld, and %s has length %lld", name_, i, index,
                 array_name, limit);
    }
}

pc_indices Indices::for_library() const {
    return on_device_.value_or(pc_indices{on_host_.data(), sizeof(int64_t), PC_MEMORY_HOST, 0, 0});
}

uint64_t count_pairs(const Indices &dst, uint64_t dst_blocks, const Indices &src,
                     uint64_t src_blocks) {
    const size_t dst_count = dst.is_given() ? dst.size() : dst_blocks;
    const size_t src_count = src.is_given() ? src.size() : src_blocks;
    if (dst.is_given() && src.is_given() && dst_count != src_count)
        fail(PyExc_ValueError, "there are %zu dst_indices and %zu src_indices", dst_count,
             src_count);
    if (!dst.is_given() && !src.is_given() && dst_count != src_count)
        fail(PyExc_ValueError, "with no indices, dst has length %zu and src has length %zu",
             dst_count, src_count);
    if (!dst.is_given() && dst_count < src_count)
        fail(PyExc_ValueError, "there are %zu src_indices, and dst has length %zu", src_count,
             dst_count);
    if (!src.is_given() && src_count < dst_count)
        fail(PyExc_ValueError, "there are %zu dst_indices, and src has length %zu", dst_count,
             src_count);
    return dst.is_given() ? dst_count : src_count;
}

} // namespace pitchcopy::python
