// Devices, memory and streams, as their namesakes in the table. Any thread may call them, and
// what they make is the caller's.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

int32_t device_count();
void device_info(int32_t device, pc_device_info &info);

void *allocate(uint64_t *pitch, uint64_t row_bytes, uint64_t rows, pc_memory memory,
               int32_t device);
void release(void *pointer, const pc_place &place);

pc_stream create_stream(int32_t device);
void synchronize_stream(pc_stream stream, int32_t device);
void destroy_stream(pc_stream stream, int32_t device);

void prepare(int32_t device);
void trim() noexcept;
// The driver, and whether the kernels loaded on each device that has needed them.
void describe(char *buffer, size_t capacity) noexcept;

} // namespace pitchcopy::cuda
