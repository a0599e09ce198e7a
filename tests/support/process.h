/* Running a program's tests, in this process or in children of it. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include "expect.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs each test from a seed of its own and under a watchdog of PITCHCOPY_TEST_TIMEOUT seconds.
 * PITCHCOPY_TEST_FILTER picks tests by name, with * and ?, and must match one. Returns the
 * program's exit status. */
#define RUN_TESTS(tests) run_program(__FILE__, tests, COUNT(tests))
int run_program(const char *name, const struct CMUnitTest *tests, size_t count);

/* Exits with the status that Meson shows as a skip. */
__attribute__((noreturn)) void skip_program(const char *why);
/* Skips the running test, saying why, unless `condition` holds. */
void skip_unless(int condition, const char *why);

/* Runs `body` in a forked child, and fails the test if the child fails. */
void in_child(void (*body)(void *argument), void *argument);
/* A test whose body runs so. */
#define TEST_ALONE(name)                                                                           \
    static void name##_body(void *unused);                                                         \
    TEST(name) {                                                                                   \
        in_child(name##_body, NULL);                                                               \
    }                                                                                              \
    static void name##_body(void *unused __attribute__((unused)))

/* Runs `body` in `count` new threads at once, passing each its number. */
void in_threads(size_t count, void (*body)(size_t number, void *argument), void *argument);

#ifdef __cplusplus
}
#endif

#endif
