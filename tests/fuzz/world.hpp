// One small buffer of each kind of memory on the mock driver, and what each should hold.
#pragma once

#include <cuda.h>
#include <pitchcopy.h>

#include <array>
#include <vector>

namespace fuzz {

enum class Kind { pageable, pinned, device, managed, array };

constexpr uint64_t buffer_bytes = 1 << 15;
constexpr uint64_t texel_bytes = 4;
constexpr std::array<uint64_t, 3> array_extent{256, 16, 8}; // bytes, rows, slices

struct Buffer {
    Kind kind;
    uint64_t address = 0; // or the array's handle
    uint64_t generation = 0;
    std::vector<uint8_t> expected{};
    bool dirty = true;
};

class World {
public:
    // Made once, and put back to the same bytes for each input.
    static World &fresh();

    // Frees a pinned, device or managed buffer, and allocates another with the first bytes again.
    void replace(Buffer &buffer);
    // Puts bytes into a buffer, and into what it should hold.
    void write(Buffer &buffer, uint64_t offset, const void *bytes, size_t size);
    // Waits for all work, and compares each dirty buffer with what it should hold.
    void verify();

    std::array<Buffer, 6> buffers{{{Kind::pageable},
                                   {Kind::device},
                                   {Kind::pinned},
                                   {Kind::device},
                                   {Kind::managed},
                                   {Kind::array}}};
    pc_stream stream = 0;

private:
    World();
    void restore(Buffer &buffer);

    CUcontext context_ = nullptr;
    std::vector<uint8_t> noise_;
    std::vector<uint8_t> actual_;
};

} // namespace fuzz
