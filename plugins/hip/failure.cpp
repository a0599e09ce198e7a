#include "failure.hpp"

#include <cstdarg>
#include <cstdio>

namespace pitchcopy::hip {

void fail(pc_status status, int32_t driver_code, const char *format, ...) {
    Failure failure{status, driver_code, {}};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    throw Failure(failure);
}

} // namespace pitchcopy::hip
