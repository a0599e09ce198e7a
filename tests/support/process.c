#include "process.h"

#include "driver.h"
#include "gate.h"
#include "graph.h"
#include "random.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, MAX_TESTS = 64, MAX_THREADS = 64 };

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

static void on_alarm(int number) {
    (void)number;
    say("watchdog: the test hangs, during: ");
    say(thread_note);
    say("\n");
    _exit(EXIT_FAILURE);
}

static void start_watchdog(void) {
    const char *seconds = getenv("PITCHCOPY_TEST_TIMEOUT");
    signal(SIGALRM, on_alarm);
    alarm(seconds ? (unsigned)strtoul(seconds, NULL, 10) : on_mock() ? 240 : 30);
}

static size_t tests_begun;

static int before_test(void **state) {
    tests_begun++;
    uint64_t seed = 0;
    for (const char *letter = *state; *letter; letter++)
        seed = seed * 131 + (uint8_t)*letter;
    random_seed(seed);
    note("%s", "");
    start_watchdog();
    return 0;
}

static int after_test(void **state) {
    (void)state;
    capture_abandon();
    gates_open_all();
    if (on_mock())
        MOCK(pc_mock_clear_faults)();
    return 0;
}

int run_program(const char *name, const struct CMUnitTest *tests, size_t count) {
    struct CMUnitTest wrapped[MAX_TESTS];
    EXPECT(count <= MAX_TESTS);
    for (size_t i = 0; i < count; i++)
        wrapped[i] = (struct CMUnitTest){tests[i].name, tests[i].test_func, before_test, after_test,
                                         (void *)tests[i].name};
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *filter = getenv("PITCHCOPY_TEST_FILTER");
    cmocka_set_test_filter(filter);
    const int failures = _cmocka_run_group_tests(name, wrapped, count, NULL, NULL);
    if (filter && tests_begun == 0) {
        fprintf(stderr, "PITCHCOPY_TEST_FILTER is \"%s\", which matches no test\n", filter);
        return EXIT_FAILURE;
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

void skip_program(const char *why) {
    printf("skipped: %s\n", why);
    exit(EXIT_SKIPPED);
}

void skip_unless(int condition, const char *why) {
    if (condition)
        return;
    printf("skipped: %s\n", why);
    skip();
}

void in_child(void (*body)(void *argument), void *argument) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Otherwise CMocka would go on to run the remaining tests in the child too. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        static const int caught[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
        for (size_t i = 0; i < COUNT(caught); i++)
            signal(caught[i], SIG_DFL);
        start_watchdog();
        body(argument);
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    /* The child had a watchdog of its own, and a test may run thousands of children. */
    start_watchdog();
    if (status != 0)
        FAIL("the child process ended with wait status %#x", (unsigned)status);
}

typedef struct thread_task {
    void (*body)(size_t number, void *argument);
    void *argument;
    size_t number;
    uint64_t seed;
} thread_task;

static void *run_thread(void *pointer) {
    const thread_task *task = pointer;
    random_seed(task->seed);
    task->body(task->number, task->argument);
    return NULL;
}

void in_threads(size_t count, void (*body)(size_t number, void *argument), void *argument) {
    pthread_t threads[MAX_THREADS];
    thread_task tasks[MAX_THREADS];
    EXPECT(count <= MAX_THREADS);
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (thread_task){body, argument, i, random_next()};
        EXPECT(pthread_create(&threads[i], NULL, run_thread, &tasks[i]) == 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
