#include "devices.hpp"

#include "call.hpp"

#include <pitchcopy/backend.h>

namespace pitchcopy::python {
namespace {

constexpr const char *allocation_name = "pitchcopy.allocation";

// pc_free waits for queued work, which may include a host function that needs the GIL. Nobody can
// be told of a failure here, which means that the context is gone, and the memory with it.
void free_memory(void *pointer) {
    without_gil([&] { return pc_free(pointer, nullptr); });
}

} // namespace

Reference describe_backends() {
    char text[8192];
    call_library([&](pc_error *error) { return pc_backend_describe(text, sizeof text, error); });
    return owned(PyUnicode_DecodeFSDefault(text));
}

Reference count_devices() {
    int32_t count = 0;
    call_library([&](pc_error *error) { return pc_device_count(&count, error); });
    return owned(PyLong_FromLong(count));
}

Reference describe_device(int32_t device) {
    pc_device_info info{};
    info.struct_size = sizeof info;
    call_library([&](pc_error *error) { return pc_device_get_info(device, &info, error); });
    return owned(Py_BuildValue("sKsi", info.name, info.memory_bytes + 0ULL, info.backend,
                               info.driver_version));
}

Reference allocate(uint64_t row_bytes, uint64_t rows, bool pinned, int32_t device) {
    void *pointer = nullptr;
    uint64_t pitch = row_bytes;
    call_library([&](pc_error *error) {
        return pc_alloc(&pointer, pinned ? nullptr : &pitch, row_bytes, rows,
                        pinned ? PC_MEMORY_HOST : PC_MEMORY_DEVICE, device, error);
    });
    const Reference capsule(PyCapsule_New(pointer, allocation_name, [](PyObject *self) {
        free_memory(PyCapsule_GetPointer(self, allocation_name));
    }));
    if (!capsule) {
        free_memory(pointer);
        throw Raised{};
    }
    return owned(Py_BuildValue("ONK", capsule.get(), PyLong_FromVoidPtr(pointer), pitch + 0ULL));
}

} // namespace pitchcopy::python
