#include "plan.h"

#include "expect.h"
#include "trial.h"

#include <string.h>

pc_plan *plan_new(uint32_t flags) {
    pc_plan *plan = NULL;
    EXPECT_OK(pc_plan_create(&plan, flags, &last_error));
    return plan;
}

void plan_run(pc_plan *plan, const pc_options *options) {
    EXPECT_OK(pc_plan_run(plan, options, &last_error));
    wait_if_async(options);
}

const char *plan_text(pc_plan *plan, const pc_options *options) {
    static __thread char text[1024];
    EXPECT_OK(pc_plan_explain(plan, options, text, sizeof text, &last_error));
    return text;
}

const char *route_name(route r) {
    static const char *const names[] = {"kernel", "engine", "staged", "host"};
    return names[r];
}

route plan_route(pc_plan *plan, const pc_options *options) {
    const char *text = plan_text(plan, options);
    for (route r = KERNEL; r < ROUTES; r++)
        if (strncmp(text, route_name(r), strlen(route_name(r))) == 0)
            return r;
    FAIL("\"%s\" does not start with a route", text);
}
