// The host's stand-in for src/gpu/kernels/machine.cuh. It runs each phase thread by thread, and
// faults on whatever a GPU would, or on what it would get away with by luck.
#pragma once

#include "gpu/kernels/descriptors.hpp"
#include "gpu/kernels/permute_params.hpp"
#include "gpu/kernels/word.hpp"

#include <cuda.h>
#include <pitchcopy/mock.h>

#include <array>
#include <bit>
#include <cstring>

namespace pitchcopy::kernels {

struct Fault {
    CUresult result;
};

struct Machine {
    uint32_t block, blocks;
    pc_mock_span reading, writing;
    // Phases that touch shared memory need a barrier between them.
    bool shared_in_phase, shared_before_phase;
    bool loads_pending;    // start_load_shared was called, and finish_shared_loads not yet
    uint32_t shared_bytes; // that the launch asked for
    alignas(16) std::array<unsigned char, permute_max_shared_bytes> shared;
};

// The mock runs one kernel at a time.
inline Machine machine;

inline uint32_t block_index() {
    return machine.block;
}

inline uint32_t block_count() {
    return machine.blocks;
}

// A wide block's groups are run as blocks of their own.
inline uint32_t group_index() {
    return machine.block;
}

inline uint32_t group_count() {
    return machine.blocks;
}

template <class Phase>
void each_thread(Phase phase) {
    for (uint32_t thread = 0; thread < block_threads; ++thread)
        phase(thread);
    machine.shared_before_phase = machine.shared_before_phase || machine.shared_in_phase;
    machine.shared_in_phase = false;
}

inline void barrier() {
    machine.shared_before_phase = false;
}

inline unsigned char *resolve(uint64_t address, uint32_t bytes, pc_mock_span &span) {
    if (address % bytes != 0)
        throw Fault{CUDA_ERROR_MISALIGNED_ADDRESS};
    if (span.bytes == nullptr || address < span.begin || address + bytes > span.end) {
        if (pc_mock_resolve(address, &span) == 0 || address + bytes > span.end)
            throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS};
    }
    return span.bytes + (address - span.begin);
}

template <uint32_t Bytes>
Word<Bytes> load(uint64_t address) {
    Word<Bytes> value;
    std::memcpy(&value, resolve(address, Bytes, machine.reading), Bytes);
    return value;
}

template <uint32_t Bytes>
void store(uint64_t address, Word<Bytes> value) {
    unsigned char *bytes = resolve(address, Bytes, machine.writing);
    if (machine.loads_pending)
        throw Fault{CUDA_ERROR_LAUNCH_FAILED};
    if (machine.writing.writable == 0)
        throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS};
    std::memcpy(bytes, &value, Bytes);
}

inline void increment(uint64_t address) {
    store<8>(address, load<8>(address) + 1);
}

template <uint32_t Bytes>
Word<Bytes> &shared(uint32_t position) {
    if (position % Bytes != 0)
        throw Fault{CUDA_ERROR_MISALIGNED_ADDRESS};
    if (position > machine.shared_bytes - Bytes)
        throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS};
    if (machine.shared_before_phase)
        throw Fault{CUDA_ERROR_LAUNCH_FAILED};
    machine.shared_in_phase = true;
    return *reinterpret_cast<Word<Bytes> *>(&machine.shared[position]);
}

template <uint32_t Bytes>
void start_load_shared(uint32_t position, uint64_t address) {
    shared<Bytes>(position) = load<Bytes>(address);
    machine.loads_pending = true;
}

inline void finish_shared_loads() {
    machine.loads_pending = false;
}

inline const unsigned char *table_bytes(const StoredTable &table) {
    pc_mock_span span{};
    const auto address = reinterpret_cast<uint64_t>(table.bytes);
    const unsigned char *bytes = resolve(address, 16, span);
    if (address + table.head.directory + table.head.entries * sizeof(Entry) > span.end)
        throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS};
    return bytes;
}

inline uint32_t multiply_high(uint32_t left, uint32_t right) {
    return static_cast<uint32_t>(uint64_t{left} * right >> 32);
}

inline uint32_t bit_width(uint32_t value) {
    return static_cast<uint32_t>(std::bit_width(value));
}

inline uint64_t join(uint32_t low, uint32_t high) {
    return uint64_t{high} << 32 | low;
}

inline uint32_t funnel(uint32_t low, uint32_t high, uint32_t bits) {
    return static_cast<uint32_t>(join(low, high) >> bits);
}

} // namespace pitchcopy::kernels
