// One lock guards all of the mock's state. Waits, and the program's own functions, run without it.
#pragma once

#include <cstdint>
#include <pthread.h>

namespace mock {

struct Locked {
    Locked();
    ~Locked();
    Locked(const Locked &) = delete;
    Locked &operator=(const Locked &) = delete;
};

struct Unlocked {
    Unlocked();
    ~Unlocked();
    Unlocked(const Unlocked &) = delete;
    Unlocked &operator=(const Unlocked &) = delete;
};

using Microseconds = int64_t;
Microseconds now();

class Signal {
public:
    // Lets go of the lock meanwhile. False once the deadline has passed.
    bool wait_until(Microseconds deadline);
    void wake_all() { pthread_cond_broadcast(&condition_); }

private:
    pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

// For a forked child, whose copy of the lock may belong to a thread that it does not have.
void renew_lock();

// Runs `body` on a detached thread that takes none of the program's asynchronous signals.
bool start_thread(void *(*body)(void *));

// State that is never destroyed, so that calls from atexit handlers and other threads still work.
template <class Type>
Type &immortal() {
    static Type &state = *new Type();
    return state;
}

} // namespace mock
