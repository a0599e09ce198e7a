// Devices, memory and streams.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::hip {

void device_count(int32_t *count);
void device_info(int32_t device, pc_device_info *info);

void allocate(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows, pc_memory memory,
              int32_t device);
void deallocate(void *pointer, const pc_place *place);

void stream_create(pc_stream *stream, int32_t device);
void stream_synchronize(pc_stream stream, int32_t device);
void stream_destroy(pc_stream stream, int32_t device);

} // namespace pitchcopy::hip
