#include "world.hpp"

#include "input.hpp"

#include <pitchcopy/mock.h>

#include <cstring>
#include <random>

namespace fuzz {
namespace {

static_assert(array_extent[0] * array_extent[1] * array_extent[2] == buffer_bytes);

uint64_t allocate(Kind kind) {
    CUdeviceptr address = 0;
    void *pointer = nullptr;
    CUarray array = nullptr;
    const CUDA_ARRAY3D_DESCRIPTOR descriptor{array_extent[0] / texel_bytes,
                                             array_extent[1],
                                             array_extent[2],
                                             CU_AD_FORMAT_UNSIGNED_INT32,
                                             1,
                                             0};
    switch (kind) {
    case Kind::pageable:
        return reinterpret_cast<uint64_t>(new uint8_t[buffer_bytes]);
    case Kind::pinned:
        REQUIRE(cuMemAllocHost(&pointer, buffer_bytes) == CUDA_SUCCESS);
        return reinterpret_cast<uint64_t>(pointer);
    case Kind::device:
        REQUIRE(cuMemAlloc(&address, buffer_bytes) == CUDA_SUCCESS);
        return address;
    case Kind::managed:
        REQUIRE(cuMemAllocManaged(&address, buffer_bytes, CU_MEM_ATTACH_GLOBAL) == CUDA_SUCCESS);
        return address;
    case Kind::array:
        REQUIRE(cuArray3DCreate(&array, &descriptor) == CUDA_SUCCESS);
    }
    return reinterpret_cast<uint64_t>(array);
}

enum class Way { in, out };

void move_bytes(const Buffer &buffer, Way way, uint8_t *host) {
    if (buffer.kind != Kind::array) {
        const auto other = reinterpret_cast<CUdeviceptr>(host);
        REQUIRE((way == Way::in ? cuMemcpy(buffer.address, other, buffer_bytes)
                                : cuMemcpy(other, buffer.address, buffer_bytes)) == CUDA_SUCCESS);
        return;
    }
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = way == Way::in ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
    copy.dstMemoryType = way == Way::in ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    copy.srcHost = copy.dstHost = host;
    copy.srcArray = copy.dstArray = reinterpret_cast<CUarray>(buffer.address);
    copy.WidthInBytes = copy.srcPitch = copy.dstPitch = array_extent[0];
    copy.Height = copy.srcHeight = copy.dstHeight = array_extent[1];
    copy.Depth = array_extent[2];
    REQUIRE(cuMemcpy3D(&copy) == CUDA_SUCCESS);
}

} // namespace

World::World() : noise_(buffers.size() * buffer_bytes), actual_(buffer_bytes) {
    REQUIRE(cuInit(0) == CUDA_SUCCESS);
    REQUIRE(pc_mock_calls("cuInit") > 0);
    REQUIRE(cuDevicePrimaryCtxRetain(&context_, 0) == CUDA_SUCCESS);
    REQUIRE(cuCtxSetCurrent(context_) == CUDA_SUCCESS);
    REQUIRE(pc_stream_create(&stream, 0, nullptr) == PC_OK);
    std::minstd_rand random;
    for (uint8_t &byte : noise_)
        byte = random() >> 8;
    for (Buffer &buffer : buffers)
        buffer.address = allocate(buffer.kind);
}

World &World::fresh() {
    static World &world = *new World;
    for (Buffer &buffer : world.buffers)
        if (buffer.dirty)
            world.restore(buffer);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    return world;
}

void World::restore(Buffer &buffer) {
    const uint8_t *noise = &noise_[static_cast<size_t>(&buffer - buffers.data()) * buffer_bytes];
    buffer.expected.assign(noise, noise + buffer_bytes);
    move_bytes(buffer, Way::in, buffer.expected.data());
    buffer.dirty = false;
}

void World::replace(Buffer &buffer) {
    verify();
    REQUIRE((buffer.kind == Kind::pinned ? cuMemFreeHost(reinterpret_cast<void *>(buffer.address))
                                         : cuMemFree(buffer.address)) == CUDA_SUCCESS);
    buffer.address = allocate(buffer.kind);
    ++buffer.generation;
    restore(buffer);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

void World::write(Buffer &buffer, uint64_t offset, const void *bytes, size_t size) {
    buffer.dirty = true;
    std::memcpy(&buffer.expected[offset], bytes, size);
    move_bytes(buffer, Way::in, buffer.expected.data());
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
}

void World::verify() {
    CUcontext current = nullptr;
    REQUIRE(cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == context_);
    REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
    for (const Buffer &buffer : buffers) {
        if (!buffer.dirty)
            continue;
        move_bytes(buffer, Way::out, actual_.data());
        REQUIRE(std::memcmp(actual_.data(), buffer.expected.data(), buffer_bytes) == 0);
    }
}

} // namespace fuzz
