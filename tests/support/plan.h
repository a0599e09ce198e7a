/* Making plans, and asking for their route. */
#ifndef TESTS_SUPPORT_PLAN_H
#define TESTS_SUPPORT_PLAN_H

#include <pitchcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum route { KERNEL, ENGINE, STAGED, HOST, ROUTES } route;

pc_plan *plan_new(uint32_t flags);
/* Runs it, and waits if `options` are async. */
void plan_run(pc_plan *plan, const pc_options *options);
/* Valid until this thread's next call. */
const char *plan_text(pc_plan *plan, const pc_options *options);
/* The route that the text starts with. */
route plan_route(pc_plan *plan, const pc_options *options);
const char *route_name(route r);

#ifdef __cplusplus
}
#endif

#endif
