#include "calls/resources.hpp"

#include "calls/dispatch.hpp"
#include "calls/lock.hpp"
#include "calls/origin.hpp"
#include "calls/refusal.hpp"
#include "calls/settings.hpp"

#include <cstdio>
#include <map>
#include <unistd.h>
#include <utility>

namespace mock {

struct Account {
    Total live[resource_kinds];
    Total abandoned[resource_kinds];
};

namespace {

constexpr int leak_exit_status = 23;
constexpr const char *nouns[resource_kinds] = {
    "device allocation", "pinned allocation", "array",   "stream",       "event", "module", "graph",
    "executable graph",  "user object",       "context", "address range"};

uint64_t used[max_devices];

// By library_entry().
using Accounts = std::map<const void *, Account>;

void add(Total &sum, const Total &part) {
    sum.count += part.count;
    sum.bytes += part.bytes;
}

bool report(const Total &total, const char *noun, const char *when) {
    if (total.count == 0)
        return false;
    char size[40] = "";
    if (total.bytes != 0)
        std::snprintf(size, sizeof size, " (%lu bytes)", total.bytes);
    say("leak: %lu %s%s%s left %s", total.count, noun, total.count == 1 ? "" : "s", size, when);
    return true;
}

// Runs after the program's atexit handlers and static destructors, and changes no state.
[[gnu::destructor]] void report_leaks() {
    const Locked lock;
    if (settings().leaks == Leaks::ignore || process().forked)
        return;
    Account programs{};
    for (const auto &[entry, account] : Accounts(immortal<Accounts>())) {
        const Unlocked loader_has_its_own_lock;
        if (!belongs_to_program(entry))
            continue;
        for (int kind = 0; kind < resource_kinds; ++kind) {
            add(programs.live[kind], account.live[kind]);
            add(programs.abandoned[kind], account.abandoned[kind]);
        }
    }
    bool leaked = false;
    for (int kind = 0; kind < resource_kinds; ++kind) {
        // Keeping a context until exit is the usual practice.
        if (kind != PC_MOCK_CONTEXTS)
            leaked |= report(programs.live[kind], nouns[kind], "at exit");
        leaked |= report(programs.abandoned[kind], nouns[kind], "in a context that ended");
    }
    if (leaked && settings().leaks == Leaks::fail) {
        std::fflush(nullptr);
        _exit(leak_exit_status);
    }
}

} // namespace

Total live(pc_mock_resource resource) {
    Total sum{};
    if (static_cast<unsigned>(resource) < resource_kinds)
        for (const auto &[entry, account] : immortal<Accounts>())
            add(sum, account.live[resource]);
    return sum;
}

uint64_t used_memory(int device) {
    return used[device];
}

Tally::Tally(pc_mock_resource resource, uint64_t bytes, int device)
    : resource_(resource), device_(device), bytes_(bytes) {
    account_ = &immortal<Accounts>()[settings().leaks == Leaks::ignore ? nullptr : library_entry()];
    if (device != no_device) {
        const uint64_t available = settings().memory - used[device];
        if (bytes > available)
            refuse(CUDA_ERROR_OUT_OF_MEMORY, "%lu bytes are more than the %lu free on device %d",
                   bytes, available, device);
        used[device] += bytes;
    }
    add(account_->live[resource], {1, bytes});
}

Tally &Tally::operator=(Tally &&other) noexcept {
    std::swap(resource_, other.resource_);
    std::swap(account_, other.account_);
    std::swap(device_, other.device_);
    std::swap(bytes_, other.bytes_);
    return *this;
}

Tally::~Tally() {
    if (resource_ < 0)
        return;
    --account_->live[resource_].count;
    account_->live[resource_].bytes -= bytes_;
    if (device_ != no_device)
        used[device_] -= bytes_;
}

void Tally::note_abandoned() const {
    if (bytes_ == 0)
        return;
    add(account_->abandoned[resource_], {1, bytes_});
}

} // namespace mock
