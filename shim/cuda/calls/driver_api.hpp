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
CUresult cuStreamGetCtx_v2(CUstream, CUcontext *, CUgreenCtx_st **);
CUresult cuStreamGetDevice(CUstream, CUdevice *);
CUresult cuStreamGetCaptureInfo_v3(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *,
                                   const CUgraphNode **, const CUgraphEdgeData_st **, size_t *);
CUresult cuGraphAddDependencies_v2(CUgraph, const CUgraphNode *, const CUgraphNode *,
                                   const CUgraphEdgeData_st *, size_t);
}
// NOLINTEND(readability-redundant-declaration)
