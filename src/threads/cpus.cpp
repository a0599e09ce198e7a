#include "threads/cpus.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace pitchcopy::threads {
namespace {

constinit std::atomic<unsigned> known_cpus{0};
constinit std::atomic<long> known_cache{-1};

// Empty if it cannot be read.
std::string read_file(const std::string &path) {
    const auto close = [](FILE *file) { std::fclose(file); };
    // "c": no cancellation point, which would unwind through a function that cannot throw.
    const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "rce"), close);
    std::string text;
    char chunk[1024];
    while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0)
        text.append(chunk, std::fread(chunk, 1, sizeof chunk, file.get()));
    return text;
}

// Removes and returns what comes before the first `separator`.
std::string_view take(std::string_view &text, std::string_view separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + separator.size(), text.size()));
    return field;
}

bool lists_cpu(std::string_view controllers) {
    while (!controllers.empty())
        if (take(controllers, ",") == "cpu")
            return true;
    return false;
}

// Lines are "id:controllers:path", and version 2's has no controllers.
std::string_view group_path(std::string_view groups, bool version2) {
    while (!groups.empty()) {
        std::string_view line = take(groups, "\n");
        take(line, ":");
        const std::string_view controllers = take(line, ":");
        if (version2 ? controllers.empty() : lists_cpu(controllers))
            return line;
    }
    return {};
}

// Version 2 writes "max" for no quota, and version 1 writes -1.
unsigned quota_of(const std::string &group, bool version2) {
    const std::string text = version2 ? read_file(group + "/cpu.max")
                                      : read_file(group + "/cpu.cfs_quota_us") + " " +
                                            read_file(group + "/cpu.cfs_period_us");
    char *rest = nullptr;
    const long long quota = std::strtoll(text.c_str(), &rest, 10);
    const long long period = std::strtoll(rest, nullptr, 10);
    if (quota <= 0 || period <= 0)
        return UINT_MAX;
    return static_cast<unsigned>(std::clamp<long long>(quota / period, 1, UINT_MAX));
}

// A line of mountinfo: "id parent device root point options... - type source options".
unsigned quota_in_mount(std::string_view line, std::string_view groups) {
    std::string_view mount = take(line, " - ");
    const std::string_view type = take(line, " ");
    take(line, " ");
    const bool version2 = type == "cgroup2";
    if (!version2 && !(type == "cgroup" && lists_cpu(line)))
        return UINT_MAX;
    for (int field = 0; field < 3; ++field)
        take(mount, " ");
    const std::string_view root = take(mount, " ");
    const std::string point(take(mount, " "));

    // A container may be shown only its own part of the tree.
    std::string_view path = group_path(groups, version2);
    if (root != "/")
        path = path.starts_with(root) ? path.substr(root.size()) : "";
    unsigned quota = quota_of(point, version2);
    for (; path.size() > 1 && path.front() == '/'; path = path.substr(0, path.rfind('/')))
        quota = std::min(quota, quota_of(point + std::string(path), version2));
    return quota;
}

unsigned cpus_in_affinity() {
    cpu_set_t sets[8];
    if (sched_getaffinity(getpid(), sizeof sets, sets) != 0)
        return 1;
    return static_cast<unsigned>(std::max(CPU_COUNT_S(sizeof sets, sets), 1));
}

} // namespace

unsigned cpu_quota(const char *process) noexcept {
    try {
        const std::string groups = read_file(std::string(process) + "/cgroup");
        const std::string mounts = read_file(std::string(process) + "/mountinfo");
        unsigned quota = UINT_MAX;
        for (std::string_view lines = mounts; !lines.empty();)
            quota = std::min(quota, quota_in_mount(take(lines, "\n"), groups));
        return quota;
    } catch (const std::bad_alloc &) {
        return UINT_MAX;
    }
}

[[gnu::hot]] unsigned usable_cpus() noexcept {
    unsigned count = known_cpus.load(std::memory_order_relaxed);
    if (count == 0) {
        count = std::min(cpus_in_affinity(), cpu_quota("/proc/self"));
        set_usable_cpus(count);
    }
    return count;
}

void set_usable_cpus(unsigned count) noexcept {
    known_cpus.store(count, std::memory_order_relaxed);
}

size_t last_cache_bytes() noexcept {
    long bytes = known_cache.load(std::memory_order_relaxed);
    if (bytes < 0) {
#ifdef _SC_LEVEL3_CACHE_SIZE
        bytes = std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L);
#else
        bytes = 0;
#endif
        known_cache.store(bytes, std::memory_order_relaxed);
    }
    return static_cast<size_t>(bytes);
}

} // namespace pitchcopy::threads
