// The parsers of PITCHCOPY_LOG, PITCHCOPY_BACKENDS and the mock's PITCHCOPY_MOCK_ variables.
#include "core/environment.hpp"
#include "input.hpp"

#include <cuda.h>
#include <pitchcopy/mock.h>

#include <algorithm>
#include <cctype>
#include <optional>

using namespace fuzz;

namespace {

using Text = std::string;

Text make_value(Input &input) {
    static constexpr const char *words[] = {"1",
                                            ":",
                                            ",",
                                            "0",
                                            "K",
                                            "M",
                                            "G",
                                            "fail",
                                            "*",
                                            "-",
                                            " ",
                                            "cuDriverGetVersion",
                                            "cuInit",
                                            "CUDA_ERROR_UNKNOWN",
                                            "cuDriverGetVersion:1:",
                                            "%s%n"};
    Text value;
    for (int pieces = 0; pieces < 24 && input.more(); ++pieces) {
        const uint64_t choice = input.up_to(std::size(words) + 2);
        if (choice < std::size(words))
            value += words[choice];
        else if (choice == std::size(words))
            value += static_cast<char>(1 + input.up_to(254));
        else
            value += std::to_string(input.one_in(2) ? input.edgy() : input.up_to(100000));
    }
    return value;
}

std::vector<Text> split(const Text &text, char separator) {
    std::vector<Text> fields(1);
    for (const char letter : text) {
        if (letter == separator)
            fields.emplace_back();
        else
            fields.back() += letter;
    }
    return fields;
}

std::optional<uint64_t> number(const Text &text, uint64_t least, uint64_t most) {
    unsigned __int128 value = 0;
    for (const char digit : text) {
        value = value * 10 + (digit - '0');
        if (digit < '0' || digit > '9' || value > most)
            return std::nullopt;
    }
    return text.empty() || value < least ? std::nullopt : std::optional<uint64_t>(value);
}

bool is_byte_count(Text text) {
    uint64_t most = uint64_t{1} << 40;
    for (const auto &[suffix, shift] : {std::pair{'K', 10}, {'M', 20}, {'G', 30}})
        if (text.ends_with(suffix)) {
            text.pop_back();
            most >>= shift;
            break;
        }
    return number(text, 1, most).has_value();
}

void check_library(const Text &value) {
    Text lower = value;
    for (char &letter : lower)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const bool off =
        lower.empty() || lower == "0" || lower == "off" || lower == "no" || lower == "false";
    REQUIRE(pitchcopy::parse_switch(value) == !off);
    std::vector<Text> paths = split(value, ':');
    std::erase(paths, Text());
    REQUIRE(pitchcopy::parse_paths(value) == paths);
}

bool mock_accepts(const char *name, const Text &value) {
    const int result = pc_mock_configure(name, value.c_str());
    REQUIRE(result == CUDA_SUCCESS || *pc_mock_last_refusal() != 0);
    return result == CUDA_SUCCESS;
}

bool names_an_error(const Text &text) {
    static const std::vector<Text> names = [] {
        std::vector<Text> found;
        const char *name = nullptr;
        for (int code = 1; code <= CUDA_ERROR_UNKNOWN; ++code)
            if (cuGetErrorName(static_cast<CUresult>(code), &name) == CUDA_SUCCESS)
                found.emplace_back(name);
        return found;
    }();
    return std::find(names.begin(), names.end(), text) != names.end();
}

// The mock's own lookups say which names exist; the grammar around them is what is modelled.
void check_faults(const Text &value) {
    std::vector<Text> faults = split(value, ',');
    if (faults.back().empty())
        faults.pop_back();
    bool valid = true;
    bool next_call_fails = false;
    for (const Text &fault : faults) {
        const std::vector<Text> fields = split(fault, ':');
        valid = fields.size() == 3 && pc_mock_fail(fields[0].c_str(), 1, 1) == CUDA_SUCCESS &&
                number(fields[1], 0, UINT64_MAX) &&
                (number(fields[2], 1, CUDA_ERROR_UNKNOWN) || names_an_error(fields[2]));
        if (!valid)
            break;
        next_call_fails |=
            (fields[0] == "*" || fields[0] == "cuDriverGetVersion") && number(fields[1], 0, 1);
    }
    pc_mock_clear_faults();

    REQUIRE(mock_accepts("FAIL", value) == valid);
    int version = 0;
    if (valid)
        REQUIRE((cuDriverGetVersion(&version) != CUDA_SUCCESS) == next_call_fails);
    pc_mock_clear_faults();
}

void check_mock(const Text &value) {
    REQUIRE(mock_accepts("DEVICES", value) == number(value, 0, 16).has_value());
    REQUIRE(mock_accepts("MEMORY", value) == is_byte_count(value));
    for (const Text name : {"TRACE", "STRICT", "LEAKS"}) {
        REQUIRE(mock_accepts(name.c_str(), value) ==
                (number(value, 0, 1) || (name == "LEAKS" && value == "fail")));
        REQUIRE(mock_accepts(name.c_str(), "0"));
    }

    REQUIRE(mock_accepts("DRIVER_VERSION", "12000"));
    const std::optional<uint64_t> wanted = number(value, 1000, 99990);
    REQUIRE(mock_accepts("DRIVER_VERSION", value) == wanted.has_value());
    int version = 0;
    REQUIRE(cuDriverGetVersion(&version) == CUDA_SUCCESS);
    REQUIRE(static_cast<uint64_t>(version) == wanted.value_or(12000));
    check_faults(value);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input(data, size);
    const bool for_mock = input.one_in(4);
    const Text value = make_value(input);
    if (for_mock)
        check_mock(value);
    else
        check_library(value);
    return 0;
}
