#include "kernels/module.hpp"

#include "calls/api.hpp"
#include "calls/functions.hpp"
#include "calls/lock.hpp"
#include "streams/queue.hpp"

#include <cstdio>
#include <dlfcn.h>

namespace mock {
namespace {

using Emulations = std::map<std::string, Emulation>;

struct Registered {
    Emulations by_program; // in every module
    Emulations bundled;    // only in the image that the bundled library recognises
};

struct Module : Object {
    using Handle = CUmodule;
    static constexpr const char *noun = "module";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_HANDLE;

    shared_ptr<Context> context;
    const Emulations *emulations = nullptr;
    std::map<std::string, CUfunction> kernels;
};

thread_local bool loading_bundled;

// pitchcopy installs the emulation of its own kernels beside the mock. That library registers them
// as it loads, and exports one function, which says whether an image is the one they came from.
bool is_bundled_image(const void *image) {
    if (!settings().kernels)
        return false;
    const Unlocked loader_has_its_own_lock;
    std::string path = own_path();
    path.erase(path.rfind('/') + 1).append("libemulation.so");
    loading_bundled = true;
    void *library = dlopen(path.c_str(), RTLD_NOW);
    loading_bundled = false;
    const auto recognises = reinterpret_cast<int (*)(const void *)>(
        library ? dlsym(library, "pc_emulation_recognises") : nullptr);
    return recognises && recognises(image) != 0;
}

const Emulations &emulations_for(const void *image) {
    const Registered &registered = immortal<Registered>();
    if (is_bundled_image(image) && !registered.bundled.empty())
        return registered.bundled;
    if (registered.by_program.empty())
        refuse(CUDA_ERROR_NO_BINARY_FOR_GPU,
               "the mock runs no GPU code, and no kernel emulation is registered");
    return registered.by_program;
}

// A program prints these logs when loading fails, so they must be terminated whatever happens.
void write_logs(unsigned count, const CUjit_option *options, void **values, const char *error) {
    if (count != 0 && (!options || !values))
        invalid("there are %u options, but their list is NULL", count);
    const auto value_of = [&](CUjit_option wanted) -> void ** {
        for (unsigned i = 0; i < count; ++i)
            if (options[i] == wanted)
                return &values[i];
        return nullptr;
    };
    const auto write = [&](CUjit_option buffer_option, CUjit_option size_option, const char *text) {
        void **buffer = value_of(buffer_option);
        void **size = value_of(size_option);
        if (!buffer || !*buffer || !size || !*size)
            return;
        const auto capacity = static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size));
        const unsigned length = std::snprintf(static_cast<char *>(*buffer), capacity, "%s", text);
        *size = reinterpret_cast<void *>(uintptr_t{std::min(length, capacity)});
    };
    write(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    write(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error);
}

[[noreturn]] void refuse_gpu_code(unsigned count, const CUjit_option *options, void **values) {
    constexpr const char *why = "the mock runs no GPU code";
    write_logs(count, options, values, why);
    refuse(CUDA_ERROR_NO_BINARY_FOR_GPU, "%s", why);
}

} // namespace

void register_emulation(const char *name, pc_mock_kernel body, size_t argument_bytes) {
    Registered &registered = immortal<Registered>();
    (loading_bundled ? registered.bundled : registered.by_program)[name] = {name, body,
                                                                            argument_bytes};
}

void api::cuModuleLoadData(CUmodule *handle, const void *image) {
    const auto context = current_context();
    if (!handle || !image)
        invalid("the module or its image is NULL");
    const Emulations &emulations = emulations_for(image);
    await_queued_work(*context);
    const auto module = create<Module>(current_context()->id);
    module->context = context;
    module->emulations = &emulations;
    module->tally = Tally(PC_MOCK_MODULES);
    *handle = handle_of(*module);
}

void api::cuModuleLoadFatBinary(CUmodule *handle, const void *image) {
    api::cuModuleLoadData(handle, image);
}

void api::cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned count,
                             CUjit_option *options, void **values) {
    try {
        api::cuModuleLoadData(handle, image);
    } catch (const Refusal &) {
        write_logs(count, options, values, last_refusal());
        throw;
    }
    write_logs(count, options, values, "");
}

void api::cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options,
                            void **values, unsigned count, CUlibraryOption * /*library_options*/,
                            void ** /*library_values*/, unsigned /*library_count*/) {
    if (!library || !image)
        invalid("the library or its image is NULL");
    refuse_gpu_code(count, options, values);
}

void api::cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *options,
                                void **values, unsigned count, CUlibraryOption *library_options,
                                void **library_values, unsigned library_count) {
    api::cuLibraryLoadData(library, path, options, values, count, library_options, library_values,
                           library_count);
}

void api::cuModuleGetFunction(CUfunction *handle, CUmodule module_handle, const char *name) {
    const auto module = find<Module>(module_handle);
    const auto emulation = module->emulations->find(&required(name));
    if (emulation == module->emulations->end())
        refuse(CUDA_ERROR_NOT_FOUND, "no kernel emulation is registered as %s", name);
    CUfunction &known = module->kernels[name];
    if (!known) {
        const auto kernel = create<Kernel>(module->owner);
        kernel->emulation = emulation->second;
        kernel->context = module->context;
        kernel->most_dynamic_shared_bytes =
            device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
        known = handle_of(*kernel);
    }
    required(handle) = known;
}

void api::cuModuleUnload(CUmodule handle) {
    const auto module = find<Module>(handle);
    await_queued_work(*module->context);
    for (const auto &[name, kernel] : module->kernels)
        withdraw(reinterpret_cast<uint64_t>(kernel));
    withdraw(module->handle);
}

void api::cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
    required(mode) = CU_MODULE_LAZY_LOADING;
}

void api::cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    const auto kernel = find<Kernel>(handle);
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
        if (value < -1 || value > 100)
            invalid("a carve-out of %d is not a percentage, or -1", value);
        return;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model kernel attribute %d", attribute);
    const int most = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    if (value < 0 || value > most)
        invalid("%d bytes of shared memory are not from 0 to %d", value, most);
    kernel->most_dynamic_shared_bytes = value;
}

} // namespace mock
