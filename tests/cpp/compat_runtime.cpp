// Each of compat.h's runtime forms beside NVIDIA's own: the same result, and the same bytes. It
// needs a GPU.
#include <pitchcopy/compat.h>

#include <cuda_runtime_api.h>

#include <array>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace {

constexpr size_t size = 1 << 16;

// What a call may touch. The arrays are 64 x 16 texels, and the volumes 4 deep.
struct Memory {
    std::array<unsigned char, size> host{};
    char *device = nullptr, *other = nullptr, *mapped = nullptr;
    cudaArray_t floats = nullptr, shorts = nullptr, blocks = nullptr, volume = nullptr;
    cudaStream_t stream = nullptr;
} memory;

int failures = 0;

void require(cudaError_t result) {
    if (result != cudaSuccess) {
        std::printf("setting up gave %s\n", cudaGetErrorName(result));
        ++failures;
    }
}

void allocate() {
    const cudaChannelFormatDesc floats{32, 0, 0, 0, cudaChannelFormatKindFloat};
    const cudaChannelFormatDesc shorts{16, 0, 0, 0, cudaChannelFormatKindSigned};
    const cudaChannelFormatDesc bc1{8, 8, 8, 8, cudaChannelFormatKindUnsignedBlockCompressed1};
    require(cudaMalloc(reinterpret_cast<void **>(&memory.device), size));
    require(cudaMalloc(reinterpret_cast<void **>(&memory.other), size));
    require(cudaMallocHost(reinterpret_cast<void **>(&memory.mapped), size));
    require(cudaMallocArray(&memory.floats, &floats, 64, 16));
    require(cudaMallocArray(&memory.shorts, &shorts, 64, 16));
    require(cudaMallocArray(&memory.blocks, &bc1, 64, 16));
    require(cudaMalloc3DArray(&memory.volume, &floats, {64, 16, 4}));
    require(cudaStreamCreate(&memory.stream));
}

// Moves all of the memory to or from `bytes`, through the driver's plainest calls.
void exchange(std::vector<unsigned char> &bytes, bool loads) {
    unsigned char *next = bytes.data();
    for (void *linear : std::initializer_list<void *>{memory.host.data(), memory.device,
                                                      memory.other, memory.mapped}) {
        require(cudaMemcpy(loads ? linear : next, loads ? next : linear, size, cudaMemcpyDefault));
        next += size;
    }
    const std::pair<cudaArray_t, cudaExtent> arrays[] = {{memory.floats, {256, 16, 1}},
                                                         {memory.shorts, {128, 16, 1}},
                                                         {memory.blocks, {128, 4, 1}},
                                                         {memory.volume, {256, 16, 4}}};
    for (const auto &[array, extent] : arrays) {
        CUDA_MEMCPY3D copy = pc_compat_extent_(extent.width, extent.height, extent.depth);
        copy.dstMemoryType = loads ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
        copy.srcMemoryType = loads ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
        copy.dstArray = copy.srcArray = reinterpret_cast<CUarray>(array);
        copy.srcHost = copy.dstHost = next;
        require(static_cast<cudaError_t>(pc_compat_by_driver_(&copy, pc_compat_options_(0, 0))));
        next += size;
    }
    require(cudaDeviceSynchronize());
}

void compare(const std::string &name, const std::function<cudaError_t()> &ours,
             const std::function<cudaError_t()> &theirs) {
    const auto outcome = [](const std::function<cudaError_t()> &call) {
        std::vector<unsigned char> bytes(8 * size);
        for (size_t at = 0; at < bytes.size(); ++at)
            bytes[at] = static_cast<unsigned char>(at * 2654435761U >> 13);
        exchange(bytes, true);
        const cudaError_t result = call();
        require(cudaDeviceSynchronize());
        exchange(bytes, false);
        return std::pair(result, bytes);
    };
    const auto expected = outcome(theirs), found = outcome(ours);
    if (found != expected) {
        std::printf("%s gave %d, and the runtime %d%s\n", name.c_str(), found.first, expected.first,
                    found.second != expected.second ? "; the bytes differ" : "");
        ++failures;
    }
}

