// Overlap among flat copies, against a comparison of every pair.
#include "copies.hpp"

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

bool moves(const FlatCopy &copy) {
    return copy.dst != copy.src;
}

bool writes_any_of(const FlatCopy &copy, uint64_t address, uint64_t bytes) {
    return moves(copy) && copy.dst < address + bytes && address < copy.dst + copy.bytes;
}

bool write_twice(const FlatCopy &one, const FlatCopy &other) {
    return one.index != other.index &&
           (writes_any_of(one, other.dst, other.bytes) || writes_any_of(other, one.dst, one.bytes));
}

bool read_and_write(const FlatCopy &one, const FlatCopy &other) {
    return writes_any_of(one, other.src, other.bytes) || writes_any_of(other, one.src, one.bytes);
}

// Returns whether any pair is so related. The clash must then name such a pair.
bool check_clash(const std::vector<FlatCopy> &copies, const Clash &clash,
                 bool (*related)(const FlatCopy &, const FlatCopy &)) {
    const bool any = std::ranges::any_of(copies, [&](const FlatCopy &one) {
        return std::ranges::any_of(copies,
                                   [&](const FlatCopy &other) { return related(one, other); });
    });
    assert_overlap(clash.overlap, any ? Overlap::found : Overlap::none);
    if (any) {
        assert_true(clash.other_index <= clash.index && clash.index < copies.size());
        assert_true(related(copies[clash.index], copies[clash.other_index]));
    }
    return any;
}

void random_lists_agree_with_every_pair(void **) {
    Random random(1);
    int clear = 0, twice = 0, read_and_written = 0;
    for (int round = 0; round < 3000; ++round) {
        std::vector<FlatCopy> copies(1 + random.below(uint64_t{2} << random.below(7)));
        const uint64_t room = copies.size() * copies.size() << random.below(6);
        const uint64_t sources = random.below(4) == 0 ? elsewhere : base;
        for (uint64_t index = 0; index < copies.size(); ++index) {
            const uint64_t dst = base + random.below(room);
            const uint64_t src = random.below(16) == 0 ? dst : sources + random.below(room);
            copies[index] = {dst, src, 1 + random.below(4), index};
        }
        const FlatClashes found = find_flat_clashes(copies);
        if (check_clash(copies, found.written_twice, write_twice))
            ++twice;
        else if (check_clash(copies, found.read_and_written, read_and_write))
            ++read_and_written;
        else
            ++clear;
    }
    assert_true(std::min({clear, twice, read_and_written}) > 300);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(random_lists_agree_with_every_pair)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
