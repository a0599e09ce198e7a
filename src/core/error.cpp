#include "core/error.hpp"

#include "core/text.hpp"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <new>

namespace pitchcopy {
namespace {

Failure describe(pc_status status, const char *format, va_list arguments) {
    Failure result{};
    result.error.status = status;
    result.error.index = PC_NO_INDEX;
    result.error.other_index = PC_NO_INDEX;
    std::vsnprintf(result.error.message, sizeof result.error.message, format, arguments);
    return result;
}

Failure current_failure() noexcept {
    try {
        throw;
    } catch (const Failure &thrown) {
        return thrown;
    } catch (const std::bad_alloc &) {
        return failure(PC_ERR_OUT_OF_MEMORY, "out of host memory");
    } catch (const std::exception &thrown) {
        return failure(PC_ERR_INTERNAL, "internal error: %s", thrown.what());
    } catch (...) {
        return failure(PC_ERR_INTERNAL, "internal error: an unknown exception");
    }
}

} // namespace

Failure failure(pc_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Failure result = describe(status, format, arguments);
    va_end(arguments);
    return result;
}

void fail(pc_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Failure result = describe(status, format, arguments);
    va_end(arguments);
    fail(result);
}

void fail(const Failure &refusal) {
    throw refusal;
}

Failure prefixed(const Failure &cause, const char *format, ...) {
    Failure result = cause;
    va_list arguments;
    va_start(arguments, format);
    const Failure prefix = describe(cause.error.status, format, arguments);
    va_end(arguments);
    Text(result.error.message).add("%s: %s", prefix.error.message, cause.error.message);
    return result;
}

Failure at_copy(uint64_t index, const Failure &cause) {
    Failure result = prefixed(cause, "copy %" PRIu64, index);
    result.error.index = index;
    return result;
}

pc_status report_current_exception(pc_error *error) noexcept {
    const Failure thrown = current_failure();
    if (error != nullptr)
        *error = thrown.error;
    return thrown.error.status;
}

} // namespace pitchcopy
