// Plans: what they store, what they refuse, and when they call the back end.
#include "dispatch/registry.hpp"
#include "fake_backend.hpp"

#include <atomic>
#include <thread>

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

using Offsets = std::vector<uint64_t>;
using Copies = std::vector<Copy>;

constexpr uint64_t size = 1 << 20;
pc_plan *plan;
uint64_t dst, src;

int set_up(void **state) {
    reset_fakes(state);
    dst = cuda_fake.allocate(PC_KIND_DEVICE, size);
    src = cuda_fake.allocate(PC_KIND_DEVICE, size);
    return pc_plan_create(&plan, 0, nullptr);
}

int tear_down(void **) {
    pc_plan_destroy(plan);
    return cuda_fake.compiles - cuda_fake.releases;
}

pc_status add(uint64_t to, uint64_t from, const pc_memcpynd_params &params = view(16)) {
    return pc_plan_addnd(plan, at(to), at(from), &params, &error);
}

pc_status add(uint64_t to, const Offsets &to_offsets, uint64_t from, const Offsets &from_offsets,
              const pc_memcpynd_params &params = view(16)) {
    return pc_plan_add_indexed(plan, at(to), at(from), &params, to_offsets.data(),
                               from_offsets.data(), to_offsets.size(), &error);
}

pc_status run() {
    return pc_plan_run(plan, nullptr, &error);
}

pc_memcpynd_params empty_view() {
    pc_memcpynd_params params = view(1, {{0, 0, 0}});
    params.flags = PC_ALLOW_EMPTY;
    return params;
}

void neighbours_of_one_shape_share_a_transfer(void **) {
    Copies expected;
    for (uint64_t copy = 0; copy < 1000; ++copy) {
        expected.push_back({dst + 16 * (1000 - copy), src + 32 * copy});
        assert_ok(add(expected.back().dst, expected.back().src,
                      copy < 300 ? view(8) : view(4, {{4, 4, 4}})));
    }
    assert_ok(add(dst + 20000, {64, 0}, src, {5, 9}));
    assert_ok(add(dst + 30000, {64}, src, {5}, view(3)));
    expected.insert(expected.end(),
                    {{dst + 20064, src + 5}, {dst + 20000, src + 9}, {dst + 30064, src + 5}});
    assert_ok(run());
    assert_true(cuda_fake.copies == expected);
    assert_int_equal(cuda_fake.transfers.size(), 3);
    assert_null(cuda_fake.transfers[2].dst.offsets);
}

void a_refused_add_names_its_copy_and_changes_nothing(void **) {
    assert_ok(add(dst, src));
    assert_ok(add(0, 0, empty_view()));
    pc_memcpynd_params stated = view(16);
    stated.src_size = 100;
    const auto refused_at = [](pc_status status, pc_status expected, const char *part) {
        assert_status(status, expected, part);
        assert_int_equal(error.index, 3);
    };
    refused_at(add(dst, {16, size - 15, size}, src, {0, 0, 0}), PC_ERR_OUT_OF_BOUNDS,
               "copy 3: dst");
    refused_at(add(dst, {16, 32}, src, {84, 85}, stated), PC_ERR_OUT_OF_BOUNDS, "src_size 100");
    refused_at(add(dst, {16, UINT64_MAX}, src, {0, 0}), PC_ERR_INVALID_VALUE, "dst_offsets[1]");
    refused_at(add(dst, {16, 64}, dst, {32, 79}), PC_ERR_OVERLAP, "both read and written");
    assert_status(add(dst + 16, plugin_fake.allocate(PC_KIND_DEVICE, 16)), PC_ERR_NOT_SUPPORTED,
                  "span back ends");
    assert_status(add(4096, plugin_fake.allocate(PC_KIND_DEVICE, 16)), PC_ERR_NOT_SUPPORTED,
                  "the plan's memory");
    assert_int_equal(error.index, 2);
    assert_ok(run());
    assert_true(cuda_fake.copies == (Copies{{dst, src}}));
}

void offsets_may_make_room_for_a_negative_stride(void **) {
    pc_memcpynd_params flipped = view(4, {{4, -4, 4}});
    flipped.dst_size = size;
    assert_status(add(dst, {12, 11}, src, {0, 0}, flipped), PC_ERR_OUT_OF_BOUNDS, "copy 1");
    assert_ok(add(dst, {12, 28}, src, {0, 0}, flipped));
    assert_ok(run());
    assert_true(cuda_fake.copies == (Copies{{dst, src + 12}, {dst + 16, src + 12}}));
}

