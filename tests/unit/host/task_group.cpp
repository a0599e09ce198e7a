// The workers' lives. A wait that never ends is caught by the watchdog.
#include "threads/task_group.hpp"
#include "backends/host/copy.hpp"
#include "threads/cpus.hpp"
#include "trial.hpp"

#include "support/process.h"

#undef fail // CMocka's macro collides with the streams' member
#include "support/random.h"
#include "support/usage.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

using namespace pitchcopy::host;
using namespace pitchcopy::threads;

namespace {

template <class Condition>
void wait_until(Condition condition) {
    while (!condition())
        usleep(200);
}

// The folders in /proc of the threads that bear the workers' name.
std::vector<std::string> worker_tasks() {
    std::vector<std::string> tasks;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        if (std::ifstream(task.path() / "comm") >> name && name == "pitchcopy")
            tasks.push_back(task.path());
    }
    return tasks;
}

bool sleeps(const std::string &task) {
    std::string id, name, state;
    return !(std::ifstream(task + "/stat") >> id >> name >> state) || state == "S";
}

// A joined thread may linger in /proc for a moment.
void start_afresh(unsigned cpus) {
    end_idle_workers();
    wait_until([] { return worker_tasks().empty(); });
    set_usable_cpus(cpus);
}

// Holds workers inside their work until it is released.
struct Meeting {
    std::atomic<unsigned> arrived{0};
    std::atomic<bool> released{false};
    void (*on_arrival)() = [] {};
    TaskGroup group{attend, this};

    static void attend(void *argument) noexcept {
        Meeting &meeting = *static_cast<Meeting *>(argument);
        meeting.on_arrival();
        ++meeting.arrived;
        wait_until([&] { return meeting.released.load(); });
    }

    void gather(unsigned workers) {
        group.recruit(workers);
        wait_until([&] { return arrived >= workers; });
    }

    ~Meeting() { released = true; }
};

void copy_something(void * = nullptr) {
    const Trial trial(shape_of(1000, {{200, 1000, 1024}}));
    copy({&trial.transfer(), 1}, CopyStrategy{0, 4, Stores::cached});
    trial.check();
}

TEST(as_many_come_as_are_invited) {
    start_afresh(8);
    for (const unsigned workers : {3, 7, 1, 5}) {
        Meeting meeting;
        meeting.gather(workers);
        meeting.group.recruit(workers);
        usleep(2000);
        EXPECT(meeting.arrived == workers);
    }
    EXPECT(worker_tasks().size() == 7);
}

// The pauses straddle the moment when spinning workers fall asleep.
TEST(no_invitation_is_lost) {
    start_afresh(5);
    for (size_t left = scaled(200, 200); left > 0; --left) {
        Meeting().gather(static_cast<unsigned>(random_between(1, 4)));
        usleep(static_cast<useconds_t>(random_between(0, 120)));
    }
}

TEST(workers_that_returned_are_replaced) {
    start_afresh(3);
    std::atomic<unsigned> calls{0};
    TaskGroup group([](void *count) noexcept { ++*static_cast<std::atomic<unsigned> *>(count); },
                    &calls);
    wait_until([&] {
        group.recruit(1);
        return calls >= 20;
    });
}

TEST(a_group_waits_for_those_inside) {
    start_afresh(2);
    static std::atomic<bool> entered;
    static bool finished;
    {
        const auto slow = [](void *) noexcept {
            entered = true;
            usleep(20000);
            finished = true;
        };
        TaskGroup group(slow, nullptr);
        group.recruit(1);
        wait_until([] { return entered.load(); });
    }
    EXPECT(finished);
}

TEST(nobody_waits_for_a_busy_worker) {
    start_afresh(3);
    Meeting meeting;
    meeting.gather(2);
    copy_something();
    end_idle_workers();
    EXPECT(worker_tasks().size() == 2);
}

TEST(more_groups_than_posts_still_copy) {
    start_afresh(2);
    Meeting meetings[70];
    for (Meeting &meeting : meetings)
        meeting.group.recruit(1);
    copy_something();
    for (Meeting &meeting : meetings)
        meeting.released = true;
}

TEST(a_small_copy_starts_no_thread) {
    start_afresh(8);
    const Trial trial(shape_of(1, {{64 * KIB - 1, 64, 64}}));
    const int64_t before = thread_count();
    copy({&trial.transfer(), 1}, 0);
    EXPECT_AT_MOST(thread_count(), before);
    trial.check();
}

TEST(idle_workers_sleep_and_then_exit) {
    start_afresh(4);
    Meeting().gather(3);
    const std::vector<std::string> tasks = worker_tasks();
    EXPECT(tasks.size() == 3);
    for (const std::string &task : tasks)
        wait_until([&] { return sleeps(task); });
    const int64_t before = cpu_microseconds();
    usleep(200000);
    EXPECT_AT_MOST(cpu_microseconds() - before, 20000);
    while (!worker_tasks().empty())
        usleep(50000);
    Meeting().gather(3);
}

