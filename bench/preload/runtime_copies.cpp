// Times copies through the CUDA runtime alone, for compare.py to run with and without the preload.
// Each line is a group, a name and the median microseconds, separated by tabs. After each, the
// program waits for a line on standard input, or for its end.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <limits>
#include <random>
#include <thread>
#include <vector>

namespace {

constexpr size_t KiB = 1 << 10, MiB = 1 << 20;
constexpr size_t buffer_bytes = 272 * MiB;

enum Memory { pageable, pinned, device };

struct Side {
    Memory memory;
    size_t pitch;
};

struct Case {
    const char *group, *name;
    size_t width, height;
    Side src, dst;
    int calls = 1; // in one timed job
};

constexpr size_t pixels_4k = size_t{3840} * 2160;

const Case cases[] = {
    {"slow", "cudaMemcpy up, 4 MiB", 4 * MiB, 1, {pageable, 0}, {device, 0}},
    {"slow", "cudaMemcpy down, 4 MiB", 4 * MiB, 1, {device, 0}, {pageable, 0}},
    {"slow", "cudaMemcpy up, 256 MiB", 256 * MiB, 1, {pageable, 0}, {device, 0}},
    {"slow", "cudaMemcpy down, 256 MiB", 256 * MiB, 1, {device, 0}, {pageable, 0}},
    {"slow", "pitched 4K frame up", 15360, 2160, {pageable, 15360}, {device, 16384}},
    {"slow", "pitched 4K frame down", 15360, 2160, {device, 16384}, {pageable, 15360}},
    {"slow", "larger halo on the device", 8, 262144, {device, 1024}, {device, 8}},
    {"slow", "halo on the device", 24, 65536, {device, 2096}, {device, 24}},
    {"slow", "halo to pageable", 24, 65536, {device, 2096}, {pageable, 24}},
    {"slow", "halo from pageable", 24, 65536, {pageable, 2096}, {device, 24}},
    {"slow", "column on the device", 4, 4 * MiB, {device, 64}, {device, 4}},
    {"slow", "column to pinned", 4, 4 * MiB, {device, 64}, {pinned, 4}},
    {"slow", "drop alpha on the device", 3, pixels_4k, {device, 4}, {device, 3}},
    {"slow", "drop alpha from pageable", 3, pixels_4k, {pageable, 4}, {device, 3}},
    {"alone", "1,000 of 64 bytes up", 64, 1, {pageable, 0}, {device, 0}, 1000},
    {"alone", "1,000 of 64 bytes down", 64, 1, {device, 0}, {pageable, 0}, 1000},
    {"alone", "1,000 tiles of 64 x 64 bytes", 64, 64, {device, 512}, {device, 64}, 1000},
    {"alone", "100 of 1 MiB from pinned", MiB, 1, {pinned, 0}, {device, 0}, 100},
    {"alone", "100 pinned images", 2 * KiB, 256, {pinned, 2 * KiB}, {device, 4 * KiB}, 100},
};

void check(cudaError_t result) {
    if (result != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
        std::exit(1);
    }
}

// One buffer of each kind of memory.
struct Buffers {
    void *of[3]{};

    Buffers() {
        of[pageable] = std::malloc(buffer_bytes);
        check(of[pageable] != nullptr ? cudaSuccess : cudaErrorMemoryAllocation);
        check(cudaMallocHost(&of[pinned], buffer_bytes));
        check(cudaMalloc(&of[device], buffer_bytes));
    }
};

// The program's usual call: blocking with pageable memory, and queued otherwise.
void copy_once(const Case &copy, void *dst, const void *src) {
    const bool blocks = copy.src.memory == pageable || copy.dst.memory == pageable;
    const cudaMemcpyKind kind = copy.src.memory != device   ? cudaMemcpyHostToDevice
                                : copy.dst.memory != device ? cudaMemcpyDeviceToHost
                                                            : cudaMemcpyDeviceToDevice;
    const size_t width = copy.width, height = copy.height;
    if (height == 1)
        check(blocks ? cudaMemcpy(dst, src, width, kind) : cudaMemcpyAsync(dst, src, width, kind));
    else if (blocks)
        check(cudaMemcpy2D(dst, copy.dst.pitch, src, copy.src.pitch, width, height, kind));
    else
        check(cudaMemcpy2DAsync(dst, copy.dst.pitch, src, copy.src.pitch, width, height, kind));
}

// With a pause before each job, as in a program that computes between its copies.
double median_microseconds(const Case &copy, void *dst, const void *src) {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::milliseconds(150);
    std::vector<double> times;
    while (times.size() < 5 || Clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        const auto start = Clock::now();
        for (int call = 0; call < copy.calls; ++call)
            copy_once(copy, dst, src);
        check(cudaDeviceSynchronize());
        times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

bool rows_are_equal(const Case &copy, const void *dst, const void *src) {
    for (size_t row = 0; row < copy.height; ++row) {
        if (std::memcmp(static_cast<const char *>(dst) + row * copy.dst.pitch,
                        static_cast<const char *>(src) + row * copy.src.pitch, copy.width) != 0)
            return false;
    }
    return true;
}

} // namespace

int main() {
    static const Buffers sources, targets;
    std::generate_n(static_cast<uint64_t *>(sources.of[pinned]), buffer_bytes / 8,
                    std::mt19937_64());
    std::memcpy(sources.of[pageable], sources.of[pinned], buffer_bytes);
    check(cudaMemcpy(sources.of[device], sources.of[pinned], buffer_bytes, cudaMemcpyDefault));

    for (const Case &copy : cases) {
        void *dst = targets.of[copy.dst.memory];
        const size_t span = (copy.height - 1) * copy.dst.pitch + copy.width;
        if (copy.dst.memory == device)
            check(cudaMemset(dst, 0, span));
        else
            std::memset(dst, 0, span);
        const double time = median_microseconds(copy, dst, sources.of[copy.src.memory]);
        if (copy.dst.memory == device) {
            check(cudaMemcpy(targets.of[pinned], dst, span, cudaMemcpyDefault));
            dst = targets.of[pinned];
        }
        if (!rows_are_equal(copy, dst, sources.of[pinned])) {
            std::fprintf(stderr, "%s: wrong bytes\n", copy.name);
            return 1;
        }
        std::printf("%s\t%s\t%.1f\n", copy.group, copy.name, time);
        std::fflush(stdout);
        std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
}
