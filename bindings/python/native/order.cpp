#include "order.hpp"

#include "call.hpp"
#include "queued.hpp"

#include <algorithm>

namespace pitchcopy::python {

Options::Options(PyObject *tuple)
    : names_stream(item(tuple, 0) != Py_None), blocking(is_true(item(tuple, 1))) {
    library.struct_size = sizeof library;
    library.stream = names_stream ? as_unsigned(item(tuple, 0), "stream") : 0;
    library.max_blocks = as_unsigned(item(tuple, 2), "max_blocks", UINT32_MAX);
    library.max_host_threads = as_unsigned(item(tuple, 3), "max_host_threads", UINT32_MAX);
    library.flags = is_true(item(tuple, 4)) ? PC_FLAG_NO_KERNELS : 0;
}

void PinnedUse::add(const View &dst, const View &src) {
    const auto is_pinned = [](const View &view) {
        return view.memory == PC_MEMORY_HOST && look_up(view.address()).known;
    };
    // Between two host arrays, the library copies before it returns.
    if (dst.memory == PC_MEMORY_HOST && src.memory == PC_MEMORY_HOST)
        return;
    written = written || is_pinned(dst);
    read = read || is_pinned(src);
}

void Order::add(const View &view) {
    if (view.memory == PC_MEMORY_DEVICE) {
        has_gpu_array_ = true;
        device_ = view.device;
        all_pooled_ = all_pooled_ && view.pooled;
    }
    if (!view.stream || options_.names_stream)
        return;
    const Stream stream{*view.stream, view.device};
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

void Order::run(const Run &body, PinnedUse pinned, PyObject *arrays) {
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
        keep_until(std::move(end), library.stream, Reference(Py_NewRef(arrays)));
}

} // namespace pitchcopy::python
