/* Bytes that go from the host through every route and back. Once it is made, it needs nothing of
 * the driver but what the library asks, so it serves where the driver may be gone. */
#ifndef TESTS_ROBUSTNESS_ROUND_TRIP_H
#define TESTS_ROBUSTNESS_ROUND_TRIP_H

#include "support/support.h"

enum { LEGS = 6 };

typedef struct round_trip {
    buffer stops[LEGS + 1]; /* the first and the last are pageable */
    pc_plan *plan;          /* of one of the legs */
    CUstream stream;
} round_trip;

round_trip round_trip_new(void);
void round_trip_free(round_trip *trip);
/* One blocking call of the library, and nothing else. */
pc_status round_trip_leg(const round_trip *trip, size_t leg);
void expect_arrived(const round_trip *trip);
/* Sends new bytes, and gives the first failure. If there is none, checks what came back. */
pc_status round_trip_run(const round_trip *trip);

/* A copy that needs no driver, and is scattered enough to be shared among threads. */
void check_host_copy(void);

#endif
