#include "order.hpp"

#include "call.hpp"
#include "queued.hpp"

#include <algorithm>

namespace pitchcopy::python {

Options::Options(PyObject *stream, PyObject *wait, PyObject *max_blocks, PyObject *max_host_threads,
                 PyObject *no_kernels)
    : names_stream(stream != Py_None), blocking(is_true(wait)) {
    library.struct_size = sizeof library;
    library.stream = names_stream ? as_unsigned(stream, "stream") : 0;
    library.max_blocks = as_unsigned(max_blocks, "max_blocks", UINT32_MAX);
    library.max_host_threads = as_unsigned(max_host_threads, "max_host_threads", UINT32_MAX);
    library.flags = is_true(no_kernels) ? PC_FLAG_NO_KERNELS : 0;
}

void PinnedUse::add(const Side &dst, const Side &src) {
    const auto is_pinned = [](const Side &side) {
        return side.memory == PC_MEMORY_HOST && look_up(side.address()).known;
    };
    // Between two host arrays, the library copies before it returns.
    if (dst.memory == PC_MEMORY_HOST && src.memory == PC_MEMORY_HOST)
        return;
    written = written || is_pinned(dst);
    read = read || is_pinned(src);
}

void Order::add(const Side &side) {
    if (side.memory == PC_MEMORY_DEVICE) {
        has_gpu_array_ = true;
        device_ = side.device;
        all_pooled_ = all_pooled_ && side.pooled;
    }
    if (!side.stream || options_.names_stream)
        return;
    const Stream stream{*side.stream, side.device};
    const auto same = [&](const Stream &other) {
        return other.handle == stream.handle && other.device == stream.device;
    };
    if (!first_)
        first_ = stream;
    else if (stream.handle != first_->handle && std::none_of(others_.begin(), others_.end(), same))
        others_.push_back(stream);
}

pc_options Order::library_options() const {
    pc_options library = options_.library;
    if (first_)
        library.stream = first_->handle;
    for (const Stream &other : others_) {
        if (is_capturing(other.handle))
            library.stream = other.handle;
    }
    return library;
}

void Order::run(const Run &body, PinnedUse pinned, PyObject *keeper, PyObject *other_keeper) {
    pc_options library = library_options();
    // A framework reuses its own memory only behind the work on its current stream.
    bool keep = pinned.read || pinned.written ||
                (has_gpu_array_ && (options_.names_stream || !all_pooled_));
    bool wait = !others_.empty() || (pinned.written && !options_.names_stream);
    if ((keep || wait) && is_capturing(library.stream)) {
        keep = wait = false;
        others_.clear();
    }
    wait = wait || options_.blocking;
    void *context = keep && !wait ? context_of(library.stream) : nullptr;
    if (!wait && (!keep || context != nullptr))
        library.flags |= PC_FLAG_ASYNC;

    Event end;
    call_library([&](pc_error *error) {
        for (const Stream &other : others_) {
            if (const pc_status status = pc_stream_synchronize(other.handle, other.device, error))
                return status;
        }
        const pc_status status = body(&library, error);
        if (status != PC_OK || context == nullptr)
            return status;
        end = record_event(library.stream, context);
        return end ? PC_OK : pc_stream_synchronize(library.stream, device_, error);
    });
    release_finished();
    if (end)
        keep_until(std::move(end), library.stream, owned(PyTuple_Pack(2, keeper, other_keeper)));
}

} // namespace pitchcopy::python
