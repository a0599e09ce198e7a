/* Seeded random single copies equal a plain loop, over the whole destination. */
#include "support/support.h"

static CUstream stream;

static pc_memory declared(memory_kind kind) {
    if (one_in(2))
        return PC_MEMORY_AUTO;
    const bool host = kind == MANAGED ? one_in(2) : kind == PINNED || kind == PAGEABLE;
    return host ? PC_MEMORY_HOST : PC_MEMORY_DEVICE;
}

/* Counts the route that the copy takes in `routes`. */
static void try_shape(shape s, direction d, size_t routes[ROUTES]) {
    trial t = trial_new(s, d.from, d.to);
    shape_set_memory(&t.shape, declared(d.from), declared(d.to));
    if (one_in(4))
        shape_set_sizes(&t.shape, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    const pc_options options = random_options(stream);
    EXPECT_OK(trial_copy(&t, &options));
    wait_if_async(&options);
    EXPECT_COPIED(&t);

    pc_plan *plan = trial_plan(&t);
    const route taken = plan_route(plan, &options);
    if (options.flags & PC_FLAG_NO_KERNELS || !kernels_expected())
        EXPECT(taken != KERNEL);
    routes[taken]++;
    pc_plan_destroy(plan);
    trial_free(&t);
}

static void expect_reached(const size_t routes[ROUTES], route r) {
    note("counting the copies on the %s route", route_name(r));
    if (r != KERNEL || kernels_expected())
        EXPECT(routes[r] > 0);
}

TEST(small_copies_between_every_pair_of_kinds) {
    size_t routes[ROUTES] = {0};
    for (size_t round = scaled(8, 5); round > 0; round--)
        for (memory_kind from = DEVICE; from < MEMORY_KINDS; from++)
            for (memory_kind to = DEVICE; to < MEMORY_KINDS; to++)
                for (shape_family family = 0; family < SHAPE_FAMILIES; family++)
                    try_shape(random_shape(family, random_magnitude(1, 8 * KIB)),
                              (direction){from, to}, routes);
    expect_reached(routes, KERNEL);
    expect_reached(routes, ENGINE);
    expect_reached(routes, HOST);
}

TEST(many_small_copies_on_the_device) {
    size_t routes[ROUTES] = {0};
    for (size_t round = scaled(3000, 3000); round > 0; round--)
        try_shape(random_any_shape(random_magnitude(16, 16 * KIB)), (direction){DEVICE, DEVICE},
                  routes);
    expect_reached(routes, KERNEL);
}

TEST(copies_around_the_size_where_staging_starts) {
    size_t routes[ROUTES] = {0};
    for (size_t round = scaled(4, 8); round > 0; round--)
        for (memory_kind from = DEVICE; from < MEMORY_KINDS; from++)
            for (memory_kind to = DEVICE; to < MEMORY_KINDS; to++)
                try_shape(random_any_shape(random_magnitude(40 * KIB, 400 * KIB)),
                          (direction){from, to}, routes);
    expect_reached(routes, STAGED);
}

/* Without kernels the engine makes a call for each element of a transpose, and past its limit on
 * calls it rightly refuses. Such copies belong to the smaller sizes above. */
static bool too_slow_for_the_engine(const shape *s) {
    const pc_memcpynd_params nd = shape_as_nd(s);
    uint64_t elements = 1;
    for (uint64_t axis = 0; axis < nd.rank; axis++)
        elements *= nd.extent[axis];
    return s->form == FORM_ND && elements > 64 * KIB;
}

TEST(large_copies_of_every_family_in_every_direction) {
    for (shape_family family = 0; family < SHAPE_FAMILIES; family++) {
        for (size_t i = 0; i < DIRECTIONS; i++) {
            const shape s =
                random_shape(family, MIB + random_magnitude(KIB, scaled(5 * MIB, 8 * MIB)));
            const direction d = directions[i];
            pc_options options = random_options(stream);
            if (too_slow_for_the_engine(&s) && (d.from == DEVICE || d.to == DEVICE)) {
                if (!kernels_expected())
                    continue;
                options.flags &= ~PC_FLAG_NO_KERNELS;
            }
            check_copy(s, d.from, d.to, &options);
        }
    }
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_copies_between_every_pair_of_kinds),
        cmocka_unit_test(many_small_copies_on_the_device),
        cmocka_unit_test(copies_around_the_size_where_staging_starts),
        cmocka_unit_test(large_copies_of_every_family_in_every_direction),
    };
    return RUN_TESTS(tests);
}
