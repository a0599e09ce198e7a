/* Rows, pitches, totals and counts of elements past 2^32, on each route, with every byte checked.
 *
 * The mock would take hours, so there the same shapes pass only 2^18. That keeps this program
 * honest; tests/api/far_apart.c has the offsets past 32 bits that the mock can afford. */
#include "vast.h"

static uint64_t edge, root; /* 2^32 and its square root */
static vast device_source, device, pinned, pageable;
static CUstream stream;

typedef enum manner { PLAIN, WITHOUT_KERNELS, AS_A_NODE } manner;

static rows one_row(void) {
    return (rows){edge + 77, 1, edge + 77, 1, 1};
}

static rows wide_rows(void) {
    return (rows){root + 3, root + 5, root + 14, 1, (int64_t)root + 9};
}

static rows far_rows(void) {
    return (rows){64 * root + 1, 2, edge + 16, 1, (int64_t)edge + 48};
}

static rows narrow_rows(void) {
    return (rows){3, edge / 3 + 100, 3, 1, 2};
}

static rows one_byte_rows(void) {
    return (rows){edge + 5, 1, edge + 5, 2, 1};
}

static rows mirrored(void) {
    return (rows){edge + 5, 1, edge + 5, -1, 1};
}

static rows transposed(void) {
    return (rows){root + 16, root + 7, root + 16, (int64_t)root + 8, 1};
}

static void check(const vast *dst, const vast *src, rows r, manner way, route expected) {
    shape s = rows_shape(r);
    shape_set_sizes(&s, src->size, dst->size);
    pc_options options = blocking_on(stream);
    options.flags = way == WITHOUT_KERNELS ? PC_FLAG_NO_KERNELS : 0;
    note("%s to %s: %s", kind_name(src->kind), kind_name(dst->kind), shape_text(&s));
    printf("%s\n", thread_note);
    vast_make_blank(dst);

    pc_plan *plan = plan_new(0);
    EXPECT_OK(shape_add(plan, dst->data, src->data, &s));
    if (way == AS_A_NODE) {
        CUgraph graph = graph_new();
        graph_add(graph, plan, &options);
        const graph_census census = graph_count(graph);
        EXPECT(expected == KERNEL && census.kernels == 1 && census.others == 0);
        graph_run_once(graph, stream);
        CU(cuGraphDestroy, graph);
    } else {
        /* At the mock's size, the routes' thresholds may decide otherwise. */
        if (!on_mock())
            assert_string_equal(route_name(plan_route(plan, &options)), route_name(expected));
        EXPECT_OK(shape_copy(dst->data, src->data, &s, &options));
    }
    pc_plan_destroy(plan);
    expect_vast_copied(dst, r);
}

TEST(kernels_within_the_device) {
    skip_unless(kernels_expected(), "there are no kernels");
    const rows all[] = {one_row(),       wide_rows(), far_rows(),  narrow_rows(),
                        one_byte_rows(), mirrored(),  transposed()};
    for (size_t i = 0; i < COUNT(all); i++)
        check(&device, &device_source, all[i], PLAIN, KERNEL);
}

TEST(kernels_over_the_link) {
    skip_unless(kernels_expected(), "there are no kernels");
    check(&pinned, &device_source, mirrored(), AS_A_NODE, KERNEL);
    vast_make_source(&pinned);
    check(&device, &pinned, wide_rows(), AS_A_NODE, KERNEL);
}

TEST(the_engine) {
    const rows all[] = {one_row(), wide_rows(), far_rows()};
    for (size_t i = 0; i < COUNT(all); i++)
        check(&pinned, &device_source, all[i], WITHOUT_KERNELS, ENGINE);
    vast_make_source(&pinned);
    check(&device, &pinned, wide_rows(), WITHOUT_KERNELS, ENGINE);
    check(&device, &device_source, one_byte_rows(), WITHOUT_KERNELS, ENGINE);
}

TEST(staging) {
    const rows all[] = {one_row(), wide_rows(), far_rows()};
    for (size_t i = 0; i < COUNT(all); i++)
        check(&pageable, &device_source, all[i], PLAIN, STAGED);
    if (kernels_expected())
        check(&pageable, &device_source, mirrored(), PLAIN, STAGED);
    vast_make_source(&pageable);
    for (size_t i = 0; i < COUNT(all); i++)
        check(&device, &pageable, all[i], PLAIN, STAGED);
    check(&device, &pageable, narrow_rows(), PLAIN, STAGED);
}

TEST(the_host) {
    const rows all[] = {one_row(),     wide_rows(), far_rows(),
                        narrow_rows(), mirrored(),  transposed()};
    vast_make_source(&pinned);
    for (size_t i = 0; i < COUNT(all); i++)
        check(&pageable, &pinned, all[i], PLAIN, HOST);
}

int main(void) {
    driver_start();
    root = on_mock() ? 1 << 9 : 1 << 16;
    edge = root * root;
    const size_t size = edge + 80 * root;
    stream = stream_new();
    device_source = vast_new(DEVICE, 2 * size);
    device = vast_new(DEVICE, size);
    pinned = vast_new(PINNED, size);
    pageable = vast_new(PAGEABLE, size);
    vast_make_source(&device_source);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_within_the_device),
        cmocka_unit_test(kernels_over_the_link),
        cmocka_unit_test(the_engine),
        cmocka_unit_test(staging),
        cmocka_unit_test(the_host),
    };
    return RUN_TESTS(tests);
}
