/* The probes put questions to the driver, and note its answers in the words of the tables. */
#ifndef TESTS_MOCK_ANSWERS_H
#define TESTS_MOCK_ANSWERS_H

#include "table.h"

void answer_result(const char *question, CUresult result);
#define ASK_CALL(what, name, ...) answer_result(about(#name, what), TRY(name, __VA_ARGS__))

void answer_attributes(const char *what, CUdeviceptr address, CUdeviceptr base);

/* In the order in which they run: the first needs a fresh driver, and the last ruins the context.
 */
/* clang-format off */
#define PROBES(X)                                                                                  \
    X(start_up) X(loading)                                                                         \
    X(device_attributes) X(allocation) X(plane_copies) X(volume_copies) X(fills)                   \
    X(no_context) X(huge_copies) X(kinds_of_memory) X(virtual_ranges) X(access_flags) X(arrays)    \
    X(waiting) X(host_functions) X(copy_nodes) X(pageable_in_graphs) X(layers_of_one_row)          \
    X(captures) X(child_graphs) X(user_objects) X(entry_points) X(other_context) X(zero_strides)   \
    X(host_mappings) X(host_pools) X(graph_memory) X(batches) X(sharing) X(advice)                \
    X(volume_batches) X(event_nodes) X(forbidden_memory) X(reset) X(stray_kernel)
/* clang-format on */

#define DECLARE_PROBE(name) void probe_##name(void **state);
PROBES(DECLARE_PROBE)

#endif
