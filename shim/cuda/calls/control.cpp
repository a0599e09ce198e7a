// The functions of pitchcopy/mock.h.
#pragma GCC visibility push(default)
#include <pitchcopy/mock.h>
#pragma GCC visibility pop

#include "calls/dispatch.hpp"
#include "calls/faults.hpp"
#include "calls/lock.hpp"
#include "devices/context.hpp"
#include "kernels/launch.hpp"
#include "kernels/module.hpp"

using namespace mock;

namespace {

template <class Body>
int control(const Body &body) {
    const Locked lock;
    try {
        start_up();
        body();
        return CUDA_SUCCESS;
    } catch (const Refusal &refusal) {
        return refusal.code;
    } catch (const std::bad_alloc &) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
}

} // namespace

int pc_mock_fail(const char *function, uint64_t n, int code) {
    return control([&] { add_fault(function_named(function), n, code); });
}

uint64_t pc_mock_clear_faults() {
    uint64_t injected = 0;
    control([&] { injected = clear_faults(); });
    return injected;
}

uint64_t pc_mock_calls(const char *function) {
    uint64_t count = UINT64_MAX;
    control([&] { count = calls_of(function_named(function)); });
    return count;
}

void pc_mock_reset_calls() {
    control(reset_calls);
}

uint64_t pc_mock_live_count(pc_mock_resource resource) {
    const Locked lock;
    return live(resource).count;
}

uint64_t pc_mock_live_bytes(pc_mock_resource resource) {
    const Locked lock;
    return live(resource).bytes;
}

void pc_mock_set_shut_down(int on) {
    control([&] { process().shut_down = on != 0; });
}

int pc_mock_set_sticky_error(int code) {
    return control([&] {
        if (!result_name(code))
            invalid("%d is not a CUresult", code);
        context_or_current(nullptr)->poison(static_cast<CUresult>(code), "it was injected");
    });
}

int pc_mock_configure(const char *name, const char *value) {
    return control([&] { configure(&required(name), &required(value)); });
}

const char *pc_mock_last_refusal() {
    return last_refusal();
}

void pc_mock_register_kernel(const char *name, pc_mock_kernel kernel, size_t argument_bytes) {
    if (control([&] { register_emulation(&required(name), &required(kernel), argument_bytes); }) !=
        0)
        say("pc_mock_register_kernel: %s", last_refusal());
}

int pc_mock_resolve(uint64_t address, pc_mock_span *span) {
    return span && resolve_for_kernel(address, *span);
}

uint32_t pc_mock_shared_bytes() {
    return running_shared_bytes();
}
