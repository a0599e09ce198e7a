// The environment variables that `pitchcopy run` sets and the preload library reads.
// docs/preload.md describes them.
#pragma once

namespace pitchcopy::preload {

inline constexpr const char *report_variable = "PITCHCOPY_RUN_REPORT";
inline constexpr const char *report_file_variable = "PITCHCOPY_RUN_REPORT_FILE";
inline constexpr const char *watch_variable = "PITCHCOPY_RUN_WATCH";
inline constexpr const char *threads_variable = "PITCHCOPY_RUN_THREADS";
inline constexpr const char *blocks_variable = "PITCHCOPY_RUN_BLOCKS";
inline constexpr const char *no_kernels_variable = "PITCHCOPY_RUN_NO_KERNELS";
// The process that `pitchcopy run` became. It reports even if it never used CUDA.
inline constexpr const char *command_pid_variable = "PITCHCOPY_RUN_PID";

} // namespace pitchcopy::preload
