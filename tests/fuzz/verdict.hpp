// The statuses that the header allows for a call.
#pragma once

#include <pitchcopy.h>

namespace fuzz {

// Where several rules are broken, or the header leaves a choice, there is more than one.
class Verdict {
public:
    void must_fail(bool condition, pc_status status) {
        may_fail(condition, status);
        refused_ |= condition;
    }
    void may_fail(bool condition, pc_status status) { failures_ |= condition ? 1U << status : 0; }
    void include(const Verdict &other) {
        failures_ |= other.failures_;
        refused_ |= other.refused_;
    }

    [[nodiscard]] bool refused() const { return refused_; }
    [[nodiscard]] bool allows(pc_status status) const {
        return status == PC_OK ? !refused_
                               : status > 0 && status < 32 && (failures_ >> status & 1) != 0;
    }

private:
    unsigned failures_ = 0;
    bool refused_ = false;
};

// Lends a pc_error to one call, and holds the call to the verdict and to the rules for errors.
class Outcome {
public:
    Outcome();

    pc_error *error() { return &error_; }
    // True for PC_OK.
    [[nodiscard]] bool judge(pc_status status, const Verdict &verdict) const;

private:
    pc_error error_;
};

} // namespace fuzz
