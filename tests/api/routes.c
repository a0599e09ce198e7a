/* Which route a copy takes, what pc_plan_explain says of it, and where the limits lie. */
#include "support/support.h"

static void expect_route(shape s, direction d, uint32_t flags, route expected) {
    const pc_options options = {.struct_size = sizeof options, .flags = flags};
    trial t = trial_new(s, d.from, d.to);
    pc_plan *plan = trial_plan(&t);
    if (expected == KERNEL && !kernels_expected()) {
        expected = ENGINE;
        EXPECT_TEXT(plan_text(plan, &options), "kernel");
    }
    assert_string_equal(route_name(plan_route(plan, &options)), route_name(expected));
    CU(cuCtxSynchronize);
    EXPECT_UNTOUCHED(&t);
    pc_plan_destroy(plan);
    trial_free(&t);
}

TEST(each_route_takes_what_it_wins) {
    const shape narrow = shape_2d(3, 20000, 4, 3), wide = shape_2d(16384, 256, 32768, 16384);
    expect_route(narrow, (direction){DEVICE, DEVICE}, 0, KERNEL);
    expect_route(narrow, (direction){PINNED, DEVICE}, 0, KERNEL);
    expect_route(narrow, (direction){DEVICE, DEVICE}, PC_FLAG_NO_KERNELS, ENGINE);
    expect_route(wide, (direction){PINNED, DEVICE}, 0, ENGINE);
    expect_route(wide, (direction){PAGEABLE, DEVICE}, 0, STAGED);
    expect_route(wide, (direction){DEVICE, PAGEABLE}, 0, STAGED);
    expect_route(wide, (direction){PAGEABLE, PAGEABLE}, 0, HOST);
    expect_route(wide, (direction){PINNED, PAGEABLE}, 0, HOST);
}

/* The same bytes, with the axes shuffled, some walked backward on both sides, and one split. */
static shape described_otherwise(const shape *s) {
    const pc_memcpynd_params nd = shape_as_nd(s);
    shape other = {.form = FORM_ND, .nd = nd};
    uint64_t order[PC_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    random_shuffle(order, nd.rank);
    for (uint64_t axis = 0; axis < nd.rank; axis++) {
        const uint64_t from = order[axis], last = nd.extent[from] - 1;
        const int64_t sign = one_in(2) ? 1 : -1;
        other.nd.extent[axis] = nd.extent[from];
        other.nd.src_stride[axis] = sign * nd.src_stride[from];
        other.nd.dst_stride[axis] = sign * nd.dst_stride[from];
        other.nd.src_offset += sign < 0 ? last * (uint64_t)nd.src_stride[from] : 0;
        other.nd.dst_offset += sign < 0 ? last * (uint64_t)nd.dst_stride[from] : 0;
    }
    other.nd.extent[nd.rank] = nd.element_size;
    other.nd.src_stride[nd.rank] = other.nd.dst_stride[nd.rank] = 1;
    other.nd.element_size = 1;
    other.nd.rank++;
    return other;
}

TEST(one_copy_takes_one_route_however_it_is_described) {
    for (size_t round = 0; round < 15 * DIRECTIONS; round++) {
        const direction d = directions[round % DIRECTIONS];
        trial t = trial_new(
            random_shape(random_between(ALIGNED_2D, FLIPPED), random_magnitude(16, 200 * KIB)),
            d.from, d.to);
        pc_plan *plan = trial_plan(&t);
        char first[1024];
        snprintf(first, sizeof first, "%s", plan_text(plan, NULL));
        pc_plan_clear(plan);
        t.shape = described_otherwise(&t.shape);
        trial_add(&t, plan);
        assert_string_equal(plan_text(plan, NULL), first);
        pc_plan_destroy(plan);
        trial_free(&t);
    }
}

TEST(the_explanation_is_cut_to_the_capacity) {
    trial t = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&t);
    const char *whole = plan_text(plan, NULL);
    EXPECT_TEXT(whole, "1 ");
    EXPECT_TEXT(whole, "call");
    for (size_t capacity = 1; capacity < 12; capacity++) {
        char text[12];
        memset(text, '#', sizeof text);
        EXPECT_OK(pc_plan_explain(plan, NULL, text, capacity, &last_error));
        EXPECT_BYTES(text, whole, capacity - 1);
        EXPECT(text[capacity - 1] == 0 && text[capacity] == '#');
    }
    pc_plan_destroy(plan);
    trial_free(&t);
}

static void expect_limit(pc_status status, const char *decimal, const char *power) {
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, status);
    if (!strstr(last_error.message, power))
        EXPECT_MESSAGE(decimal);
}

static const pc_options engine_only = {.struct_size = sizeof engine_only,
                                       .flags = PC_FLAG_NO_KERNELS};

TEST(the_limit_on_the_engines_calls) {
    trial t = trial_new(shape_mirror(MIB + 1), DEVICE, DEVICE);
    expect_limit(trial_copy(&t, &engine_only), "1048576", "2^20");

    trial small = trial_new(shape_mirror(8), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&small);
    t.shape = shape_mirror(MIB);
    trial_add(&t, plan);
    expect_limit(pc_plan_run(plan, &engine_only, &last_error), "1048576", "2^20");
    CU(cuCtxSynchronize);
    EXPECT_UNTOUCHED(&t);
    EXPECT_UNTOUCHED(&small);
    pc_plan_destroy(plan);
    trial_free(&t);
    trial_free(&small);
}

TEST(the_limit_on_one_graph_nodes_nodes) {
    trial t = trial_new(shape_mirror(64 * KIB + 1), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&t);
    CUgraph graph = graph_new();
    pc_graph_node node = NULL;
    expect_limit(pc_graph_add(&node, graph, NULL, 0, plan, &engine_only, &last_error), "65536",
                 "2^16");
    size_t nodes = 0;
    CU(cuGraphGetNodes, graph, NULL, &nodes);
    EXPECT(nodes == 0);
    CU(cuGraphDestroy, graph);
    pc_plan_destroy(plan);
    trial_free(&t);
}

TEST(the_limit_on_a_plans_copies) {
    const size_t limit = (size_t)1 << 24;
    trial t = trial_new(shape_mirror(8), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&t);
    uint64_t *zeros = calloc(limit, sizeof *zeros);
    EXPECT(zeros);
    expect_limit(pc_plan_add_indexed(plan, t.dst.data, t.src.data, &t.shape.nd, zeros, zeros, limit,
                                     &last_error),
                 "16777216", "2^24");
    free(zeros);
    plan_run(plan, NULL);
    EXPECT_COPIED(&t);
    pc_plan_destroy(plan);
    trial_free(&t);
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_route_takes_what_it_wins),
        cmocka_unit_test(one_copy_takes_one_route_however_it_is_described),
        cmocka_unit_test(the_explanation_is_cut_to_the_capacity),
        cmocka_unit_test(the_limit_on_the_engines_calls),
        cmocka_unit_test(the_limit_on_one_graph_nodes_nodes),
        cmocka_unit_test(the_limit_on_a_plans_copies),
    };
    return RUN_TESTS(tests);
}
