#include "table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ROWS = 512, SKIPPED = 77 };

typedef struct row {
    const char *question, *listed;
    char given[256];
} row;

static row rows[MAX_ROWS];
static size_t row_count;

static void read_table(char *rest) {
    for (char *line; (line = strsep(&rest, "\n")) && row_count < MAX_ROWS;) {
        const char *question = strsep(&line, "\t");
        if (line && strcmp(question, "question") != 0)
            rows[row_count++] = (row){question, line, "never asked"};
    }
}

static row *row_for(const char *question) {
    for (size_t i = 0; i < row_count; ++i)
        if (strcmp(rows[i].question, question) == 0)
            return &rows[i];
    assert_true(row_count < MAX_ROWS);
    rows[row_count] = (row){strdup(question), "no such row", "never asked"};
    return &rows[row_count++];
}

const char *listed_answer(const char *question) {
    return row_for(question)->listed;
}

void answer(const char *question, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(row_for(question)->given, sizeof rows->given, format, values);
    va_end(values);
}

const char *about(const char *call, const char *what) {
    static char question[256];
    snprintf(question, sizeof question, "%s: %s", call, what);
    return question;
}

static void compare(void **state) {
    const row *one = *state;
    if (strcmp(one->given, UNASKABLE) == 0)
        skip();
    if (strcmp(one->given, one->listed) != 0)
        fail_msg("%s\n  table:  %s\n  driver: %s", one->question, one->listed, one->given);
}

/* In a child, since the first questions are for a driver that was never initialised. */
static bool has_device(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(TRY(cuInit, 0) != CUDA_SUCCESS);
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int check_answers(char *table, const struct CMUnitTest *probes, size_t count, bool print) {
    const char *wanted = getenv("PITCHCOPY_TEST_DRIVER");
    const bool wants_mock = wanted && strcmp(wanted, "mock") == 0;
    if (!open_driver() || !has_device()) {
        puts("there is no GPU");
        return wants_mock ? EXIT_FAILURE : SKIPPED;
    }
    printf("asking %s\n", on_mock() ? "the mock" : "a real driver");
    if (wanted && wants_mock != on_mock())
        return EXIT_FAILURE;
    fflush(stdout);

    read_table(table);
    int failures = _cmocka_run_group_tests("probes", probes, count, NULL, NULL);
    for (size_t i = 0; print && i < row_count; ++i)
        printf("%s\t%s\n", rows[i].question, rows[i].given);

    static struct CMUnitTest comparisons[MAX_ROWS];
    for (size_t i = 0; i < row_count; ++i)
        comparisons[i] = (struct CMUnitTest){rows[i].question, compare, NULL, NULL, &rows[i]};
    failures += _cmocka_run_group_tests("rows", comparisons, row_count, NULL, NULL);
    return failures != 0;
}
