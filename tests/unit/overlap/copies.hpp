// Builds transfers over made-up addresses, and judges them byte by byte.
#pragma once

#include "core/overlap/overlap.hpp"
#include "core/simplify.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include <csetjmp>
#include <cstdarg>
extern "C" {
#include <cmocka.h>
}

#define assert_overlap(actual, expected)                                                           \
    assert_int_equal(static_cast<int>(actual), static_cast<int>(expected))

namespace pitchcopy::test {

constexpr uint64_t base = uint64_t{1} << 40;
constexpr uint64_t elsewhere = uint64_t{1} << 63;

struct Axis {
    uint64_t extent;
    int64_t dst, src;
};

class Random {
public:
    explicit Random(uint64_t seed) : engine_(seed) {}

    uint64_t below(uint64_t limit) { return engine_() % limit; }
    int64_t between(int64_t least, int64_t most) {
        return least + static_cast<int64_t>(below(static_cast<uint64_t>(most - least) + 1));
    }
    template <class Item>
    void shuffle(std::vector<Item> &items) {
        std::shuffle(items.begin(), items.end(), engine_);
    }

private:
    std::mt19937_64 engine_;
};

inline Transfer copy(uint64_t dst, uint64_t src, uint64_t row_bytes,
                     const std::vector<Axis> &axes) {
    Transfer transfer{};
    transfer.count = 1;
    transfer.row_bytes = row_bytes;
    transfer.dst.address = dst;
    transfer.src.address = src;
    for (const Axis &axis : axes) {
        transfer.extent[transfer.rank] = axis.extent;
        transfer.dst.stride[transfer.rank] = axis.dst;
        transfer.src.stride[transfer.rank++] = axis.src;
    }
    simplify(transfer);
    return transfer;
}

// Both sides are arrays, with small random handles and origins.
inline Transfer array_copy(Random &random, uint64_t side_length) {
    Transfer transfer{};
    transfer.count = 1;
    transfer.rank = 2;
    transfer.row_bytes = 1 + random.below(3);
    transfer.extent[0] = 1 + random.below(3);
    transfer.extent[1] = 1 + random.below(3);
    for (Side *side : {&transfer.dst, &transfer.src}) {
        side->place.kind = PC_KIND_ARRAY;
        side->address = base + random.below(2);
        for (uint64_t &origin : side->origin)
            origin = random.below(side_length);
    }
    return transfer;
}

// Sorted, with repeats. An array's bytes get numbers that no address here has.
inline std::vector<uint64_t> bytes_of(const Transfer &transfer, Side side, uint64_t copy = 0) {
    if (is_array(side)) {
        side.stride[0] = 1 << 10;
        side.stride[1] = 1 << 20;
        side.address = ((side.address - base + 1) << 30) + side.origin[0] + (side.origin[1] << 10) +
                       (side.origin[2] << 20);
    }
    std::vector<uint64_t> bytes;
    for (uint64_t row = 0; row < rows_per_copy(transfer); ++row) {
        uint64_t address = address_of_copy(side, copy);
        for (uint64_t axis = 0, rest = row; axis < transfer.rank; rest /= transfer.extent[axis++])
            address += rest % transfer.extent[axis] * static_cast<uint64_t>(side.stride[axis]);
        for (uint64_t byte = 0; byte < transfer.row_bytes; ++byte)
            bytes.push_back(address + byte);
    }
    std::sort(bytes.begin(), bytes.end());
    return bytes;
}

inline bool share(const std::vector<uint64_t> &a, const std::vector<uint64_t> &sorted) {
    return std::any_of(a.begin(), a.end(), [&](uint64_t byte) {
        return std::binary_search(sorted.begin(), sorted.end(), byte);
    });
}

inline bool repeats(const std::vector<uint64_t> &sorted) {
    return std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end();
}

inline Overlap verdict(bool overlaps) {
    return overlaps ? Overlap::found : Overlap::none;
}

inline Clash clash_in(const std::vector<Transfer> &plan) {
    std::vector<NumberedCopies> numbered;
    uint64_t index = 0;
    for (const Transfer &transfer : plan) {
        numbered.push_back({&transfer, index, true});
        index += transfer.count;
    }
    return find_clash(numbered);
}

} // namespace pitchcopy::test
