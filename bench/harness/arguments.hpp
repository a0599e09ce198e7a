// Command-line options that the programs share.
#pragma once

#include "harness/direction.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <optional>

namespace pitchcopy::bench {

inline std::optional<uint64_t> parse_count(const std::string &text) {
    uint64_t value = 0;
    const char *end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

// CLI11 by itself wraps "-1" round, and reads "010" as octal.
template <class Count>
CLI::Option *add_count(CLI::App &app, const std::string &name, Count &count,
                       const std::string &help) {
    const auto to_decimal = [](std::string &text) {
        const std::optional<uint64_t> value = parse_count(text);
        if (!value)
            return text + " is not a whole number from 0 to 2^64 - 1";
        text = std::to_string(*value);
        return std::string();
    };
    return app.add_option(name, count, help)->transform(CLI::Validator(to_decimal, ""));
}

inline CLI::IsMember is_direction() {
    std::vector<std::string> names;
    names.reserve(all_directions.size());
    for (const Direction &direction : all_directions)
        names.emplace_back(direction.name);
    return CLI::IsMember(names);
}

// For the fields that the benchmark's and the sweep's settings have in common.
template <class Settings>
void add_run_options(CLI::App &app, Settings &settings) {
    app.add_option("--direction", settings.directions, "Only these directions")
        ->delimiter(',')
        ->check(is_direction());
    app.add_option("--csv", settings.csv_path, "Write every result to this file; - is stdout");
    add_count(app, "--budget-ms", settings.budget_ms, "Time spent timing each contender")
        ->capture_default_str()
        ->check(CLI::Range(0, 10000));
    add_count(app, "--device", settings.device, "The CUDA device")->capture_default_str();
    app.add_flag("--quiet", settings.quiet, "Print failures and the summary, but no progress");
}

// Returns an exit status if the program is done: it printed its help, or what was wrong.
inline std::optional<int> parse(CLI::App &app, int argc, char **argv) {
    constexpr int exit_usage = 2;
    try {
        app.parse(argc, argv);
        return std::nullopt;
    } catch (const CLI::ParseError &error) {
        return app.exit(error) == 0 ? 0 : exit_usage;
    }
}

} // namespace pitchcopy::bench
