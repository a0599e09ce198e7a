// All that a kernel's body asks of the GPU. tests/emulation/machine.hpp offers the same on the
// host.
#pragma once

#include "gpu/kernels/descriptors.hpp"
#include "gpu/kernels/word.hpp"

namespace pitchcopy::kernels {

PC_KERNEL_CODE uint32_t block_index() {
    return blockIdx.x;
}

PC_KERNEL_CODE uint32_t block_count() {
    return gridDim.x;
}

// In a kernel that may have wide blocks, each `block_threads` threads are a group with tasks of its
// own. Such a kernel has no barrier and no shared memory.
PC_KERNEL_CODE uint32_t group_index() {
    return blockIdx.x * (blockDim.x / block_threads) + threadIdx.x / block_threads;
}

PC_KERNEL_CODE uint32_t group_count() {
    return gridDim.x * (blockDim.x / block_threads);
}

// Runs `phase(thread)` in every thread of the block or group. The emulation makes this a loop.
template <class Phase>
PC_KERNEL_CODE void each_thread(Phase phase) {
    phase(threadIdx.x % block_threads);
}

PC_KERNEL_CODE void barrier() {
    __syncthreads();
}

// No byte that a copy uses is written during it, so the read-only path is safe. Volatile, or the
// compiler moves a load down to its store, behind the wait for the others.
template <uint32_t Bytes>
PC_KERNEL_CODE Word<Bytes> load(uint64_t address) {
    if constexpr (Bytes == 16) {
        Quad word;
        asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(word.part[0]), "=r"(word.part[1]), "=r"(word.part[2]),
                       "=r"(word.part[3])
                     : "l"(address));
        return word;
    } else if constexpr (Bytes == 8) {
        Word<8> word;
        asm volatile("ld.global.nc.u64 %0, [%1];" : "=l"(word) : "l"(address));
        return word;
    } else {
        uint32_t word;
        asm volatile("ld.global.nc.u%2 %0, [%1];" : "=r"(word) : "l"(address), "n"(Bytes * 8));
        return static_cast<Word<Bytes>>(word);
    }
}

template <uint32_t Bytes>
PC_KERNEL_CODE void store(uint64_t address, Word<Bytes> value) {
    void *pointer = __cvta_global_to_generic(address);
    if constexpr (Bytes == 16)
        *static_cast<uint4 *>(pointer) = {value.part[0], value.part[1], value.part[2],
                                          value.part[3]};
    else
        *static_cast<Word<Bytes> *>(pointer) = value;
}

// Adds 1 to a 64-bit counter that other threads may be adding to.
PC_KERNEL_CODE void increment(uint64_t address) {
    atomicAdd(static_cast<unsigned long long *>(__cvta_global_to_generic(address)), 1);
}

template <uint32_t Bytes>
PC_KERNEL_CODE Word<Bytes> &shared(uint32_t position) {
    extern __shared__ __align__(16) unsigned char memory[];
    return *reinterpret_cast<Word<Bytes> *>(memory + position);
}

// Starts copying a word to shared memory, which from Ampere on needs no register. The thread then
// calls finish_shared_loads, and the block passes a barrier, before the word is read. The hint has
// L2 fetch the whole 128-byte line, of which a neighbouring block soon wants the rest.
template <uint32_t Bytes>
PC_KERNEL_CODE void start_load_shared(uint32_t position, uint64_t address) {
#if __CUDA_ARCH__ >= 800
    const auto to = static_cast<uint32_t>(__cvta_generic_to_shared(&shared<Bytes>(position)));
    if constexpr (Bytes == 16)
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(to), "l"(address));
    else
        asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(to), "l"(address),
                     "n"(Bytes));
#else
    shared<Bytes>(position) = load<Bytes>(address);
#endif
}

PC_KERNEL_CODE void finish_shared_loads() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

PC_KERNEL_CODE const unsigned char *table_bytes(const StoredTable &table) {
    __builtin_assume(__isGlobal(table.bytes));
    return table.bytes;
}

PC_KERNEL_CODE uint32_t multiply_high(uint32_t left, uint32_t right) {
    return __umulhi(left, right);
}

PC_KERNEL_CODE uint32_t bit_width(uint32_t value) {
    return 32 - __clz(value);
}

PC_KERNEL_CODE uint64_t join(uint32_t low, uint32_t high) {
    uint64_t both;
    asm("mov.b64 %0, {%1, %2};" : "=l"(both) : "r"(low), "r"(high));
    return both;
}

// The low word of high:low >> bits, for bits below 32.
PC_KERNEL_CODE uint32_t funnel(uint32_t low, uint32_t high, uint32_t bits) {
    return __funnelshift_r(low, high, bits);
}

} // namespace pitchcopy::kernels
