// What the process may use of the machine's processors. The figures are remembered for the whole
// process, and any thread may call.
#pragma once

#include <cstddef>

namespace pitchcopy::threads {

// The fewer of the CPUs in the process's affinity and the whole CPUs in its quota; at least 1.
// Measured at first need.
unsigned usable_cpus() noexcept;

// Replaces that figure. With 0, it is measured again at the next need.
void set_usable_cpus(unsigned count) noexcept;

// The tightest CPU quota on the process's control group and those above it, of version 1 or 2, in
// whole CPUs and at least 1; UINT_MAX if there is none. `process` is its folder in /proc.
unsigned cpu_quota(const char *process) noexcept;

// The size of the last-level cache; 0 if unknown.
size_t last_cache_bytes() noexcept;

} // namespace pitchcopy::threads
