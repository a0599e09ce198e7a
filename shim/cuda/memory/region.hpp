// One side of a copy, or the target of a fill: rows in some memory. Call these with the mock's lock
// held.
#pragma once

#include "devices/context.hpp"

namespace mock {

struct Extent {
    uint64_t width, height, depth;

    bool operator==(const Extent &) const = default;
    bool empty() const { return width == 0 || height == 0 || depth == 0; }
    bool one_row() const { return height == 1 && depth == 1; }
};

// As the program states it, in the fields of CUDA_MEMCPY3D.
struct Operand {
    const char *name;
    CUmemorytype type;
    uint64_t address; // the host or the device pointer, whichever the type selects
    CUarray array;
    uint64_t x, y, z, pitch, height;
};

enum class Place { pageable, pinned, managed, device, array };

struct Region {
    Place place = Place::pageable;
    uint64_t first = 0; // the first byte's address, or its offset in the array
    int64_t pitch = 0, slice = 0;
    CUarray array = nullptr;
    uint64_t owner = 0; // the id of the memory's context, if it has one
    bool sync_memops = false;

    bool operator==(const Region &) const = default;
    bool on_host() const { return place == Place::pageable || place == Place::pinned; }
    bool hidden_from_host() const { return place == Place::device || place == Place::array; }
    // Whether a blocking call returns only once it has finished with this side.
    bool is_awaited() const { return !hidden_from_host() || sync_memops; }
    uint64_t row(uint64_t y, uint64_t z) const { return first + y * pitch + z * slice; }
    uint64_t end(const Extent &extent) const {
        return row(extent.height - 1, extent.depth - 1) + extent.width;
    }
};

enum class Use { read, write };

// Applies the driver's rules, and in strict mode the mock's own.
Region checked_region(const Operand &side, const Extent &extent, Use use, const Context &user);

// Finds a region's bytes when its work runs, by which time they may have been freed.
class Cursor {
public:
    explicit Cursor(const Region &region);

    // Shortens `length` to what lies together in the host's memory.
    unsigned char *at(uint64_t address, uint64_t &length) {
        if (address < begin_ || address >= end_)
            seek(address);
        if (length > end_ - address)
            length = end_ - address;
        return reinterpret_cast<unsigned char *>(bytes_ + (address - begin_));
    }

private:
    void seek(uint64_t address);

    uint64_t begin_ = 0, end_ = 0;
    uintptr_t bytes_ = 0;
};

} // namespace mock
