// What back ends use for overlap and for downloaded indices.
#include "core/indexing.hpp"
#include "core/overlap_split.hpp"

#include "harness.hpp"

using namespace pitchcopy;

namespace {

using Offsets = std::vector<uint64_t>;

Transfer adjacent_bytes(uint64_t bytes) {
    Transfer transfer{};
    transfer.row_bytes = bytes;
    transfer.count = 1;
    return transfer;
}

// Eight blocks a side, 10 bytes apart in the destination and 100 in the source.
pc_indexing indexing_of(uint64_t count, uint32_t flags) {
    pc_indexing indexing{};
    indexing.flags = flags;
    indexing.dst = {1, 4, 0, 10, 8, {}};
    indexing.src = {1, 8, 0, 100, 8, {}};
    indexing.count = count;
    indexing.rejected_address = 1;
    return indexing;
}

ResolvedIndices resolve_indices(const pc_indexing &indexing, const void *to, const void *from,
                                int64_t count) {
    ResolvedIndices resolved(indexing);
    resolved.resolve(to, from, count);
    return resolved;
}

void scratch_is_dense_and_as_aligned_as_each_size(void **) {
    Transfer broadcast = adjacent_bytes(8);
    broadcast.rank = 1;
    broadcast.extent[0] = 1000;
    broadcast.dst.stride[0] = 8;
    const Transfer job[] = {adjacent_bytes(3), broadcast, adjacent_bytes(32), adjacent_bytes(6)};
    assert_int_equal(scratch_bytes(job), 3 + 8 + 32 + 6);
    const OverlapSplit split(job, 1600, {});
    const uint64_t expected[] = {1646, 1632, 1600, 1640};
    for (size_t each = 0; each < std::size(job); ++each) {
        assert_int_equal(split.reads()[each].dst.address, expected[each]);
        assert_int_equal(split.writes()[each].src.address, expected[each]);
    }
    assert_int_equal(total_bytes(split.reads()[1]), 8);
    assert_int_equal(total_bytes(split.writes()[1]), 8000);
}

void downloaded_indices_follow_the_rules(void **) {
    const int32_t to[] = {7, -1, 8, 2, 7, 3, INT32_MIN};
    const int64_t from[] = {1, 9, 0, INT64_MIN, 2, -8, 0};
    const auto check = [&](uint32_t flags, int64_t count, const Offsets &dst, const Offsets &src,
                           uint64_t rejected) {
        const ResolvedIndices resolved = resolve_indices(indexing_of(7, flags), to, from, count);
        assert_true(resolved.dst_offsets == dst && resolved.src_offsets == src);
        assert_int_equal(resolved.rejected, rejected);
    };
    check(0, INT64_MAX, {70}, {100}, 5);
    check(0, 2, {70}, {100}, 1);
    check(0, -1, {}, {}, 0);
    check(PC_INDEX_SKIP_NEGATIVE, 7, {70}, {100}, 1);
    check(PC_INDEX_WRAP_NEGATIVE, 7, {70, 30}, {100, 0}, 4);
    check(PC_INDEX_FROM_ONE, 7, {60}, {0}, 5);
    check(PC_INDEX_FROM_ONE | PC_INDEX_SKIP_NEGATIVE, 7, {60}, {0}, 0);
}

void both_halves_of_an_indexed_copy_skip_the_same_pairs(void **) {
    const pc_indexing indexing = indexing_of(4, 0);
    Transfer layer = adjacent_bytes(5);
    layer.indexing = &indexing;
    const Transfer job[] = {layer, layer};
    assert_int_equal(scratch_bytes(job), 2 * 4 * 5);
    const OverlapSplit split(job, 0, {});
    assert_ptr_equal(split.reads()[0].indexing, split.reads()[1].indexing);
    assert_int_equal(split.reads()[0].indexing->rejected_address, 0);
    assert_int_equal(split.writes()[1].indexing->rejected_address, 1);

    const int32_t to[] = {6, 8, 1, 2};
    const int64_t from[] = {7, 0, 8, 3};
    const ResolvedIndices read = resolve_indices(*split.reads()[0].indexing, to, from, 4);
    const ResolvedIndices written = resolve_indices(*split.writes()[0].indexing, to, from, 4);
    assert_true((read.src_offsets == Offsets{700, 300} && read.dst_offsets == Offsets{0, 15}));
    assert_true((written.src_offsets == Offsets{0, 15} && written.dst_offsets == Offsets{60, 20}));
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(scratch_is_dense_and_as_aligned_as_each_size),
        cmocka_unit_test(downloaded_indices_follow_the_rules),
        cmocka_unit_test(both_halves_of_an_indexed_copy_skip_the_same_pairs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
