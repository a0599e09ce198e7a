#include "array.hpp"

#include "call.hpp"

#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

namespace pitchcopy::python {
namespace {

// The bytes touched, relative to the address: from -below up to above.
struct ByteRange {
    uint64_t below = 0, above = 0;
};

ByteRange range_of(const Array &array) {
    int64_t lowest = 0;
    auto end = static_cast<int64_t>(array.element.size);
    for (int axis = 0; axis < array.rank; ++axis) {
        int64_t span = 0;
        int64_t &limit = array.stride[axis] < 0 ? lowest : end;
        if (__builtin_mul_overflow(array.extent[axis] - 1, array.stride[axis], &span) ||
            __builtin_add_overflow(limit, span, &limit))
            raise_error(PC_ERR_INVALID_VALUE,
                        owned(PyUnicode_FromString("an array's strides overflow 63 bits")));
    }
    return {-static_cast<uint64_t>(lowest), static_cast<uint64_t>(end)};
}

// To the driver, memory from malloc and freed device memory look alike. Only the first can be read,
// and write() says so with EFAULT, where a load would end the process.
bool cpu_can_read(const Array &array) {
    const ByteRange range = range_of(array);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const auto readable = [&](uint64_t address) {
        return write(ends[1], reinterpret_cast<void *>(address), 1) == 1;
    };
    const bool answer =
        readable(array.address - range.below) && readable(array.address + range.above - 1);
    close(ends[0]);
    close(ends[1]);
    return answer;
}

void read_axes(Array &array, PyObject *layout) {
    PyObject *shape = item(layout, 0), *strides = item(layout, 1);
    const int64_t unit = as_signed(item(layout, 2));
    const Py_ssize_t rank = length(shape);
    if (rank != length(strides))
        fail(PyExc_ValueError, "shape %R and strides %R differ in length", shape, strides);
    if (rank > most_axes)
        raise_error(PC_ERR_NOT_SUPPORTED,
                    owned(PyUnicode_FromFormat("an array has rank %zd, and the limit is %d", rank,
                                               most_axes)));
    array.rank = static_cast<int>(rank);
    for (int axis = 0; axis < array.rank; ++axis) {
        array.extent[axis] = static_cast<int64_t>(as_unsigned(item(shape, axis), "extent"));
        if (__builtin_mul_overflow(as_signed(item(strides, axis)), unit, &array.stride[axis]))
            fail(PyExc_OverflowError, "strides %R overflow 63 bits", strides);
    }
}

} // namespace

std::string Name::text() const {
    return index < 0 ? argument : std::string(argument) + '[' + std::to_string(index) + ']';
}

void Element::set(PyObject *tuple) {
    size = as_unsigned(item(tuple, 1), "element size");
    has_gaps = item(tuple, 2) != Py_None;
    object = retained(tuple);
}

Element &Element::operator=(const Element &other) {
    if (this != &other && object != other.object) {
        object = retained(other.object.get());
        size = other.size;
        has_gaps = other.has_gaps;
    }
    return *this;
}

void Array::read_view(PyObject *view) {
    element.set(item(view, 1));
    read_axes(*this, item(view, 2));
    writable = is_true(item(view, 4));

    PyObject *memory = item(view, 3);
    const uint64_t start = as_unsigned(item(memory, 0), "address");
    address = start + as_unsigned(item(memory, 1), "offset");
    if (item(memory, 2) != Py_None)
        bound(start, as_unsigned(item(memory, 2), "size"));

    PyObject *gpu = item(view, 5);
    if (gpu == Py_None)
        return place_on_host();
    std::optional<pc_stream> stream;
    if (item(gpu, 1) != Py_None)
        stream = as_unsigned(item(gpu, 1), "stream");
    const bool pooled = is_true(item(gpu, 2));
    if (item(gpu, 0) == Py_None)
        place_by_driver(stream, pooled);
    else
        place_on_device(static_cast<int32_t>(as_unsigned(item(gpu, 0), "device", INT32_MAX)),
                        stream, pooled);
    placement.seen_by_cpu = placement.seen_by_cpu || is_true(item(gpu, 3));
}

void Array::place_on_host() {
    const Pointer found = look_up(address);
    placement = {PC_MEMORY_HOST, found.kind, found.device, std::nullopt, false, true};
}

void Array::place_on_device(int32_t device, std::optional<pc_stream> stream, bool pooled) {
    constexpr pc_stream legacy_stream = 1;
    if (stream == legacy_stream)
        stream = 0;
    placement = {PC_MEMORY_DEVICE, Kind::device, device, stream, pooled, false};
}

void Array::place_by_driver(std::optional<pc_stream> stream, bool pooled) {
    const Pointer found = look_up(address);
    place_on_device(found.device, stream, pooled);
    // A device that can access pageable memory, as on Grace Hopper, has arrays from malloc.
    const bool from_malloc = found.kind == Kind::pageable && !is_empty() && cpu_can_read(*this);
    placement.kind = found.kind;
    if (found.kind == Kind::pinned || from_malloc) {
        placement.memory = PC_MEMORY_HOST;
        placement.seen_by_cpu = true;
    }
}

bool Array::try_bound(uint64_t start, uint64_t bytes) {
    const uint64_t offset = address - start;
    if (offset >= bytes || is_empty())
        return false;
    const ByteRange range = range_of(*this);
    if (range.below > offset || range.above > bytes - offset)
        return false;
    below = range.below;
    size = range.below + range.above;
    return true;
}

void Array::bound(uint64_t start, uint64_t bytes) {
    if (try_bound(start, bytes) || is_empty())
        return;
    const ByteRange range = range_of(*this);
    const auto from = static_cast<long long>(address - start - range.below);
    const unsigned long long to = address - start + range.above, have = bytes;
    raise_error(PC_ERR_OUT_OF_BOUNDS,
                owned(PyUnicode_FromFormat(
                    "an array of shape %R spans bytes %lld to %llu of a buffer of %llu",
                    shape().get(), from, to, have)));
}

bool Array::is_empty() const {
    return element.size == 0 || std::find(extent, extent + rank, 0) != extent + rank;
}

void Array::drop_first_axis() {
    std::copy(extent + 1, extent + rank, extent);
    std::copy(stride + 1, stride + rank, stride);
    --rank;
    if (size != PC_SIZE_UNKNOWN) {
        const ByteRange range = range_of(*this);
        below = range.below;
        size = range.below + range.above;
    }
}

Reference Array::shape() const {
    return tuple_of(extent, rank);
}

void check_pair(const Array &dst, const Name &dst_name, const Array &src, const Name &src_name,
                int first_axis) {
    if (dst.element.object != src.element.object &&
        !are_equal(dst.element.object.get(), src.element.object.get()))
        fail(PyExc_TypeError, "%s holds %S and %s holds %S, and a copy does not convert",
             dst_name.text().c_str(), dst.element.name(), src_name.text().c_str(),
             src.element.name());
    if (!std::equal(dst.extent + first_axis, dst.extent + dst.rank, src.extent + first_axis,
                    src.extent + src.rank))
        fail(PyExc_ValueError, "%s has shape %R and %s has shape %R%s", dst_name.text().c_str(),
             dst.shape().get(), src_name.text().c_str(), src.shape().get(),
             first_axis == 0 ? "" : ", so their blocks differ");
    if (!dst.writable)
        fail(PyExc_ValueError, "%s is read-only", dst_name.text().c_str());
}

} // namespace pitchcopy::python
