// Inside the plugin a failure is an exception; plugin.cpp turns it into a status.
#pragma once

#include <pitchcopy.h>

namespace pitchcopy::hip {

struct Failure {
    pc_status status;
    int32_t driver_code;
    char message[sizeof(pc_error::message)];
};

[[noreturn, gnu::format(printf, 3, 4)]] void fail(pc_status status, int32_t driver_code,
                                                  const char *format, ...);

} // namespace pitchcopy::hip
