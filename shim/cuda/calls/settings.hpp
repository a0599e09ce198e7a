// The PITCHCOPY_MOCK_ variables. Call these with the mock's lock held.
#pragma once

#include <cstdint>

namespace mock {

constexpr int max_devices = 16;

enum class Leaks { ignore, report, fail };

struct Settings {
    int devices = 1;
    uint64_t memory = uint64_t{80} << 30;
    int driver_version = 13000;
    bool trace = false;
    bool strict = false;
    bool eager = false;
    bool kernels = true; // whether pitchcopy's own are emulated
    Leaks leaks = Leaks::ignore;
    bool malformed = false; // fails cuInit, so that a typing error cannot pass for a clean run
};

const Settings &settings();
void read_environment();
void configure(const char *name, const char *value);

} // namespace mock
