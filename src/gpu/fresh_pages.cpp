#include "gpu/fresh_pages.hpp"

#include "core/split.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace pitchcopy::gpu {
namespace {

// MADV_POPULATE_WRITE, which older C libraries do not name. Linux before 5.14 refuses it.
constexpr int populate_write = 23;

uint64_t page_bytes() {
    return static_cast<uint64_t>(getpagesize());
}

void *page_of(uint64_t address) {
    return reinterpret_cast<void *>(address / page_bytes() * page_bytes());
}

} // namespace

bool has_fresh_destination(const Transfer &transfer) noexcept {
    const Transfer middle = sub_transfer_at(transfer, total_bytes(transfer) / 2, 1, 1);
    unsigned char resident = 0;
    return mincore(page_of(middle.dst.address), 1, &resident) == 0 && (resident & 1) == 0;
}

void prefault_destination(const Transfer &transfer) noexcept {
    const uint64_t page = page_bytes();
    uint64_t span = transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const auto stride = static_cast<uint64_t>(transfer.dst.stride[axis]);
        if (stride >= span + page)
            return;
        span += stride * (transfer.extent[axis] - 1);
    }
    if (transfer.dst.offsets == nullptr && span >= 4 * page)
        madvise(page_of(transfer.dst.address), transfer.dst.address % page + span, populate_write);
}

} // namespace pitchcopy::gpu
