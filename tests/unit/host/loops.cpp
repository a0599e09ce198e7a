// The loops of every instruction set that this CPU has, with both kinds of store.
#include "backends/host/loops.hpp"
#include "backends/host/loop_set.hpp"
#include "backends/host/permute.hpp"
#include "trial.hpp"

#include "support/process.h"
#include "support/random.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

using namespace pitchcopy::host;

namespace {

template <class Body>
void for_each_way(Body body) {
    for (unsigned rank = 0; const LoopSet *loops = supported_loops(rank); ++rank)
        for (const Stores stores : {Stores::cached, Stores::streaming})
            body(stores, *loops);
}

void try_shape(const Transfer &shape, size_t copies = 1) {
    Trial trial(shape, copies);
    char shape_text[sizeof thread_note];
    std::snprintf(shape_text, sizeof shape_text, "%s", thread_note);
    for_each_way([&](Stores stores, const LoopSet &loops) {
        note("%s, %s, %s", shape_text, loops.name,
             stores == Stores::cached ? "cached" : "streaming");
        copy_here(trial.transfer(), stores, loops);
        trial.check();
        trial.reset();
    });
}

TEST(every_width_packs_and_unpacks) {
    for (ptrdiff_t width = 1; width <= 330; ++width) {
        const size_t rows = random_between(40, 50) + 3000 / width;
        const ptrdiff_t pitch = width + static_cast<ptrdiff_t>(random_magnitude(1, 100));
        try_shape(shape_of(width, {{rows, width, pitch}}));
        try_shape(shape_of(width, {{rows, pitch, width}}));
    }
}

TEST(every_small_stride_shuffles) {
    for (ptrdiff_t width = 1; width <= 9; ++width)
        for (ptrdiff_t src = -21; src <= 21; ++src)
            for (const ptrdiff_t dst : {width, width + 1, width + 7})
                try_shape(shape_of(width, {{random_between(128, 300), dst, src}}));
}

TEST(long_rows_and_fills) {
    for (const ptrdiff_t width : {1024, 2047, 2048, 4096, 4099, 4160, 9001}) {
        try_shape(shape_of(width, {}));
        try_shape(shape_of(width, {{7, width, width + 512}, {2, 7 * width, -9 * width}}));
        try_shape(shape_of(width, {{7, width + 64, width}}));
    }
    for (ptrdiff_t width = 1; width <= 17; ++width)
        try_shape(shape_of(width, {{30001 / size_t(width), width, 0}, {2, 30011, 40}}));
}

TEST(padded_slices_become_one_run) {
    for (const ptrdiff_t width : {3, 24, 100, 255})
        try_shape(shape_of(width, {{30, width, width + 5}, {120, 30 * width, 32 * (width + 5)}}));
}

TEST(transposes) {
    for (const ptrdiff_t width : {1, 2, 3, 4, 6, 8, 12, 16, 40, 63}) {
        for (int turn = 0; turn < 8; ++turn) {
            const size_t limit = width <= 4 ? 300 : 80;
            const size_t across = random_between(2, limit), down = random_magnitude(2, limit);
            try_shape(shape_of(width, {{across, width, steps(down, one_in(4) ? -width : width)},
                                       {down, steps(across, width), one_in(4) ? -width : width}}));
        }
        try_shape(shape_of(width, {{256, width, 128 * width}, {128, 256 * width, width}}));
    }
}

// Every pairing of a short or long axis on each side picks other vector loads and stores.
TEST(permutations_reach_every_size_of_vector) {
    for (const ptrdiff_t width : {1, 2, 4, 8}) {
        for (const size_t down : {2, 3, 5, 9, 17, 70}) {
            for (const size_t across : {2, 3, 5, 9, 17, 70}) {
                const ptrdiff_t matrix = steps(down * across, width);
                const Transfer shape =
                    shape_of(width, {{down, width, steps(across, width)},
                                     {across, steps(down, width), width},
                                     {70000 / size_t(matrix) + 1, matrix, matrix}});
                try_shape(shape);
            }
        }
    }
}

TEST(random_permutations) {
    constexpr size_t widths[] = {1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 12, 16, 24, 40, 64, 100, 200};
    const size_t count = scaled(300, 300);
    size_t tiled = 0;
    for (size_t left = count; left > 0; --left) {
        const size_t copies = one_in(8) ? random_between(2, 5) : 1;
        const size_t bytes = random_magnitude(64 * KIB, 400 * KIB) / copies;
        Transfer shape = permuted_shape(RANDOM_PICK(widths), bytes);
        try_shape(shape, copies);
        shape.count = copies;
        tiled += is_permutation(shape) ? 1 : 0;
    }
    EXPECT(tiled >= count / 2);
}

TEST(planes_and_pixels) {
    for (const ptrdiff_t width : {1, 2, 4, 8}) {
        for (size_t channels = 2; channels <= 9; ++channels) {
            const size_t count = random_between(500, 4000);
            const ptrdiff_t pixel = steps(channels, width), plane = steps(count, width);
            for (const ptrdiff_t way : {1, -1}) {
                try_shape(shape_of(width, {{count, width, pixel}, {channels, plane, way * width}}));
                try_shape(shape_of(width, {{channels, width, way * plane}, {count, pixel, width}}));
                try_shape(
                    shape_of(width, {{channels, width, -width}, {count, pixel, way * pixel}}));
            }
        }
    }
}

TEST(random_shapes) {
    for (size_t left = scaled(1000, 1000); left > 0; --left) {
        const size_t copies = one_in(5) ? random_between(2, 12) : 1;
        try_shape(random_shape(random_magnitude(256, 64 * KIB) / copies), copies);
    }
}

// Each source page that holds rows lies between two that fault.
TEST(pages_without_rows_are_not_read) {
    const ptrdiff_t page = getpagesize();
    constexpr size_t slices = 4;
    auto *src = static_cast<char *>(
        mmap(nullptr, (2 * slices + 1) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT(src != MAP_FAILED);
    for (size_t slice = 0; slice < slices; ++slice) {
        EXPECT(mprotect(src + (2 * slice + 1) * page, page, PROT_READ | PROT_WRITE) == 0);
        std::memset(src + (2 * slice + 1) * page, 1, page);
    }
    for (const ptrdiff_t width : {1, 2, 3, 5, 12, 24, 100, 300}) {
        for (const ptrdiff_t stride : {width + 1, -width - 1}) {
            const size_t rows = (page - width) / (width + 1) + 1;
            const ptrdiff_t span = steps(rows - 1, width + 1);
            Transfer transfer =
                shape_of(width, {{rows, width, stride}, {slices, steps(rows, width), 2 * page}});
            for (const ptrdiff_t lowest : {page, 2 * page - width - span}) {
                transfer.src.address =
                    reinterpret_cast<uint64_t>(src + lowest + (stride < 0 ? span : 0));
                for_each_way([&](Stores stores, const LoopSet &loops) {
                    std::vector<char> dst(slices * rows * width);
                    transfer.dst.address = reinterpret_cast<uint64_t>(dst.data());
                    copy_here(transfer, stores, loops);
                    EXPECT(dst == std::vector<char>(dst.size(), 1));
                });
            }
        }
    }
    munmap(src, (2 * slices + 1) * page);
}

} // namespace

int main() {
    std::printf("instruction sets tested:");
    for (unsigned rank = 0; const LoopSet *loops = supported_loops(rank); ++rank)
        std::printf(" %s", loops->name);
    std::printf("\n");
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_width_packs_and_unpacks),
        cmocka_unit_test(every_small_stride_shuffles),
        cmocka_unit_test(long_rows_and_fills),
        cmocka_unit_test(padded_slices_become_one_run),
        cmocka_unit_test(transposes),
        cmocka_unit_test(permutations_reach_every_size_of_vector),
        cmocka_unit_test(random_permutations),
        cmocka_unit_test(planes_and_pixels),
        cmocka_unit_test(random_shapes),
        cmocka_unit_test(pages_without_rows_are_not_read),
    };
    return RUN_TESTS(tests);
}
