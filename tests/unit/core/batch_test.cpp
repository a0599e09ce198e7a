// What a back end is handed for a list, an indexed copy or many axes, and how often it is asked.
#include "dispatch/registry.hpp"
#include "fake_backend.hpp"

#include <numeric>

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

constexpr uint64_t gibibyte = uint64_t{1} << 30;

struct Lists {
    std::vector<void *> dsts;
    std::vector<const void *> srcs;
    std::vector<size_t> sizes;

    void add(uint64_t dst, uint64_t src, size_t size = 0) {
        dsts.push_back(at(dst));
        srcs.push_back(at(src));
        sizes.push_back(size);
    }

    pc_status copy_flat(uint32_t flags = 0) const {
        return pc_memcpy_batch(dsts.data(), srcs.data(), sizes.data(), dsts.size(), flags, nullptr,
                               &error);
    }

    pc_status copy_blocks(const pc_indexed_params &indices, uint32_t flags = 0) const {
        pc_memcpynd_params block = view(64);
        block.flags = flags;
        return pc_memcpy_indexed(dsts.data(), srcs.data(), dsts.size(), &block, &indices, nullptr,
                                 &error);
    }
};

// Among 2^20 blocks of 64 bytes.
pc_indexed_params indices_of(const void *dst, const void *src, uint64_t count) {
    auto indices = sized<pc_indexed_params>();
    indices.dst = {dst, 8, PC_MEMORY_AUTO, 64, 1 << 20};
    indices.src = {src, 8, PC_MEMORY_AUTO, 64, 1 << 20};
    indices.count = count;
    return indices;
}

void neighbours_merge_or_share_a_transfer(void **) {
    const uint64_t dst = cuda_fake.allocate(PC_KIND_DEVICE, 1000);
    const uint64_t src = cuda_fake.allocate(PC_KIND_DEVICE, 1000);
    Lists list;
    list.add(dst, src + 100, 10);
    list.add(dst + 10, src + 110, 0);
    list.add(dst + 10, src + 110, 20);
    list.add(dst + 30, src, 30);
    list.add(dst + 500, src + 30, 7);
    std::vector<pc_memcpynd_params> params;
    for (const size_t size : list.sizes) {
        params.push_back(view(1, {{size, 1, 1}}));
        params.back().flags = PC_ALLOW_EMPTY;
    }
    for (const bool flat : {true, false}) {
        assert_ok(flat ? list.copy_flat()
                       : pc_memcpy_batchnd(list.dsts.data(), list.srcs.data(), params.data(),
                                           params.size(), 0, nullptr, &error));
        assert_int_equal(cuda_fake.transfers.size(), 2);
        assert_int_equal(cuda_fake.transfers[0].row_bytes, 30);
        assert_true((cuda_fake.copies ==
                     std::vector<Copy>{{dst, src + 100}, {dst + 30, src}, {dst + 500, src + 30}}));
        assert_false(cuda_fake.compiled);
    }
    assert_int_equal(cuda_fake.jobs, 2);
}

void neighbours_in_two_allocations_stay_apart(void **) {
    const uint64_t src = cuda_fake.allocate(PC_KIND_DEVICE, 200);
    const uint64_t dst = cuda_fake.allocate(PC_KIND_DEVICE, 100);
    pc_location next = cuda_fake.holding(dst);
    next.place.begin += 100;
    next.place.end += 100;
    cuda_fake.memory.push_back(next);
    Lists list;
    list.add(dst, src, 100);
    list.add(dst + 100, src + 100, 100);
    assert_ok(list.copy_flat());
    assert_int_equal(cuda_fake.transfers.size(), 2);
}

void a_long_list_asks_once_for_each_allocation(void **) {
    constexpr uint64_t count = 100000, pools = 10;
    std::vector<uint64_t> bases;
    while (bases.size() < 2 * pools)
        bases.push_back(cuda_fake.allocate(PC_KIND_DEVICE, gibibyte));
    Lists list;
    for (uint64_t copy = 0; copy < count; ++copy) {
        const uint64_t slot = copy * 7919 % count * 10000;
        list.add(bases[copy % pools] + slot, bases[pools + copy / 7 % pools] + slot, 1 + copy % 3);
    }
    assert_ok(list.copy_flat());
    assert_int_equal(cuda_fake.copies.size(), count);
    assert_int_equal(cuda_fake.locates, 2 * pools);
    list.dsts.back() = list.dsts[17];
    assert_status(list.copy_flat(), PC_ERR_OVERLAP, "copy 99999 overlaps copy 17");
}

