// The kernels' own bodies, compiled for the host. Preloading this after the mock registers them.
#include "machine.hpp"

#include "gpu/kernels/entries.hpp"

namespace pitchcopy::kernels {
namespace {

template <class Argument>
int run_grid(void (*body)(const Argument &), const void *bytes, uint32_t blocks, uint32_t threads,
             uint32_t most_threads) {
    if (threads != block_threads && threads != most_threads)
        return CUDA_ERROR_LAUNCH_FAILED;
    Argument argument;
    std::memcpy(&argument, bytes, sizeof argument);
    machine.reading = machine.writing = {};
    machine.loads_pending = false;
    machine.shared_bytes = tile_shared_bytes;
    if constexpr (std::is_same_v<Argument, PermuteParams>)
        machine.shared_bytes = argument.shared_bytes;
    machine.blocks = blocks *= threads / block_threads;
    try {
        // Last block first, since nothing may depend on their order.
        for (machine.block = blocks; machine.block-- > 0;) {
            barrier();
            body(argument);
        }
    } catch (const Fault &fault) {
        machine.shared_in_phase = false;
        return fault.result;
    }
    return CUDA_SUCCESS;
}

[[gnu::constructor]] void register_twins() {
#define PC_REGISTER(name, Argument, threads, body)                                                 \
    pc_mock_register_kernel(                                                                       \
        "pitchcopy_" #name,                                                                        \
        [](const void *argument, uint32_t blocks, uint32_t given) {                                \
            return run_grid<Argument>(body, argument, blocks, given, threads);                     \
        },                                                                                         \
        sizeof(Argument));
    PC_KERNELS(PC_REGISTER)
#undef PC_REGISTER
}

} // namespace
} // namespace pitchcopy::kernels
