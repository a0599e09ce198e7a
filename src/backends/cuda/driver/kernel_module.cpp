#include "backends/cuda/driver/kernel_module.hpp"

#include "backends/cuda/driver/handles.hpp"
#include "core/text.hpp"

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

#define PC_NAME(name, Argument, threads, body) "pitchcopy_" #name,
constexpr std::array names{PC_KERNELS(PC_NAME)};
#undef PC_NAME

constexpr const char *passing_failure = "the kernels failed to load, and will be tried again";

// These say nothing about the kernels themselves. Any other refusal would only be repeated.
bool may_pass(CUresult result) {
    return result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_DEINITIALIZED ||
           result == CUDA_ERROR_NOT_PERMITTED || result == CUDA_ERROR_UNKNOWN;
}

} // namespace

[[gnu::noinline]] const char *KernelModule::settle() {
    const std::lock_guard lock(lock_);
    if (settled_.load(std::memory_order_relaxed))
        return absence_;
    absence_ = try_to_load();
    tried_.store(true);
    settled_.store(absence_ != passing_failure, std::memory_order_release);
    return absence_;
}

const char *KernelModule::status() const noexcept {
    if (!settled_.load(std::memory_order_acquire))
        return tried_.load() ? passing_failure : nullptr;
    return absence_ != nullptr ? absence_ : "loaded";
}

const char *KernelModule::note_refusal(CUresult result) noexcept {
    if (may_pass(result))
        return passing_failure;
    const char *name = nullptr;
    if (cu().cuGetErrorName.attempt(result, &name) != CUDA_SUCCESS || name == nullptr)
        name = "an error";
    Text text(refusal_);
    text.add("the driver refuses the kernels with %s (%d)", name, int{result});
    int version = 0;
    if (cu().cuDriverGetVersion.attempt(&version) == CUDA_SUCCESS &&
        version / 1000 < CUDA_VERSION / 1000)
        text.add(": they were built with CUDA %d, and the driver is for CUDA %d",
                 CUDA_VERSION / 1000, version / 1000);
    return refusal_.data();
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
        return note_refusal(result);
    Module module(handle);
    // Asking for a function loads it, so that no later copy waits for that.
    for (size_t kernel = 0; kernel < names.size(); ++kernel) {
        if (const CUresult result =
                cu().cuModuleGetFunction.attempt(&functions_[kernel], handle, names[kernel]))
            return note_refusal(result);
    }
    std::ignore = module.release();
    return nullptr;
}

} // namespace pitchcopy::cuda
