// Transfers between guarded buffers, checked against a plain loop over the whole destination.
#pragma once

#include "backends/host/row_block.hpp"
#include "core/transfer.hpp"

#include <initializer_list>
#include <vector>

using pitchcopy::Transfer;
using pitchcopy::host::Axis;

// Addresses are 0, until a Trial gives it buffers.
Transfer shape_of(size_t width, std::initializer_list<Axis> axes);

// Any rank, axis order, padding, flips and repeats, of about `bytes` at most.
Transfer random_shape(size_t bytes);

// Axes reordered between arrays that are dense, or nearly, of about `bytes`.
Transfer permuted_shape(size_t width, size_t bytes);

// Random bytes that start or end at a page that faults. AddressSanitizer guards the other end too.
class Guarded {
public:
    explicit Guarded(size_t size);
    ~Guarded();
    Guarded(const Guarded &) = delete;
    Guarded &operator=(const Guarded &) = delete;

    char *data() const { return data_; }
    size_t size() const { return size_; }

private:
    size_t size_, mapped_;
    char *mapping_, *data_;
};

// Buffers that hold exactly the bytes from a shape's first to its last.
class Trial {
public:
    // With more than one copy, they lie in a shuffled order on each side.
    explicit Trial(const Transfer &shape, size_t copies = 1);

    const Transfer &transfer() const { return transfer_; }
    void check() const;
    // Puts back what the destination held at first.
    void reset();

private:
    Transfer transfer_;
    Guarded dst_, src_;
    std::vector<uint64_t> dst_offsets_, src_offsets_;
    std::vector<char> initial_, expected_;
};
