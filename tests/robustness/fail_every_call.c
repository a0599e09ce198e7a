/* Plays each scenario once for every driver call, allocation and thread start that the library
 * makes in it, and fails that one. The arguments are the driver's functions that the library calls.
 */
#include "scenarios.h"

enum { MAX_SCENARIOS = 64 };

static char **functions;
static size_t function_count;
static outcome unharmed[MAX_SCENARIOS];

static void play_with(size_t scenario, fault f) {
    const outcome seen = play(scenario, f);
    EXPECT(seen.completed);
    /* Whether a second worker is started depends on how soon the first one comes. */
    EXPECT(seen.struck || f.kind == NO_THREAD);
    EXPECT_AT_MOST(seen.allocations_held, unharmed[scenario].allocations_held);
}

TEST(each_driver_call) {
    static const CUresult codes[] = {CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_UNKNOWN,
                                     CUDA_ERROR_DEINITIALIZED};
    size_t faults = 0;
    for (size_t scenario = 0; scenario < scenario_count(); scenario++) {
        const census *c = &unharmed[scenario].census;
        const size_t before = faults;
        for (size_t i = 0; i < function_count; i++) {
            for (uint64_t n = 1; n <= c->calls[i]; n++, faults++) {
                /* Running out of memory is the hardest, since its status promises the most. */
                play_with(scenario, (fault){DRIVER_CALL, functions[i], codes[0], n, false});
                if (n == c->calls[i])
                    play_with(scenario, (fault){DRIVER_CALL, functions[i],
                                                codes[1 + (scenario + i) % 2], n, false});
            }
        }
        EXPECT(faults > before && faults - before == c->all_calls);
    }
    printf("%zu driver calls failed in turn\n", faults);
}

TEST(each_allocation) {
    size_t faults = 0;
    for (size_t scenario = 0; scenario < scenario_count(); scenario++) {
        for (uint64_t n = 1; n <= unharmed[scenario].census.allocations; n++, faults++)
            play_with(scenario, (fault){.kind = NO_MEMORY, .n = n, .lasting = true});
    }
    printf("%zu allocations failed in turn\n", faults);
    EXPECT(faults > 0);
}

TEST(each_thread_start) {
    size_t faults = 0;
    for (size_t scenario = 0; scenario < scenario_count(); scenario++) {
        for (uint64_t n = 1; n <= unharmed[scenario].census.thread_starts; n++, faults++) {
            play_with(scenario, (fault){.kind = NO_THREAD, .n = n});
            play_with(scenario, (fault){.kind = NO_THREAD, .n = n, .lasting = true});
        }
    }
    printf("%zu thread starts failed in turn\n", faults);
    skip_unless(faults > 0, "under this CPU quota the library starts no thread");
}

int main(int argc, char **argv) {
    functions = argv + 1;
    function_count = (size_t)argc - 1;
    count_functions(functions, function_count);
    configure_mock("DEVICES", "2");
    EXPECT(on_mock() && scenario_count() <= MAX_SCENARIOS);
    for (size_t scenario = 0; scenario < scenario_count(); scenario++)
        unharmed[scenario] = play(scenario, (fault){.kind = NO_FAULT});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_driver_call),
        cmocka_unit_test(each_allocation),
        cmocka_unit_test(each_thread_start),
    };
    return RUN_TESTS(tests);
}
