#include "suite.hpp"

#include <cstdio>

namespace conformance {

void expect(bool holds, const std::string &rule) {
    if (!holds)
        throw std::runtime_error(rule);
}

void expect_status(pc_status got, pc_status wanted, const pc_error &error,
                   const std::string &what) {
    if (got != wanted)
        expect(false, what + " gave \"" + pc_error_string(got) + "\", not \"" +
                          pc_error_string(wanted) + "\": " + error.message);
    expect(got == PC_OK || error.message[0] != '\0', what + " failed with no message");
}

void skip_if_unsupported(pc_status status, const pc_error &error) {
    if (status == PC_ERR_NOT_SUPPORTED)
        throw Skipped(error.message);
}

void expect_ok(const char *what, const std::function<pc_status(pc_error *)> &call) {
    pc_error error{};
    expect_status(call(&error), PC_OK, error, what);
}

void Report::check(const std::string &name, const std::function<void()> &body) {
    ++checks_;
    try {
        body();
        std::printf("ok %d - %s\n", checks_, name.c_str());
    } catch (const Skipped &reason) {
        std::printf("ok %d - %s # SKIP %s\n", checks_, name.c_str(), reason.what());
    } catch (const std::exception &failure) {
        ++failures_;
        std::printf("not ok %d - %s\n# %s\n", checks_, name.c_str(), failure.what());
    }
    // The next check may crash in the plugin.
    std::fflush(stdout);
}

void Report::finish() const {
    std::printf("1..%d\n", checks_);
}

} // namespace conformance
