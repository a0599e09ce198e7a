// The one list of the driver's functions that the library calls, under their versioned names, and
// what needs each. loader.hpp turns it into a struct of pointers, and loader.cpp fills that in.
#pragma once

#include <cuda.h>

// CUDA 13's header keeps this form for the driver's own build; every driver exports it.
extern "C" CUresult CUDAAPI cuStreamGetCaptureInfo_v2(CUstream, CUstreamCaptureStatus *,
                                                      cuuint64_t *, CUgraph *, const CUgraphNode **,
                                                      size_t *);

namespace pitchcopy::cuda {

enum class Need {
    any_work,
    copy_2d,
    copy_3d,
    kernels,  // without these, the copy engine does the work
    staging,  // without these, pageable memory goes without a ring
    holding,  // without these, a capture cannot keep a table, buffer or host function alive
    own_call, // checked where it is called
    count
};

// clang-format off
#define PC_DRIVER_SYMBOLS(X)                                                                       \
    X(cuInit, any_work)                                                                            \
    X(cuDeviceGet, any_work)                                                                       \
    X(cuDeviceGetAttribute, any_work)                                                              \
    X(cuDevicePrimaryCtxRetain, any_work)                                                          \
    X(cuDevicePrimaryCtxRelease_v2, any_work)                                                      \
    X(cuCtxGetCurrent, any_work)                                                                   \
    X(cuCtxGetDevice, any_work)                                                                    \
    X(cuCtxGetId, any_work)                                                                        \
    X(cuCtxPushCurrent_v2, any_work)                                                               \
    X(cuCtxPopCurrent_v2, any_work)                                                                \
    X(cuPointerGetAttributes, any_work)                                                            \
    X(cuStreamGetCtx, any_work)                                                                    \
    X(cuStreamGetId, any_work)                                                                     \
    X(cuStreamIsCapturing, any_work)                                                               \
    X(cuStreamSynchronize, any_work)                                                               \
    X(cuStreamWaitEvent, any_work)                                                                 \
    X(cuThreadExchangeStreamCaptureMode, any_work)                                                 \
    X(cuEventCreate, any_work)                                                                     \
    X(cuEventDestroy_v2, any_work)                                                                 \
    X(cuEventQuery, any_work)                                                                      \
    X(cuEventRecord, any_work)                                                                     \
    X(cuEventSynchronize, any_work)                                                                \
    X(cuMemcpy2D_v2, copy_2d)                                                                      \
    X(cuMemcpy2DAsync_v2, copy_2d)                                                                 \
    X(cuMemcpy3D_v2, copy_3d)                                                                      \
    X(cuMemcpy3DAsync_v2, copy_3d)                                                                 \
    X(cuModuleLoadData, kernels)                                                                   \
    X(cuModuleGetFunction, kernels)                                                                \
    X(cuModuleUnload, kernels)                                                                     \
    X(cuLaunchKernel, kernels)                                                                     \
    X(cuMemAlloc_v2, kernels)                                                                      \
    X(cuMemFree_v2, kernels)                                                                       \
    X(cuMemcpyHtoDAsync_v2, kernels)                                                               \
    X(cuStreamCreate, kernels)                                                                     \
    X(cuMemHostAlloc, staging)                                                                     \
    X(cuMemFreeHost, staging)                                                                      \
    X(cuLaunchHostFunc, own_call)                                                                  \
    X(cuCtxGetFlags, own_call)                                                                     \
    X(cuStreamQuery, own_call)                                                                     \
    X(cuDriverGetVersion, own_call)                                                                \
    X(cuGetErrorName, own_call)                                                                    \
    X(cuDeviceGetCount, own_call)                                                                  \
    X(cuDeviceGetName, own_call)                                                                   \
    X(cuDeviceTotalMem_v2, own_call)                                                               \
    X(cuMemGetAddressRange_v2, own_call)                                                           \
    X(cuMemHostRegister_v2, own_call)                                                              \
    X(cuMemHostUnregister, own_call)                                                               \
    X(cuMemAllocAsync, own_call)                                                                   \
    X(cuMemFreeAsync, own_call)                                                                    \
    X(cuGraphMemAllocNodeGetParams, own_call)                                                      \
    X(cuMemcpyAsync, own_call)                                                                     \
    X(cuMemcpy3DPeerAsync, own_call)                                                               \
    X(cuArray3DGetDescriptor_v2, own_call)                                                         \
    X(cuStreamWaitValue32_v2, own_call)                                                            \
    X(cuStreamWriteValue32_v2, own_call)                                                           \
    X(cuStreamDestroy_v2, own_call)                                                                \
    X(cuStreamBeginCapture_v2, own_call)                                                           \
    X(cuStreamEndCapture, own_call)                                                                \
    X(cuStreamGetCaptureInfo_v2, holding)                                                          \
    X(cuUserObjectCreate, holding)                                                                 \
    X(cuUserObjectRelease, holding)                                                                \
    X(cuGraphRetainUserObject, holding)                                                            \
    X(cuGraphCreate, own_call)                                                                     \
    X(cuGraphDestroy, own_call)                                                                    \
    X(cuGraphDestroyNode, own_call)                                                                \
    X(cuGraphGetNodes, own_call)                                                                   \
    X(cuGraphNodeGetType, own_call)                                                                \
    X(cuGraphAddChildGraphNode, own_call)                                                          \
    X(cuGraphChildGraphNodeGetGraph, own_call)                                                     \
    X(cuGraphInstantiateWithFlags, own_call)                                                       \
    X(cuGraphExecDestroy, own_call)                                                                \
    X(cuGraphExecChildGraphNodeSetParams, own_call)
// clang-format on

} // namespace pitchcopy::cuda
