// Every overlap reduces to one question: is there a choice of each x from 0 to its bound for which
// the sum of step * x lies in [low, high]? The steps are strides, and each x is an index. A Sum is
// a plain value that allocates nothing, for one thread.
//
// It is simplified first. A step no longer than the interval just widens the interval, a step that
// is a small multiple of another merges with it, and common factors are divided out. That settles
// regions with equal pitches. Two remaining steps take logarithmic time, whatever their bounds.
// With more, the terms are split into two groups, and each value of the group that has fewer is
// tried.
#pragma once

#include "core/overlap/budget.hpp"
#include "core/overlap/overlap.hpp"

#include <array>

namespace pitchcopy::overlap {

// step * x, for any x from 0 to `most`.
struct Term {
    uint64_t step, most;

    bool operator==(const Term &) const = default;
};

// Steps are below 2^63, and the greatest sum is below 2^64.
class Sum {
public:
    void add(Term term) noexcept;
    Overlap reaches(uint64_t low, uint64_t high, Budget &budget) noexcept;

private:
    struct Parting;

    [[nodiscard]] uint64_t greatest() const noexcept;
    void remove(uint32_t position) noexcept;
    void merge_multiples() noexcept;
    [[nodiscard]] Parting best_parting(uint64_t low, uint64_t high) const noexcept;
    Overlap search(uint64_t low, uint64_t high, Budget &budget) const noexcept;

    std::array<Term, size_t{2} * PC_MAX_RANK> terms_; // by ascending step
    uint32_t count_ = 0;
};

inline uint64_t minus_or_zero(uint64_t from, uint64_t amount) {
    return from > amount ? from - amount : 0;
}

} // namespace pitchcopy::overlap
