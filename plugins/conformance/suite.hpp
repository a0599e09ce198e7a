// What checks are written with. It needs no test framework, so that it runs wherever the library
// is installed.
#pragma once

#include <pitchcopy/backend.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace conformance {

struct Skipped : std::runtime_error {
    using runtime_error::runtime_error;
};

void expect(bool holds, const std::string &rule);
// Also expects a failure to carry a message.
void expect_status(pc_status got, pc_status wanted, const pc_error &error, const std::string &what);
void skip_if_unsupported(pc_status status, const pc_error &error);

// Calls a function whose last parameter is a pc_error, and expects PC_OK.
#define EXPECT_OK(function, ...)                                                                   \
    ::conformance::expect_ok(#function, [&](pc_error *e) { return function(__VA_ARGS__, e); })
void expect_ok(const char *what, const std::function<pc_status(pc_error *)> &call);

// Runs checks, and prints their results in the Test Anything Protocol.
class Report {
public:
    void check(const std::string &name, const std::function<void()> &body);
    void finish() const;
    bool failed() const { return failures_ > 0; }

private:
    int checks_ = 0, failures_ = 0;
};

// One device of the back end under test.
struct Target {
    uint32_t backend;
    int32_t device; // as the library numbers it

    pc_options options(uint32_t flags = 0, pc_stream stream = 0) const {
        return {sizeof(pc_options), flags, stream, 0, 0, backend, 0};
    }
};

// Calls the plugin's table directly. Returns the back end's name, or "" if it has none.
std::string check_table(Report &report, const char *path);
void check_copies(Report &report, Target target);
void check_batches(Report &report, Target target);
void check_two_devices(Report &report, Target first, Target second);
void check_streams(Report &report, Target target);
void check_resources(Report &report, Target target);

} // namespace conformance
