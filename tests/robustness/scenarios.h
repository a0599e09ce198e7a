/* What a program may do with the library, from its first call to giving everything back. */
#ifndef TESTS_ROBUSTNESS_SCENARIOS_H
#define TESTS_ROBUSTNESS_SCENARIOS_H

#include "fault.h"

typedef struct outcome {
    census census;
    int64_t allocations_held;
    bool struck, completed;
} outcome;

size_t scenario_count(void);
const char *scenario_name(size_t number);
/* Plays it with the fault in a new process, where the driver is open but not yet initialised. Fails
 * the test if a check fails, or if any of the driver's resources is left. */
outcome play(size_t number, fault f);

#endif