#define COMPARE(note, function, ...)                                                               \
    compare(                                                                                       \
        std::string(#function "(" #__VA_ARGS__ ") ") + (note),                                     \
        [&] { return pc_##function(__VA_ARGS__); }, [&] { return function(__VA_ARGS__); })

void planes() {
    const struct {
        size_t pitch, width, height;
    } shapes[] = {{96, 48, 4}, {96, 0, 4}, {96, 48, 0}, {32, 48, 4}, {4, 8, 1}, {512, 264, 2}};
    unsigned char *host = memory.host.data();
    for (const auto &shape : shapes) {
        const size_t pitch = shape.pitch, width = shape.width, height = shape.height;
        const std::string note =
            std::to_string(width) + "x" + std::to_string(height) + " at " + std::to_string(pitch);
        const auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
        const auto within = cudaMemcpyDeviceToDevice;
        COMPARE(note, cudaMemcpy2D, memory.device, pitch, host, 600, width, height, up);
        COMPARE(note, cudaMemcpy2D, memory.mapped, pitch, memory.device, 600, width, height,
                within);
        COMPARE(note, cudaMemcpy2DAsync, memory.other, 600, memory.device, pitch, width, height, up,
                memory.stream);
        COMPARE(note, cudaMemcpy2DToArray, memory.floats, 8, 3, host, pitch, width, height, up);
        COMPARE(note, cudaMemcpy2DToArray, memory.blocks, 8, 0, host, pitch, width, height, up);
        COMPARE(note, cudaMemcpy2DToArray, memory.floats, 0, 0, host, pitch, width, height, down);
        COMPARE(note, cudaMemcpy2DToArray, nullptr, 0, 0, host, pitch, width, height, up);
        COMPARE(note, cudaMemcpy2DToArrayAsync, memory.floats, 4, 14, memory.device, pitch, width,
                height, cudaMemcpyDefault, memory.stream);
        COMPARE(note, cudaMemcpy2DFromArray, host, pitch, memory.shorts, 6, 1, width, height, down);
        COMPARE(note, cudaMemcpy2DFromArray, host, pitch, memory.shorts, 6, 1, width, height, up);
        COMPARE(note, cudaMemcpy2DFromArrayAsync, memory.other, pitch, memory.floats, 4, 2, width,
                height, within, memory.stream);
        COMPARE(note, cudaMemcpy2DArrayToArray, memory.shorts, 8, 1, memory.floats, 4, 2, width,
                height, within);
        COMPARE(note, cudaMemcpy2DArrayToArray, memory.shorts, 8, 1, memory.floats, 4, 2, width,
                height, up);
    }
    COMPARE("", cudaMemcpy2DToArray, memory.floats, 0, 0, host, 0, 48, 4, cudaMemcpyDefault);
}

void volumes() {
    using Parms = cudaMemcpy3DParms;
    const auto to_array = [](Parms &copy, cudaArray_t array) {
        copy.dstPtr = {};
        copy.dstArray = array;
    };
    const auto to_blocks = [&](Parms &copy) {
        to_array(copy, memory.blocks);
        copy.extent = {16, 8, 1};
        copy.dstPos = {8, 4, 0};
    };
    const std::pair<const char *, std::function<void(Parms &)>> changes[] = {
        {"as it is", [](Parms &) {}},
        {"empty", [](Parms &copy) { copy.extent.depth = 0; }},
        {"short pitch", [](Parms &copy) { copy.srcPtr.pitch = 16; }},
        {"pitch 0", [](Parms &copy) { copy.srcPtr.pitch = 0; }},
        {"short slice", [](Parms &copy) { copy.dstPtr.ysize = 4; }},
        {"slice 0", [](Parms &copy) { copy.dstPtr.ysize = 0; }},
        {"one slice of 0", [](Parms &copy) { copy.extent.depth = 1, copy.srcPtr.ysize = 0; }},
        {"one short row",
         [](Parms &copy) {
             copy.extent = {200, 1, 1};
         }},
        {"x past the pitch", [](Parms &copy) { copy.srcPos.x = 120; }},
        {"y past the slice", [](Parms &copy) { copy.dstPos.y = 8; }},
        {"z past the end", [](Parms &copy) { copy.dstPos.z = 500; }},
        {"no source", [](Parms &copy) { copy.srcPtr.ptr = nullptr; }},
        {"two targets", [](Parms &copy) { copy.dstArray = memory.volume; }},
        {"kind 7", [](Parms &copy) { copy.kind = static_cast<cudaMemcpyKind>(7); }},
        {"to an array", [&](Parms &copy) { to_array(copy, memory.volume); }},
        {"to an array, short pitch",
         [&](Parms &copy) { to_array(copy, memory.volume), copy.srcPtr.pitch = 64; }},
        {"to an array as host",
         [&](Parms &copy) { to_array(copy, memory.volume), copy.kind = cudaMemcpyDeviceToHost; }},
        {"to blocks", to_blocks},
        {"to blocks, tight pitch",
         [&](Parms &copy) {
             to_blocks(copy), copy.srcPos = {}, copy.srcPtr = {copy.srcPtr.ptr, 32, 32, 2};
         }},
        {"from an array as host",
         [](Parms &copy) {
             copy.srcPtr = {}, copy.srcArray = memory.volume, copy.kind = cudaMemcpyHostToDevice;
         }},
        {"from an array", [](Parms &copy) { copy.srcPtr = {}, copy.srcArray = memory.volume; }},
        {"between unlike arrays",
         [&](Parms &copy) {
             to_array(copy, memory.volume);
             copy.srcPtr = {}, copy.srcArray = memory.shorts, copy.extent.depth = 1;
         }},
        {"between like arrays",
         [&](Parms &copy) {
             to_array(copy, memory.volume);
             copy.srcPtr = {}, copy.srcArray = memory.floats, copy.extent.depth = 1;
         }},
    };
    for (const auto &[note, change] : changes) {
        Parms copy{nullptr,
                   {3, 2, 0},
                   {memory.device, 128, 128, 9},
                   nullptr,
                   {5, 1, 1},
                   {memory.other, 160, 160, 10},
                   {24, 5, 3},
                   cudaMemcpyDeviceToDevice};
        change(copy);
        COMPARE(note, cudaMemcpy3D, &copy);
        COMPARE(note, cudaMemcpy3DAsync, &copy, memory.stream);
        cudaMemcpy3DPeerParms peer{copy.srcArray, copy.srcPos, copy.srcPtr, 0,
                                   copy.dstArray, copy.dstPos, copy.dstPtr, 0,
                                   copy.extent};
        COMPARE(note, cudaMemcpy3DPeer, &peer);
        peer.dstDevice = 99;
        COMPARE(note, cudaMemcpy3DPeerAsync, &peer, memory.stream);
    }
}

void batches() {
#if CUDA_VERSION >= 13000
    cudaMemcpy3DBatchOp ops[2]{};
    for (cudaMemcpy3DBatchOp &op : ops) {
        op.src.type = op.dst.type = cudaMemcpyOperandTypePointer;
        op.src.op.ptr = {memory.device, 40, 7, {}};
        op.dst.op.ptr = {memory.mapped, 0, 0, {}};
        op.extent = {24, 5, 3};
        op.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    }
    ops[1].dst.type = cudaMemcpyOperandTypeArray;
    ops[1].dst.op.array = {memory.volume, {3, 2, 1}};
    COMPARE("", cudaMemcpy3DBatchAsync, 2, ops, 0, memory.stream);
    COMPARE("", cudaMemcpy3DBatchAsync, 2, ops, 0, nullptr);
    COMPARE("", cudaMemcpy3DBatchAsync, 0, ops, 0, memory.stream);
    COMPARE("", cudaMemcpy3DBatchAsync, 2, ops, 1, memory.stream);
    ops[1].dst.op.array = {memory.blocks, {4, 1, 0}};
    ops[1].src.op.ptr = {memory.device, 40, 8, {}};
    ops[1].extent = {8, 2, 1};
    COMPARE("to blocks", cudaMemcpy3DBatchAsync, 2, ops, 0, memory.stream);
    ops[0].src.op.ptr.rowLength = 8;
    COMPARE("short rows", cudaMemcpy3DBatchAsync, 1, ops, 0, memory.stream);
    ops[0].extent.width = 0;
    COMPARE("empty", cudaMemcpy3DBatchAsync, 1, ops, 0, memory.stream);
#endif
}

} // namespace

int main() {
    if (cudaSetDevice(0) != cudaSuccess) {
        std::puts("skipped: there is no GPU");
        return 77;
    }
    allocate();
    planes();
    volumes();
    batches();
    std::printf("%d failed\n", failures);
    return failures != 0 ? 1 : 0;
}
