#include "round_trip.h"

enum { WIDTH = 4, ROWS = 20000, FAR = 128, PLANNED_LEG = 2 };

/* The legs are staged, a kernel, a kernel in a plan, the engine, and twice the host. */
static const struct {
    memory_kind kind;
    uint64_t pitch;
} stops[LEGS + 1] = {{PAGEABLE, FAR}, {DEVICE, WIDTH},   {DEVICE, 2 * WIDTH}, {DEVICE, WIDTH},
                     {PINNED, WIDTH}, {PAGEABLE, WIDTH}, {PAGEABLE, FAR}};

static shape shape_of(size_t leg) {
    return shape_2d(WIDTH, ROWS, stops[leg].pitch, stops[leg + 1].pitch);
}

round_trip round_trip_new(void) {
    round_trip trip = {.plan = plan_new(0), .stream = stream_new()};
    for (size_t i = 0; i <= LEGS; i++)
        trip.stops[i] = buffer_new(stops[i].kind, stops[i].pitch * ROWS);
    const shape s = shape_of(PLANNED_LEG);
    EXPECT_OK(
        shape_add(trip.plan, trip.stops[PLANNED_LEG + 1].data, trip.stops[PLANNED_LEG].data, &s));
    return trip;
}

void round_trip_free(round_trip *trip) {
    pc_plan_destroy(trip->plan);
    CU(cuStreamDestroy, trip->stream);
    for (size_t i = 0; i <= LEGS; i++)
        buffer_free(&trip->stops[i]);
}

pc_status round_trip_leg(const round_trip *trip, size_t leg) {
    const pc_options options = blocking_on(trip->stream);
    const shape s = shape_of(leg);
    if (leg == PLANNED_LEG)
        return pc_plan_run(trip->plan, &options, &last_error);
    return shape_copy(trip->stops[leg + 1].data, trip->stops[leg].data, &s, &options);
}

void expect_arrived(const round_trip *trip) {
    const shape whole_way = shape_2d(WIDTH, ROWS, FAR, FAR);
    model_copy(trip->stops[LEGS].expected, trip->stops[0].expected, &whole_way);
    EXPECT_BUFFER(&trip->stops[LEGS]);
}

pc_status round_trip_run(const round_trip *trip) {
    buffer_scramble(&trip->stops[0]);
    for (size_t leg = 0; leg < LEGS; leg++) {
        const pc_status status = round_trip_leg(trip, leg);
        if (status != PC_OK)
            return status;
    }
    expect_arrived(trip);
    return PC_OK;
}

void check_host_copy(void) {
    shape s = shape_2d(WIDTH, ROWS, FAR / 2, FAR / 2);
    shape_set_memory(&s, PC_MEMORY_HOST, PC_MEMORY_HOST);
    check_copy(s, PAGEABLE, PAGEABLE, NULL);
}
