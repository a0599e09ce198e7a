#include "threads/task_slot.hpp"

#include "threads/thread.hpp"

namespace pitchcopy::threads {
namespace {

// The state holds two counts and two flags. A worker counts itself inside before it knows that it
// is wanted, and steps out if not: unlike compare-and-swap, that costs a crowd one try each.
constexpr uint32_t one_inside = 1, one_wanted = 1U << 8, count_mask = 0xff;
constexpr uint32_t is_open = 1U << 16, group_asleep = 1U << 17;
static_assert(max_threads <= count_mask);

uint32_t inside(uint32_t state) {
    return state & count_mask;
}

uint32_t wanted(uint32_t state) {
    return state / one_wanted & count_mask;
}

bool has_room(uint32_t state) {
    return (state & is_open) != 0 && inside(state) < wanted(state);
}

} // namespace

void TaskSlot::open(const Task &task) noexcept {
    task_ = task;
}

void TaskSlot::invite(unsigned workers) noexcept {
    uint32_t state = state_.load();
    while (wanted(state) < workers &&
           !state_.compare_exchange_weak(state, inside(state) | workers * one_wanted | is_open)) {
    }
}

void TaskSlot::close() noexcept {
    const auto empty = [this] { return inside(state_.load()) == 0; };
    if (inside(state_.fetch_and(~is_open)) != 0 &&
        !spin_until(Clock::now() + threshold::spin, empty)) {
        for (uint32_t state; inside(state = state_.fetch_or(group_asleep)) != 0;)
            sleep_on(state_, state | group_asleep, threshold::idle_life);
    }
    state_.fetch_and(count_mask);
}

unsigned TaskSlot::demand() const noexcept {
    const uint32_t state = state_.load();
    return (state & is_open) != 0 ? wanted(state) : inside(state);
}

bool TaskSlot::serve(unsigned seat) noexcept {
    while (has_room(state_.load())) {
        if (!has_room(state_.fetch_add(one_inside))) {
            leave(one_inside);
            continue;
        }
        if (task_.work != nullptr)
            task_.work(task_.argument);
        else
            task_.seated_work(task_.argument, seat);
        leave(one_inside + one_wanted);
        return true;
    }
    return false;
}

void TaskSlot::leave(uint32_t counts) noexcept {
    const uint32_t state = state_.fetch_sub(counts);
    if ((state & group_asleep) != 0 && inside(state) == 1)
        wake_sleeper(state_);
}

} // namespace pitchcopy::threads
