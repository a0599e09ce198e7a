/* A driver that lacks the symbol named by the argument loses only what needs it. */
#include "support/support.h"

static const char *symbol;

static bool needs_symbol(shape_form form) {
    return strstr(symbol, form == FORM_2D ? "cuMemcpy2D" : "cuMemcpy3D") == symbol;
}

TEST(only_the_form_that_needs_it_is_refused_on_any_route) {
    const shape shapes[] = {
        shape_2d(3, 50, 4, 3),      shape_2d(4096, 100, 8192, 4096),
        shape_3d(3, 50, 2, 4, 3),   shape_3d(4096, 50, 2, 8192, 4096),
        shape_3d(64, 1, 1, 64, 64), shape_flip(100, 10),
        shape_transpose(4, 20, 30),
    };
    for (size_t i = 0; i < COUNT(shapes) * DIRECTIONS; i++) {
        const direction d = directions[i % DIRECTIONS];
        trial t = trial_new(shapes[i / DIRECTIONS], d.from, d.to);
        const pc_options options = i % 2 ? async_on(NULL) : blocking_on(NULL);
        if (needs_symbol(t.shape.form) && (d.from == DEVICE || d.to == DEVICE)) {
            EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, trial_copy(&t, &options));
            EXPECT_MESSAGE(symbol);
            EXPECT_UNTOUCHED(&t);
        } else {
            trial_run(&t, &options);
        }
        trial_free(&t);
    }
}

TEST(without_modules_the_engine_runs_and_says_why) {
    skip_unless(strcmp(symbol, "cuModuleLoadData") == 0, "this driver loads modules");
    trial t = trial_new(shape_2d(3, 5000, 4, 3), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&t);
    EXPECT(plan_route(plan, NULL) == ENGINE);
    EXPECT_TEXT(plan_text(plan, NULL), kernels_expected() ? symbol : "kernel");
    plan_run(plan, NULL);
    EXPECT_COPIED(&t);
    pc_plan_destroy(plan);
    trial_free(&t);
}

int main(int argc, char **argv) {
    driver_start();
    EXPECT(argc == 2);
    symbol = argv[1];
    EXPECT(!driver_symbol(symbol));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_form_that_needs_it_is_refused_on_any_route),
        cmocka_unit_test(without_modules_the_engine_runs_and_says_why),
    };
    return RUN_TESTS(tests);
}
