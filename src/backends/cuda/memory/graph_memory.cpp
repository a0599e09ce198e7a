#include "backends/cuda/memory/graph_memory.hpp"

#include "backends/cuda/driver/handles.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <ctime>

namespace pitchcopy::cuda {
namespace {

// The kernel reads the word to compare it, and reports a fault where a load would raise one.
bool host_can_read(uint64_t address) {
    const timespec at_once{};
    const uint64_t word = address / 4 * 4;
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0x5eed1e55, &at_once) == 0 ||
           errno != EFAULT;
}

} // namespace

[[gnu::hot]] Place find_graph_allocation(uint64_t address, pc_stream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = nullptr;
    auto *const handle = reinterpret_cast<CUstream>(stream);
    if (cu().cuStreamIsCapturing.attempt(handle, &status) != CUDA_SUCCESS ||
        status != CU_STREAM_CAPTURE_STATUS_ACTIVE || host_can_read(address) ||
        cu().cuStreamGetCaptureInfo_v2.attempt(handle, &status, nullptr, &graph, nullptr,
                                               nullptr) != CUDA_SUCCESS)
        return {};
    // Newest first, since a graph may give freed addresses to a later allocation.
    const std::vector<CUgraphNode> nodes = nodes_of(graph);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
        CUgraphNodeType type{};
        cu().cuGraphNodeGetType(*node, &type);
        if (type != CU_GRAPH_NODE_TYPE_MEM_ALLOC)
            continue;
        CUDA_MEM_ALLOC_NODE_PARAMS allocation{};
        cu().cuGraphMemAllocNodeGetParams(*node, &allocation);
        const CUmemLocation &location = allocation.poolProps.location;
        if (address - allocation.dptr < allocation.bytesize &&
            location.type == CU_MEM_LOCATION_TYPE_DEVICE) {
            return {PC_KIND_DEVICE,  PC_ACCESS_READ | PC_ACCESS_WRITE,      location.id, 0,
                    allocation.dptr, allocation.dptr + allocation.bytesize, 0,           {}};
        }
    }
    return {};
}

void require_host_access(std::span<const Transfer> transfers) {
    for (const Transfer &transfer : transfers) {
        for (const Side *side : {&transfer.src, &transfer.dst}) {
            const uint64_t address = address_of_copy(*side, 0);
            if (side->place.kind == PC_KIND_PAGEABLE && !host_can_read(address)) {
                fail(PC_ERR_NOT_SUPPORTED,
                     "the %s at 0x%" PRIx64 " is unknown to the driver and unreadable on the host: "
                     "memory that a graph allocates can be copied in that graph, but not by a plan",
                     side == &transfer.src ? "source" : "destination", address);
            }
        }
    }
}

} // namespace pitchcopy::cuda
