// cuda.h as a driver sees it: every version of a function under its exported name.
#pragma once

#define __CUDA_API_VERSION_INTERNAL // NOLINT(bugprone-reserved-identifier)
#include <cuda.h>

#include <cstddef>
#include <cstdint>

// Later forms that programs ask for, whichever Toolkit the mock was built with.
struct CUctxCreateParams_st;
struct CUgraphEdgeData_st;
struct CUgreenCtx_st;
// NOLINTBEGIN(readability-redundant-declaration)
extern "C" {
CUresult cuCtxCreate_v4(CUcontext *, CUctxCreateParams_st *, unsigned, CUdevice);
CUresult cuCtxGetDevice_v2(CUdevice *, CUcontext);
CUresult cuCtxSynchronize_v2(CUcontext);
CUresult cuEventElapsedTime_v2(float *, CUevent, CUevent);
CUresult cuMemGetDefaultMemPool(CUmemoryPool *, CUmemLocation *, CUmemAllocationType);
CUresult cuMemGetMemPool(CUmemoryPool *, CUmemLocation *, CUmemAllocationType);
CUresult cuMemSetMemPool(CUmemLocation *, CUmemAllocationType, CUmemoryPool);
CUresult cuStreamGetCtx_v2(CUstream, CUcontext *, CUgreenCtx_st **);
CUresult cuStreamGetDevice(CUstream, CUdevice *);
CUresult cuStreamGetCaptureInfo_v3(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *,
                                   const CUgraphNode **, const CUgraphEdgeData_st **, size_t *);
CUresult cuGraphAddDependencies_v2(CUgraph, const CUgraphNode *, const CUgraphNode *,
                                   const CUgraphEdgeData_st *, size_t);
CUresult cuGraphRemoveDependencies_v2(CUgraph, const CUgraphNode *, const CUgraphNode *,
                                      const CUgraphEdgeData_st *, size_t);
CUresult cuGraphGetEdges_v2(CUgraph, CUgraphNode *, CUgraphNode *, CUgraphEdgeData_st *, size_t *);
CUresult cuGraphNodeGetDependencies_v2(CUgraphNode, CUgraphNode *, CUgraphEdgeData_st *, size_t *);
CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode, CUgraphNode *, CUgraphEdgeData_st *,
                                         size_t *);
CUresult cuStreamBeginCaptureToGraph(CUstream, CUgraph, const CUgraphNode *,
                                     const CUgraphEdgeData_st *, size_t, CUstreamCaptureMode);
CUresult cuStreamUpdateCaptureDependencies_v2(CUstream, CUgraphNode *, const CUgraphEdgeData_st *,
                                              size_t, unsigned);
CUresult cuMemAdvise_v2(CUdeviceptr, size_t, CUmem_advise, CUmemLocation);
CUresult cuMemPrefetchAsync_v2(CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream);
// From cudaProfiler.h, which is packaged apart from cuda.h.
CUresult cuProfilerStart();
CUresult cuProfilerStop();
}
// NOLINTEND(readability-redundant-declaration)
