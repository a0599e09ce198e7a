// NVIDIA's headers as a runtime sees them: every form of a function under its exported name.
#pragma once

#define __CUDA_API_VERSION_INTERNAL // NOLINT(bugprone-reserved-identifier)
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

// From cuda_profiler_api.h, which is packaged apart from the runtime.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
