/* Loading plugins, good and bad. Nothing is ever unloaded, so each test has a process to itself. */
#include "common.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void expect_refusal(const char *path, pc_status status, const char *message) {
    int32_t before = 0, after = 0;
    uint32_t backend = 77;
    EXPECT_OK(pc_device_count(&before, &last_error));
    EXPECT_STATUS(status, pc_backend_load(path, &backend, &last_error));
    EXPECT_MESSAGE(path);
    EXPECT_MESSAGE(message);
    EXPECT(backend == 77 || backend == 0);

    EXPECT_OK(pc_device_count(&after, &last_error));
    EXPECT(after == before);
    expect_host_copy_works();
    expect_round_trip(device_of("cuda", 0));
    load(path_of("EXAMPLE_PLUGIN"));
    expect_round_trip(device_of("example", 0));
}

static void expect_fault_refused(const char *fault, pc_status status, const char *message) {
    setenv("PLUGIN_FAULT", fault, 1);
    expect_refusal(path_of("FAULTY_PLUGIN"), status, message);
}

/* The real driver would take it for a pointer to one of its own. */
TEST_ALONE(a_plugins_stream_is_never_shown_to_cuda) {
    load(path_of("EXAMPLE_PLUGIN"));
    expect_round_trip(device_of("cuda", 0));
    const int32_t device = device_of("example", 0);
    char bytes[64] = "";
    void *memory = NULL;
    pc_options options = async_on(NULL);
    EXPECT_OK(pc_alloc(&memory, NULL, sizeof bytes, 1, PC_MEMORY_DEVICE, device, &last_error));
    EXPECT_OK(pc_stream_create(&options.stream, device, &last_error));
    const shape flat = shape_2d(sizeof bytes, 1, sizeof bytes, sizeof bytes);
    driver_open();
    MOCK(pc_mock_reset_calls)();
    EXPECT_OK(shape_copy(memory, bytes, &flat, &options));
    EXPECT(MOCK(pc_mock_calls)(NULL) == MOCK(pc_mock_calls)("cuPointerGetAttributes"));
}

TEST_ALONE(a_missing_file) {
    expect_refusal("/no/such/plugin.so", PC_ERR_INVALID_VALUE, "No such file");
}

TEST_ALONE(a_file_that_is_no_library) {
    expect_refusal("/dev/null", PC_ERR_INVALID_VALUE, "cannot load");
}

TEST_ALONE(a_library_that_is_no_plugin) {
    expect_refusal("libm.so.6", PC_ERR_INVALID_VALUE, "does not export pc_backend_init");
}

TEST_ALONE(a_newer_abi) {
    expect_fault_refused("wants_newer_abi", PC_ERR_NOT_SUPPORTED, "declined back-end ABI 1");
    expect_fault_refused("claims_newer_abi", PC_ERR_NOT_SUPPORTED, "ABI 2");
}

TEST_ALONE(a_short_table) {
    expect_fault_refused("short_table", PC_ERR_INVALID_VALUE, "struct_size 24");
}

TEST_ALONE(a_missing_required_entry) {
    expect_fault_refused("lacks_name", PC_ERR_INVALID_VALUE, "required entry name");
    expect_fault_refused("lacks_locate", PC_ERR_INVALID_VALUE, "required entry locate");
    expect_fault_refused("lacks_run", PC_ERR_INVALID_VALUE, "required entry run");
}

TEST_ALONE(a_duplicate_name) {
    expect_fault_refused("is_called_cuda", PC_ERR_INVALID_VALUE, "\"cuda\" is already loaded");
    expect_fault_refused("is_called_example", PC_ERR_INVALID_VALUE, "\"example\" is already");
}

TEST_ALONE(a_failing_init_may_be_tried_again) {
    expect_fault_refused("fails_init", PC_ERR_DRIVER, "the firmware is too old");
    EXPECT(last_error.driver_code == 42);
    unsetenv("PLUGIN_FAULT");
    load(path_of("FAULTY_PLUGIN"));
    expect_round_trip(device_of("libfaulty.so", 0));
}

TEST_ALONE(entries_past_a_tables_size_are_absent) {
    setenv("PLUGIN_FAULT", "shortest_table", 1);
    load(path_of("FAULTY_PLUGIN"));
    EXPECT_TEXT(description(), "backend: libfaulty.so");
    EXPECT(device_of("libfaulty.so", 0) == -1);
}

