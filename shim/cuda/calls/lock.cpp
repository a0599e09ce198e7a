#include "calls/lock.hpp"

#include <csignal>
#include <ctime>
#include <initializer_list>

namespace mock {
namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
constexpr Microseconds second = 1'000'000;

} // namespace

Locked::Locked() {
    pthread_mutex_lock(&mutex);
}

Locked::~Locked() {
    pthread_mutex_unlock(&mutex);
}

Unlocked::Unlocked() {
    pthread_mutex_unlock(&mutex);
}

Unlocked::~Unlocked() {
    pthread_mutex_lock(&mutex);
}

Microseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * second + time.tv_nsec / 1000;
}

bool Signal::wait_until(Microseconds deadline) {
    const timespec time{deadline / second, deadline % second * 1000};
    return pthread_cond_clockwait(&condition_, &mutex, CLOCK_MONOTONIC, &time) == 0;
}

void renew_lock() {
    mutex = PTHREAD_MUTEX_INITIALIZER;
}

bool start_thread(void *(*body)(void *)) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
        sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    pthread_t thread{};
    const bool started = pthread_create(&thread, nullptr, body, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (started)
        pthread_detach(thread);
    return started;
}

} // namespace mock
