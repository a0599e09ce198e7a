// Devices, memory and streams.
#include "api/boundary.hpp"

#include "core/saturate.hpp"
#include "core/text.hpp"
#include "dispatch/devices.hpp"
#include "dispatch/locate.hpp"

#include <cinttypes>

using namespace pitchcopy;

namespace {

// Calls an entry whose last parameters are the device and the error.
template <class Entry, class... Arguments>
void call_on(int32_t device, Entry pc_backend::*entry, const char *entry_name,
             Arguments... arguments) {
    const Device found = find_device(device);
    call(found.backend, entry, entry_name, arguments..., found.ordinal);
}

void check_allocation(uint64_t row_bytes, uint64_t rows, pc_memory memory) {
    if (memory != PC_MEMORY_DEVICE && memory != PC_MEMORY_HOST)
        fail(PC_ERR_INVALID_VALUE, "memory %u is neither PC_MEMORY_DEVICE nor PC_MEMORY_HOST",
             memory);
    if (row_bytes == 0 || rows == 0)
        fail(PC_ERR_INVALID_VALUE, "%s is 0", row_bytes == 0 ? "row_bytes" : "rows");
    if (!fits_63_bits(saturated_product(row_bytes, rows)))
        fail(PC_ERR_INVALID_VALUE, "row_bytes %" PRIu64 " times rows %" PRIu64 " overflows 63 bits",
             row_bytes, rows);
}

} // namespace

pc_status pc_device_count(int32_t *count, pc_error *error) {
    return entered(error, [&] {
        *required(count, "count") = 0;
        *count = count_devices();
    });
}

pc_status pc_device_get_info(int32_t device, pc_device_info *info, pc_error *error) {
    return entered(error, [&] {
        const uint32_t size = sized(info, "info").struct_size;
        const Device found = find_device(device);
        pc_device_info filled{};
        filled.struct_size = sizeof filled;
        call(found.backend, &pc_backend::device_info, "device_info", found.ordinal, &filled);
        Text(filled.backend).add("%s", found.backend.table.name);
        filled.name[sizeof filled.name - 1] = '\0';
        filled.struct_size = size;
        *info = filled;
    });
}

pc_status pc_alloc(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                   pc_memory memory, int32_t device, pc_error *error) {
    return entered(error, [&] {
        *required(pointer, "pointer") = nullptr;
        check_allocation(row_bytes, rows, memory);
        call_on(device, &pc_backend::alloc, "alloc", pointer, pitch, row_bytes, rows, memory);
    });
}

pc_status pc_free(void *pointer, pc_error *error) {
    if (pointer == nullptr)
        return PC_OK;
    return entered(error, [&] {
        const auto address = reinterpret_cast<uintptr_t>(pointer);
        const Located found = locate(address, PC_MEMORY_AUTO, {});
        const pc_place &place = found.location.place;
        if (found.owner == nullptr || place.kind == PC_KIND_UNMAPPED)
            fail(PC_ERR_INVALID_VALUE, "pointer %p was not allocated, or has been freed", pointer);
        if (address != place.begin)
            fail(PC_ERR_INVALID_VALUE,
                 "pointer %p is %" PRIu64 " bytes into its allocation, not at the start", pointer,
                 address - place.begin);
        call(*found.owner, &pc_backend::free, "free", pointer, &place);
    });
}

pc_status pc_stream_create(pc_stream *stream, int32_t device, pc_error *error) {
    return entered(error, [&] {
        call_on(device, &pc_backend::stream_create, "stream_create", required(stream, "stream"));
    });
}

pc_status pc_stream_synchronize(pc_stream stream, int32_t device, pc_error *error) {
    return entered(error, [&] {
        call_on(device, &pc_backend::stream_synchronize, "stream_synchronize", stream);
    });
}

pc_status pc_stream_destroy(pc_stream stream, int32_t device, pc_error *error) {
    return entered(error,
                   [&] { call_on(device, &pc_backend::stream_destroy, "stream_destroy", stream); });
}

pc_status pc_prepare(int32_t device, pc_error *error) {
    return entered(error, [&] {
        const Device found = find_device(device);
        if (found.backend.table.prepare != nullptr)
            call(found.backend, &pc_backend::prepare, "prepare", found.ordinal);
    });
}
