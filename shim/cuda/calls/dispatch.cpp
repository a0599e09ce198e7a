#include "calls/dispatch.hpp"

#include "calls/api.hpp"
#include "calls/faults.hpp"
#include "calls/lock.hpp"
#include "calls/runtimes.hpp"
#include "calls/settings.hpp"
#include "streams/callbacks.hpp"

#include <cstdio>
#include <new>

namespace mock {
namespace {

// The lock is not taken before the fork: a library's own fork handler may wait for a thread that
// is waiting for it. So the child's state may be torn, and like a real driver's it is never used.
void enter_child() {
    renew_lock();
    process().forked = process().initialised;
}

void admit(Function function) {
    if (function == Function::cuGetErrorName || function == Function::cuGetErrorString)
        return;
    count_call(function);
    if (process().shut_down)
        refuse(CUDA_ERROR_DEINITIALIZED, "the driver is shutting down");
    if (function == Function::cuDriverGetVersion || function == Function::cuGetProcAddress ||
        function == Function::cuGetProcAddress_v2)
        return;
    if (process().forked)
        refuse(CUDA_ERROR_NOT_INITIALIZED, "this process was forked after cuInit");
    if (!process().initialised && function != Function::cuInit)
        refuse(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded yet");
    if (caller().in_callback)
        refuse(CUDA_ERROR_NOT_PERMITTED, "host functions and destructors may not call the driver");
}

void trace(const char *name, std::initializer_list<uint64_t> arguments, CUresult result,
           const char *why) {
    constexpr uint64_t likely_address = uint64_t{1} << 32;
    char list[320] = "";
    int length = 0;
    for (const uint64_t value : arguments)
        length +=
            std::snprintf(list + length, sizeof list - length,
                          value < likely_address ? "%s%lu" : "%s%#lx", length ? ", " : "", value);
    const char *answer = result_name(result);
    say("%s(%s) = %s%s%s", name, list, answer ? answer : "an unknown result", *why ? ": " : "",
        why);
}

} // namespace

Caller &caller() {
    thread_local Caller state{};
    return state;
}

uint64_t thread_number() {
    static uint64_t threads = 0;
    thread_local const uint64_t number = ++threads;
    return number;
}

Process &process() {
    static Process state{};
    return state;
}

void start_up() {
    static bool done = false;
    if (done)
        return;
    done = true;
    pthread_atfork(nullptr, nullptr, enter_child);
    read_environment();
}

CUresult dispatch(Function function, std::initializer_list<uint64_t> arguments,
                  void (*body)(const void *), const void *closure) {
    if (function == Function::cuGetExportTable)
        explain_export_tables();
    const Locked lock;
    const FunctionInfo &info = functions[index_of(function)];
    const uint64_t destructors_before = destructors_posted();
    CUresult result = CUDA_SUCCESS;
    const char *why = "";
    try {
        start_up();
        admit(function);
        caller().per_thread_default = info.per_thread;
        body(closure);
    } catch (const Refusal &refusal) {
        result = refusal.code;
        why = last_refusal();
    } catch (const std::bad_alloc &) {
        result = CUDA_ERROR_OUT_OF_MEMORY;
        why = "the host is out of memory";
    }
    if (destructors_posted() != destructors_before)
        await_destructors();
    if (settings().trace)
        trace(info.name, arguments, result, why);
    return result;
}

void api::cuInit(unsigned flags) {
    allow_flags(flags, 0);
    if (settings().malformed)
        invalid("a PITCHCOPY_MOCK_ variable has a bad value");
    if (settings().devices == 0)
        refuse(CUDA_ERROR_NO_DEVICE, "PITCHCOPY_MOCK_DEVICES is 0");
    process().initialised = true;
}

void api::cuDriverGetVersion(int *version) {
    required(version) = settings().driver_version;
}

} // namespace mock