void copies_onto_themselves_are_dropped_but_count_as_read(void **) {
    assert_ok(add(dst, {0, 16, 32, 48, 64}, dst, {0, 116, 32, 48, 164}));
    assert_ok(run());
    assert_true(cuda_fake.copies == (Copies{{dst + 16, dst + 116}, {dst + 64, dst + 164}}));
    assert_ok(add(src, dst + 48));
    assert_ok(add(0, 0, empty_view()));
    assert_ok(run());
    assert_ok(add(dst + 48, src + 16));
    assert_status(run(), PC_ERR_OVERLAP, "copy 7 overlaps copy");
    pc_plan_clear(plan);
    assert_ok(add(dst, dst));
    assert_ok(add(dst + 15, src));
    assert_status(run(), PC_ERR_OVERLAP, "");
    assert_int_equal(error.index, 1);
    assert_int_equal(error.other_index, 0);
    assert_int_equal(cuda_fake.jobs, 2);
}

void a_promise_skips_the_check_between_copies(void **) {
    pc_plan_destroy(plan);
    assert_status(pc_plan_create(&plan, 2, &error), PC_ERR_NOT_SUPPORTED, "0x2");
    assert_null(plan);
    assert_ok(pc_plan_create(&plan, PC_PLAN_DISJOINT, &error));
    assert_ok(add(dst, {0, 0}, src, {0, 16}));
    assert_status(add(dst, dst + 1), PC_ERR_OVERLAP, "");
    assert_ok(run());
}

void the_limit_is_refused_before_any_offset_is_read(void **) {
    const pc_memcpynd_params empty = empty_view();
    const pc_memcpynd_params params = view(1);
    const uint64_t offset = 0;
    assert_status(pc_plan_add_indexed(plan, at(dst), at(src), &params, &offset, nullptr, 1, &error),
                  PC_ERR_INVALID_VALUE, "src_offsets is NULL");
    assert_status(
        pc_plan_add_indexed(plan, at(dst), at(src), &params, &offset, &offset, SIZE_MAX, &error),
        PC_ERR_NOT_SUPPORTED, "16777216");
    assert_ok(pc_plan_add_indexed(plan, nullptr, nullptr, &empty, nullptr, nullptr, (1 << 24) - 1,
                                  &error));
    assert_ok(add(dst, {}, src, {}));
    assert_ok(add(dst, src));
    assert_status(add(dst + 16, src), PC_ERR_NOT_SUPPORTED, "2^24");
}

void state_is_compiled_once_for_each_change(void **) {
    assert_ok(run());
    assert_int_equal(cuda_fake.jobs, 0);
    assert_ok(add(dst, src));
    cuda_fake.next_failure = PC_ERR_OUT_OF_MEMORY;
    assert_status(run(), PC_ERR_OUT_OF_MEMORY, "fake");
    assert_ok(run());
    assert_ok(run());
    assert_true(cuda_fake.compiled);
    assert_int_equal(cuda_fake.compiles, 1);
    assert_ok(add(dst + 16, src));
    assert_int_equal(cuda_fake.releases, 1);
    assert_ok(run());
    pc_plan_clear(plan);
    assert_int_equal(cuda_fake.releases, 2);
    assert_ok(add(4096, plugin_fake.allocate(PC_KIND_DEVICE, 16)));
    assert_ok(run());
    assert_int_equal(plugin_fake.jobs, 1);
}

void each_run_looks_at_each_allocation_once(void **) {
    Offsets others;
    for (uint64_t copy = 0; copy < 100; ++copy)
        others.push_back(cuda_fake.allocate(PC_KIND_PINNED, 32));
    for (uint64_t copy = 0; copy < 200; ++copy)
        assert_ok(add(dst + 16 * copy, others[copy % 100] + copy / 100));
    cuda_fake.locates = 0;
    assert_ok(run());
    assert_int_equal(cuda_fake.locates, 101);

    ++cuda_fake.holding(others[41]).place.identity;
    assert_status(run(), PC_ERR_INVALID_VALUE, "copy 41: the source");
    assert_int_equal(error.index, 41);
    cuda_fake.holding(dst).place.access = PC_ACCESS_READ;
    assert_status(run(), PC_ERR_INVALID_VALUE, "lost write access");
    cuda_fake.absence = PC_ERR_NO_DRIVER;
    cuda_fake.lost = true;
    assert_status(run(), PC_ERR_NO_DRIVER, "copy 0");
    assert_int_equal(cuda_fake.jobs, 1);
}

void indexed_copies_hold_the_mappings_that_they_touch(void **) {
    const uint64_t range = cuda_fake.reserve("r.rrr", 1000);
    assert_status(add(dst, {0, 16}, range, {0, 985}), PC_ERR_OUT_OF_BOUNDS, "copy 1");
    cuda_fake.locates = 0;
    assert_ok(add(dst, {0, 16, 32, 48}, range, {2000, 0, 2990, 2100}));
    assert_int_equal(cuda_fake.locates, 4);
    cuda_fake.holding(range + 4000).place.access = 0;
    assert_ok(run());
    cuda_fake.holding(range + 3000).place.access = 0;
    assert_status(run(), PC_ERR_INVALID_VALUE, "copy 2: the source");
}

