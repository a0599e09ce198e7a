#include "array.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "scopes.hpp"

namespace pitchcopy::hip {
namespace {

// The start of HIP 5's hipArray, which HIP 6's headers no longer show.
struct Hip5Array {
    void *data;
    hipChannelFormatDesc desc;
    unsigned type, width, height, depth;
    hipArray_Format format;
    unsigned channels;
};
#if HIP_VERSION_MAJOR == 5
static_assert(offsetof(Hip5Array, width) == offsetof(hipArray, width) &&
              offsetof(Hip5Array, channels) == offsetof(hipArray, NumChannels));
#endif

// Early versions of HIP 5 have no call that vets a handle: it is a pointer to a public struct. A
// wrong handle may point anywhere, so the kernel does the reading where it is allowed to.
std::optional<ArrayShape> read_struct(uint64_t handle) {
    Hip5Array array{};
    const iovec to{&array, sizeof array}, from{reinterpret_cast<void *>(handle), sizeof array};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof array) {
        if (errno != EPERM && errno != ENOSYS)
            return {};
        std::memcpy(&array, from.iov_base, sizeof array);
    }
    const int bits = array.desc.x;
    const unsigned channels = array.channels;
    const bool coherent =
        array.data && array.width > 0 && (bits == 8 || bits == 16 || bits == 32) &&
        (channels == 1 || channels == 2 || channels == 4) &&
        array.desc.y == (channels > 1 ? bits : 0) && array.desc.w == (channels > 2 ? bits : 0);
    if (!coherent)
        return {};
    return ArrayShape{uint64_t{channels} * bits / 8, array.width, array.height, array.depth,
                      reinterpret_cast<uintptr_t>(array.data)};
}

std::optional<ArrayShape> ask_runtime(uint64_t handle) {
    const RelaxedCapture relaxed;
    hipChannelFormatDesc bits{};
    hipExtent extent{};
    const hipError_t result = PC_HIP_RESULT(hipArrayGetInfo, &bits, &extent, nullptr,
                                            reinterpret_cast<hipArray_t>(handle));
    if (result == hipErrorInvalidHandle) {
        forget_last_error();
        return {};
    }
    check(result, "hipArrayGetInfo");
    return ArrayShape{static_cast<uint64_t>(bits.x + bits.y + bits.z + bits.w) / 8, extent.width,
                      extent.height, extent.depth, 0};
}

} // namespace

std::optional<ArrayShape> shape_of_array(uint64_t handle) {
    const bool has_struct_alone = runtime_version() < version(6, 0) && !runtime().hipArrayGetInfo;
    return has_struct_alone ? read_struct(handle) : ask_runtime(handle);
}

} // namespace pitchcopy::hip