TEST_ALONE(loading_twice_is_harmless) {
    const uint32_t first = load(path_of("EXAMPLE_PLUGIN"));
    EXPECT(load(path_of("EXAMPLE_PLUGIN")) == first);
    EXPECT_OK(pc_backend_load(path_of("EXAMPLE_PLUGIN"), NULL, NULL));
    EXPECT(device_of("example", 0) > device_of("cuda", 0) && device_of("example", 1) == -1);
}

TEST_ALONE(an_absent_optional_entry_is_not_supported) {
    const pc_options options = {.struct_size = sizeof options,
                                .backend = load(path_of("EXAMPLE_PLUGIN"))};
    pc_plan *plan = plan_new(0);
    pc_graph_node node = NULL;
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED,
                  pc_graph_add(&node, (pc_graph)plan, NULL, 0, plan, &options, &last_error));
    EXPECT_MESSAGE("graph_add");
    pc_plan_destroy(plan);
}

TEST_ALONE(the_environment_names_plugins) {
    char list[8192];
    snprintf(list, sizeof list, "%s::/no/such/plugin.so:%s", path_of("EXAMPLE_PLUGIN"),
             path_of("FAULTY_PLUGIN"));
    setenv("PITCHCOPY_BACKENDS", list, 1);
    EXPECT(device_of("example", 0) + 1 == device_of("libfaulty.so", 0));
    expect_round_trip(device_of("example", 0));
    expect_round_trip(device_of("libfaulty.so", 0));
    EXPECT_TEXT(description(), "not loaded: cannot load the back end /no/such/plugin.so");
    load(path_of("EXAMPLE_PLUGIN"));
    EXPECT(device_of("example", 1) == -1);
}

enum { LOADERS = 2, COPIERS = 3, CLONES = 12 };

typedef struct race {
    char paths[CLONES][32];
    uint32_t ids[LOADERS][CLONES];
    atomic_int loading, copies;
} race;

static void clone_plugin(char *path) {
    FILE *original = fopen(path_of("FAULTY_PLUGIN"), "rb");
    const int clone = mkstemp(path);
    EXPECT(original && clone >= 0);
    while (sendfile(clone, fileno(original), NULL, MIB) > 0)
        continue;
    fclose(original);
    close(clone);
}

static void load_or_copy(size_t number, void *argument) {
    race *shared = argument;
    if (number >= LOADERS) {
        const int32_t device = device_of(number % 2 ? "example" : "cuda", 0);
        for (; shared->loading > 0; ++shared->copies) {
            expect_round_trip(device);
            expect_host_copy_works();
        }
        return;
    }
    for (size_t i = 0; i < CLONES; ++i) {
        for (const int seen = shared->copies; shared->copies == seen;)
            sched_yield();
        shared->ids[number][i] = load(shared->paths[i]);
        EXPECT(pc_backend_load("/no/such/plugin.so", NULL, NULL) == PC_ERR_INVALID_VALUE);
    }
    --shared->loading;
}

TEST_ALONE(loading_while_other_threads_copy) {
    race shared = {.loading = LOADERS};
    load(path_of("EXAMPLE_PLUGIN"));
    for (size_t i = 0; i < CLONES; ++i)
        clone_plugin(strcpy(shared.paths[i], "/tmp/plugin-XXXXXX"));
    in_threads(LOADERS + COPIERS, load_or_copy, &shared);
    for (size_t i = 0; i < CLONES; ++i) {
        unlink(shared.paths[i]);
        EXPECT(shared.ids[0][i] == shared.ids[1][i]);
        EXPECT(i == 0 || shared.ids[0][i] == shared.ids[0][i - 1] + 1);
        expect_round_trip(device_of(strrchr(shared.paths[i], '/') + 1, 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plugins_stream_is_never_shown_to_cuda),
        cmocka_unit_test(a_missing_file),
        cmocka_unit_test(a_file_that_is_no_library),
        cmocka_unit_test(a_library_that_is_no_plugin),
        cmocka_unit_test(a_newer_abi),
        cmocka_unit_test(a_short_table),
        cmocka_unit_test(a_missing_required_entry),
        cmocka_unit_test(a_duplicate_name),
        cmocka_unit_test(a_failing_init_may_be_tried_again),
        cmocka_unit_test(entries_past_a_tables_size_are_absent),
        cmocka_unit_test(loading_twice_is_harmless),
        cmocka_unit_test(an_absent_optional_entry_is_not_supported),
        cmocka_unit_test(the_environment_names_plugins),
        cmocka_unit_test(loading_while_other_threads_copy),
    };
    return RUN_TESTS(tests);
}
