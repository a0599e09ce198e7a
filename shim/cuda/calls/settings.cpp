#include "calls/settings.hpp"

#include "calls/dispatch.hpp"
#include "calls/faults.hpp"
#include "calls/refusal.hpp"

#include <charconv>
#include <cstdlib>
#include <string>
#include <strings.h>

namespace mock {
namespace {

Settings current;

uint64_t number(std::string_view text, uint64_t least, uint64_t most) {
    uint64_t value = 0;
    const char *end = text.end();
    const auto parsed = std::from_chars(text.begin(), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || value < least || value > most)
        invalid("'%s' is not a number from %lu to %lu", std::string(text).c_str(), least, most);
    return value;
}

uint64_t byte_count(std::string_view text) {
    constexpr uint64_t most = uint64_t{1} << 40;
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    const std::string unit(text.substr(digits.size()));
    size_t shift = 0;
    for (const std::string prefix : {"", "K", "M", "G", "T"}) {
        for (const char *ending : {"", "B", "iB"})
            if (strcasecmp(unit.c_str(), (prefix + ending).c_str()) == 0)
                return number(digits, 1, most >> shift) << shift;
        shift += 10;
    }
    invalid("'%s' is not a number of bytes, with K, M, G or T if wanted",
            std::string(text).c_str());
}

std::string take_field(std::string_view &text, char separator) {
    const size_t end = text.find(separator);
    std::string field(text.substr(0, end));
    text.remove_prefix(end == text.npos ? text.size() : end + 1);
    return field;
}

void add_faults(std::string_view list) {
    while (!list.empty()) {
        const std::string fault = take_field(list, ',');
        std::string_view rest = fault;
        const std::string name = take_field(rest, ':');
        const std::string n = take_field(rest, ':');
        if (rest.empty())
            invalid("'%s' is not name:n:code", fault.c_str());
        int code = result_named(std::string(rest).c_str());
        if (code < 0)
            code = static_cast<int>(number(rest, 1, CUDA_ERROR_UNKNOWN));
        add_fault(function_named(name.c_str()), number(n, 0, UINT64_MAX), code);
    }
}

void configure_hardware(std::string_view name, const char *value) {
    Settings next = current;
    if (name == "DEVICES")
        next.devices = static_cast<int>(number(value, 0, max_devices));
    else if (name == "MEMORY")
        next.memory = byte_count(value);
    else if (name == "DRIVER_VERSION")
        next.driver_version = static_cast<int>(number(value, 1000, 99990));
    else
        invalid("there is no setting named '%s'", std::string(name).c_str());
    if (process().initialised)
        invalid("%s cannot change after cuInit", std::string(name).c_str());
    current = next;
}

} // namespace

const Settings &settings() {
    return current;
}

void configure(const char *name, const char *value) {
    const std::string_view setting = name;
    if (setting == "TRACE")
        current.trace = number(value, 0, 1) != 0;
    else if (setting == "STRICT")
        current.strict = number(value, 0, 1) != 0;
    else if (setting == "EAGER")
        current.eager = number(value, 0, 1) != 0;
    else if (setting == "KERNELS")
        current.kernels = number(value, 0, 1) != 0;
    else if (setting == "LEAKS" && strcasecmp(value, "fail") == 0)
        current.leaks = Leaks::fail;
    else if (setting == "LEAKS")
        current.leaks = number(value, 0, 1) ? Leaks::report : Leaks::ignore;
    else if (setting == "FAIL")
        add_faults(value);
    else
        configure_hardware(setting, value);
}

void read_environment() {
    for (const char *name : {"DEVICES", "MEMORY", "DRIVER_VERSION", "TRACE", "STRICT", "EAGER",
                             "KERNELS", "LEAKS", "FAIL"}) {
        const std::string variable = std::string("PITCHCOPY_MOCK_") + name;
        const char *value = std::getenv(variable.c_str());
        try {
            if (value && *value)
                configure(name, value);
        } catch (const Refusal &) {
            say("%s=%s: %s", variable.c_str(), value, last_refusal());
            current.malformed = true;
        }
    }
}

} // namespace mock
