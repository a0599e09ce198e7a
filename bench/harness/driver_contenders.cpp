#include "harness/contenders.hpp"
#include "harness/graph.hpp"

namespace pitchcopy::bench {
namespace {

const std::vector<Shape> &shapes_of(const Job &job) {
    if (job.workload->shapes.empty())
        throw Unavailable("the driver has no form for this view");
    return job.workload->shapes;
}

CUmemorytype memory_type(Memory memory) {
    return memory == Memory::device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
}

std::vector<CUDA_MEMCPY3D> driver_copies(const Job &job) {
    std::vector<CUDA_MEMCPY3D> copies;
    for (const Shape &shape : shapes_of(job)) {
        CUDA_MEMCPY3D &copy = copies.emplace_back();
        copy.WidthInBytes = shape.width;
        copy.Height = shape.height;
        copy.Depth = shape.depth;
        // The memory type says which of a side's two pointers is read.
        copy.srcMemoryType = memory_type(job.direction.src);
        copy.srcHost = job.src + shape.src_offset;
        copy.srcDevice = device_pointer(copy.srcHost);
        copy.srcPitch = shape.src_pitch;
        copy.srcHeight = shape.src_height;
        copy.dstMemoryType = memory_type(job.direction.dst);
        copy.dstHost = job.dst + shape.dst_offset;
        copy.dstDevice = device_pointer(copy.dstHost);
        copy.dstPitch = shape.dst_pitch;
        copy.dstHeight = shape.dst_height;
    }
    return copies;
}

// For a shape whose slices adjoin.
Prepared driver_2d(const Job &job) {
    const CUDA_MEMCPY3D volume = driver_copies(job).front();
    CUDA_MEMCPY2D copy = {};
    copy.WidthInBytes = volume.WidthInBytes;
    copy.Height = volume.Height * volume.Depth;
    copy.srcMemoryType = volume.srcMemoryType;
    copy.srcHost = volume.srcHost;
    copy.srcDevice = volume.srcDevice;
    copy.srcPitch = volume.srcPitch;
    copy.dstMemoryType = volume.dstMemoryType;
    copy.dstHost = volume.dstHost;
    copy.dstDevice = volume.dstDevice;
    copy.dstPitch = volume.dstPitch;
    return {[copy, stream = job.gpu->stream()] { driver().cuMemcpy2DAsync(&copy, stream); }};
}

// For a shape whose rows and slices adjoin.
Prepared driver_flat(const Job &job) {
    return {[job, shape = shapes_of(job).front()] {
        copy_flat(job.dst + shape.dst_offset, job.src + shape.src_offset, job.workload->bytes,
                  job.direction, job.gpu->stream());
    }};
}

Prepared graph_of_copies(const Job &job, bool chained) {
    return graph_launcher(job, [&](CUgraph graph) {
        CUgraphNode node = nullptr;
        for (const CUDA_MEMCPY3D &copy : driver_copies(job)) {
            CUgraphNode previous = chained ? node : nullptr;
            driver().cuGraphAddMemcpyNode(&node, graph, previous ? &previous : nullptr,
                                          previous ? 1 : 0, &copy, job.gpu->context());
        }
    });
}

} // namespace

Prepared driver_loop(const Job &job) {
    return {[copies = driver_copies(job), stream = job.gpu->stream()] {
        for (const CUDA_MEMCPY3D &copy : copies)
            driver().cuMemcpy3DAsync(&copy, stream);
    }};
}

Prepared driver_batch([[maybe_unused]] const Job &job) {
#if CUDA_VERSION >= 13000
    const auto operand = [](const std::byte *start, uint64_t pitch, uint64_t height) {
        CUmemcpy3DOperand side = {};
        side.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
        side.op.ptr.ptr = device_pointer(start);
        side.op.ptr.rowLength = pitch;
        side.op.ptr.layerHeight = height;
        return side;
    };
    std::vector<CUDA_MEMCPY3D_BATCH_OP> copies;
    for (const Shape &shape : shapes_of(job))
        copies.push_back({operand(job.src + shape.src_offset, shape.src_pitch, shape.src_height),
                          operand(job.dst + shape.dst_offset, shape.dst_pitch, shape.dst_height),
                          {shape.width, shape.height, shape.depth},
                          CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
                          0});
    return {[copies, stream = job.gpu->stream()]() mutable {
        driver().cuMemcpy3DBatchAsync(copies.size(), copies.data(), 0, stream);
    }};
#else
    throw Unavailable("cuMemcpy3DBatchAsync needs a build with CUDA 13");
#endif
}

Prepared driver_graph(const Job &job) {
    return graph_of_copies(job, true);
}

Prepared driver_graph_unordered(const Job &job) {
    return graph_of_copies(job, false);
}

std::vector<Contender> driver_contenders(const Shape &shape) {
    const bool slices_adjoin =
        shape.depth == 1 || (shape.src_height == shape.height && shape.dst_height == shape.height);
    const bool rows_adjoin = shape.height * shape.depth == 1 ||
                             (shape.src_pitch == shape.width && shape.dst_pitch == shape.width);
    std::vector<Contender> contenders = {{"driver", driver_loop}};
    if (slices_adjoin)
        contenders.push_back({"driver_2d", driver_2d});
    if (slices_adjoin && rows_adjoin)
        contenders.push_back({"driver_flat", driver_flat});
    return contenders;
}

std::optional<double> best_driver_time(const std::vector<Result> &results) {
    std::optional<double> best;
    for (const Result &result : results) {
        const std::string &name = result.contender;
        if (name != "driver" && name != "driver_2d" && name != "driver_flat")
            continue;
        if (!result.time())
            return std::nullopt;
        best = std::min(best.value_or(result.median_us), result.median_us);
    }
    return best;
}

Contender dense_contender() {
    const auto prepare = [](const Job &job) {
        return Prepared{[job] {
            copy_flat(job.dst, job.src, job.workload->bytes, job.direction, job.gpu->stream());
        }};
    };
    return {"dense", prepare, Expect::dense};
}

} // namespace pitchcopy::bench
