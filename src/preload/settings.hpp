// The preload's settings, read from the environment once, as the process starts. Any thread may
// call these, even from a constructor that runs before the preload's own.
#pragma once

#include <pitchcopy.h>

#include <atomic>
#include <climits>

namespace pitchcopy::preload {

struct Settings {
    bool report;
    bool watch; // take nothing, and report
    bool no_kernels;
    uint32_t max_host_threads, max_blocks;
    uint32_t command_pid;
    char report_file[PATH_MAX]; // absolute, without the process id; empty for standard error
    char fault[256];            // what is wrong with a setting; empty if nothing is
};

const Settings &settings();

// `options`, with the user's limits on threads and kernels.
pc_options with_limits(pc_options options);

// Lets a small copy through on one load. False until the settings have been read.
inline constinit std::atomic<bool> known_not_to_report{false};

inline bool is_reporting() {
    return !known_not_to_report.load(std::memory_order_relaxed) && settings().report;
}

} // namespace pitchcopy::preload
