#include "runtime.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <memory>

namespace pitchcopy::hip {
namespace {

constexpr const char *library_name = "libamdhip64.so.5";

std::atomic<const Runtime *> opened;
std::atomic<bool> seen_live;
std::atomic<bool> lost;

std::unique_ptr<Runtime> open_runtime() {
    auto result = std::make_unique<Runtime>();
    void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        result->unusable = dlerror();
        return result;
    }
#define PC_HIP_RESOLVE(name)                                                                       \
    result->name = reinterpret_cast<decltype(result->name)>(dlsym(library, #name));                \
    if (!result->name)                                                                             \
        result->missing += " " #name;
    PC_HIP_SYMBOLS(PC_HIP_RESOLVE)
#undef PC_HIP_RESOLVE
    return result;
}

pc_status status_of(hipError_t result) {
    switch (result) {
    case hipErrorOutOfMemory:
        return PC_ERR_OUT_OF_MEMORY;
    case hipErrorNoDevice:
    case hipErrorInvalidDevice:
        return PC_ERR_NO_DEVICE;
    case hipErrorNotInitialized:
    case hipErrorDeinitialized:
    case hipErrorInsufficientDriver:
        return PC_ERR_NO_DRIVER;
    case hipErrorNotSupported:
        return PC_ERR_NOT_SUPPORTED;
    case hipErrorInvalidValue:
    case hipErrorInvalidHandle:
    case hipErrorContextIsDestroyed:
    case hipErrorStreamCaptureImplicit:
        return PC_ERR_INVALID_VALUE;
    default:
        return PC_ERR_DRIVER;
    }
}

} // namespace

// Threads may race to open it, since a lock held across dlopen can deadlock with a constructor.
const Runtime &runtime() {
    const Runtime *known = opened.load();
    if (known)
        return *known;
    std::unique_ptr<Runtime> fresh = open_runtime();
    return opened.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

// Any HIP call would initialise the runtime. HSA, which lies beneath it, answers without doing so.
bool is_live() {
    if (seen_live)
        return true;
    const auto get_info = runtime().hsa_system_get_info;
    uint16_t major = 0;
    if (!get_info || get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major) != HSA_STATUS_SUCCESS)
        return false;
    if (!seen_live.exchange(true))
        pthread_atfork(nullptr, nullptr, [] { lost = true; });
    return true;
}

bool is_lost() {
    return lost;
}

void require_runtime() {
    if (lost)
        fail(PC_ERR_NO_DRIVER, 0, "the HIP runtime was live before fork, and is lost to the child");
    if (!runtime().unusable.empty())
        fail(PC_ERR_NO_DRIVER, 0, "no HIP runtime: %s", runtime().unusable.c_str());
}

std::string describe_runtime() {
    const Runtime &hip = runtime();
    if (!hip.unusable.empty())
        return "runtime: none (" + hip.unusable + ")\n";
    return std::string("runtime: ") + library_name +
           "\nmissing symbols:" + (hip.missing.empty() ? " none" : hip.missing) + "\n";
}

void forget_last_error() {
    if (runtime().hipGetLastError)
        static_cast<void>(runtime().hipGetLastError());
}

void check(hipError_t result, const char *function) {
    if (result == hipSuccess)
        return;
    const auto name_of = runtime().hipGetErrorName;
    const char *name = name_of ? name_of(result) : "an error";
    forget_last_error();
    fail(status_of(result), result, "%s gave %s (%d)", function, name, result);
}

} // namespace pitchcopy::hip
