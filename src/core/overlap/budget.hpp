// Bounds the work of one overlap check, since deciding overlap exactly is NP-hard in the rank. Each
// check makes its own Budget, on its own thread.
#pragma once

#include <cstdint>

namespace pitchcopy::overlap {

// A unit is one comparison of two boxes: a few nanoseconds. Work is counted, never timed, so the
// same copies get the same answer on every machine.
class Budget {
public:
    static constexpr int64_t fixed = int64_t{1} << 25;
    static constexpr int64_t per_region = 512;

    explicit Budget(uint64_t regions = 0)
        : left_(fixed + per_region * static_cast<int64_t>(regions)) {}

    // False once the budget is gone.
    bool spend(uint64_t units) {
        left_ -= static_cast<int64_t>(units);
        return left_ >= 0;
    }

private:
    int64_t left_;
};

} // namespace pitchcopy::overlap
