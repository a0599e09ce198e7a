#include "trial.hpp"

#include "core/simplify.hpp"
#include "support/expect.h"
#include "support/permutation.h"
#include "support/random.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <string>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

using namespace pitchcopy;

namespace {

size_t span_of(const Transfer &shape, const Side &side) {
    const ByteRange touched = byte_range(shape, side);
    return static_cast<size_t>(touched.end - touched.begin);
}

std::vector<uint64_t> shuffled_multiples(size_t count, size_t step) {
    std::vector<uint64_t> values(count);
    for (size_t index = 0; index < count; ++index)
        values[index] = index * step;
    random_shuffle(values.data(), count);
    return values;
}

void plain_loop(const Transfer &shape, uint32_t rank, char *dst, const char *src) {
    if (rank == 0) {
        std::memcpy(dst, src, shape.row_bytes);
        return;
    }
    for (size_t index = 0; index < shape.extent[rank - 1]; ++index)
        plain_loop(shape, rank - 1, dst + host::steps(index, shape.dst.stride[rank - 1]),
                   src + host::steps(index, shape.src.stride[rank - 1]));
}

void describe(const Transfer &transfer) {
    std::string text = std::to_string(transfer.count) + " of " + std::to_string(transfer.row_bytes);
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        text += " {" + std::to_string(transfer.extent[axis]) + ", " +
                std::to_string(transfer.dst.stride[axis]) + ", " +
                std::to_string(transfer.src.stride[axis]) + "}";
    note("%s", text.c_str());
}

void lay_out(const Transfer &shape, Side &side, const std::vector<uint64_t> &order) {
    uint64_t span = shape.row_bytes;
    for (const uint64_t axis : order) {
        const uint64_t stride = span + (one_in(3) ? random_magnitude(1, 70) : 0);
        side.stride[axis] = static_cast<int64_t>(stride);
        span = stride * shape.extent[axis];
    }
}

} // namespace

Transfer shape_of(size_t width, std::initializer_list<Axis> axes) {
    Transfer shape{};
    shape.row_bytes = width;
    shape.count = 1;
    for (const Axis &axis : axes) {
        shape.extent[shape.rank] = axis.count;
        shape.dst.stride[shape.rank] = axis.dst;
        shape.src.stride[shape.rank++] = axis.src;
    }
    return shape;
}

Transfer random_shape(size_t bytes) {
    Transfer shape = shape_of(one_in(2) ? size_t{1} << random_between(0, 4)
                                        : random_magnitude(1, host::least(bytes, 9000)),
                              {});
    shape.rank = static_cast<uint32_t>(random_magnitude(1, PC_MAX_RANK));
    size_t rows = host::most(bytes / (shape.row_bytes + 8), 1);
    for (uint32_t axis = 0; axis < shape.rank; ++axis) {
        const size_t limit = shape.rank - axis > 3 ? host::least(rows, 5) : rows;
        shape.extent[axis] = axis + 1 == shape.rank ? rows : random_magnitude(1, limit);
        rows /= shape.extent[axis];
    }
    std::vector<uint64_t> order = shuffled_multiples(shape.rank, 1);
    lay_out(shape, shape.dst, order);
    if (one_in(2))
        random_shuffle(order.data(), order.size());
    lay_out(shape, shape.src, order);
    for (uint32_t axis = 0; axis < shape.rank; ++axis)
        shape.src.stride[axis] *= one_in(10) ? 0 : one_in(4) ? -1 : 1;
    simplify(shape);
    return shape;
}

Transfer permuted_shape(size_t width, size_t bytes) {
    const pc_memcpynd_params params = random_permutation(width, bytes);
    Transfer shape = shape_of(width, {});
    for (; shape.rank < params.rank; ++shape.rank) {
        shape.extent[shape.rank] = params.extent[shape.rank];
        shape.dst.stride[shape.rank] = params.dst_stride[shape.rank];
        shape.src.stride[shape.rank] = params.src_stride[shape.rank];
    }
    simplify(shape);
    return shape;
}

Guarded::Guarded(size_t size) : size_(size) {
    const auto page = static_cast<size_t>(getpagesize());
    const size_t usable = host::divide_up(size, page) * page;
    mapped_ = usable + 2 * page;
    mapping_ =
        static_cast<char *>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT(mapping_ != MAP_FAILED);
    EXPECT(mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) == 0);
    data_ = mapping_ + page + (one_in(3) ? 0 : usable - size);
    ASAN_POISON_MEMORY_REGION(mapping_ + page, usable);
    ASAN_UNPOISON_MEMORY_REGION(data_, size);
    random_fill(data_, size);
}

Guarded::~Guarded() {
    ASAN_UNPOISON_MEMORY_REGION(mapping_, mapped_);
    munmap(mapping_, mapped_);
}

Trial::Trial(const Transfer &shape, size_t copies)
    : transfer_(shape), dst_(span_of(shape, shape.dst) * copies),
      src_(span_of(shape, shape.src) * copies),
      dst_offsets_(shuffled_multiples(copies, dst_.size() / copies)),
      src_offsets_(shuffled_multiples(copies, src_.size() / copies)),
      initial_(dst_.data(), dst_.data() + dst_.size()), expected_(initial_) {
    const char *src = src_.data() - byte_range(shape, shape.src).begin;
    transfer_.dst.address = reinterpret_cast<uint64_t>(dst_.data());
    transfer_.src.address = reinterpret_cast<uint64_t>(src);
    transfer_.count = copies;
    if (copies > 1) {
        transfer_.dst.offsets = dst_offsets_.data();
        transfer_.src.offsets = src_offsets_.data();
    }
    describe(transfer_);
    for (size_t copy = 0; copy < copies; ++copy)
        plain_loop(shape, shape.rank, expected_.data() + dst_offsets_[copy],
                   src + src_offsets_[copy]);
}

void Trial::check() const {
    EXPECT_BYTES(dst_.data(), expected_.data(), dst_.size());
}

void Trial::reset() {
    std::memcpy(dst_.data(), initial_.data(), dst_.size());
}
