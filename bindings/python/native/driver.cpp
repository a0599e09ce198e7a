#include "driver.hpp"

#include <algorithm>
#include <atomic>
#include <dlfcn.h>
#include <link.h>

namespace pitchcopy::python {
namespace {

// Values from cuda.h, which building this package does not need.
constexpr int success = 0, not_ready = 600;
constexpr int attribute_memory_type = 2, attribute_is_managed = 8, attribute_device_ordinal = 9;
constexpr unsigned memory_type_host = 1;
constexpr unsigned event_without_timing = 2;
constexpr int capture_mode_relaxed = 2;

uint64_t libraries_ever_loaded() noexcept {
    uint64_t count = 0;
    const auto read_first = [](dl_phdr_info *info, size_t, void *answer) {
        *static_cast<uint64_t *>(answer) = info->dlpi_adds;
        return 1;
    };
    dl_iterate_phdr(read_first, &count);
    return count;
}

// A dlopen that fails searches the file system, so it is repeated only after a library was loaded.
void *loaded_driver() noexcept {
    static std::atomic<void *> handle;
    static std::atomic<uint64_t> loaded_at_last_search;
    const uint64_t loaded = libraries_ever_loaded();
    if (handle == nullptr && loaded_at_last_search != loaded) {
        if (void *found = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
            handle = found;
        loaded_at_last_search = loaded;
    }
    return handle;
}

template <class... Parameters>
struct Function {
    const char *name;
    std::atomic<void *> address{};

    int operator()(Parameters... arguments) noexcept {
        if (address == nullptr) {
            void *driver = loaded_driver();
            address = driver != nullptr ? dlsym(driver, name) : nullptr;
        }
        const auto function = reinterpret_cast<int (*)(Parameters...)>(address.load());
        return function != nullptr ? function(arguments...) : -1;
    }
};

Function<unsigned, int *, void **, uint64_t> get_attributes{"cuPointerGetAttributes"};
Function<pc_stream, int *> get_capture_status{"cuStreamIsCapturing"};
Function<pc_stream, void **> get_context{"cuStreamGetCtx"};
Function<void *> push_context{"cuCtxPushCurrent_v2"};
Function<void **> pop_context{"cuCtxPopCurrent_v2"};
Function<int *> exchange_capture_mode{"cuThreadExchangeStreamCaptureMode"};
Function<void **, unsigned> create_event{"cuEventCreate"};
Function<void *, pc_stream> record{"cuEventRecord"};
Function<pc_stream, void *, unsigned> stream_wait_event{"cuStreamWaitEvent"};
Function<void *> query_event{"cuEventQuery"};
Function<void *> synchronize_event{"cuEventSynchronize"};
Function<void *> destroy_event{"cuEventDestroy_v2"};

// In any other mode, asking about an event spoils a capture under way in the process.
int call_relaxed(Function<void *> &function, const Event &event) noexcept {
    int mode = capture_mode_relaxed;
    const bool exchanged = exchange_capture_mode(&mode) == success;
    const int result = function(event.get());
    if (exchanged)
        exchange_capture_mode(&mode);
    return result;
}

} // namespace

Pointer look_up(uint64_t address) noexcept {
    unsigned type = 0, managed = 0;
    int device = 0;
    int attributes[] = {attribute_memory_type, attribute_is_managed, attribute_device_ordinal};
    void *values[] = {&type, &managed, &device};
    if (get_attributes(3, attributes, values, address) != success)
        return {};
    if (type == 0)
        return {Kind::pageable, 0};
    if (managed != 0)
        return {Kind::managed, std::max(device, 0)};
    return {type == memory_type_host ? Kind::pinned : Kind::device, std::max(device, 0)};
}

bool is_capturing(pc_stream stream) noexcept {
    int status = 0;
    return get_capture_status(stream, &status) == success && status != 0;
}

void *context_of(pc_stream stream) noexcept {
    void *context = nullptr;
    return get_context(stream, &context) == success ? context : nullptr;
}

void DestroyEvent::operator()(void *event) const noexcept {
    destroy_event(event);
}

Event record_event(pc_stream stream, void *context) noexcept {
    if (push_context(context) != success)
        return nullptr;
    void *handle = nullptr;
    Event event(create_event(&handle, event_without_timing) == success ? handle : nullptr);
    if (event && record(handle, stream) != success)
        event.reset();
    pop_context(&context);
    return event;
}

bool is_done(const Event &event) noexcept {
    return call_relaxed(query_event, event) != not_ready;
}

bool wait_for(const Event &event) noexcept {
    return call_relaxed(synchronize_event, event) == success;
}

bool queue_behind(pc_stream stream, pc_stream earlier) noexcept {
    void *context = context_of(earlier);
    const Event event = context != nullptr ? record_event(earlier, context) : nullptr;
    return event && stream_wait_event(stream, event.get(), 0) == success;
}

} // namespace pitchcopy::python
