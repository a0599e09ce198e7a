#include <cstdio>
#include <string_view>
#include <vector>

#include "suite.hpp"

namespace conformance {
namespace {

enum Exit { passed = 0, failed = 1, misused = 2, no_device = 77 };

constexpr const char *usage =
    "usage: pitchcopy-conformance [PLUGIN]\n"
    "Checks the back end in the shared library PLUGIN, or else the built-in CUDA back end.\n"
    "Prints TAP. Exits with 0 if it conforms, 1 if not, and 77 if it has no device to copy on.\n";

std::vector<Target> devices_of(const std::string &name, uint32_t backend) {
    int32_t count = 0;
    pc_error error{};
    const pc_status status = pc_device_count(&count, &error);
    if (status == PC_ERR_NO_DRIVER || status == PC_ERR_NO_DEVICE)
        throw Skipped(error.message);
    expect_status(status, PC_OK, error, "pc_device_count");

    std::vector<Target> targets;
    for (int32_t device = 0; device < count; ++device) {
        pc_device_info info{};
        info.struct_size = sizeof info;
        EXPECT_OK(pc_device_get_info, device, &info);
        if (info.backend != name)
            continue;
        expect(info.name[0] != '\0' && info.memory_bytes > 0, "a device has no name or no memory");
        std::printf("# %s device %zu: %s\n", name.c_str(), targets.size(), info.name);
        targets.push_back({backend, device});
    }
    if (targets.empty())
        throw Skipped("it has no device");
    return targets;
}

Exit check_back_end(const char *path) {
    Report report;
    const std::string name = path ? check_table(report, path) : "cuda";
    std::vector<Target> targets;
    if (!name.empty())
        report.check("the library finds its devices", [&] {
            uint32_t backend = 0;
            if (path)
                EXPECT_OK(pc_backend_load, path, &backend);
            targets = devices_of(name, backend);
        });

    // The last device, since what works only on the current one would pass on the first.
    if (!targets.empty()) {
        check_resources(report, targets.back());
        check_streams(report, targets.back());
        check_copies(report, targets.back());
        check_batches(report, targets.back());
    }
    if (targets.size() > 1)
        check_two_devices(report, targets.front(), targets.back());
    report.finish();
    return report.failed() ? failed : targets.empty() ? no_device : passed;
}

} // namespace
} // namespace conformance

int main(int argc, char **argv) {
    using namespace conformance;
    const std::string_view argument = argc > 1 ? argv[1] : "";
    const bool help = argument == "--help" || argument == "-h";
    if (help || argc > 2 || argument.starts_with('-')) {
        std::fputs(usage, help ? stdout : stderr);
        return help ? passed : misused;
    }
    return check_back_end(argc > 1 ? argv[1] : nullptr);
}
