// `pitchcopy info`: the library, its back ends and their devices.
#include "harness/library.hpp"
#include "harness/workload.hpp"
#include "subcommands.hpp"

#include <pitchcopy/backend.h>

#include <cstdio>
#include <cstdlib>

namespace pitchcopy::tool {
namespace {

// A back end describes the kernels only of the devices on which it has tried to load them.
void prepare_devices() {
    int32_t count = 0;
    pc_device_count(&count, nullptr);
    pc_error error;
    for (int32_t device = 0; device < count; ++device)
        if (pc_prepare(device, &error) != PC_OK)
            std::printf("device %d cannot be set up: %s\n", device, error.message);
}

} // namespace

int info_subcommand(Arguments &arguments) {
    arguments.parse();
    const uint32_t version = pc_version();
    std::printf("pitchcopy %u.%u.%u\n", version / 10000, version / 100 % 100, version % 100);

    prepare_devices();
    char backends[8192];
    bench::call(pc_backend_describe, backends, sizeof backends);
    std::printf("%s%s", backends, std::string_view(backends).ends_with('\n') ? "" : "\n");

    int32_t count = 0;
    pc_error error;
    if (pc_device_count(&count, &error) == PC_OK)
        std::printf("devices: %d\n", count);
    else
        std::printf("devices: none (%s)\n", error.message);
    for (int32_t device = 0; device < count; ++device) {
        pc_device_info info = {};
        info.struct_size = sizeof info;
        if (pc_device_get_info(device, &info, &error) == PC_OK)
            std::printf("  %d: %s, %lu MiB, back end %s, driver version %d\n", device, info.name,
                        info.memory_bytes / bench::MiB, info.backend, info.driver_version);
        else
            std::printf("  %d: %s\n", device, error.message);
    }
    return EXIT_SUCCESS;
}

} // namespace pitchcopy::tool
