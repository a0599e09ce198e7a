// The pool of workers. It has no lock and no destructor, so it serves before main, during exit and,
// once zeroed, after fork.
#include "threads/task_group.hpp"

#include "threads/cpus.hpp"
#include "threads/task_slot.hpp"
#include "threads/thread.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

namespace pitchcopy::threads {
namespace {

// Sets of workers and of slots are one bit each.
using Set = uint64_t;

Set only(size_t index) {
    return Set{1} << index;
}

unsigned first_of(Set set) {
    return static_cast<unsigned>(std::countr_zero(set));
}

unsigned size_of(Set set) {
    return static_cast<unsigned>(std::popcount(set));
}

// Whoever clears another worker's bit in `asleep` must then order it to wake up or to quit.
enum Order : uint32_t { no_order, wake_up, quit };

struct Worker {
    std::atomic<uint32_t> order{no_order};
    pthread_t thread{};
};

struct Pool {
    // Idle workers watch this line alone.
    alignas(cache_line_bytes) std::atomic<uint32_t> invitations{0};
    std::atomic<uint32_t> trimmers{0}; // threads inside end_idle_workers
    std::atomic<Set> held_slots{0};
    alignas(cache_line_bytes) std::atomic<Set> alive{0};
    std::atomic<Set> asleep{0};
    std::atomic<pid_t> process{0};
    Worker workers[max_threads - 1];
    TaskSlot slots[64];
};

constinit Pool pool; // NOLINT(bugprone-throwing-static-initialization): it is constant
constinit std::atomic<bool> watching_fork{false};

void forget_parent() {
    std::construct_at(&pool);
    set_usable_cpus(0);
}

// Racing threads may each register the handler, which does no harm. A once-flag could be left
// half set in a child.
bool watch_fork() {
    if (!watching_fork.load() && pthread_atfork(nullptr, nullptr, forget_parent) == 0)
        watching_fork.store(true);
    return watching_fork.load();
}

TaskSlot *take_slot() {
    for (Set held = pool.held_slots.load(); ~held != 0;) {
        const unsigned index = first_of(~held);
        if (pool.held_slots.compare_exchange_weak(held, held | only(index)))
            return &pool.slots[index];
    }
    return nullptr;
}

// How many workers all the groups want, or have at work.
unsigned demand() {
    unsigned workers = 0;
    for (Set held = pool.held_slots.load(); held != 0; held &= held - 1)
        workers += pool.slots[first_of(held)].demand();
    return workers;
}

Set awake() {
    return pool.alive.load() & ~pool.asleep.load();
}

bool claim_sleeper(unsigned index) {
    return (pool.asleep.fetch_and(~only(index)) & only(index)) != 0;
}

void give_order(unsigned index, Order order) {
    pool.workers[index].order.store(order);
    wake_sleeper(pool.workers[index].order);
}

void *worker_main(void *argument);

// Wakes sleepers until enough workers are awake. If there are too few, it starts one more, which
// calls this in its turn: starting a thread costs about 50 us, and waking one only 2. True if it
// started one.
bool wake_or_start_workers() {
    const unsigned workers =
        static_cast<unsigned>(std::min<size_t>(usable_cpus(), max_threads)) - 1;
    while (size_of(awake()) < std::min<size_t>(demand(), workers)) {
        if (const Set asleep = pool.asleep.load()) {
            if (claim_sleeper(first_of(asleep)))
                give_order(first_of(asleep), wake_up);
            continue;
        }
        Set alive = pool.alive.load();
        if (size_of(alive) >= workers)
            return false;
        const unsigned index = first_of(~alive);
        pool.process.store(getpid());
        if (!pool.alive.compare_exchange_strong(alive, alive | only(index)))
            continue;
        if (start_thread(worker_main, &pool.workers[index]))
            return true;
        pool.alive.fetch_and(~only(index));
        return false;
    }
    return false;
}

// Work is left to lower workers while there are enough of them, so that spare ones fall asleep.
bool serve_a_group(unsigned index) {
    if (size_of(awake() & (only(index) - 1)) >= demand())
        return false;
    for (Set held = pool.held_slots.load(); held != 0; held &= held - 1)
        if (pool.slots[first_of(held)].serve(index + 1))
            return true;
    return false;
}

Clock::time_point spin_deadline() {
    return Clock::now() + threshold::spin;
}

// Returns once there has been no work for a short while.
void serve_groups(unsigned index) {
    for (auto deadline = spin_deadline();;) {
        const uint32_t seen = pool.invitations.load();
        const auto invited = [seen] { return pool.invitations.load() != seen; };
        if (serve_a_group(index)) {
            deadline = spin_deadline();
        } else if (pool.trimmers.load() != 0 || Clock::now() >= deadline ||
                   !spin_until(deadline, invited)) {
            return;
        }
    }
}

// Gives no_order if nobody has wanted this worker for its whole idle life.
Order sleep_until_wanted(unsigned index) {
    std::atomic<uint32_t> &order = pool.workers[index].order;
    pool.asleep.fetch_or(only(index));
    // A group that came just now may have counted on this worker.
    if (size_of(awake()) < demand() && claim_sleeper(index))
        return wake_up;
    for (const auto deadline = Clock::now() + threshold::idle_life; order.load() == no_order;) {
        const auto left = deadline - Clock::now();
        if (left.count() <= 0 && claim_sleeper(index))
            return no_order;
        sleep_on(order, no_order, left.count() > 0 ? left : threshold::idle_life);
    }
    return static_cast<Order>(order.exchange(no_order));
}

void *worker_main(void *argument) {
    Worker &self = *static_cast<Worker *>(argument);
    const auto index = static_cast<unsigned>(&self - pool.workers);
    self.thread = pthread_self();
    pthread_setname_np(self.thread, "pitchcopy");
    Order order = wake_up;
    while (order == wake_up) {
        while (wake_or_start_workers()) {
        }
        serve_groups(index);
        order = sleep_until_wanted(index);
    }
    if (order == no_order) {
        pthread_detach(self.thread);
        pool.alive.fetch_and(~only(index));
    }
    return nullptr;
}

} // namespace

void TaskGroup::recruit(unsigned workers) noexcept {
    if (workers == 0)
        return;
    if (slot_ == nullptr) {
        slot_ = watch_fork() ? take_slot() : nullptr;
        if (slot_ == nullptr)
            return;
        slot_->open(task_);
    }
    slot_->invite(static_cast<unsigned>(std::min<size_t>(workers, max_threads - 1)));
    pool.invitations.fetch_add(1);
    if (size_of(awake()) + 1 < usable_cpus())
        wake_or_start_workers();
}

TaskGroup::~TaskGroup() {
    if (slot_ == nullptr)
        return;
    slot_->close();
    pool.held_slots.fetch_and(~only(static_cast<size_t>(slot_ - pool.slots)));
}

void end_idle_workers() noexcept {
    // A child that was made without running the fork handlers has none of the pool's threads.
    if (pool.process.load() == getpid()) {
        pool.trimmers.fetch_add(1);
        // Each place is emptied once at most, since other threads' copies may be refilling them.
        for (Set ended = 0;;) {
            const Set asleep = pool.asleep.load() & ~ended;
            if (asleep == 0 && size_of(pool.alive.load() & ~ended) <= demand())
                break;
            if (asleep == 0 || !claim_sleeper(first_of(asleep))) {
                sched_yield();
                continue;
            }
            const unsigned index = first_of(asleep);
            give_order(index, quit);
            join_thread(pool.workers[index].thread);
            pool.alive.fetch_and(~only(index));
            ended |= only(index);
        }
        pool.trimmers.fetch_sub(1);
    }
    set_usable_cpus(0);
}

} // namespace pitchcopy::threads
