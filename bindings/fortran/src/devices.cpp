// The module's devices and streams.
#include "boundary.hpp"

namespace pitchcopy::fortran {

PC_PROCEDURE pc_fortran_device_count(int *count, int *stat, const CFI_cdesc_t *errmsg) {
    reporting("pc_device_count", stat, errmsg, [&] { call(pc_device_count, count); });
}

PC_PROCEDURE pc_fortran_stream_create(pc_stream *stream, const int *device, int *stat,
                                      const CFI_cdesc_t *errmsg) {
    reporting("pc_stream_create", stat, errmsg,
              [&] { call(pc_stream_create, stream, value_or(device, 0)); });
}

PC_PROCEDURE pc_fortran_stream_synchronize(const pc_stream *stream, const int *device, int *stat,
                                           const CFI_cdesc_t *errmsg) {
    reporting("pc_stream_synchronize", stat, errmsg,
              [&] { call(pc_stream_synchronize, *stream, value_or(device, 0)); });
}

PC_PROCEDURE pc_fortran_stream_destroy(const pc_stream *stream, const int *device, int *stat,
                                       const CFI_cdesc_t *errmsg) {
    reporting("pc_stream_destroy", stat, errmsg,
              [&] { call(pc_stream_destroy, *stream, value_or(device, 0)); });
}

} // namespace pitchcopy::fortran
