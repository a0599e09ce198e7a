// `pitchcopy explain`: a copy's layout and route, or why it is refused.
#include "harness/gpu.hpp"
#include "harness/library.hpp"
#include "region.hpp"
#include "subcommands.hpp"

#include <cstdio>
#include <cstdlib>

namespace pitchcopy::tool {
namespace {

using namespace bench;

struct ExplainSettings {
    std::string direction; // empty: device to device if there is a device, else host to host
    int32_t device = 0;
    bool no_kernels = false;
};

// The route depends on where the memory is, so it has to exist; no byte of it is touched.
Buffer stand_in(Memory memory, int64_t end, int32_t device) {
    const auto bytes = static_cast<uint64_t>(end);
    if (memory == Memory::pageable)
        return allocate(memory, bytes);
    void *pointer = nullptr;
    call(pc_alloc, &pointer, nullptr, bytes, uint64_t{1}, declared(memory), device);
    return {static_cast<std::byte *>(pointer), [](std::byte *start) { pc_free(start, nullptr); }};
}

Direction chosen_direction(const ExplainSettings &settings) {
    if (!settings.direction.empty())
        return directions_named({settings.direction}).front();
    int32_t devices = 0;
    pc_device_count(&devices, nullptr);
    return devices > 0 ? d2d : h2h;
}

void print_side(const char *name, int64_t begin, int64_t end, uint64_t slice_stride) {
    std::printf("%-12s bytes [%ld, %ld)", name, begin, end);
    if (slice_stride)
        std::printf(", slice stride %lu", slice_stride);
    std::printf("\n");
}

void print_explanation(const Region &region, const ExplainSettings &settings) {
    pc_layout layout;
    check(region, layout);
    std::printf("layout:      %s\ncopies:      %lu bytes\n", layout.text, layout.bytes);
    print_side("source:", layout.src_begin, layout.src_end, layout.src_slice_stride);
    print_side("destination:", layout.dst_begin, layout.dst_end, layout.dst_slice_stride);

    const Direction direction = chosen_direction(settings);
    std::printf("direction:   %s\n", direction.name);
    const Buffer src = stand_in(direction.src, layout.src_end, settings.device);
    const Buffer dst = stand_in(direction.dst, layout.dst_end, settings.device);
    const Plan plan = new_plan();
    const auto add = [&](auto function, auto params) {
        params.src_memory = declared(direction.src);
        params.dst_memory = declared(direction.dst);
        call(function, plan.get(), dst.get(), src.get(), &params);
    };
    if (region.is_3d())
        add(pc_plan_add3d, params_3d(region));
    else
        add(pc_plan_add2d, params_2d(region));

    pc_options options = {};
    options.struct_size = sizeof options;
    options.flags = settings.no_kernels ? PC_FLAG_NO_KERNELS : 0;
    std::printf("route:       %s\n", explain(plan, options).c_str());
}

} // namespace

int explain_subcommand(Arguments &arguments) {
    ExplainSettings settings;
    arguments.text("direction", "NAME", settings.direction, "By default d2d, or h2h with no GPU",
                   direction_names());
    arguments.count("device", settings.device, "The device; by default 0");
    arguments.flag("no-kernels", settings.no_kernels, "As with PC_FLAG_NO_KERNELS");
    const std::optional<Region> region = parse_with_region(arguments);
    if (!region)
        arguments.refuse("--width is required");
    print_explanation(*region, settings);
    return EXIT_SUCCESS;
}

} // namespace pitchcopy::tool
