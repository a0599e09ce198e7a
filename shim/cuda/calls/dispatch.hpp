// What every driver call goes through: counting, faults, initialisation, the trace. Any thread may
// call dispatch(), which takes the mock's lock and runs `body(closure)`. The rest need that lock
// held, but for caller(), whose state is the thread's own.
#pragma once

#include "calls/functions.hpp"

#include <initializer_list>

namespace mock {

CUresult dispatch(Function function, std::initializer_list<uint64_t> arguments,
                  void (*body)(const void *), const void *closure);

struct Caller {
    bool per_thread_default; // the call came through a _ptsz or _ptds form
    bool in_callback;
};
Caller &caller();

// Unlike a pthread_t, never given to a later thread.
uint64_t thread_number();

struct Process {
    bool initialised;
    bool forked;
    bool shut_down;
};
Process &process();

// Reads the environment and prepares for fork, the first time.
void start_up();

} // namespace mock
