#include "calls/resources.hpp"

#include "calls/dispatch.hpp"
#include "calls/lock.hpp"
#include "calls/refusal.hpp"
#include "calls/settings.hpp"

#include <cstdio>
#include <unistd.h>
#include <utility>

namespace mock {
namespace {

constexpr int leak_exit_status = 23;
constexpr const char *nouns[resource_kinds] = {
    "device allocation", "pinned allocation", "array",   "stream",       "event", "module", "graph",
    "executable graph",  "user object",       "context", "address range"};

Total totals[resource_kinds];
Total abandoned[resource_kinds];
uint64_t used[max_devices];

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
    bool leaked = false;
    for (int kind = 0; kind < resource_kinds; ++kind) {
        // Keeping a context until exit is the usual practice.
        if (kind != PC_MOCK_CONTEXTS)
            leaked |= report(totals[kind], nouns[kind], "at exit");
        leaked |= report(abandoned[kind], nouns[kind], "in a context that ended");
    }
    if (leaked && settings().leaks == Leaks::fail) {
        std::fflush(nullptr);
        _exit(leak_exit_status);
    }
}

} // namespace

Total live(pc_mock_resource resource) {
    return static_cast<unsigned>(resource) < resource_kinds ? totals[resource] : Total{};
}

uint64_t used_memory(int device) {
    return used[device];
}

Tally::Tally(pc_mock_resource resource, uint64_t bytes, int device)
    : resource_(resource), device_(device), bytes_(bytes) {
    if (device != no_device) {
        const uint64_t available = settings().memory - used[device];
        if (bytes > available)
            refuse(CUDA_ERROR_OUT_OF_MEMORY, "%lu bytes are more than the %lu free on device %d",
                   bytes, available, device);
        used[device] += bytes;
    }
    ++totals[resource].count;
    totals[resource].bytes += bytes;
}

Tally &Tally::operator=(Tally &&other) noexcept {
    std::swap(resource_, other.resource_);
    std::swap(device_, other.device_);
    std::swap(bytes_, other.bytes_);
    return *this;
}

Tally::~Tally() {
    if (resource_ < 0)
        return;
    --totals[resource_].count;
    totals[resource_].bytes -= bytes_;
    if (device_ != no_device)
        used[device_] -= bytes_;
}

void Tally::note_abandoned() const {
    if (bytes_ == 0)
        return;
    ++abandoned[resource_].count;
    abandoned[resource_].bytes += bytes_;
}

} // namespace mock
