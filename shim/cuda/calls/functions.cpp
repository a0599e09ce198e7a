#include "calls/functions.hpp"

#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "calls/settings.hpp"

#include <cstring>
#include <dlfcn.h>
#include <string>

namespace mock {
namespace {

bool is_form_of(const char *exported, const char *base) {
    const size_t length = std::strcspn(exported, "_");
    return std::strlen(base) == length && std::strncmp(exported, base, length) == 0;
}

const FunctionInfo *listed(std::string_view name) {
    for (const FunctionInfo &function : functions)
        if (function.name == name)
            return &function;
    return nullptr;
}

// Through the loader, so that a copy of the mock with a symbol dropped lacks it here too.
void *own_symbol(const char *name) {
    const Unlocked loader_has_its_own_lock;
    void *library = dlopen(own_path(), RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return nullptr;
    void *address = dlsym(library, name);
    dlclose(library);
    return address;
}

CUdriverProcAddressQueryResult look_up(const char *base, void *&address, int version,
                                       cuuint64_t flags) {
    address = nullptr;
    if (flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
        invalid("flags is %lu, not 0, 1 or 2", flags);
    if (version > settings().driver_version)
        invalid("%s was asked for at version %d, but the driver's is %d", base, version,
                settings().driver_version);

    const bool per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    const FunctionInfo *best = nullptr;
    bool known = false;
    for (const FunctionInfo &form : functions) {
        if (!is_form_of(form.name, base) || (form.per_thread && !per_thread))
            continue;
        known = true;
        if (form.since <= version && (!best || form.since >= best->since))
            best = &form;
    }
    if (known && !best)
        return CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    address = best ? own_symbol(best->name) : nullptr;
    return address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
}

} // namespace

const char *own_path() {
    Dl_info self{};
    dladdr(reinterpret_cast<void *>(&own_path), &self);
    return self.dli_fname;
}

Function function_named(const char *name) {
    if (!name)
        return Function::any;
    // Source code says cuMemAlloc, and for a decade cuda.h has made that cuMemAlloc_v2.
    constexpr int long_ago = 7000;
    const FunctionInfo *named = listed(std::string(name).append("_v2"));
    if (!named || named->since >= long_ago)
        named = listed(name);
    if (named)
        return static_cast<Function>(named - functions);
    refuse(CUDA_ERROR_NOT_FOUND, "the mock exports no function named '%s'%s", name,
           std::string_view(name).starts_with("cuda")
               ? ". Name the driver function behind it, which the trace shows"
               : "");
}

void api::cuGetProcAddress(const char *base, void **address, int version, cuuint64_t flags) {
    if (look_up(&required(base), required(address), version, flags) != CU_GET_PROC_ADDRESS_SUCCESS)
        refuse(CUDA_ERROR_NOT_FOUND, "the mock has no form of %s for version %d", base, version);
}

void api::cuGetProcAddress_v2(const char *base, void **address, int version, cuuint64_t flags,
                              CUdriverProcAddressQueryResult *status) {
    const auto found = look_up(&required(base), required(address), version, flags);
    if (status)
        *status = found;
}

} // namespace mock
