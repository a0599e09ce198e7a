#include "harness/arguments.hpp"

#include <argp.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace pitchcopy::bench {
namespace {

constexpr int exit_usage = 2;
// argp gives a short form to keys that are characters, so the others start above those.
constexpr int help_key = 'h', usage_key = 0x100, first_option_key = 0x101;

std::string lower_case(std::string text) {
    for (char &letter : text)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

std::string with_commas(const Arguments::Words &words) {
    std::string text;
    for (const std::string &word : words)
        text += (text.empty() ? "" : ", ") + word;
    return text;
}

std::string help_with_choices(std::string help, const Arguments::Words &choices) {
    return choices.empty() ? std::move(help) : help + ". One of " + with_commas(choices);
}

std::string chosen(const std::string &word, const Arguments::Words &choices) {
    if (!choices.empty() && std::find(choices.begin(), choices.end(), word) == choices.end())
        throw std::invalid_argument(word + " is not one of " + with_commas(choices));
    return word;
}

bool parse_truth(const std::string &word) {
    const std::string lower = lower_case(word);
    for (const char *yes : {"", "true", "t", "yes", "y", "on", "enable", "+"})
        if (lower == yes)
            return true;
    for (const char *no : {"false", "f", "no", "n", "off", "disable", "-"})
        if (lower == no)
            return false;
    const bool negative = word.starts_with('-');
    if (const std::optional<uint64_t> number = parse_count(word.substr(negative ? 1 : 0)))
        return !negative && *number > 0;
    throw std::invalid_argument(word + " is neither true nor false");
}

uint64_t parse_size(const std::string &word) {
    std::string text = lower_case(word);
    std::erase(text, ' ');
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::optional<uint64_t> number = parse_count(text.substr(0, digits));
    const std::string unit = text.substr(digits);
    if (number && (unit.empty() || unit == "b"))
        return *number;
    unsigned shift = 0;
    for (const std::string prefix : {"k", "m", "g", "t", "p", "e"}) {
        shift += 10;
        for (const char *ending : {"", "b", "i", "ib"})
            if (number && unit == prefix + ending && *number <= UINT64_MAX >> shift)
                return *number << shift;
    }
    throw std::invalid_argument(word + " is not a size below 2^64 bytes, such as 4096 or 4KiB");
}

// In the largest unit that divides it.
std::string size_text(uint64_t bytes) {
    const char *unit = "";
    for (const char *larger : {"KiB", "MiB", "GiB", "TiB"}) {
        if (bytes == 0 || bytes % 1024 != 0)
            break;
        bytes /= 1024;
        unit = larger;
    }
    return std::to_string(bytes) + unit;
}

} // namespace

std::optional<uint64_t> parse_count(std::string_view text) {
    uint64_t value = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && stop == text.data() + text.size() ? std::optional(value)
                                                                     : std::nullopt;
}

Arguments::Arguments(std::string program, std::string summary, Words words)
    : program_(std::move(program)), summary_(std::move(summary)), words_(std::move(words)) {}

void Arguments::heading(std::string title) {
    options_.push_back({Kind::heading, "", "", std::move(title), nullptr});
}

void Arguments::option(std::string name, std::string value_name, std::string help, Reader reader) {
    options_.push_back(
        {Kind::single, std::move(name), std::move(value_name), std::move(help), std::move(reader)});
}

void Arguments::flag(std::string name, bool &value, std::string help) {
    options_.push_back({Kind::flag, std::move(name), "BOOL", std::move(help),
                        [&value](const std::string &word) { value = parse_truth(word); }});
}

void Arguments::text(std::string name, std::string value_name, std::string &value, std::string help,
                     const Words &choices) {
    option(std::move(name), std::move(value_name), help_with_choices(std::move(help), choices),
           [&value, choices](const std::string &word) { value = chosen(word, choices); });
}

void Arguments::list(std::string name, Words &values, std::string help, const Words &choices) {
    const auto add_each = [&values, choices](const std::string &word) {
        const bool bracketed = word.starts_with('[') && word.ends_with(']');
        std::istringstream items(bracketed ? word.substr(1, word.size() - 2) : word);
        const size_t before = values.size();
        for (std::string item; std::getline(items, item, ',');)
            if (!item.empty())
                values.push_back(chosen(item, choices));
        if (values.size() == before)
            throw std::invalid_argument("the list is empty");
    };
    options_.push_back({Kind::list, std::move(name), "LIST",
                        help_with_choices(std::move(help), choices), add_each});
}

void Arguments::size(std::string name, uint64_t &bytes, std::string help) {
    option(std::move(name), "SIZE", std::move(help) + "; by default " + size_text(bytes),
           [&bytes](const std::string &word) { bytes = parse_size(word); });
}

void Arguments::count(std::string name, std::optional<uint64_t> &value, std::string help) {
    option(std::move(name), "N", std::move(help),
           [&value](const std::string &word) { value = count_within(word, 0, UINT64_MAX); });
}

void Arguments::command(Words &words, std::string usage) {
    command_ = &words;
    usage_ = std::move(usage);
}

void Arguments::parse() {
    std::vector<argp_option> table;
    int key = first_option_key;
    for (const Option &each : options_) {
        if (each.kind == Kind::heading)
            table.push_back({nullptr, 0, nullptr, 0, each.help.c_str(), 0});
        else
            table.push_back({each.name.c_str(), key, each.value_name.c_str(),
                             each.kind == Kind::flag ? OPTION_ARG_OPTIONAL : 0, each.help.c_str(),
                             0});
        ++key;
    }
    table.push_back({"help", help_key, nullptr, 0, "Show this help", -1});
    table.push_back({"usage", usage_key, nullptr, 0, "Show the options in short", -1});
    table.push_back({});

    std::vector<char *> argv{program_.data()};
    for (std::string &word : words_)
        argv.push_back(word.data());
    const auto argc = static_cast<int>(argv.size());
    argv.push_back(nullptr);

    argp parser = {};
    parser.options = table.data();
    parser.parser = on_key;
    parser.args_doc = command_ ? usage_.c_str() : nullptr;
    parser.doc = summary_.c_str();
    argp_err_exit_status = exit_usage;
    if (argp_parse(&parser, argc, argv.data(), ARGP_IN_ORDER | ARGP_NO_HELP, nullptr, this) != 0)
        throw std::bad_alloc(); // on any other failure, argp ends the process
    if (command_ && command_->empty())
        refuse("expected " + usage_);
}

bool Arguments::given(std::string_view name) const {
    return std::any_of(options_.begin(), options_.end(),
                       [&](const Option &each) { return each.given && each.name == name; });
}

void Arguments::refuse(const std::string &mistake) const {
    std::fprintf(stderr, "%s: %s\nTry '%s --help' for more information.\n", program_.c_str(),
                 mistake.c_str(), program_.c_str());
    std::exit(exit_usage);
}

uint64_t Arguments::count_within(const std::string &word, uint64_t least, uint64_t most) {
    const std::optional<uint64_t> value = parse_count(word);
    if (!value || *value < least || *value > most)
        throw std::invalid_argument(word + " is not a whole number from " + std::to_string(least) +
                                    " to " +
                                    (most == UINT64_MAX ? "2^64 - 1" : std::to_string(most)));
    return *value;
}

int Arguments::on_key(int key, char *value, argp_state *state) {
    Arguments &self = *static_cast<Arguments *>(state->input);
    const auto index = static_cast<size_t>(key - first_option_key);
    if (key == help_key)
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else if (key == usage_key)
        argp_state_help(state, stdout, ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK);
    else if (key == ARGP_KEY_ARG)
        self.take_word(value, *state);
    else if (index < self.options_.size())
        self.take_option(self.options_[index], value, *state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void Arguments::take_option(Option &option, const char *value, const argp_state &state) {
    // argp accepts abbreviations, which a later option with the same beginning would break.
    const bool value_is_apart = value == state.argv[state.next - 1];
    const std::string word = state.argv[state.next - (value_is_apart ? 2 : 1)];
    const std::string written = word.substr(0, word.find('='));
    if (written != "--" + option.name)
        refuse("there is no option " + written + ", but there is --" + option.name);
    if (option.given && option.kind == Kind::single)
        refuse(written + " is given more than once");
    option.given = true;
    open_list_ = option.kind == Kind::list ? &option : nullptr;
    read(option, value ? value : "");
}

void Arguments::take_word(const char *word, argp_state &state) {
    if (command_) {
        command_->assign(state.argv + state.next - 1, state.argv + state.argc);
        state.next = state.argc;
    } else if (open_list_ && !state.quoted) {
        read(*open_list_, word);
    } else {
        refuse(std::string("unexpected argument ") + word);
    }
}

void Arguments::read(const Option &option, const std::string &value) const {
    try {
        option.read(value);
    } catch (const std::invalid_argument &mistake) {
        refuse("--" + option.name + ": " + mistake.what());
    }
}

} // namespace pitchcopy::bench
