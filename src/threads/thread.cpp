#include "threads/thread.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace pitchcopy::threads {
namespace {

// A thread inherits its creator's CPUs, and the creator may be pinned to one.
void use_process_affinity(pthread_attr_t &attributes) {
    cpu_set_t process[8], own[8];
    if (sched_getaffinity(getpid(), sizeof process, process) == 0 &&
        sched_getaffinity(0, sizeof own, own) == 0 && !CPU_EQUAL_S(sizeof own, process, own))
        pthread_attr_setaffinity_np(&attributes, sizeof process, process);
}

} // namespace

bool start_thread(void *(*body)(void *), void *argument) noexcept {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    use_process_affinity(attributes);

    // A fault whose signal is blocked kills the process, past any handler that the program has.
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (const int synchronous : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
        sigdelset(&blocked, synchronous);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    return started;
}

void join_thread(pthread_t thread) noexcept {
    int before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    pthread_join(thread, nullptr);
    pthread_setcancelstate(before, nullptr);
}

void sleep_on(std::atomic<uint32_t> &word, uint32_t value,
              std::chrono::nanoseconds limit) noexcept {
    const timespec timeout{limit.count() / std::nano::den, limit.count() % std::nano::den};
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &timeout);
}

void wake_sleeper(std::atomic<uint32_t> &word) noexcept {
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

void relax() noexcept {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

} // namespace pitchcopy::threads