void arrays_are_compared_by_box_and_looked_at_again(void **) {
    const uint64_t array = cuda_fake.make_array(1, 64, 64, 1);
    pc_memcpy2d_params params = rows(8, 1, 8);
    params.dst_memory = PC_MEMORY_ARRAY;
    for (params.dst_x = 0; params.dst_x <= 8; params.dst_x += 8)
        assert_ok(pc_plan_add2d(plan, at(array), at(src), &params, &error));
    assert_ok(run());
    assert_int_equal(cuda_fake.transfers.at(1).dst.origin[0], 8);
    cuda_fake.holding(array).array_extent[0] = 8;
    assert_status(run(), PC_ERR_INVALID_VALUE, "copy 0: the destination");
    params.dst_x = 0;
    assert_ok(pc_plan_add2d(plan, at(array), at(src), &params, &error));
    assert_status(run(), PC_ERR_OVERLAP, "copy 2 overlaps copy 0");
}

void graphs_go_to_a_gpu_back_end_with_no_stream(void **) {
    auto options = sized<pc_options>();
    options.stream = 77;
    auto *graph = static_cast<pc_graph>(at(64));
    pc_graph_node node = nullptr;
    assert_ok(pc_graph_add(&node, graph, nullptr, 0, plan, &options, &error));
    assert_ptr_equal(node, graph);
    assert_int_equal(cuda_fake.options.stream, 0);
    assert_ok(add(4096, 8192));
    assert_ok(pc_graph_set(nullptr, node, plan, &options, &error));
    assert_int_equal(cuda_fake.options.stream, 0);
    assert_int_equal(cuda_fake.jobs, 2);

    assert_status(pc_graph_set(nullptr, nullptr, plan, nullptr, &error), PC_ERR_INVALID_VALUE,
                  "node is NULL");
    assert_status(pc_graph_add(&node, graph, nullptr, 1, plan, nullptr, &error),
                  PC_ERR_INVALID_VALUE, "dependencies");
    options.backend = 2;
    assert_status(pc_graph_set(nullptr, node, plan, &options, &error), PC_ERR_NOT_SUPPORTED,
                  "the plugin back end has no graph_set");
}

void explanations_are_cut_to_fit(void **) {
    char text[32];
    assert_ok(add(dst, {0, 16}, src, {0, 0}));
    assert_ok(pc_plan_explain(plan, nullptr, text, sizeof text, &error));
    assert_string_equal(text, "cuda: 2 copies");
    assert_ok(pc_plan_explain(plan, nullptr, text, 3, &error));
    assert_string_equal(text, "cu");
    assert_status(pc_plan_explain(plan, nullptr, nullptr, 3, &error), PC_ERR_INVALID_VALUE, "text");
    cuda_fake.memory.clear();
    assert_status(pc_plan_explain(plan, nullptr, text, 3, &error), PC_ERR_INVALID_VALUE, "freed");
}

void threads_may_share_the_first_run(void **) {
    std::atomic<int> failures{0};
    for (uint64_t round = 0; round < 50; ++round) {
        assert_ok(add(dst + 16 * round, src));
        std::jthread threads[4];
        for (std::jthread &thread : threads)
            thread = std::jthread([&] { failures += pc_plan_run(plan, nullptr, nullptr); });
    }
    assert_int_equal(failures, 0);
    assert_int_equal(cuda_fake.jobs, 200);
}

} // namespace

#define plan_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main() {
    add_backend(plugin_init, "the fake plugin");
    const CMUnitTest tests[] = {
        plan_test(neighbours_of_one_shape_share_a_transfer),
        plan_test(a_refused_add_names_its_copy_and_changes_nothing),
        plan_test(offsets_may_make_room_for_a_negative_stride),
        plan_test(copies_onto_themselves_are_dropped_but_count_as_read),
        plan_test(a_promise_skips_the_check_between_copies),
        plan_test(the_limit_is_refused_before_any_offset_is_read),
        plan_test(state_is_compiled_once_for_each_change),
        plan_test(each_run_looks_at_each_allocation_once),
        plan_test(indexed_copies_hold_the_mappings_that_they_touch),
        plan_test(arrays_are_compared_by_box_and_looked_at_again),
        plan_test(graphs_go_to_a_gpu_back_end_with_no_stream),
        plan_test(explanations_are_cut_to_fit),
        plan_test(threads_may_share_the_first_run),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
