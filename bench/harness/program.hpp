// The outermost layer of each program.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace pitchcopy::bench {

// Returns the exit status.
template <class Body>
int reporting_failure(const char *program, Body body) noexcept {
    try {
        return body();
    } catch (const std::exception &failure) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s: %s\n", program, failure.what());
        return EXIT_FAILURE;
    }
}

} // namespace pitchcopy::bench
