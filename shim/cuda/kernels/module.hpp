// Modules and their kernels. The mock runs no GPU code: a kernel is a registered host function that
// emulates it. Call these with the mock's lock held.
#pragma once

#include "devices/context.hpp"

#include <string>

namespace mock {

struct Emulation {
    std::string name;
    pc_mock_kernel body = nullptr;
    size_t argument_bytes = 0;
};

struct Kernel : Object {
    using Handle = CUfunction;
    static constexpr const char *noun = "kernel";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_HANDLE;

    Emulation emulation;
    shared_ptr<Context> context;
    int most_dynamic_shared_bytes = 0;
};

void register_emulation(const char *name, pc_mock_kernel body, size_t argument_bytes);

} // namespace mock
