// The plugin's table, and the boundary that no exception crosses.
#include <pitchcopy/backend.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <new>

#include "devices.hpp"
#include "graph.hpp"
#include "locate.hpp"
#include "run.hpp"

namespace pitchcopy::hip {
namespace {

std::atomic<const pc_services *> library;

template <typename Function, typename... Arguments>
pc_status guarded(pc_error *error, Function function, Arguments... arguments) noexcept {
    try {
        function(arguments...);
        return PC_OK;
    } catch (const Failure &failure) {
        error->driver_code = failure.driver_code;
        std::memcpy(error->message, failure.message, sizeof error->message);
        return failure.status;
    } catch (const std::bad_alloc &) {
        std::snprintf(error->message, sizeof error->message, "out of host memory");
        return PC_ERR_OUT_OF_MEMORY;
    } catch (...) {
        std::snprintf(error->message, sizeof error->message, "the HIP runtime threw an exception");
        return PC_ERR_INTERNAL;
    }
}

// Gives a function that throws the form of a table entry.
template <auto function>
struct Entry;

template <typename... Arguments, void (*function)(Arguments...)>
struct Entry<function> {
    static pc_status call(Arguments... arguments, pc_error *error) {
        return guarded(error, function, arguments...);
    }
};

void run_job(const pc_job *job) {
    run(*job, *library.load());
}

void explain_job(const pc_job *job, char *text, size_t capacity) {
    explain(*job, text, capacity);
}

void describe(char *text, size_t capacity) {
    pc_error ignored{};
    text[0] = '\0';
    guarded(&ignored, [&] { std::snprintf(text, capacity, "%s", describe_runtime().c_str()); });
}

void init(uint32_t abi, const pc_services *services, pc_backend *table) {
    if (abi != PC_BACKEND_ABI)
        fail(PC_ERR_NOT_SUPPORTED, 0, "the HIP plugin speaks ABI %u, not %u", PC_BACKEND_ABI, abi);
    library = services;
    table->struct_size = sizeof *table;
    table->abi = PC_BACKEND_ABI;
    table->name = "hip";
    table->locate = Entry<locate>::call;
    table->run = Entry<run_job>::call;
    table->explain = Entry<explain_job>::call;
    table->graph_add = Entry<graph_add>::call;
    table->graph_set = Entry<graph_set>::call;
    table->device_count = Entry<device_count>::call;
    table->device_info = Entry<device_info>::call;
    table->alloc = Entry<allocate>::call;
    table->free = Entry<deallocate>::call;
    table->stream_create = Entry<stream_create>::call;
    table->stream_synchronize = Entry<stream_synchronize>::call;
    table->stream_destroy = Entry<stream_destroy>::call;
    table->describe = describe;
}

} // namespace
} // namespace pitchcopy::hip

pc_status pc_backend_init(uint32_t abi, const pc_services *services, pc_backend *table,
                          pc_error *error) {
    return pitchcopy::hip::guarded(error, pitchcopy::hip::init, abi, services, table);
}
