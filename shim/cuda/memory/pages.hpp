// Address space, and the bytes behind it. Call these with the mock's lock held.
#pragma once

#include "calls/resources.hpp"

#include <memory>

namespace mock {

constexpr uint64_t KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;

constexpr uint64_t round_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

// Addresses that fault when the CPU touches them, with at least a page of the same after them.
class AddressRange {
public:
    AddressRange(uint64_t bytes, uint64_t alignment);
    AddressRange(const AddressRange &) = delete;
    AddressRange &operator=(const AddressRange &) = delete;
    ~AddressRange();

    uint64_t begin() const { return begin_; }
    uint64_t size() const { return size_; }
    bool holds(uint64_t address) const { return address - begin_ < size_; }

    // Lets the CPU at the first bytes, which read as poison and cost nothing until written.
    void open(uint64_t bytes) const;
    void close() const;
    // Maps a file over some of the addresses, with mmap's protection, or takes it away again.
    void map_file(uint64_t address, uint64_t bytes, int file, int protection) const;
    void unmap_file(uint64_t address, uint64_t bytes) const;

private:
    void *mapping_;
    uint64_t mapped_, begin_, size_;
};

// The bytes of device memory, at an address that the program is never told.
class Storage {
public:
    Storage(pc_mock_resource resource, uint64_t bytes, int device);
    // The bytes of a file that share() gave, perhaps in another process. Takes the descriptor.
    Storage(int file, uint64_t bytes);
    Storage(const Storage &) = delete;
    Storage &operator=(const Storage &) = delete;
    ~Storage();

    unsigned char *bytes() const { return bytes_; }
    uint64_t size() const { return size_; }
    // Moves the bytes into a file, which can be mapped a second time. The descriptor stays ours.
    int share();

    Tally tally;

private:
    void adopt(int file);

    uint64_t size_;
    int file_ = -1;
    std::unique_ptr<AddressRange> pages_; // null for a small size, which comes from the heap
    unsigned char *bytes_ = nullptr;
};

} // namespace mock
