// Call counts, and failures injected at a given count. Call these with the mock's lock held.
#pragma once

#include "calls/functions.hpp"

namespace mock {

// Refuses the call if a fault is due.
void count_call(Function function);
uint64_t calls_of(Function function);
void reset_calls();

// n counts from the next call; 0 is every call.
void add_fault(Function function, uint64_t n, int code);
uint64_t clear_faults();

} // namespace mock
