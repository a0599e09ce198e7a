// A program's command line, parsed by glibc's argp. Each option is bound to a variable of the
// caller's, which must outlive parse(). For the main thread only.
//
// An option is written in full, as `--name value` or `--name=value`. Help ends the process with
// status 0, and a mistake ends it with status 2.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct argp_state;

namespace pitchcopy::bench {

// Decimal digits alone: no sign, and no octal.
std::optional<uint64_t> parse_count(std::string_view text);

class Arguments {
public:
    using Words = std::vector<std::string>;
    // Takes an option's value, or throws std::invalid_argument to say what is wrong with it.
    using Reader = std::function<void(const std::string &)>;

    // `words` is what follows the program's name. In `summary`, text after a \v ends the help.
    Arguments(std::string program, std::string summary, Words words);

    // In the help, the options added next stand under this heading.
    void heading(std::string title);

    // Names are given without their dashes.
    void option(std::string name, std::string value_name, std::string help, Reader reader);
    void flag(std::string name, bool &value, std::string help);
    // If there are choices, the value must be one of them.
    void text(std::string name, std::string value_name, std::string &value, std::string help,
              const Words &choices = {});
    // Takes `--name a,b`, `--name a b` and `--name a --name b` alike.
    void list(std::string name, Words &values, std::string help, const Words &choices = {});
    // A number of bytes, with a binary unit if wanted: 4096, 4k, 4KiB.
    void size(std::string name, uint64_t &bytes, std::string help);
    void count(std::string name, std::optional<uint64_t> &value, std::string help);
    template <class Count>
    void count(std::string name, Count &value, std::string help, uint64_t least = 0,
               uint64_t most = std::numeric_limits<Count>::max()) {
        option(std::move(name), "N", std::move(help), [&value, least, most](const auto &word) {
            value = static_cast<Count>(count_within(word, least, most));
        });
    }
    // Requires a command, which gets every word from `--` or from the first that is no option.
    void command(Words &words, std::string usage = "[--] COMMAND [ARGUMENT...]");

    void parse();

    // After parse(), for rules that span options.
    bool given(std::string_view name) const;
    [[noreturn]] void refuse(const std::string &mistake) const;

private:
    enum class Kind { heading, flag, single, list };
    struct Option {
        Kind kind;
        std::string name, value_name, help;
        Reader read;
        bool given = false;
    };

    static uint64_t count_within(const std::string &word, uint64_t least, uint64_t most);
    static int on_key(int key, char *value, argp_state *state);
    void take_option(Option &option, const char *value, const argp_state &state);
    void take_word(const char *word, argp_state &state);
    void read(const Option &option, const std::string &value) const;

    std::string program_, summary_, usage_;
    Words words_;
    std::vector<Option> options_;
    Words *command_ = nullptr;
    Option *open_list_ = nullptr; // the last option, if it takes further words
};

} // namespace pitchcopy::bench
