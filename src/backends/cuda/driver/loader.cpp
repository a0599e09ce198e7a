#include "backends/cuda/driver/loader.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <new>

namespace pitchcopy::cuda {
namespace {

// The unversioned name is often the Toolkit's stub.
constexpr const char *library_name = "libcuda.so.1";

// The first thread to finish loading needs no heap.
constinit std::atomic_flag first_claimed;
constinit Driver first;
constinit const Driver no_memory{.absence = {"out of memory while opening the CUDA driver"}};

template <class Function>
void resolve(Driver &driver, void *library, Symbol<Function> &symbol, Need need) noexcept {
    symbol.function = reinterpret_cast<Function *>(dlsym(library, symbol.name));
    const char *&missing = driver.first_missing[static_cast<size_t>(need)];
    if (!symbol && missing == nullptr)
        missing = symbol.name;
}

Driver open_driver() noexcept {
    Driver driver;
    void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        std::snprintf(driver.absence.data(), driver.absence.size(),
                      "no CUDA driver (%.200s): install NVIDIA's, or preload the mock", dlerror());
        return driver;
    }
#define PC_RESOLVE(symbol, need) resolve(driver, library, driver.symbol, Need::need);
    PC_DRIVER_SYMBOLS(PC_RESOLVE)
#undef PC_RESOLVE
    int version = 0;
    if (driver.cuDriverGetVersion.attempt(&version) == CUDA_ERROR_STUB_LIBRARY) {
        std::snprintf(
            driver.absence.data(), driver.absence.size(),
            "%s is the Toolkit's stub, not a driver: take its folder off the library path",
            library_name);
    }
    return driver;
}

pc_status status_of(CUresult result) {
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return PC_ERR_OUT_OF_MEMORY;
    case CUDA_ERROR_NO_DEVICE:
        return PC_ERR_NO_DEVICE;
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        return PC_ERR_NO_DRIVER;
    default:
        return PC_ERR_DRIVER;
    }
}

} // namespace

// No lock, since dlopen runs constructors that may copy, and a fork may come at any time. Threads
// that race each open the library, and one result is kept.
const Driver &load_driver() noexcept {
    const Driver opened = open_driver();
    Driver *mine = &first;
    if (!first_claimed.test_and_set()) {
        first = opened;
    } else if (mine = new (std::nothrow) Driver(opened); mine == nullptr) {
        return no_memory;
    }
    const Driver *winner = nullptr;
    if (loaded_driver.compare_exchange_strong(winner, mine))
        return *mine;
    if (mine != &first)
        delete mine;
    return *winner;
}

void fail_call(const char *name, CUresult result) {
    const char *text = nullptr;
    if (result == CUDA_ERROR_DEINITIALIZED)
        text = "CUDA_ERROR_DEINITIALIZED, since the driver has shut down";
    else if (cu().cuGetErrorName.attempt(result, &text) != CUDA_SUCCESS || text == nullptr)
        text = "an error";
    Failure thrown = failure(status_of(result), "%s gave %s (%d)", name, text, int{result});
    thrown.error.driver_code = result;
    fail(thrown);
}

void fail_missing(const char *name) {
    fail(PC_ERR_NOT_SUPPORTED, "the CUDA driver lacks %s (drivers from CUDA 12.0 have it)", name);
}

void refuse_driver() {
    if (lost_to_fork()) {
        fail(PC_ERR_NO_DRIVER, "the CUDA driver was live before a fork, and cannot be used in the "
                               "child: only PC_MEMORY_HOST copies work here");
    }
    const Driver &driver = cu();
    if (!driver.present())
        fail(PC_ERR_NO_DRIVER, "%s", driver.absence.data());
    fail_missing(driver.missing(Need::any_work));
}

void start_driver() {
    require_driver();
    cu().cuInit(0);
    note_driver_live();
}

// Racing threads may each register the handler, which does no harm.
void watch_for_fork() noexcept {
    if (pthread_atfork(nullptr, nullptr, [] { driver_life.store(Life::lost_to_fork); }) == 0)
        driver_life.store(Life::live, std::memory_order_release);
}

void describe_driver(Text &text) noexcept {
    const Driver &driver = cu();
    if (!driver.present())
        return text.add("driver: %s", driver.absence.data());
    Dl_info found{};
    const bool named = dladdr(reinterpret_cast<void *>(driver.cuInit.function), &found) != 0;
    text.add("driver: %s", named ? found.dli_fname : library_name);
    int version = 0;
    if (!lost_to_fork() && driver.cuDriverGetVersion.attempt(&version) == CUDA_SUCCESS)
        text.add("\nversion: %d.%d", version / 1000, version % 1000 / 10);
    text.add("\nmissing symbols:");
    bool has_all = true;
#define PC_LIST(symbol, need)                                                                      \
    if (!driver.symbol) {                                                                          \
        text.add(" %s", #symbol);                                                                  \
        has_all = false;                                                                           \
    }
    PC_DRIVER_SYMBOLS(PC_LIST)
#undef PC_LIST
    if (has_all)
        text.add(" none");
}

} // namespace pitchcopy::cuda
