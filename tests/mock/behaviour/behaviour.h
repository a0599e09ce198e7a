/* What the mock does beyond a real driver's answers. Each test runs in a process of its own, with
 * a driver that is not yet initialised. */
#ifndef TESTS_MOCK_BEHAVIOUR_H
#define TESTS_MOCK_BEHAVIOUR_H

#include "../driver.h"

#include <string.h>

typedef struct group {
    const char *name;
    const struct CMUnitTest *tests;
    size_t count;
} group;

#define GROUP(name, ...)                                                                           \
    static const struct CMUnitTest name##_tests[] = {__VA_ARGS__};                                 \
    const group name##_group = {#name, name##_tests, COUNT(name##_tests)}
#define T cmocka_unit_test

#define LIVE(resource) TRY(pc_mock_live_count, PC_MOCK_##resource)
#define assert_refusal(text)                                                                       \
    do {                                                                                           \
        if (!strstr(FUNCTION(pc_mock_last_refusal)(), text))                                       \
            fail_msg("'%s' lacks '%s'", FUNCTION(pc_mock_last_refusal)(), text);                   \
    } while (0)

/* A device byte that holds 7, and a pinned one that holds 0. */
typedef struct download {
    CUdeviceptr device;
    unsigned char *host;
} download;
download prepare_download(void);
download queue_download(CUstream stream);

#endif