TEST(trim_waits_for_the_workers_to_end) {
    start_afresh(5);
    static std::atomic<unsigned> ended;
    struct Farewell {
        ~Farewell() {
            usleep(2000);
            ++ended;
        }
    };
    {
        Meeting meeting;
        meeting.on_arrival = [] { thread_local const Farewell farewell; };
        meeting.gather(4);
    }
    end_idle_workers();
    EXPECT(ended == 4);
}

TEST(trim_may_race_with_copies) {
    const auto racer = [](size_t number, void *) {
        for (int turn = 0; turn < 40; ++turn) {
            set_usable_cpus(5);
            copy_something();
            if (number % 2 == 0)
                end_idle_workers();
        }
    };
    in_threads(4, racer, nullptr);
}

TEST(only_asynchronous_signals_are_blocked) {
    start_afresh(2);
    static sigset_t theirs, ours;
    Meeting meeting;
    meeting.on_arrival = [] { pthread_sigmask(SIG_SETMASK, nullptr, &theirs); };
    meeting.gather(1);
    pthread_sigmask(SIG_SETMASK, nullptr, &ours);
    for (const int signal : {SIGINT, SIGTERM, SIGCHLD, SIGUSR1})
        EXPECT(sigismember(&theirs, signal) == 1 && sigismember(&ours, signal) == 0);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
        EXPECT(sigismember(&theirs, signal) == 0);
}

TEST(workers_escape_a_pinned_caller) {
    start_afresh(2);
    static cpu_set_t process, theirs;
    sched_getaffinity(0, sizeof process, &process);
    const auto pinned = [](size_t, void *) {
        cpu_set_t one{};
        CPU_SET(sched_getcpu(), &one);
        EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
        Meeting meeting;
        meeting.on_arrival = [] { sched_getaffinity(0, sizeof theirs, &theirs); };
        meeting.gather(1);
    };
    in_threads(1, pinned, nullptr);
    EXPECT(CPU_EQUAL(&process, &theirs));
}

TEST(a_thread_that_cannot_start_is_harmless) {
    start_afresh(4);
    pthread_attr_t usual, impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, size_t{1} << 60);
    EXPECT(pthread_setattr_default_np(&impossible) == 0);
    const int64_t before = thread_count();
    copy_something();
    EXPECT_AT_MOST(thread_count(), before);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);
    Meeting().gather(3);
}

TEST(a_child_has_fresh_workers) {
    skip_unless(!under_sanitizer(), "sanitizers cannot start threads after a threaded fork");
    start_afresh(4);
    const auto child = [](void *) {
        set_usable_cpus(4);
        Meeting().gather(3);
        copy_something();
        start_afresh(4);
    };
    Meeting busy;
    busy.gather(1);
    const std::jthread copier([](const std::stop_token &token) {
        while (!token.stop_requested())
            copy_something();
    });
    for (int turn = 0; turn < 10; ++turn)
        in_child(child, nullptr);
}

// Made before main and destroyed after it, with workers still alive.
struct OutsideMain {
    static void copy_or_abort() {
        std::vector<char> dst(MIB), src(MIB, 1);
        Transfer transfer = shape_of(MIB, {});
        transfer.dst.address = reinterpret_cast<uint64_t>(dst.data());
        transfer.src.address = reinterpret_cast<uint64_t>(src.data());
        set_usable_cpus(3);
        copy({&transfer, 1}, 0);
        if (dst != src)
            std::abort();
    }

    OutsideMain() noexcept { copy_or_abort(); }
    ~OutsideMain() { copy_or_abort(); }
} const outside_main;

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(as_many_come_as_are_invited),
        cmocka_unit_test(no_invitation_is_lost),
        cmocka_unit_test(workers_that_returned_are_replaced),
        cmocka_unit_test(a_group_waits_for_those_inside),
        cmocka_unit_test(nobody_waits_for_a_busy_worker),
        cmocka_unit_test(more_groups_than_posts_still_copy),
        cmocka_unit_test(a_small_copy_starts_no_thread),
        cmocka_unit_test(idle_workers_sleep_and_then_exit),
        cmocka_unit_test(trim_waits_for_the_workers_to_end),
        cmocka_unit_test(trim_may_race_with_copies),
        cmocka_unit_test(only_asynchronous_signals_are_blocked),
        cmocka_unit_test(workers_escape_a_pinned_caller),
        cmocka_unit_test(a_thread_that_cannot_start_is_harmless),
        cmocka_unit_test(a_child_has_fresh_workers),
    };
    return RUN_TESTS(tests);
}
