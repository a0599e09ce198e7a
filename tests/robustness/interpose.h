/* Stands between the library and its heap and threads, to count and refuse what it asks for. The
 * mock's requests and the test's own pass untouched. */
#ifndef TESTS_ROBUSTNESS_INTERPOSE_H
#define TESTS_ROBUSTNESS_INTERPOSE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum request { ALLOCATION, THREAD_START } request;

/* Refuses these requests, counted from 1 since the process began. A `first` of 0 refuses none. */
void refuse_requests(request kind, uint64_t first, uint64_t last);
uint64_t requests_made(request kind);
int64_t allocations_held(void);

#ifdef __cplusplus
}
#endif

#endif
