/* Linked into a program, this has the library see at least 16 CPUs, so that a small machine too
 * runs the paths that need many threads. A CPU quota still applies. */
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CPUS = 16 };

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set) {
    memset(set, 0, size);
    if (syscall(SYS_sched_getaffinity, process, size, set) < 0)
        return -1;
    for (size_t cpu = 0; cpu < CPUS && CPU_COUNT_S(size, set) < CPUS; cpu++)
        CPU_SET_S(cpu, size, set);
    return 0;
}
