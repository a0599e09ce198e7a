#include "core/overlap/sum.hpp"

#include <algorithm>
#include <numeric>

namespace pitchcopy::overlap {
namespace {

using Wide = unsigned __int128;

constexpr uint64_t cost_of_a_term = 8;

uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return value == 0 ? 0 : (value - 1) / divisor + 1;
}

// The sum of (start + step * t) / divisor for t below `count`, modulo 2^64. It counts the lattice
// points under a line, and swapping the line's axes shrinks it as in Euclid's algorithm.
uint64_t sum_of_quotients(uint64_t count, uint64_t start, uint64_t step, uint64_t divisor,
                          Budget &budget) {
    uint64_t total = 0;
    for (;;) {
        budget.spend(cost_of_a_term);
        total += static_cast<uint64_t>(Wide{count} * (count - 1) / 2) * (step / divisor);
        total += count * (start / divisor);
        step %= divisor;
        const Wide top = Wide{step} * count + start % divisor;
        if (step == 0 || top < divisor)
            return total;
        count = static_cast<uint64_t>(top / divisor);
        start = static_cast<uint64_t>(top - Wide{count} * divisor);
        std::swap(step, divisor);
    }
}

// The window is narrower than either step. Among the x that bring it within the other term's
// range, count those for which it holds a multiple of the other's step.
bool two_terms_reach(Term term, Term other, uint64_t low, uint64_t high, Budget &budget) {
    const uint64_t first = divide_up(minus_or_zero(low, other.step * other.most), term.step);
    const uint64_t last = std::min(term.most, high / term.step);
    if (first > last)
        return false;
    const uint64_t count = last - first + 1;
    const uint64_t top = (high - term.step * last) % other.step + other.step;
    return sum_of_quotients(count, top, term.step, other.step, budget) !=
           sum_of_quotients(count, top - (high - low + 1), term.step, other.step, budget);
}

} // namespace

// Terms [begin, end) sum to unit * k, for one of `count` values of k from `first`.
struct Sum::Parting {
    uint32_t begin, end;
    uint64_t unit, first, count;
};

void Sum::add(Term term) noexcept {
    if (term.step == 0 || term.most == 0)
        return;
    uint32_t slot = count_++;
    for (; slot > 0 && terms_[slot - 1].step > term.step; --slot)
        terms_[slot] = terms_[slot - 1];
    terms_[slot] = term;
}

uint64_t Sum::greatest() const noexcept {
    uint64_t total = 0;
    for (const Term &term : std::span(terms_.data(), count_))
        total += term.step * term.most;
    return total;
}

void Sum::remove(uint32_t position) noexcept {
    for (--count_; position < count_; ++position)
        terms_[position] = terms_[position + 1];
}

void Sum::merge_multiples() noexcept {
    for (uint32_t small = 0; small < count_; ++small) {
        Term &kept = terms_[small];
        for (uint32_t large = small + 1; large < count_;) {
            const Term term = terms_[large];
            if (term.step - kept.step > kept.step * kept.most)
                break;
            if (term.step % kept.step == 0) {
                kept.most += term.step / kept.step * term.most;
                remove(large);
            } else {
                ++large;
            }
        }
    }
}

Overlap Sum::reaches(uint64_t low, uint64_t high, Budget &budget) noexcept {
    if (!budget.spend(cost_of_a_term * count_))
        return Overlap::undecided;
    merge_multiples();
    for (;;) {
        while (count_ > 0 && terms_[0].step - 1 <= high - low) {
            low = minus_or_zero(low, terms_[0].step * terms_[0].most);
            remove(0);
        }
        const uint64_t total = greatest();
        if (low > total)
            return Overlap::none;
        if (low == 0 || high >= total)
            return Overlap::found;

        uint64_t factor = terms_[0].step;
        for (uint32_t position = 1; position < count_; ++position)
            factor = std::gcd(factor, terms_[position].step % factor);
        if (factor == 1)
            break;
        low = divide_up(low, factor);
        high /= factor;
        if (low > high)
            return Overlap::none;
        for (Term &term : std::span(terms_.data(), count_))
            term.step /= factor;
    }
    if (count_ > 2)
        return search(low, high, budget);
    return two_terms_reach(terms_[0], terms_[1], low, high, budget) ? Overlap::found
                                                                    : Overlap::none;
}

// The candidates are each term alone, and each run of the largest terms: strides that share a
// factor, as two slice strides share the pitch, move together in units of it.
Sum::Parting Sum::best_parting(uint64_t low, uint64_t high) const noexcept {
    const uint64_t total = greatest();
    Parting best{0, 0, 0, 0, UINT64_MAX};
    const auto consider = [&](uint32_t begin, uint32_t end, uint64_t unit, uint64_t part) {
        const uint64_t first = divide_up(minus_or_zero(low, total - part), unit);
        const uint64_t count = minus_or_zero(std::min(high, part) / unit + 1, first);
        if (count < best.count)
            best = {begin, end, unit, first, count};
    };
    uint64_t run_unit = 0;
    uint64_t run_total = 0;
    for (uint32_t position = count_; position-- > 0 && best.count > 1;) {
        const Term term = terms_[position];
        consider(position, position + 1, term.step, term.step * term.most);
        run_unit = run_unit == 1 ? 1 : std::gcd(run_unit, term.step);
        run_total += term.step * term.most;
        if (run_unit > 1 && position + 1 < count_)
            consider(position, count_, run_unit, run_total);
    }
    return best;
}

Overlap Sum::search(uint64_t low, uint64_t high, Budget &budget) const noexcept {
    const Parting parting = best_parting(low, high);
    for (uint64_t tried = 0; tried < parting.count; ++tried) {
        // Solutions are densest in the middle of the range.
        const uint64_t middle = parting.first + parting.count / 2;
        const uint64_t k = tried % 2 == 0 ? middle + tried / 2 : middle - tried / 2 - 1;
        const uint64_t value = parting.unit * k;
        Sum part;
        Sum rest;
        for (uint32_t position = 0; position < count_; ++position)
            (position >= parting.begin && position < parting.end ? part : rest)
                .add(terms_[position]);
        Overlap result = part.count_ == 1 ? Overlap::found : part.reaches(value, value, budget);
        if (result == Overlap::found)
            result = rest.reaches(minus_or_zero(low, value), high - value, budget);
        if (result != Overlap::none)
            return result;
    }
    return Overlap::none;
}

} // namespace pitchcopy::overlap
