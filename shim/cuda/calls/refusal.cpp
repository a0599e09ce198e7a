#include "calls/refusal.hpp"

#include <cstdarg>
#include <cstdio>

namespace mock {
namespace {

thread_local char explanation[refusal_bytes];

} // namespace

void refuse(CUresult code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    std::vsnprintf(explanation, sizeof explanation, format, values);
    va_end(values);
    throw Refusal{code};
}

void invalid(const char *format, ...) {
    va_list values;
    va_start(values, format);
    std::vsnprintf(explanation, sizeof explanation, format, values);
    va_end(values);
    throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

const char *last_refusal() {
    return explanation;
}

void say(const char *format, ...) {
    char line[1024];
    va_list values;
    va_start(values, format);
    std::vsnprintf(line, sizeof line, format, values);
    va_end(values);
    std::fprintf(stderr, "pitchcopy-mock: %s\n", line);
}

void allow_flags(uint64_t flags, uint64_t known) {
    if (flags & ~known)
        invalid("flags %#lx has bits outside the allowed %#lx", flags, known);
}

} // namespace mock
