#include "preload/settings.hpp"

#include "preload/variables.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <pthread.h>
#include <strings.h>
#include <unistd.h>

namespace pitchcopy::preload {
namespace {

constinit Settings current_settings{};
constinit pthread_once_t settings_once = PTHREAD_ONCE_INIT;

// Null if the variable is unset or empty.
const char *value_of(const char *variable) {
    const char *value = secure_getenv(variable);
    return value != nullptr && value[0] != '\0' ? value : nullptr;
}

void note_bad_value(const char *variable, const char *value, const char *expected) {
    std::snprintf(current_settings.fault, sizeof current_settings.fault, "%s is '%.100s', not %s",
                  variable, value, expected);
}

bool read_switch(const char *variable) {
    const char *value = value_of(variable);
    if (value == nullptr)
        return false;
    constexpr const char *spellings[][2] = {
        {"0", "1"}, {"off", "on"}, {"no", "yes"}, {"false", "true"}};
    for (const auto &[off, on] : spellings) {
        if (strcasecmp(value, off) == 0)
            return false;
        if (strcasecmp(value, on) == 0)
            return true;
    }
    note_bad_value(variable, value, "0 or 1");
    return false;
}

uint32_t read_number(const char *variable) {
    const char *value = value_of(variable);
    if (value == nullptr)
        return 0;
    uint32_t number = 0;
    const char *end = value + std::strlen(value);
    const std::from_chars_result parsed = std::from_chars(value, end, number);
    if (parsed.ec != std::errc{} || parsed.ptr != end)
        note_bad_value(variable, value, "a whole number below 2^32");
    return number;
}

// Made absolute now, since the program may change its working directory.
void read_report_file(char (&path)[PATH_MAX]) {
    const char *value = value_of(report_file_variable);
    if (value == nullptr)
        return;
    const bool prefixed = value[0] != '/' && getcwd(path, sizeof path) != nullptr;
    const size_t used = prefixed ? std::strlen(path) : 0;
    const int length =
        std::snprintf(path + used, sizeof path - used, "%s%s", prefixed ? "/" : "", value);
    if (used + static_cast<size_t>(length) >= sizeof path) {
        note_bad_value(report_file_variable, value, "a path that is short enough");
        path[0] = '\0';
    }
}

void read_settings() {
    Settings &read = current_settings;
    read_report_file(read.report_file);
    read.watch = read_switch(watch_variable);
    read.report = read_switch(report_variable) || read.watch || read.report_file[0] != '\0';
    read.no_kernels = read_switch(no_kernels_variable);
    read.max_host_threads = read_number(threads_variable);
    read.max_blocks = read_number(blocks_variable);
    read.command_pid = read_number(command_pid_variable);
    known_not_to_report.store(!read.report, std::memory_order_relaxed);
}

// Before main can change the environment or the working directory.
[[gnu::constructor]] void read_settings_at_start() {
    settings();
}

} // namespace

const Settings &settings() {
    pthread_once(&settings_once, read_settings);
    return current_settings;
}

pc_options with_limits(pc_options options) {
    const Settings &limits = settings();
    options.struct_size = sizeof options;
    options.flags |= limits.no_kernels ? PC_FLAG_NO_KERNELS : 0;
    options.max_host_threads = limits.max_host_threads;
    options.max_blocks = limits.max_blocks;
    return options;
}

} // namespace pitchcopy::preload
