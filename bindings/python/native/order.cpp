#include "order.hpp"

#include "call.hpp"
#include "queued.hpp"

#include <algorithm>
#include <array>

namespace pitchcopy::python {
namespace {

pc_stream handle_of(PyObject *stream) {
    static PyObject *function = nullptr;
    if (PyLong_CheckExact(stream))
        return as_unsigned(stream, "stream");
    const Reference handle =
        call(imported_once(function, "pitchcopy._streams", "handle_of"), stream);
    return as_unsigned(handle.get(), "stream");
}

} // namespace

Options::Options(PyObject *const *values)
    : names_stream(values[0] != Py_None), blocking(is_true(values[1])),
      deferred(is_true(values[5])) {
    library.struct_size = sizeof library;
    library.stream = names_stream ? handle_of(values[0]) : 0;
    library.max_blocks = as_unsigned(values[2], "max_blocks", UINT32_MAX);
    library.max_host_threads = as_unsigned(values[3], "max_host_threads", UINT32_MAX);
    library.flags = is_true(values[4]) ? PC_FLAG_NO_KERNELS : 0;
    if (blocking && deferred)
        fail(PyExc_ValueError, "a copy cannot be both blocking and deferred");
}

Options::Options(PyObject *tuple)
    : Options(std::array{item(tuple, 0), item(tuple, 1), item(tuple, 2), item(tuple, 3),
                         item(tuple, 4), item(tuple, 5)}
                  .data()) {}

void MemoryUse::add(const Placement &placement, Access access) {
    if (placement.memory == PC_MEMORY_DEVICE || placement.kind == Kind::managed) {
        on_gpu = true;
        unpooled = unpooled || !placement.pooled;
        races_with_cpu = races_with_cpu || placement.seen_by_cpu;
    } else if (placement.kind == Kind::pinned) {
        pinned = true;
        races_with_cpu = races_with_cpu || access == Access::write;
    } else {
        pageable = true;
        pageable_with_stream = pageable_with_stream || placement.stream.has_value();
    }
}

// The handles 0 and 2 name a default stream, of which each device has its own.
bool Order::Stream::is(const Stream &other) const {
    return handle == other.handle && (handle > 2 || device == other.device);
}

void Order::add(const Placement &placement, Access access) {
    use_.add(placement, access);
    if (placement.memory == PC_MEMORY_DEVICE)
        device_ = placement.device;
    // Naming a stream overrides PyTorch's or CuPy's current one, as their own `with stream:` does.
    if (!placement.stream || (options_.names_stream && placement.pooled))
        return;
    const Stream stream{*placement.stream, placement.device};
    if (!first_)
        first_ = options_.names_stream ? Stream{options_.library.stream, stream.device} : stream;
    const auto same = [&](const Stream &other) { return other.is(stream); };
    if (!same(*first_) && std::none_of(others_.begin(), others_.end(), same))
        others_.push_back(stream);
}

std::optional<pc_stream> Order::named_stream() const {
    return options_.names_stream ? std::optional(options_.library.stream) : std::nullopt;
}

std::optional<pc_stream> Order::stream() const {
    return first_ ? first_->handle : named_stream();
}

pc_options Order::library_options() const {
    pc_options library = options_.library;
    if (!options_.names_stream) {
        library.stream = first_ ? first_->handle : 0;
        for (const Stream &other : others_) {
            if (is_capturing(other.handle))
                library.stream = other.handle;
        }
    }
    return library;
}

pc_status Order::follow_other_streams(pc_stream chosen, bool on_host, pc_error *error) const {
    for (const Stream &other : others_) {
        if (!on_host && queue_behind(chosen, other.handle))
            continue;
        if (const pc_status status = pc_stream_synchronize(other.handle, other.device, error))
            return status;
    }
    // With several devices, the library may take stream 0 of another one than the first array's.
    return on_host ? pc_stream_synchronize(chosen, first_ ? first_->device : device_, error)
                   : PC_OK;
}

void Order::run(const Run &body, const std::function<Reference()> &keepers) {
    pc_options library = library_options();
    const bool caller_waits = options_.names_stream || options_.deferred;
    // Between host arrays, the library copies before it returns.
    const bool may_queue = use_.on_gpu || options_.deferred;
    // A framework reuses its own memory only behind the work on its current stream.
    bool keep =
        may_queue && (use_.pinned || use_.unpooled || (use_.pageable && options_.deferred) ||
                      (use_.on_gpu && options_.names_stream));
    // Nothing but a wait orders later work on the other streams behind the copy.
    bool wait_before = use_.pageable_with_stream || (!others_.empty() && !options_.names_stream);
    bool wait = wait_before || (may_queue && use_.races_with_cpu && !caller_waits);
    if ((keep || wait || !others_.empty()) && is_capturing(library.stream)) {
        keep = wait = wait_before = false;
        others_.clear();
    }
    wait = wait || options_.blocking;
    void *context = keep && !wait ? context_of(library.stream) : nullptr;
    if (!wait && (!keep || context != nullptr))
        library.flags |= PC_FLAG_ASYNC | (options_.deferred ? PC_FLAG_DEFERRED : 0);
    // Made first: once the copy is queued, failing to allocate them would free its memory.
    Reference kept = context != nullptr ? keepers() : nullptr;

    Event end;
    call_library([&](pc_error *error) {
        pc_status status = follow_other_streams(library.stream, wait_before, error);
        if (status == PC_OK)
            status = body(&library, error);
        if (status != PC_OK || context == nullptr)
            return status;
        end = record_event(library.stream, context);
        return end ? PC_OK : pc_stream_synchronize(library.stream, device_, error);
    });
    release_finished();
    if (end)
        keep_until(std::move(end), library.stream, std::move(kept));
}

} // namespace pitchcopy::python
