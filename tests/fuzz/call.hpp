// A copy between the world's buffers, and what pitchcopy.h says that it does.
#pragma once

#include "model.hpp"
#include "world.hpp"

#include <span>

namespace fuzz {

struct Pointer {
    Buffer *buffer; // null for NULL
    uint64_t offset;

    [[nodiscard]] void *value() const {
        return buffer == nullptr ? nullptr : reinterpret_cast<void *>(buffer->address + offset);
    }
};

struct Call {
    Pointer dst, src;
    Params params;
};

Call make_call(Input &input, World &world, Form form);

struct Footprint {
    Buffer *buffer = nullptr;
    uint64_t generation = 0;
    std::vector<int64_t> cells; // from the buffer's start
};

struct Effect {
    Verdict verdict;
    // The call would have to trust its caller about memory that is not there, so is not to be made.
    bool unsafe = false;
    bool writes = false;
    bool allow_overlap = false; // with itself
    int64_t cell_bytes = 0;
    Footprint dst, src;
};

// With `allow_overlap`, as in a plan that has that flag.
Effect predict(const Call &call, bool allow_overlap = false, uint64_t dst_shift = 0,
               uint64_t src_shift = 0);

// Does them to the buffers' expected bytes, reading every source first.
void apply(std::span<const Effect> effects);

// Whether any byte is written twice, or both read and written where no flag allows that.
bool overlap(std::span<const Effect> effects, bool allow_overlap = false);

} // namespace fuzz
