// The one question behind every overlap: can a sum of bounded multiples land in a window?
//
// Steps that the window bridges widen it, steps that are small multiples of another merge with it,
// and common factors are divided out. That settles regions with the same pitches. Two steps that
// remain are settled in logarithmic time, whatever their bounds. More are searched: the terms are
// parted where one part has the fewest values to try, and each value leaves two smaller sums.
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
