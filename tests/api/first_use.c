/* What must hold from a process's first call. Each test forks; the parent never uses the driver. */
#include "support/support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static bool on_the_mock;

static void capture_copy(void *which) {
    const direction *d = which;
    driver_start();
    trial t = trial_new(d->from == PAGEABLE ? shape_2d(500, 300, 512, 640) : shape_2d(3, 500, 4, 3),
                        d->from, d->to);
    trial_run_captured(&t, stream_new(), 0);
}

static void capture_plan(void *unused) {
    (void)unused;
    driver_start();
    batch *b = batch_new((batch_recipe){60, 64, 20, KIND(DEVICE), KIND(DEVICE)});
    CUstream stream = stream_new();
    const pc_options options = async_on(stream);
    capture_begin(stream);
    EXPECT_OK(pc_plan_run(batch_plan(b), &options, &last_error));
    CUgraph graph = capture_end(stream);
    batch_scramble(b);
    graph_run_once(graph, stream);
    expect_batch_copied(b);
}

TEST(the_first_call_may_be_captured) {
    /* A real driver takes a second or two to start. */
    direction first[DIRECTIONS] = {{PAGEABLE, DEVICE}};
    if (on_the_mock)
        memcpy(first, directions, sizeof first);
    for (size_t i = 0; i < (on_the_mock ? DIRECTIONS : 1); i++)
        in_child(capture_copy, &first[i]);
    in_child(capture_plan, NULL);
}

static void copy_on_the_host(void *unused) {
    (void)unused;
    driver_open();
    check_copy(shape_2d(100, 10, 128, 100), PAGEABLE, PAGEABLE, NULL);
    int count = 0;
    EXPECT(driver.cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);
}

TEST(a_host_copy_does_not_initialise_the_driver) {
    in_child(copy_on_the_host, NULL);
}

static void round_trip(void *unused) {
    (void)unused;
    check_with_the_library_alone();
}

TEST(a_child_may_use_the_gpu_if_its_parent_only_loaded_the_library) {
    EXPECT(pc_version() == PC_VERSION);
    in_child(round_trip, NULL);
}

static void upload_in_child(void *t) {
    EXPECT_STATUS(PC_ERR_NO_DRIVER, trial_copy(t, NULL));
    EXPECT_MESSAGE("fork");
    shape on_host = shape_2d(4000, 1000, 4096, 4000);
    shape_set_memory(&on_host, PC_MEMORY_HOST, PC_MEMORY_HOST);
    check_copy(on_host, PAGEABLE, PAGEABLE, NULL);
}

static void copy_then_fork(void *unused) {
    (void)unused;
    driver_start();
    trial t = trial_new(shape_2d(4000, 1000, 4096, 4096), PAGEABLE, DEVICE);
    trial_run(&t, NULL);
    in_child(upload_in_child, &t);
    trial_run(&t, NULL);
}

TEST(a_child_forked_after_a_copy_has_no_driver_and_the_parent_goes_on) {
    in_child(copy_then_fork, NULL);
}

static void copy_with_version(void *version) {
    configure_mock("DRIVER_VERSION", version);
    driver_start();
    pc_device_info info = {.struct_size = sizeof info};
    EXPECT_OK(pc_device_get_info(0, &info, &last_error));
    EXPECT(info.driver_version == strtol(version, NULL, 10));
    const pc_options options = async_on(stream_new());
    check_every_route(&options);
    check_every_route(NULL);
    check_with_the_library_alone();
}

TEST(drivers_of_cuda_12_and_13_give_the_same_results) {
    skip_unless(on_the_mock, "a real driver has one version");
    in_child(copy_with_version, "12000");
    in_child(copy_with_version, "13000");
}

static void copy_without_threads(void *unused) {
    (void)unused;
    driver_start();
    const pc_options alone = {.struct_size = sizeof alone, .max_host_threads = 1};
    trial trials[] = {trial_new(shape_2d(4000, 2000, 4096, 4000), PAGEABLE, PAGEABLE),
                      trial_new(shape_2d(4000, 2000, 4096, 4000), PAGEABLE, DEVICE),
                      trial_new(shape_2d(4000, 2000, 4096, 4000), DEVICE, PAGEABLE)};
    for (size_t i = 0; i < COUNT(trials); i++) {
        EXPECT_OK(trial_copy(&trials[i], &alone));
        buffer_scramble(&trials[i].dst);
    }

    /* No stack of this size can be mapped. */
    pthread_attr_t usual, impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 60);
    EXPECT(pthread_setattr_default_np(&impossible) == 0);
    const int64_t threads = thread_count();
    for (size_t i = 0; i < COUNT(trials); i++)
        EXPECT_OK(trial_copy(&trials[i], NULL));
    EXPECT_AT_MOST(thread_count(), threads);
    pthread_setattr_default_np(&usual);
    for (size_t i = 0; i < COUNT(trials); i++)
        EXPECT_COPIED(&trials[i]);
}

TEST(a_copy_is_still_right_if_no_thread_can_be_had) {
    skip_unless(!under_sanitizer(), "a sanitizer picks the size of stacks itself");
    in_child(copy_without_threads, NULL);
}

/* What the library writes to standard error during a copy on each route. */
static const char *logged(void) {
    static char text[4096];
    driver_start();
    FILE *log = tmpfile();
    const int saved = dup(STDERR_FILENO);
    EXPECT(log && saved >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    check_every_route(NULL);
    fflush(stderr);
    dup2(saved, STDERR_FILENO);
    EXPECT(pread(fileno(log), text, sizeof text - 1, 0) >= 0);
    fclose(log);
    return text;
}

static void copy_aloud(void *unused) {
    (void)unused;
    setenv("PITCHCOPY_LOG", "1", 1);
    const char *text = logged();
    for (route r = kernels_expected() ? KERNEL : ENGINE; r < ROUTES; r++)
        if (r != ENGINE || !kernels_expected())
            EXPECT_TEXT(text, route_name(r));
    size_t lines = 0;
    for (const char *end = strchr(text, '\n'); end; end = strchr(end + 1, '\n'))
        lines++;
    EXPECT(lines >= 5);
}

static void copy_in_silence(void *unused) {
    (void)unused;
    unsetenv("PITCHCOPY_LOG");
    assert_string_equal(logged(), "");
}

TEST(pitchcopy_log_prints_each_copys_route) {
    in_child(copy_aloud, NULL);
    if (on_the_mock)
        in_child(copy_in_silence, NULL);
}

int main(void) {
    driver_probe();
    on_the_mock = dlsym(RTLD_DEFAULT, "pc_mock_calls") != NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_call_may_be_captured),
        cmocka_unit_test(a_host_copy_does_not_initialise_the_driver),
        cmocka_unit_test(a_child_may_use_the_gpu_if_its_parent_only_loaded_the_library),
        cmocka_unit_test(a_child_forked_after_a_copy_has_no_driver_and_the_parent_goes_on),
        cmocka_unit_test(drivers_of_cuda_12_and_13_give_the_same_results),
        cmocka_unit_test(a_copy_is_still_right_if_no_thread_can_be_had),
        cmocka_unit_test(pitchcopy_log_prints_each_copys_route),
    };
    return RUN_TESTS(tests);
}
