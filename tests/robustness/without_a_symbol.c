/* Plays each scenario on a mock that lacks a symbol. The arguments are its name and its offset. */
#include "scenarios.h"

#include <dlfcn.h>

#define QUOTE(name) #name

static const char *symbol;

/* The checks still need the function, whose code is still in the mock. */
static void *in_the_mock(const char *offset) {
    Dl_info mock = {0};
    EXPECT(dladdr(driver_symbol("pc_mock_calls"), &mock));
    return (char *)mock.dli_fbase + strtoull(offset, NULL, 16);
}

TEST(each_scenario_works_or_names_the_symbol) {
    size_t completed = 0;
    for (size_t scenario = 0; scenario < scenario_count(); scenario++)
        completed += play(scenario, (fault){.kind = NO_SYMBOL, .function = symbol}).completed;
    printf("without %s, %zu of %zu scenarios complete\n", symbol, completed, scenario_count());
}

TEST(host_memory_is_still_copied) {
    shape s = shape_2d(100, 10, 128, 100);
    shape_set_memory(&s, PC_MEMORY_HOST, PC_MEMORY_HOST);
    check_copy(s, PAGEABLE, PAGEABLE, NULL);
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    symbol = argv[1];
    configure_mock("DEVICES", "2");
    EXPECT(on_mock() && !driver_symbol(symbol));
#define RESTORE(name)                                                                              \
    if (strcmp(QUOTE(name), symbol) == 0)                                                          \
        *(void **)&driver.name = in_the_mock(argv[2]);
    DRIVER_FUNCTIONS(RESTORE)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scenario_works_or_names_the_symbol),
        cmocka_unit_test(host_memory_is_still_copied),
    };
    return RUN_TESTS(tests);
}
