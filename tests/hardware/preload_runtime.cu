// A program on NVIDIA's static runtime, which preload_programs.py runs with and without the
// preload. It prints results and checksums. A copy that waits when it should not makes it hang.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#define CHECK(call) check(call, #call)

namespace {

using Words = std::vector<uint32_t>;
constexpr size_t count = 4 << 20, bytes = count * sizeof(uint32_t);

void check(cudaError_t result, const char *call) {
    if (result != cudaSuccess) {
        std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorName(result));
        std::exit(1);
    }
}

__global__ void scramble(uint32_t *words) {
    uint32_t &word = words[blockIdx.x * blockDim.x + threadIdx.x];
    word = word * 2654435761U + 1;
}

__global__ void spin_until_set(const volatile uint32_t *word) {
    while (*word == 0) {
    }
}

void print_checksum(const char *name, const Words &words) {
    const auto add = [](uint64_t sum, uint32_t word) { return sum * 1000003 + word; };
    std::printf("%s: %lx\n", name, std::accumulate(words.begin(), words.end(), uint64_t{0}, add));
    std::fflush(stdout);
}

uint32_t *device_words() {
    uint32_t *words = nullptr;
    CHECK(cudaMalloc(&words, bytes));
    CHECK(cudaMemset(words, 0, bytes));
    CHECK(cudaDeviceSynchronize());
    return words;
}

cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

// The process's first copies, beside a kernel that fills the GPU and waits for one of them.
void beside_a_waiting_kernel(Words &host) {
    uint32_t *words = device_words();
    cudaDeviceProp device{};
    CHECK(cudaGetDeviceProperties(&device, 0));
    const cudaStream_t busy = new_stream(), stream = new_stream();
    const int blocks = device.multiProcessorCount * (device.maxThreadsPerMultiProcessor / 256);
    spin_until_set<<<blocks, 256, 0, busy>>>(words + count - 1);
    CHECK(cudaMemcpyAsync(host.data(), words, bytes / 2, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaMemcpyAsync(words, host.data(), bytes, cudaMemcpyHostToDevice, stream));
    CHECK(cudaDeviceSynchronize());
    print_checksum("beside a waiting kernel", host);
    std::iota(host.begin(), host.end(), 1);
}

void between_kernels(Words &host) {
    uint32_t *words = device_words(), *packed = device_words();
    CHECK(cudaMemcpy(words, host.data(), bytes, cudaMemcpyHostToDevice));
    scramble<<<count / 256, 256>>>(words);
    CHECK(cudaMemcpy2D(packed, 3, words, 4, 3, count, cudaMemcpyDeviceToDevice));
    scramble<<<count / 256, 256>>>(packed);
    cudaMemcpy3DParms box{};
    box.srcPtr = make_cudaPitchedPtr(packed, 1024, 1024, 128);
    box.dstPtr = make_cudaPitchedPtr(host.data(), 1000, 1000, 120);
    box.srcPos = make_cudaPos(5, 3, 1);
    box.extent = make_cudaExtent(900, 110, 100);
    box.kind = cudaMemcpyDeviceToHost;
    CHECK(cudaMemcpy3D(&box));
    print_checksum("between kernels", host);
    std::printf("past the end: %d\n", cudaMemcpy(words + 1, host.data(), bytes, cudaMemcpyDefault));
    std::printf("last error: %d\n", cudaGetLastError());
}

void in_a_graph(Words &host) {
    uint32_t *words = device_words(), *packed = device_words();
    const cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemcpy2DAsync(packed, 3, words, 4, 3, count, cudaMemcpyDefault, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    cudaGraphNode_t node = nullptr;
    size_t nodes = 1;
    cudaGraphNodeType type{};
    CHECK(cudaGraphGetNodes(graph, &node, &nodes));
    CHECK(cudaGraphNodeGetType(node, &type));
    std::printf("captured node: %d\n", type);
    cudaGraphExec_t exec = nullptr;
    CHECK(cudaGraphInstantiate(&exec, graph, 0));
    CHECK(cudaMemcpyAsync(words, host.data(), bytes, cudaMemcpyDefault, stream));
    CHECK(cudaGraphLaunch(exec, stream));
    CHECK(cudaMemcpyAsync(host.data(), packed, bytes, cudaMemcpyDefault, stream));
    print_checksum("in a graph", host);
}

void after_a_fault(Words &host) {
    uint32_t *words = device_words();
    scramble<<<1, 1>>>(nullptr);
    std::printf("download: %d\n", cudaMemcpy(host.data(), words, bytes, cudaMemcpyDeviceToHost));
    std::printf("upload: %d\n", cudaMemcpy(words, host.data(), bytes, cudaMemcpyHostToDevice));
    std::printf("last error: %d\n", cudaGetLastError());
}

} // namespace

int main() {
    Words host(count);
    std::iota(host.begin(), host.end(), 1);
    beside_a_waiting_kernel(host);
    between_kernels(host);
    in_a_graph(host);
    CHECK(cudaDeviceReset());
    between_kernels(host);
    after_a_fault(host);
}