void host_indices_become_offsets_that_every_buffer_shares(void **) {
    Lists layers;
    for (int layer = 0; layer < 80; ++layer)
        layers.add(cuda_fake.allocate(PC_KIND_DEVICE, gibibyte),
                   cuda_fake.allocate(PC_KIND_PINNED, gibibyte));
    const int64_t to[] = {5, 1, 3};
    assert_ok(layers.copy_blocks(indices_of(to, nullptr, 3)));
    assert_int_equal(cuda_fake.transfers.size(), 80);
    for (const Transfer &transfer : cuda_fake.transfers) {
        assert_true(transfer.count == 3 && transfer.indexing == nullptr);
        assert_ptr_equal(transfer.dst.offsets, cuda_fake.transfers[0].dst.offsets);
        assert_ptr_equal(transfer.src.offsets, cuda_fake.transfers[0].src.offsets);
    }
    const Copy last = cuda_fake.copies.back();
    assert_ptr_equal(at(last.dst - 3 * 64), layers.dsts.back());
    assert_ptr_equal(at(last.src - 2 * 64), layers.srcs.back());
}

// As many blocks as these have together would pass the limit of regions that can be compared.
void moves_within_many_layers_are_checked_in_one(void **) {
    constexpr size_t count = 50000;
    const uint64_t all = plugin_fake.allocate(PC_KIND_DEVICE, 60 * gibibyte);
    add_backend(plugin_init, "the fake plugin");
    Lists layers;
    for (uint64_t layer = 0; layer < 900; ++layer)
        layers.add(all + (layer << 26), all + (layer << 26));
    std::vector<int64_t> to(count);
    std::iota(to.begin(), to.end(), count - 1);
    assert_status(layers.copy_blocks(indices_of(to.data(), nullptr, count)), PC_ERR_OVERLAP,
                  "pair 49999 of the indices reads a byte that pair 0 writes");
}

void device_indices_reach_the_back_end_as_they_are(void **) {
    const uint64_t values = cuda_fake.allocate(PC_KIND_DEVICE, 24);
    const int64_t on_host[] = {1, 2, 3};
    Lists layers;
    layers.add(4096, 4096 + gibibyte);
    layers.add(4096 + 2 * gibibyte, 4096 + 3 * gibibyte);
    assert_ok(layers.copy_blocks(indices_of(at(values), on_host, 3)));
    assert_int_equal(cuda_fake.transfers.size(), 2);
    assert_ptr_equal(cuda_fake.transfers[0].indexing, cuda_fake.transfers[1].indexing);
    assert_true(cuda_fake.transfers[1].count == 1 && cuda_fake.job_flags == 0);
    const pc_indexing &indexing = cuda_fake.indexing;
    assert_true(indexing.dst.address == values && indexing.dst.place.kind == PC_KIND_DEVICE);
    assert_true(at(indexing.src.address) != on_host && indexing.src.place.kind == PC_KIND_PAGEABLE);
}

void overlap_is_flagged_only_where_it_is_real(void **) {
    const uint64_t memory = cuda_fake.allocate(PC_KIND_DEVICE, gibibyte);
    pc_memcpy2d_params params = rows(10, 5, 32);
    params.flags = PC_ALLOW_OVERLAP;
    const int64_t to[] = {1, 2}, apart[] = {0, 3}, chained[] = {0, 1};
    Lists cache;
    cache.add(memory, memory);
    for (const bool real : {false, true}) {
        const uint64_t flags = real ? PC_JOB_OVERLAPS : 0, distance = real ? 9 : 10;
        assert_ok(pc_memcpy2d(at(memory + distance), at(memory), &params, nullptr, &error));
        assert_int_equal(cuda_fake.job_flags, flags);
        assert_ok(cache.copy_blocks(indices_of(to, real ? chained : apart, 2), PC_ALLOW_OVERLAP));
        assert_int_equal(cuda_fake.job_flags, flags);
        Lists list;
        list.add(memory, memory + 100, 10);
        list.add(memory + 200, memory + distance, 10);
        assert_ok(list.copy_flat(PC_ALLOW_OVERLAP));
        assert_int_equal(cuda_fake.job_flags, flags);
    }
}

void a_back_end_without_features_sees_nothing_new(void **) {
    add_backend(plugin_init, "the fake plugin");
    const uint64_t memory = plugin_fake.allocate(PC_KIND_DEVICE, gibibyte);
    pc_memcpy2d_params params = rows(10, 1, 10);
    params.flags = PC_ALLOW_OVERLAP;
    assert_status(pc_memcpy2d(at(memory + 1), at(memory), &params, nullptr, &error),
                  PC_ERR_NOT_SUPPORTED, "the plugin back end does not take PC_ALLOW_OVERLAP");
    Lists layers;
    layers.add(memory, memory + gibibyte / 4);
    assert_status(layers.copy_blocks(indices_of(at(memory + gibibyte / 2), nullptr, 1)),
                  PC_ERR_NOT_SUPPORTED, "the plugin back end cannot read indices");
    assert_int_equal(plugin_fake.jobs, 0);

    auto options = sized<pc_options>();
    options.flags = PC_FLAG_ASYNC | PC_FLAG_DEFERRED;
    assert_ok(pc_memcpy2d(at(memory), at(4096), &params, &options, &error));
    assert_int_equal(plugin_fake.options.flags, PC_FLAG_ASYNC);
    assert_ok(pc_memcpy2d(at(cuda_fake.allocate(PC_KIND_DEVICE, 10)), at(4096), &params, &options,
                          &error));
    assert_int_equal(cuda_fake.options.flags, options.flags);
}

