/* Assertions that also speak from other threads and from child processes, as CMocka's do not. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include <pitchcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

/* cmocka.h needs these before it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* A CMocka test that needs no state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *format, ...);
#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define EXPECT_AT_MOST(value, limit) expect_at_most(value, limit, #value, __FILE__, __LINE__)
void expect_at_most(int64_t value, int64_t limit, const char *what, const char *file, int line);

/* Says what this thread is doing, for any failure or watchdog that follows. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
extern __thread char thread_note[1024];

/* Pass &last_error to the call: EXPECT_OK(pc_prepare(0, &last_error)). */
extern __thread pc_error last_error;
#define EXPECT_STATUS(status, call) expect_status(status, call, #call, __FILE__, __LINE__)
#define EXPECT_OK(call) EXPECT_STATUS(PC_OK, call)
void expect_status(pc_status expected, pc_status actual, const char *call, const char *file,
                   int line);

#define EXPECT_TEXT(text, part) expect_text(text, part, __FILE__, __LINE__)
#define EXPECT_MESSAGE(part) EXPECT_TEXT(last_error.message, part)
void expect_text(const char *text, const char *part, const char *file, int line);

/* A mismatch prints its offset and the bytes around it. */
#define EXPECT_BYTES(actual, expected, size)                                                       \
    expect_bytes(actual, expected, size, __FILE__, __LINE__)
void expect_bytes(const void *actual, const void *expected, size_t size, const char *file,
                  int line);

#ifdef __cplusplus
}
#endif

#endif
