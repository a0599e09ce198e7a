// Times the check for overlap between a plan's copies, and prints CSV. It needs no GPU.
//
// pc_plan_explain checks a plan and copies nothing, so the addresses need no memory behind them.
// The check's time is that of the first explanation, less the same with PC_PLAN_DISJOINT.
#include <pitchcopy.h>

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include <sys/mman.h>

namespace {

constexpr uint64_t buffer_bytes = uint64_t{1} << 38;
constexpr int repeats = 5;

struct Axis {
    uint64_t extent, dst, src;
};

struct Copies {
    pc_memcpynd_params params;
    std::vector<uint64_t> dst, src; // offsets in one range, whose upper half is a second buffer
};

pc_memcpynd_params shape(uint64_t row_bytes, std::initializer_list<Axis> axes) {
    pc_memcpynd_params params{};
    params.struct_size = sizeof params;
    params.element_size = row_bytes;
    params.dst_size = params.src_size = 2 * buffer_bytes;
    params.dst_memory = params.src_memory = PC_MEMORY_HOST;
    for (const Axis &axis : axes) {
        params.extent[params.rank] = axis.extent;
        params.dst_stride[params.rank] = static_cast<int64_t>(axis.dst);
        params.src_stride[params.rank++] = static_cast<int64_t>(axis.src);
    }
    return params;
}

template <class Offset>
std::vector<uint64_t> in_order(uint64_t count, Offset offset) {
    std::vector<uint64_t> offsets(count);
    std::iota(offsets.begin(), offsets.end(), 0);
    std::transform(offsets.begin(), offsets.end(), offsets.begin(), offset);
    return offsets;
}

std::vector<uint64_t> spaced(uint64_t count, uint64_t first, uint64_t spacing) {
    return in_order(count, [&](uint64_t copy) { return first + copy * spacing; });
}

std::vector<uint64_t> shuffled(std::vector<uint64_t> offsets) {
    std::shuffle(offsets.begin(), offsets.end(), std::mt19937_64(1));
    return offsets;
}

Copies columns(uint64_t count) {
    return {shape(4, {{64, 4 * count, 4}}), shuffled(spaced(count, 0, 4)),
            spaced(count, buffer_bytes, 256)};
}

Copies pages_packed(uint64_t count) {
    return {shape(32768, {{2, 32768, count * 32768}}), spaced(count, 0, 65536),
            shuffled(spaced(count, buffer_bytes, 32768))};
}

Copies pages_scattered(uint64_t count) {
    return {shape(32768, {{2, count * 32768, 32768}}), shuffled(spaced(count, 0, 32768)),
            spaced(count, buffer_bytes, 65536)};
}

Copies tiles_on_a_grid(uint64_t count) {
    const auto tile = [](uint64_t copy) { return copy / 128 * 32 * 16384 + copy % 128 * 128; };
    return {shape(128, {{32, 16384, 128}}), shuffled(in_order(count, tile)),
            spaced(count, buffer_bytes, 4096)};
}

// Boxes of side 8, off any grid, each written beside the one that it reads.
Copies boxes_in_one_buffer(uint64_t count, uint64_t across, uint64_t depth) {
    const uint64_t pitch = 32 * across;
    const uint64_t slice = pitch * (16 * across + 16);
    std::mt19937_64 random(2);
    const auto box = [&](uint64_t copy) {
        const uint64_t x = copy % across;
        const uint64_t y = copy / across % across * 16 + x * 7 % 16 + random() % 8;
        const uint64_t z = depth == 1 ? 0 : copy / across / across * 16 + x % 16 + random() % 8;
        return z * slice + y * pitch + x * 32 + random() % 8;
    };
    std::vector<uint64_t> dst = shuffled(in_order(count, box));
    std::vector<uint64_t> src = in_order(count, [&](uint64_t copy) { return dst[copy] + 16; });
    return {shape(8, {{8, pitch, pitch}, {depth, slice, slice}}), std::move(dst), std::move(src)};
}

Copies tiles_in_one_image(uint64_t count) {
    return boxes_in_one_buffer(count, std::lround(std::sqrt(count)) + 1, 1);
}

Copies boxes_in_one_volume(uint64_t count) {
    return boxes_in_one_buffer(count, std::lround(std::cbrt(count)), 8);
}

// A matrix's left columns are written from windows that slide along its right half.
Copies sources_that_overlap(uint64_t count) {
    const uint64_t pitch = 3 * count;
    return {shape(1, {{64, pitch, count / 64}, {64, 64 * pitch, pitch}}),
            shuffled(spaced(count, 0, 1)), spaced(count, count, 1)};
}

// The thread's own time, page faults included: the check never waits, and other load is left out.
double microseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
}

void must(pc_status status, const pc_error &error) {
    if (status != PC_OK)
        throw std::runtime_error(error.message);
}

void add(pc_plan *plan, void *memory, const Copies &copies, bool indexed) {
    pc_error error;
    pc_memcpynd_params params = copies.params;
    if (indexed)
        return must(pc_plan_add_indexed(plan, memory, memory, &params, copies.dst.data(),
                                        copies.src.data(), copies.dst.size(), &error),
                    error);
    for (size_t copy = 0; copy < copies.dst.size(); ++copy) {
        params.dst_offset = copies.dst[copy];
        params.src_offset = copies.src[copy];
        must(pc_plan_addnd(plan, memory, memory, &params, &error), error);
    }
}

double least_microseconds_to_explain(void *memory, const Copies &copies, bool indexed,
                                     uint32_t flags) {
    pc_error error;
    pc_plan *plan = nullptr;
    must(pc_plan_create(&plan, flags, &error), error);
    const std::unique_ptr<pc_plan, void (*)(pc_plan *)> owner(plan, pc_plan_destroy);
    double least = INFINITY;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        pc_plan_clear(plan);
        add(plan, memory, copies, indexed);
        char text[256];
        const double start = microseconds();
        must(pc_plan_explain(plan, nullptr, text, sizeof text, &error), error);
        least = std::min(least, microseconds() - start);
    }
    return least;
}

void time_layout(void *memory, const char *name, Copies (*layout)(uint64_t), bool indexed) {
    for (const uint64_t count : {10'000, 100'000, 1'000'000}) {
        const Copies copies = layout(count);
        const double check =
            least_microseconds_to_explain(memory, copies, indexed, 0) -
            least_microseconds_to_explain(memory, copies, indexed, PC_PLAN_DISJOINT);
        std::printf("%s,%s,%" PRIu64 ",%.1f,%.1f\n", name, indexed ? "indexed" : "singly", count,
                    check, 1e3 * check / static_cast<double>(count));
        std::fflush(stdout);
    }
}

} // namespace

int main() try {
    void *memory = mmap(nullptr, 2 * buffer_bytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        throw std::runtime_error("cannot reserve 512 GiB of addresses");
    std::puts("layout,added,copies,check_us,ns_per_copy");
    time_layout(memory, "columns", columns, false);
    time_layout(memory, "columns", columns, true);
    time_layout(memory, "pages_packed", pages_packed, true);
    time_layout(memory, "pages_scattered", pages_scattered, true);
    time_layout(memory, "tiles_on_a_grid", tiles_on_a_grid, true);
    time_layout(memory, "tiles_in_one_image", tiles_in_one_image, true);
    time_layout(memory, "boxes_in_one_volume", boxes_in_one_volume, true);
    time_layout(memory, "sources_that_overlap", sources_that_overlap, true);
    return 0;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
}
