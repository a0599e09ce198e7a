/* Holds a stream up until the test lets it go.
 *
 * Call pc_prepare first, and free nothing while a gate is shut: the driver would wait for it. */
#ifndef TESTS_SUPPORT_GATE_H
#define TESTS_SUPPORT_GATE_H

#include "driver.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gate gate;

/* Work queued on `stream` from now on waits. */
gate *gate_shut(CUstream stream);
void gate_open(gate *g);
/* Opens it from another thread, for a call that should block until then. The delay only gives a
 * call that fails to wait the chance to show it; no correct outcome depends on it. */
void gate_open_soon(gate *g);
bool gate_is_open(const gate *g);
/* Opens it, waits for its stream, and frees it. A gate that stays shut for long opens by itself,
 * rather than hang the program, and then this fails the test. */
void gate_finish(gate *g);
/* So that a failed test leaves no stream held up for the next. */
void gates_open_all(void);

#ifdef __cplusplus
}
#endif

#endif
