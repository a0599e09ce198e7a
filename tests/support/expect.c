#include "expect.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 24 };

__thread pc_error last_error;
__thread char thread_note[1024];

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(thread_note, sizeof thread_note, format, arguments);
    va_end(arguments);
}

void fail_at(const char *file, int line, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s\n", file, line, text);
    if (thread_note[0])
        fprintf(stderr, "  during: %s\n", thread_note);
    _fail(file, line);
    abort();
}

void expect_at_most(int64_t value, int64_t limit, const char *what, const char *file, int line) {
    if (value > limit)
        fail_at(file, line, "%s is %" PRId64 ", above %" PRId64, what, value, limit);
}

void expect_status(pc_status expected, pc_status actual, const char *call, const char *file,
                   int line) {
    if (actual != expected)
        fail_at(file, line, "%s gave %d (%s), not %d: %s", call, actual, pc_error_string(actual),
                expected, actual == PC_OK ? "" : last_error.message);
    if (actual != PC_OK && (last_error.status != actual || !last_error.message[0]))
        fail_at(file, line, "%s gave %d, but left status %d and message \"%s\"", call, actual,
                last_error.status, last_error.message);
    /* So that the next refusal cannot pass on this one's status. */
    last_error.status = PC_OK;
}

void expect_text(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part))
        fail_at(file, line, "\"%s\" is not in \"%s\"", part, text);
}

static void print_window(char *text, const uint8_t *bytes, size_t size, size_t at) {
    const size_t begin = at < WINDOW / 3 ? 0 : at - WINDOW / 3;
    for (size_t i = begin; i < size && i < begin + WINDOW; i++)
        text += sprintf(text, i == at ? " [%02x]" : " %02x", bytes[i]);
}

void expect_bytes(const void *actual, const void *expected, size_t size, const char *file,
                  int line) {
    if (memcmp(actual, expected, size) == 0)
        return;
    const uint8_t *got = actual, *wanted = expected;
    size_t first = 0, last = 0, wrong = 0;
    for (size_t i = 0; i < size; i++) {
        if (got[i] == wanted[i])
            continue;
        first = wrong++ ? first : i;
        last = i;
    }
    char got_text[WINDOW * 4] = "", wanted_text[WINDOW * 4] = "";
    print_window(got_text, got, size, first);
    print_window(wanted_text, wanted, size, first);
    fail_at(file, line,
            "%zu of %zu bytes differ, from offset %zu to %zu\n  actual:  %s\n  expected:%s", wrong,
            size, first, last, got_text, wanted_text);
}
