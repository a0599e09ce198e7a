// Uploads a volume, takes a plane and a box out of it, and checks every byte of each step.
#include "harness/contenders.hpp"
#include "harness/program.hpp"

#include <cstdio>

namespace {

using namespace pitchcopy::bench;

constexpr uint64_t cell = sizeof(double);

// A box of the cubic volume, copied to a dense buffer.
Workload box(const char *name, uint64_t side, std::array<uint64_t, 3> origin,
             std::array<uint64_t, 3> extent) {
    const uint64_t offset = ((origin[2] * side + origin[1]) * side + origin[0]) * cell;
    const uint64_t width = extent[0] * cell;
    return workload_of(
        name, {Shape{width, extent[1], extent[2], side * cell, side, width, extent[1], offset, 0}});
}

// Reads `src` in place of the rig's source, which holds the same bytes.
bool show(Rig &rig, const Workload &step, Direction direction, const std::byte *src) {
    const auto reading_src = [src](Prepared (*prepare)(const Job &)) {
        return [src, prepare](Job job) {
            job.src = src;
            return prepare(job);
        };
    };
    const bool timed = !rig.gpu().is_mock();
    rig.load(step);
    const std::vector<Result> results =
        measure(rig, direction,
                {{"pitchcopy", reading_src(single_copy)}, {"driver", reading_src(driver_loop)}},
                {timed ? 100.0 : 0.0});

    std::printf("\n%s\n", step.name.c_str());
    for (const Result &result : results) {
        if (!result.time()) {
            std::printf("  FAILED  %s: %s\n", result.contender.c_str(), result.problem.c_str());
            return false;
        }
    }
    const Result &ours = results[0], &drivers = results[1];
    std::printf("  route   %s\n", ours.route.c_str());
    std::printf("  check   all %lu bytes are right\n", step.bytes);
    if (timed)
        std::printf("  time    %.1f us, and the driver's %.1f us: %.1f times as fast\n",
                    ours.median_us, drivers.median_us, drivers.median_us / ours.median_us);
    return true;
}

bool run() {
    const Gpu gpu(0);
    const uint64_t side = gpu.is_mock() ? 64 : 384, half = side / 2;
    std::printf("Running on %s\n", gpu.description().c_str());
    std::printf("The volume is %lu x %lu x %lu doubles.\n", side, side, side);

    Rig rig(gpu);
    const Workload upload =
        box("Upload the volume from ordinary host memory", side, {0, 0, 0}, {side, side, side});
    rig.load(upload);
    Job job = rig.job(h2d_pageable);
    if (!show(rig, upload, h2d_pageable, job.src))
        return false;

    const Buffer volume = allocate(Memory::device, upload.bytes);
    job.dst = volume.get();
    single_copy(job).run();
    gpu.wait();

    const Workload plane =
        box("Take out the YZ plane at x = 1, on the device", side, {1, 0, 0}, {1, side, side});
    const Workload middle = box("Download the box in the middle to ordinary host memory", side,
                                {half / 2, half / 2, half / 2}, {half, half, half});
    return show(rig, plane, d2d, volume.get()) && show(rig, middle, d2h_pageable, volume.get());
}

} // namespace

int main() {
    return reporting_failure("pitchcopy-demo", [] { return run() ? EXIT_SUCCESS : EXIT_FAILURE; });
}
