#include "suites/suite.hpp"

#include "harness/contenders.hpp"

#include <cstring>

namespace pitchcopy::bench {
namespace {

using Contenders = std::vector<Contender>;

Contenders for_shapes(const Workload &workload, Direction) {
    Contenders contenders = driver_contenders(workload.shapes.front());
    contenders.insert(contenders.begin(), {"pitchcopy", single_copy});
    contenders.push_back(dense_contender());
    return contenders;
}

Contenders for_threads(const Workload &, Direction direction) {
    if (!direction.has_pageable_side())
        return {};
    Contenders contenders = {{"threads_auto", single_copy}};
    for (const uint32_t threads : {4u, 2u, 1u})
        contenders.push_back({"threads_" + std::to_string(threads), [threads](const Job &job) {
                                  return single_copy_with_threads(job, threads);
                              }});
    return contenders;
}

Contenders for_views(const Workload &, Direction) {
    return {{"pitchcopy", single_copy}, dense_contender()};
}

Contenders for_batches(const Workload &, Direction direction) {
    if (direction == h2h)
        return {};
    Contenders contenders = {{"pitchcopy", plan_rerun},
                             {"refill", plan_refill},
                             {"driver", driver_loop},
                             {"driver_batch", driver_batch},
                             dense_contender()};
    if (!direction.has_pageable_side())
        contenders.push_back({"driver_graph", driver_graph});
    return contenders;
}

std::vector<Workload> halo_batches(Scale scale) {
    std::vector<Workload> batches = named_batches(scale);
    std::erase_if(batches, [](const Workload &batch) { return !batch.name.starts_with("halo"); });
    return batches;
}

Contenders for_graph(const Workload &, Direction direction) {
    if (direction != d2d)
        return {};
    return {{"pitchcopy", plan_graph},
            {"driver_graph", driver_graph},
            {"driver_graph_unordered", driver_graph_unordered}};
}

std::vector<Workload> strided_floats(Scale scale) {
    const uint64_t count = scale == Scale::full ? 1'000'000 : 1000;
    return {workload_of("gather_floats", {Shape{4, count, 1, 8, count, 4, count, 0, 0}}),
            workload_of("scatter_floats", {Shape{4, count, 1, 4, count, 8, count, 0, 0}})};
}

// Strides are constants here, as they would be in a loop written for the occasion.
template <size_t dst_stride, size_t src_stride>
void move_floats(std::byte *__restrict dst, const std::byte *__restrict src, uint64_t count) {
    for (uint64_t i = 0; i < count; ++i)
        std::memcpy(dst + i * dst_stride, src + i * src_stride, sizeof(float));
}

// One flat copy, and a loop on the host's side of it.
Prepared by_hand(const Job &job) {
    const Shape shape = job.workload->shapes.front();
    const auto move = shape.src_pitch == 8 ? move_floats<4, 8> : move_floats<8, 4>;
    if (job.direction.dst == Memory::device)
        return {[=, flat = allocate(job.direction.src, job.workload->dst_span)] {
            move(flat.get(), job.src, shape.height);
            copy_flat(job.dst, flat.get(), job.workload->dst_span, job.direction,
                      job.gpu->stream());
        }};
    return {[=, flat = allocate(job.direction.dst, job.workload->src_span)] {
        copy_flat(flat.get(), job.src, job.workload->src_span, job.direction, job.gpu->stream());
        job.gpu->wait();
        move(job.dst, flat.get(), shape.height);
    }};
}

Contenders for_strided(const Workload &workload, Direction direction) {
    // No flat copy can leave gaps on the device.
    const bool scatters_on_device =
        direction.dst == Memory::device && workload.dst_span > workload.bytes;
    if (direction == d2d || direction == h2h || scatters_on_device)
        return {};
    return {{"pitchcopy", single_copy}, {"by_hand", by_hand}, {"driver", driver_loop}};
}

std::vector<Workload> large_copies(Scale scale) {
    const auto padded = [&](const char *name, uint64_t bytes) {
        Shape shape = dense_shape(16 * KiB, bytes / (scale == Scale::full ? 16 * KiB : 16 * MiB));
        shape.src_pitch += 64;
        return workload_of(name, {shape});
    };
    return {padded("256_mib", 256 * MiB), padded("2560_mib", 2560 * MiB)};
}

Contenders for_memory(const Workload &, Direction direction) {
    if (direction != h2d_pageable && direction != d2h_pageable)
        return {};
    return {{"pitchcopy", single_copy}};
}

} // namespace

std::vector<Suite> all_suites() {
    return {
        {"shapes", named_shapes, for_shapes},       {"views", named_views, for_views},
        {"batches", named_batches, for_batches},    {"graph", halo_batches, for_graph},
        {"strided", strided_floats, for_strided},   {"threads", named_shapes, for_threads},
        {"memory", large_copies, for_memory, true},
    };
}

Suite own_shape_suite(const Shape &shape) {
    return {"own", [shape](Scale) { return std::vector{workload_of("shape", {shape})}; },
            for_shapes};
}

} // namespace pitchcopy::bench
