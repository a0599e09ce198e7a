/* One fault, which strikes only inside the library's calls, and the statuses that it may lead to.
 */
#ifndef TESTS_ROBUSTNESS_FAULT_H
#define TESTS_ROBUSTNESS_FAULT_H

#include "support/support.h"

typedef enum fault_kind { NO_FAULT, DRIVER_CALL, NO_MEMORY, NO_THREAD, NO_SYMBOL } fault_kind;

typedef struct fault {
    fault_kind kind;
    const char *function; /* of the driver */
    CUresult code;
    uint64_t n;   /* from 1, over all of a scenario's calls of the library */
    bool lasting; /* the later allocations or thread starts of that call fail too */
} fault;

/* How often a scenario has the library do what can fail. */
enum { MAX_FUNCTIONS = 128 };
typedef struct census {
    uint64_t calls[MAX_FUNCTIONS], all_calls, allocations, thread_starts;
} census;

/* The census counts the calls of these functions. */
void count_functions(char **names, size_t count);
census census_so_far(void);

void fault_set(fault f);
const fault *current_fault(void);
bool fault_has_struck(void);
const char *fault_text(fault f);

/* Makes a call of the library with the fault in place, and gives its status. Fails the test unless
 * that is honest, and the thread's contexts and capture mode are as they were. */
#define EXPOSED(call) (expose(), shield(call))
void expose(void);
pc_status shield(pc_status status);

#endif
