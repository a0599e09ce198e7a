#include "backends/cuda/driver/kernel_module.hpp"

#include "backends/cuda/driver/handles.hpp"

#include <tuple>

#if PC_HAS_KERNELS
extern "C" const unsigned long long pitchcopy_fatbin[];
#endif

namespace pitchcopy::cuda {
namespace {

#if PC_HAS_KERNELS
constexpr const void *image = pitchcopy_fatbin;
#else
constexpr const void *image = nullptr;
#endif

#define PC_NAME(name, Argument, body) "pitchcopy_" #name,
constexpr std::array names{PC_KERNELS(PC_NAME)};
#undef PC_NAME

constexpr const char *passing_failure = "the kernels failed to load, and will be tried again";

bool is_lasting(CUresult result) {
    switch (result) {
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_NOT_SUPPORTED:
        return true;
    default:
        return false;
    }
}

} // namespace

const char *KernelModule::settle() {
    const std::lock_guard lock(lock_);
    if (settled_.load(std::memory_order_relaxed))
        return absence_;
    absence_ = try_to_load();
    settled_.store(absence_ != passing_failure, std::memory_order_release);
    return absence_;
}

const char *KernelModule::try_to_load() {
    if (PC_HAS_KERNELS == 0)
        return "the library was built without kernels";
#define PC_EXCUSE(symbol, need)                                                                    \
    if (Need::need == Need::kernels && !cu().symbol)                                               \
        return "no kernels, since the driver lacks " #symbol;
    PC_DRIVER_SYMBOLS(PC_EXCUSE)
#undef PC_EXCUSE

    CUmodule handle = nullptr;
    if (const CUresult result = cu().cuModuleLoadData.attempt(&handle, image))
        return is_lasting(result) ? "the driver has no image of the kernels for this GPU"
                                  : passing_failure;
    Module module(handle);
    // Asking for a function loads it, so that no later copy waits for that.
    for (size_t kernel = 0; kernel < names.size(); ++kernel) {
        if (cu().cuModuleGetFunction.attempt(&functions_[kernel], handle, names[kernel]) !=
            CUDA_SUCCESS)
            return passing_failure;
    }
    std::ignore = module.release();
    return nullptr;
}

} // namespace pitchcopy::cuda
