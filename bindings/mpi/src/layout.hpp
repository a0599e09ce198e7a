// A datatype's type map as strided copies: where each byte lies in the typed buffer, and where in
// the packed one. Plain values and arithmetic, with no MPI call; any thread may use its own.
#pragma once

#include <pitchcopy.h>

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <vector>

namespace pitchcopy::mpi {

// A distance in bytes on both sides: in the typed buffer, and in the packed one.
struct Offset {
    int64_t typed = 0, packed = 0;

    auto operator<=>(const Offset &) const = default;
};

struct Axis {
    int64_t extent; // at least 2, so a size that fits in 63 bits has fewer than 63 axes
    Offset stride;

    auto operator<=>(const Axis &) const = default;
};

// A block of adjacent bytes, repeated along each axis.
struct Shape {
    int64_t block_bytes;
    std::vector<Axis> axes;

    auto operator<=>(const Shape &) const = default;
};

// One shape at several places. A regular type is one group with one origin.
struct Group {
    Shape shape;
    std::vector<Offset> origins;
};

// Bytes [begin, end) of the typed buffer, from its pointer.
struct ByteRange {
    int64_t begin = 0, end = 0;
};

struct Layout {
    std::vector<Group> groups; // none if `size` is 0
    int64_t size = 0;          // packed
    ByteRange range;
    // True if no two entries share a byte. False means only that they interleave, and so might.
    bool known_disjoint = true;
};

// What a call needs of a Layout, with nothing on the heap. That is all of it if it is one copy that
// pc_memcpynd can make.
struct Summary {
    int64_t size = 0;
    ByteRange range;
    int64_t block_bytes = 0; // 0 unless it is such a copy
    Offset origin;
    size_t rank = 0;
    std::array<Axis, PC_MAX_RANK> axes;
};

bool is_one_copy(const Layout &layout);
Summary summary_of(const Layout &layout);

// These refuse a result that overflows 63 bits.
int64_t checked_sum(int64_t left, int64_t right);
int64_t checked_product(int64_t left, int64_t right);

Layout contiguous_bytes(int64_t size);
// Makes `layout` into `count` of itself, `stride` bytes apart in the typed buffer.
void repeat(Layout &layout, int64_t count, int64_t stride);
void displace(Layout &layout, int64_t displacement);

// Whether the entries of a list may be joined into longer blocks and strides. Entries at absolute
// addresses may not be, since one copy must stay within one allocation.
enum class Joining { allowed, forbidden };

// Builds the layout of an indexed or struct type, from its entries in order.
class ListBuilder {
public:
    explicit ListBuilder(Joining joining) : joining_(joining) {}

    void append(const Layout &entry, int64_t displacement);
    Layout finish();

private:
    void place(const Shape &shape, const std::vector<Offset> &origins, Offset shift);
    void place_open_block();

    Joining joining_;
    std::map<Shape, std::vector<Offset>> origins_by_shape_;
    uint64_t origin_count_ = 0;
    std::vector<ByteRange> entry_ranges_;
    bool entries_disjoint_ = true; // each within itself
    int64_t size_ = 0;
    // The latest run of adjacent bytes, which the next entry may lengthen.
    Offset open_origin_;
    int64_t open_bytes_ = 0;
};

} // namespace pitchcopy::mpi
