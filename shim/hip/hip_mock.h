/* Control of the mock's HIP face, a stand-in for libamdhip64.so. For the project's tests. */
#ifndef PITCHCOPY_HIP_MOCK_H
#define PITCHCOPY_HIP_MOCK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the n-th call of a HIP function from now on return `code`. Replaces any earlier fault. */
void pc_hip_mock_fail(const char *function, uint64_t n, int code);

/* Calls of a HIP function so far. */
uint64_t pc_hip_mock_calls(const char *function);

/* Sets what hipRuntimeGetVersion gives, and so which version's answers the mock gives. */
void pc_hip_mock_set_version(int version);

/* How many events, graphs and graph nodes exist. */
uint64_t pc_hip_mock_live_objects(void);

#ifdef __cplusplus
}
#endif

#endif
