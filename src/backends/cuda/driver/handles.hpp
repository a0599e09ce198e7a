// Unique owners of the driver's handles, each of which destroys its handle. Making one needs a
// current context. Any thread may destroy one.
#pragma once

#include "backends/cuda/driver/loader.hpp"

#include <memory>
#include <vector>

namespace pitchcopy::cuda {

template <auto Destroy>
struct Destroyer {
    template <class Handle>
    void operator()(Handle *handle) const noexcept {
        (cu().*Destroy).attempt(handle);
    }
};

using Event = std::unique_ptr<CUevent_st, Destroyer<&Driver::cuEventDestroy_v2>>;
using Stream = std::unique_ptr<CUstream_st, Destroyer<&Driver::cuStreamDestroy_v2>>;
using Module = std::unique_ptr<CUmod_st, Destroyer<&Driver::cuModuleUnload>>;
using Graph = std::unique_ptr<CUgraph_st, Destroyer<&Driver::cuGraphDestroy>>;
using GraphNode = std::unique_ptr<CUgraphNode_st, Destroyer<&Driver::cuGraphDestroyNode>>;
using GraphExec = std::unique_ptr<CUgraphExec_st, Destroyer<&Driver::cuGraphExecDestroy>>;

inline Event make_event() {
    CUevent event = nullptr;
    cu().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    return Event(event);
}

inline bool has_passed(const Event &event) {
    const CUresult result = cu().cuEventQuery.attempt(event.get());
    if (result == CUDA_ERROR_NOT_READY)
        return false;
    cu().cuEventQuery.check(result);
    return true;
}

inline Stream make_stream() {
    cu().cuStreamDestroy_v2.require();
    CUstream stream = nullptr;
    cu().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    return Stream(stream);
}

inline Graph make_graph() {
    cu().cuGraphDestroy.require();
    CUgraph graph = nullptr;
    cu().cuGraphCreate(&graph, 0);
    return Graph(graph);
}

inline std::vector<CUgraphNode> nodes_of(CUgraph graph) {
    size_t count = 0;
    cu().cuGraphGetNodes(graph, nullptr, &count);
    std::vector<CUgraphNode> nodes(count);
    if (count != 0)
        cu().cuGraphGetNodes(graph, nodes.data(), &count);
    return nodes;
}

} // namespace pitchcopy::cuda
