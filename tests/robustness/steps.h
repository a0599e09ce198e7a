/* Calls of the library that may meet a fault, each with the checks of what it left behind. */
#ifndef TESTS_ROBUSTNESS_STEPS_H
#define TESTS_ROBUSTNESS_STEPS_H

#include "fault.h"

enum { MAX_TRIALS = 64 };

typedef struct scene {
    trial trials[MAX_TRIALS];
    size_t count, added;
    CUcontext contexts[3]; /* in which work may have been queued */
    pc_options options;
    pc_plan *plan; /* NULL: the trials are copied by `call`, or else the first is alone */
    pc_status (*call)(struct scene *s);
    buffer spare; /* device memory that `call` may use: zeros, as many as the first destination */
    CUgraph graph;
    CUgraphExec exec;
    pc_graph_node node;
} scene;

/* Takes a step, and if it fails, sees that it kept the header's promise and then takes it again,
 * which must work. False if the driver lacks a symbol that the step needs. */
bool take(scene *s, pc_status (*step)(scene *s));

/* Makes a plan of the trials, in steps. */
bool make_plan(scene *s);
pc_status step_copy(scene *s);
pc_status step_explain(scene *s);
/* Calls for a scene: all its trials as a list; the same with one more copy, which reads the first
 * destination; and the first trial as block 0, by an index on the host or on the device. */
pc_status call_list(scene *s);
pc_status call_overlapping_list(scene *s);
pc_status call_with_host_index(scene *s);
pc_status call_with_device_index(scene *s);
/* These three make or change the scene's graph. */
pc_status step_capture(scene *s);
pc_status step_add_node(scene *s);
pc_status step_set_node(scene *s);

void scene_wait(const scene *s);
/* Waits, checks every trial, and gives the sources new bytes. */
void expect_scene_copied(const scene *s);
void expect_scene_untouched(const scene *s);
/* Launches `exec`, or else the graph. */
void scene_launch(const scene *s);
void scene_free(scene *s);

#endif
