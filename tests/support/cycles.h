/* Changing a plan again and again while earlier runs of it are still queued.
 *
 * Cycle i of a round shuffles the source's pages into slot i of the destination, each in an order
 * of its own. So a run that used another cycle's description leaves the wrong bytes. */
#ifndef TESTS_SUPPORT_CYCLES_H
#define TESTS_SUPPORT_CYCLES_H

#include "buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cycle_recipe {
    size_t pages;
    bool indexed; /* else each page is a copy of its own */
    /* Queues a run of `*plan` on `stream`. It may clear or destroy the plan, leaving NULL. */
    void (*submit)(pc_plan **plan, CUstream stream, void *argument);
    void *argument;
    /* The driver's own calls in `submit` wait for earlier runs, so the gate opens by itself. */
    bool driver_waits;
} cycle_recipe;

/* The first rounds are queued behind a gate, where nothing may wait. After them memory must stay
 * flat, and each round's bytes right, for `cycles` more. */
void run_cycles(cycle_recipe recipe, size_t cycles);

#ifdef __cplusplus
}
#endif

#endif
