#include "driver.hpp"

#include <atomic>
#include <dlfcn.h>

namespace pitchcopy::python {
namespace {

// Values from cuda.h, which building this package does not need.
constexpr int success = 0, not_ready = 600;
constexpr int attribute_memory_type = 2, attribute_device_ordinal = 9;
constexpr unsigned memory_type_host = 1;
constexpr unsigned event_without_timing = 2;
constexpr int capture_mode_relaxed = 2;

void *loaded_driver() noexcept {
    static std::atomic<void *> handle;
    if (handle == nullptr)
        handle = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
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
    unsigned type = 0;
    int device = 0;
    int attributes[] = {attribute_memory_type, attribute_device_ordinal};
    void *values[] = {&type, &device};
    if (get_attributes(2, attributes, values, address) != success || type == 0)
        return {};
    return {true, type == memory_type_host, device};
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

} // namespace pitchcopy::python