void locate_is_told_the_stream_of_an_async_call(void **) {
    void *dst = at(cuda_fake.allocate(PC_KIND_DEVICE, 64));
    const void *src = at(4096);
    const size_t size = 64;
    const pc_memcpynd_params block = view(size);
    pc_indexed_params indices = indices_of(nullptr, nullptr, 1);
    indices.dst.limit = 1;
    auto options = sized<pc_options>();
    options.stream = 77;
    options.backend = 1; // CUDA. A plugin is loaded too, so the stream could be either's.
    for (int call = 0; call < 6; ++call) {
        options.flags = call % 2 == 0 ? PC_FLAG_ASYNC : 0;
        assert_ok(call < 2 ? pc_memcpynd(dst, src, &block, &options, &error)
                  : call < 4
                      ? pc_memcpy_batch(&dst, &src, &size, 1, 0, &options, &error)
                      : pc_memcpy_indexed(&dst, &src, 1, &block, &indices, &options, &error));
        assert_int_equal(cuda_fake.locating_stream, call % 2 == 0 ? 77 : 0);
    }
}

void each_sides_fast_axes_stay_inside_the_transfer(void **) {
    constexpr size_t rank = 14;
    uint64_t extent[rank];
    int64_t src_stride[rank], dst_stride[rank];
    for (size_t axis = 0; axis < rank; ++axis) {
        extent[axis] = 2;
        src_stride[axis] = dst_stride[rank - 1 - axis] = int64_t{4} << axis;
    }
    auto params = unbounded<pc_strided_params>(4);
    params.rank = rank;
    params.extent = extent;
    params.src_stride = src_stride;
    params.dst_stride = dst_stride;
    assert_ok(pc_memcpy_strided(at(cuda_fake.allocate(PC_KIND_DEVICE, 4 << rank)), at(4096),
                                &params, nullptr, &error));
    const Transfer &transfer = cuda_fake.transfers.at(0);
    assert_int_equal(transfer.count, 1 << (rank - PC_MAX_RANK));
    for (size_t axis = 0; axis < PC_MAX_RANK / 2; ++axis) {
        assert_int_equal(transfer.dst.stride[axis], 4 << axis);
        assert_int_equal(transfer.src.stride[PC_MAX_RANK - 1 - axis], 4 << axis);
    }
}

// Nine axes on a side, with the index's, are one more than a transfer holds.
void a_block_may_have_eight_axes_that_do_not_merge(void **) {
    pc_memcpynd_params block = view(1);
    int64_t stride = 2;
    for (; block.rank < PC_MAX_RANK; stride *= 3)
        add_axis(block, {2, stride, stride});
    const int64_t to[] = {1, 0};
    pc_indexed_params indices = indices_of(to, nullptr, 2);
    indices.dst.limit = indices.src.limit = 2;
    indices.dst.stride = indices.src.stride = stride;
    void *dst = at(cuda_fake.allocate(PC_KIND_DEVICE, 19683));
    const void *src = at(4096);
    assert_ok(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, nullptr, &error));
    indices.dst.stride++;
    assert_status(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, nullptr, &error),
                  PC_ERR_OUT_OF_BOUNDS, "1 bytes past");
    indices.dst.stride = 2;
    assert_status(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, nullptr, &error),
                  PC_ERR_NOT_SUPPORTED, "could not be decided");
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        fake_test(neighbours_merge_or_share_a_transfer),
        fake_test(neighbours_in_two_allocations_stay_apart),
        fake_test(a_long_list_asks_once_for_each_allocation),
        fake_test(host_indices_become_offsets_that_every_buffer_shares),
        fake_test(moves_within_many_layers_are_checked_in_one),
        fake_test(device_indices_reach_the_back_end_as_they_are),
        fake_test(overlap_is_flagged_only_where_it_is_real),
        fake_test(a_back_end_without_features_sees_nothing_new),
        fake_test(locate_is_told_the_stream_of_an_async_call),
        fake_test(each_sides_fast_axes_stay_inside_the_transfer),
        fake_test(a_block_may_have_eight_axes_that_do_not_merge),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
