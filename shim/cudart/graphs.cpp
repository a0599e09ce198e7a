// The graph nodes whose parameters are not the driver's.
#include "api.hpp"
#include "context.hpp"
#include "describe.hpp"
#include "driver.hpp"
#include "kernels.hpp"

namespace mock::runtime {
namespace {

cudaMemcpy3DParms one_row(void *dst, const void *src, size_t size, cudaMemcpyKind kind) {
    cudaMemcpy3DParms stated{};
    stated.srcPtr = {const_cast<void *>(src), size, size, 1};
    stated.dstPtr = {dst, size, size, 1};
    stated.extent = {size, 1, 1};
    stated.kind = kind;
    return stated;
}

#if CUDART_VERSION >= 12030
// The other kinds of node are laid out alike.
CUgraphNodeParams driver_node(const cudaGraphNodeParams &stated) {
    CUcontext context = current_context();
    auto node = std::bit_cast<CUgraphNodeParams>(stated);
    if (stated.type == cudaGraphNodeTypeKernel)
        refuse_kernel(stated.kernel.func);
    else if (stated.type == cudaGraphNodeTypeMemcpy)
        node.memcpy = {0, 0, context, driver_copy(stated.memcpy.copyParams)};
    else if (stated.type == cudaGraphNodeTypeMemset)
        node.memset.ctx = context;
    else if (stated.type == cudaGraphNodeTypeConditional)
        node.conditional.ctx = context;
    return node;
}

void add_node(cudaGraphNode_t *handle, cudaGraph_t graph, const cudaGraphNode_t *after,
              const cudaGraphEdgeData *edge_data, size_t count, cudaGraphNodeParams *stated) {
    CUgraphNodeParams node = driver_node(required(stated));
    CU(cuGraphAddNode, 12030, handle, graph, after, edge_data, count, &node);
    if (stated->type == cudaGraphNodeTypeMemAlloc)
        stated->alloc.dptr = reinterpret_cast<void *>(node.alloc.dptr);
    else if (stated->type == cudaGraphNodeTypeConditional)
        stated->conditional.phGraph_out = node.conditional.phGraph_out;
}
#endif

} // namespace

void api::cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t count,
                                 const cudaMemsetParams *fill) {
    CU(cuGraphAddMemsetNode, 10000, node, graph, after, count, fill, current_context());
}

void api::cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaMemsetParams *fill) {
    CU(cuGraphExecMemsetNodeSetParams, 10020, executable, node, fill, current_context());
}

void api::cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t count,
                                 const cudaMemcpy3DParms *stated) {
    CUcontext context = current_context();
    const CUDA_MEMCPY3D copy = driver_copy(required(stated));
    CU(cuGraphAddMemcpyNode, 10000, node, graph, after, count, &copy, context);
}

void api::cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count, void *dst,
                                   const void *src, size_t size, cudaMemcpyKind kind) {
    const cudaMemcpy3DParms stated = one_row(dst, src, size, kind);
    api::cudaGraphAddMemcpyNode(node, graph, after, count, &stated);
}

void api::cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *stated) {
    need_context();
    CUDA_MEMCPY3D copy{};
    CU(cuGraphMemcpyNodeGetParams, 10000, node, &copy);
    required(stated) = runtime_copy(copy);
}

void api::cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms *stated) {
    need_context();
    const CUDA_MEMCPY3D copy = driver_copy(required(stated));
    CU(cuGraphMemcpyNodeSetParams, 10000, node, &copy);
}

void api::cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *dst, const void *src,
                                         size_t size, cudaMemcpyKind kind) {
    const cudaMemcpy3DParms stated = one_row(dst, src, size, kind);
    api::cudaGraphMemcpyNodeSetParams(node, &stated);
}

void api::cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaMemcpy3DParms *stated) {
    CUcontext context = current_context();
    const CUDA_MEMCPY3D copy = driver_copy(required(stated));
    CU(cuGraphExecMemcpyNodeSetParams, 10020, executable, node, &copy, context);
}

void api::cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             void *dst, const void *src, size_t size,
                                             cudaMemcpyKind kind) {
    const cudaMemcpy3DParms stated = one_row(dst, src, size, kind);
    api::cudaGraphExecMemcpyNodeSetParams(executable, node, &stated);
}

#if CUDART_VERSION >= 13000
void api::cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                           const cudaGraphEdgeData *edge_data, size_t count,
                           cudaGraphNodeParams *stated) {
    add_node(node, graph, after, edge_data, count, stated);
}
#elif CUDART_VERSION >= 12030
void api::cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                           size_t count, cudaGraphNodeParams *stated) {
    add_node(node, graph, after, nullptr, count, stated);
}

void api::cudaGraphAddNode_v2(cudaGraphNode_t *node, cudaGraph_t graph,
                              const cudaGraphNode_t *after, const cudaGraphEdgeData *edge_data,
                              size_t count, cudaGraphNodeParams *stated) {
    add_node(node, graph, after, edge_data, count, stated);
}
#endif

#if CUDART_VERSION >= 12030
void api::cudaGraphNodeSetParams(cudaGraphNode_t handle, cudaGraphNodeParams *stated) {
    CUgraphNodeParams node = driver_node(required(stated));
    CU(cuGraphNodeSetParams, 12020, handle, &node);
}

void api::cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                     cudaGraphNodeParams *stated) {
    CUgraphNodeParams node = driver_node(required(stated));
    CU(cuGraphExecNodeSetParams, 12020, executable, handle, &node);
}

void api::cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                           unsigned value, unsigned flags) {
    CU(cuGraphConditionalHandleCreate, 12030, handle, graph, current_context(), value, flags);
}
#endif

} // namespace mock::runtime
