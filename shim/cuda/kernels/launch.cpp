#include "kernels/launch.hpp"

#include "calls/api.hpp"
#include "kernels/module.hpp"
#include "memory/allocation.hpp"
#include "streams/queue.hpp"

#include <cstring>

namespace mock {
namespace {

// The launch that this thread is running.
thread_local struct {
    const Context *context;
    uint32_t shared_bytes;
} running;

struct Launch : Work {
    shared_ptr<Kernel> kernel;
    std::vector<std::max_align_t> argument;
    void *argument_list[1] = {};
    CUDA_KERNEL_NODE_PARAMS stated{}; // refers to the two above
    uint32_t blocks = 0, threads = 0;

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_KERNEL; }

    bool run() const override {
        const char *name = kernel->emulation.name.c_str();
        if (!object_at(kernel->handle))
            refuse(CUDA_ERROR_LAUNCH_FAILED, "the module of kernel %s was unloaded", name);
        running = {kernel->context.get(), stated.sharedMemBytes};
        const int result = kernel->emulation.body(argument.data(), blocks, threads);
        running = {};
        if (result != CUDA_SUCCESS)
            refuse(result_name(result) ? static_cast<CUresult>(result) : CUDA_ERROR_LAUNCH_FAILED,
                   "kernel %s failed with %d", name, result);
        return true;
    }

    const char *obstacle_to(const Work &replacement) const override {
        const bool same = static_cast<const Launch &>(replacement).kernel->owner == kernel->owner;
        return same ? nullptr : "a kernel's context cannot change";
    }
};

uint32_t checked_product(const char *what, std::array<uint64_t, 3> sizes, int first_limit) {
    for (int axis = 0; axis < 3; ++axis) {
        const uint64_t most = device_attribute(static_cast<CUdevice_attribute>(first_limit + axis));
        if (sizes[axis] == 0 || sizes[axis] > most)
            invalid("%s size %lu on axis %d is not from 1 to %lu", what, sizes[axis], axis, most);
    }
    const uint64_t product = sizes[0] * sizes[1] * sizes[2];
    if (product > UINT32_MAX)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "an emulated kernel cannot count %lu blocks", product);
    return static_cast<uint32_t>(product);
}

const void *argument_of(const CUDA_KERNEL_NODE_PARAMS &stated, size_t bytes) {
    if (!stated.kernelParams == !stated.extra)
        invalid("exactly one of kernelParams and extra must be given");
    if (stated.kernelParams)
        return &required(static_cast<const char *>(stated.kernelParams[0]));
    const char *buffer = nullptr;
    size_t size = 0;
    for (void **option = stated.extra; *option != CU_LAUNCH_PARAM_END; option += 2) {
        if (*option == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = static_cast<const char *>(option[1]);
        else if (*option == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = required(static_cast<const size_t *>(option[1]));
    }
    if (size != bytes)
        invalid("the argument buffer has %zu bytes, and the kernel takes %zu", size, bytes);
    return &required(buffer);
}

shared_ptr<Launch> new_launch(const CUDA_KERNEL_NODE_PARAMS &stated) {
    auto launch = std::make_shared<Launch>();
    launch->kernel = find<Kernel>(stated.func);
    launch->blocks = checked_product("grid", {stated.gridDimX, stated.gridDimY, stated.gridDimZ},
                                     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    launch->threads =
        checked_product("block", {stated.blockDimX, stated.blockDimY, stated.blockDimZ},
                        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    const uint32_t most_threads = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    const uint32_t most_shared = launch->kernel->most_dynamic_shared_bytes;
    if (launch->threads > most_threads || stated.sharedMemBytes > most_shared)
        invalid("a block of %u threads and %u shared bytes is past the limits of %u and %u",
                launch->threads, stated.sharedMemBytes, most_threads, most_shared);
    const size_t bytes = launch->kernel->emulation.argument_bytes;
    launch->argument.resize(bytes / sizeof(std::max_align_t) + 1);
    std::memcpy(launch->argument.data(), argument_of(stated, bytes), bytes);
    launch->argument_list[0] = launch->argument.data();
    launch->stated = stated;
    launch->stated.kernelParams = launch->argument_list;
    launch->stated.extra = nullptr;
    return launch;
}

} // namespace

uint32_t running_shared_bytes() {
    return running.shared_bytes;
}

// An emulated kernel runs with the lock held.
bool resolve_for_kernel(uint64_t address, pc_mock_span &span) {
    const Allocation *memory = running.context ? allocation_at(address) : nullptr;
    const Access access = memory ? memory->access_from(*running.context) : no_access;
    if (access == no_access)
        return false;
    span = {memory->begin, memory->end(), memory->bytes(), access == read_write};
    return true;
}

shared_ptr<Work> checked_launch(const CUDA_KERNEL_NODE_PARAMS &stated) {
    return new_launch(stated);
}

CUDA_KERNEL_NODE_PARAMS launch_parameters(const Work &launch) {
    return static_cast<const Launch &>(launch).stated;
}

void api::cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z,
                         unsigned shared_bytes, CUstream handle, void **arguments, void **extra) {
    const auto stream = stream_for_work(handle);
    const auto launch = new_launch({kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                    shared_bytes, arguments, extra, nullptr, nullptr});
    if (launch->kernel->context != stream->context)
        refuse(CUDA_ERROR_INVALID_HANDLE, "the kernel and the stream are in different contexts");
    submit(stream, launch);
}

} // namespace mock
