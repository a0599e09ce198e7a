// Counts a process's copies for the report, in a table of fixed size. Any thread may call these.
// A forked child starts from zero.
#pragma once

#include "core/offer.hpp"

#include <cstddef>

namespace pitchcopy::preload {

// What the copies in one row have in common.
struct TallyKey {
    uint64_t extent[3]; // bytes a row, rows, slices; or `other_shapes`
    pc_kind dst_kind, src_kind;
    Verdict verdict;

    bool operator==(const TallyKey &) const = default;
};

// In extent[2], once the table has no room for more shapes.
inline constexpr uint64_t other_shapes = UINT64_MAX;

struct TallySums {
    uint64_t copies;
    double bytes;
    double call_ns;           // measured
    double driver_ns, own_ns; // estimated

    void add(const TallySums &more) {
        copies += more.copies;
        bytes += more.bytes;
        call_ns += more.call_ns;
        driver_ns += more.driver_ns;
        own_ns += more.own_ns;
    }
};

struct TallyRow {
    TallyKey key;
    TallySums sums;
};

void note_cuda_use();
bool has_used_cuda();

void count_copy(const uint64_t (&extent)[3], const OfferAnswer &answer, uint64_t call_ns);

struct TallyRows {
    TallyRow *first, *last;

    TallyRow *begin() const { return first; }
    TallyRow *end() const { return last; }
};

// Stops counting, and hands over the rows, which the caller may then change.
TallyRows close_tally();

} // namespace pitchcopy::preload
