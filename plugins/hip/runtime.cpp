#include "runtime.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <memory>

#include "loader.hpp"

namespace pitchcopy::hip {
namespace {

std::atomic<const Runtime *> opened;
std::atomic<bool> seen_live;
std::atomic<bool> lost;
std::atomic<bool> version_known;

std::unique_ptr<Runtime> open_runtime() {
    auto result = std::make_unique<Runtime>();
    const Library library = open_runtime_library();
    result->name = library.name;
    result->unusable = library.failure;
    if (!library.handle)
        return result;
    result->hipArrayGetInfo = reinterpret_cast<decltype(result->hipArrayGetInfo)>(
        dlsym(library.handle, "hipArrayGetInfo"));
#define PC_HIP_RESOLVE(name)                                                                       \
    result->name = reinterpret_cast<decltype(result->name)>(dlsym(library.handle, #name));         \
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

// 0 if the runtime will not say.
int version_or_zero() {
    const auto get_version = runtime().hipRuntimeGetVersion;
    int number = 0;
    if (get_version && get_version(&number) != hipSuccess)
        forget_last_error();
    return number;
}

} // namespace

// Threads may race to open it, since a lock held across dlopen can deadlock with a constructor.
// A failure stands until the program loads a runtime itself, from a folder of its own.
const Runtime &runtime() {
    const Runtime *known = opened.load();
    if (known && (known->unusable.empty() || count_loaded_runtimes() == 0))
        return *known;
    std::unique_ptr<Runtime> fresh = open_runtime();
    if (known && !fresh->unusable.empty())
        return *known;
    fresh->replaced = known;
    return opened.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

int runtime_version() {
    int number = 0;
    PC_HIP_CALL(hipRuntimeGetVersion, &number);
    return number;
}

std::string version_text(int number) {
    return std::to_string(number / version(1, 0)) + "." +
           std::to_string(number % version(1, 0) / version(0, 1));
}

// Any HIP call would initialise the runtime. HSA, which lies beneath it, answers without doing so.
bool is_live() {
    if (seen_live)
        return true;
    // Opening one now could give the process another version than the one it will load.
    if (count_loaded_runtimes() == 0)
        return false;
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

bool has_known_version() {
    if (version_known)
        return true;
    const int number = version_or_zero();
    // With no GPU the call fails. So will any that follows, and its caller reports that.
    if (number == 0)
        return runtime().hipRuntimeGetVersion != nullptr;
    return version_known = number >= version(5, 0) && number < version(7, 0);
}

void require_runtime() {
    if (lost)
        fail(PC_ERR_NO_DRIVER, 0, "the HIP runtime was live before fork, and is lost to the child");
    if (!runtime().unusable.empty())
        fail(PC_ERR_NO_DRIVER, 0, "no HIP runtime: %s", runtime().unusable.c_str());
    if (!has_known_version())
        fail(PC_ERR_NOT_SUPPORTED, 0, "%s is HIP %s, and the HIP plugin knows only HIP 5 and 6",
             runtime().name.c_str(), version_text(version_or_zero()).c_str());
}

std::string describe_runtime() {
    const Runtime &hip = runtime();
    if (!hip.unusable.empty())
        return "runtime: none (" + hip.unusable + ")\n";
    return "runtime: " + hip.name +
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
