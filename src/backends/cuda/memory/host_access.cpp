#include "backends/cuda/memory/host_access.hpp"

#include "core/error.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <ctime>

namespace pitchcopy::cuda {
namespace {

// The kernel reads the word to compare it, and reports a fault where a load would raise one.
bool host_can_read(uint64_t address) {
    const timespec at_once{};
    const uint64_t word = address / 4 * 4;
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0x5eed1e55, &at_once) == 0 ||
           errno != EFAULT;
}

} // namespace

void require_host_access(std::span<const Transfer> transfers) {
    for (const Transfer &transfer : transfers) {
        for (const Side *side : {&transfer.src, &transfer.dst}) {
            const uint64_t address = address_of_copy(*side, 0);
            if (side->place.kind == PC_KIND_PAGEABLE && !host_can_read(address)) {
                fail(PC_ERR_NOT_SUPPORTED,
                     "the %s at 0x%" PRIx64 " is unknown to the driver and unreadable on the host: "
                     "memory that a graph allocates cannot be copied in that graph",
                     side == &transfer.src ? "source" : "destination", address);
            }
        }
    }
}

} // namespace pitchcopy::cuda
