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

template <class Phase>
PC_KERNEL_CODE void each_thread(Phase phase) {
    phase(threadIdx.x);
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

template <uint32_t Bytes>
PC_KERNEL_CODE Word<Bytes> &shared(uint32_t position) {
    extern __shared__ __align__(16) unsigned char memory[];
    return *reinterpret_cast<Word<Bytes> *>(memory + position);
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
