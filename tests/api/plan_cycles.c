/* Clearing, refilling or destroying a plan with runs queued is safe, does not wait, and leaves
 * memory flat. */
#include "support/support.h"

static void run_and_drop(pc_plan **plan, CUstream stream, void *unused) {
    (void)unused;
    const pc_options options = async_on(stream);
    EXPECT_OK(pc_plan_run(*plan, &options, &last_error));
    if (one_in(4)) {
        pc_plan_destroy(*plan);
        *plan = NULL;
    }
}

TEST(a_million_cycles_of_a_small_plan) {
    run_cycles((cycle_recipe){2, false, run_and_drop, NULL, false}, scaled(100000, 1000000));
}

TEST(cycles_of_a_plan_with_many_shapes) {
    skip_unless(kernels_expected(), "the engine keeps no table, and its queue would fill");
    run_cycles((cycle_recipe){60, false, run_and_drop, NULL, false}, scaled(1000, 10000));
}

TEST(cycles_of_a_large_indexed_plan) {
    skip_unless(kernels_expected(), "the engine keeps no table, and its queue would fill");
    run_cycles((cycle_recipe){600, true, run_and_drop, NULL, false}, scaled(2000, 30000));
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_cycles_of_a_small_plan),
        cmocka_unit_test(cycles_of_a_plan_with_many_shapes),
        cmocka_unit_test(cycles_of_a_large_indexed_plan),
    };
    return RUN_TESTS(tests);
}
