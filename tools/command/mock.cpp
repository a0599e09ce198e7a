// `pitchcopy mock`: starts a command on the mock driver and the stand-in runtime.
#include "launch.hpp"
#include "subcommands.hpp"

#include <cstdlib>

namespace pitchcopy::tool {
namespace {

constexpr uint64_t most_mock_devices = 16, most_mock_memory = uint64_t{1} << 40;

// Puts the entry first in a list that a variable holds, unless it is there.
void prepend_entry(const char *variable, const std::string &entry) {
    const char *old = std::getenv(variable);
    if (!old || !*old)
        set_variable(variable, entry);
    else if (std::string_view(old).find(entry) == std::string_view::npos)
        set_variable(variable, entry + ":" + old);
}

} // namespace

int mock_subcommand(Arguments &arguments) {
    bool strict = false, leaks = false, trace = false, eager = false, no_kernels = false;
    uint64_t devices = 1, memory = uint64_t{80} << 30, version = 0;
    std::string faults;
    Arguments::Words command;
    arguments.flag("strict", strict, "Also refuse the mistakes that a real driver lets pass");
    arguments.flag("leaks", leaks, "At exit, report what was never freed, and fail with status 23");
    arguments.count("devices", devices, "This many devices; by default 1", 0, most_mock_devices);
    arguments.size("memory", memory, "Each device's memory");
    arguments.flag("trace", trace, "Print each driver call, and why any call is refused");
    arguments.text("fail", "NAME:N:CODE[,...]", faults,
                   "Make the N-th call of that driver function return that code");
    arguments.flag("eager", eager, "Run work as soon as it is queued");
    arguments.count("driver-version", version, "The driver's version; by default 13000", 1000,
                    99990);
    arguments.flag("no-kernels", no_kernels, "Do not emulate pitchcopy's own kernels");
    arguments.command(command);
    arguments.parse();
    if (memory == 0 || memory > most_mock_memory)
        arguments.refuse("--memory must be from 1 byte to 1 TiB");

    // An option that is not given leaves its variable as it was.
    const auto pass_on = [&](const char *option, const char *variable, const std::string &value) {
        if (arguments.given(option))
            set_variable(variable, value);
    };
    pass_on("strict", "PITCHCOPY_MOCK_STRICT", strict ? "1" : "0");
    pass_on("leaks", "PITCHCOPY_MOCK_LEAKS", leaks ? "fail" : "0");
    pass_on("devices", "PITCHCOPY_MOCK_DEVICES", std::to_string(devices));
    pass_on("memory", "PITCHCOPY_MOCK_MEMORY", std::to_string(memory));
    pass_on("trace", "PITCHCOPY_MOCK_TRACE", trace ? "1" : "0");
    pass_on("fail", "PITCHCOPY_MOCK_FAIL", faults);
    pass_on("eager", "PITCHCOPY_MOCK_EAGER", eager ? "1" : "0");
    pass_on("driver-version", "PITCHCOPY_MOCK_DRIVER_VERSION", std::to_string(version));
    pass_on("no-kernels", "PITCHCOPY_MOCK_KERNELS", no_kernels ? "0" : "1");

    // Preloading the driver makes its controls visible to dlsym. It comes last, so that the preload
    // of `pitchcopy run` is asked first.
    add_to_preload({project_file("pitchcopy/mock/libcuda.so.1", "shim/cuda/libcuda.so.1")},
                   PreloadPosition::last);
    // This sends every search for libcuda or libcudart to the mocks, even one by a full path.
    prepend_entry("LD_AUDIT",
                  project_file("pitchcopy/mock/libredirect.so", "shim/redirect/libredirect.so"));
    // GCC's AddressSanitizer demands to be loaded first, in case a preloaded library replaces
    // malloc. Ours do not, so that check is switched off.
    prepend_entry("ASAN_OPTIONS", "verify_asan_link_order=0");
    return exec_command(command);
}

} // namespace pitchcopy::tool
