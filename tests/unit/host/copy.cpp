// How a job is measured, cut and shared among threads.
#include "backends/host/copy.hpp"
#include "backends/host/backend.hpp"
#include "backends/host/loop_set.hpp"
#include "backends/host/pieces.hpp"
#include "threads/cpus.hpp"
#include "trial.hpp"

#include "support/process.h"
#include "support/random.h"

#include <cstring>
#include <deque>
#include <string>

using namespace pitchcopy;
using namespace pitchcopy::host;
using threads::set_usable_cpus;

namespace {

void copy_with_threads(std::span<const Transfer> transfers) {
    copy(transfers, CopyStrategy{0, static_cast<unsigned>(random_between(2, 6)),
                                 one_in(2) ? Stores::cached : Stores::streaming});
}

void try_shape(const Transfer &shape, size_t copies = 1) {
    const Trial trial(shape, copies);
    copy_with_threads({&trial.transfer(), 1});
    trial.check();
}

TEST(traffic_counts_lines) {
    const Transfer column = shape_of(8, {{1000, 8, -4096}});
    EXPECT(traffic(column, column.dst) == 8000);
    EXPECT(traffic(column, column.src) == 64000);
    const Transfer turned = shape_of(4, {{64, 4, 256}, {64, 256, 4}});
    EXPECT(traffic(turned, turned.src) == 16 * KIB);
    const Transfer fill = shape_of(4, {{1024, 4, 0}});
    EXPECT(traffic(fill, fill.src) == 64);
}

TEST(threads_stay_within_every_cap) {
    set_usable_cpus(40);
    EXPECT(threads_for(64 * KIB - 1, GIB, 0) == 1);
    EXPECT(threads_for(64 * KIB, 4 * MIB, 0) > 1);
    EXPECT(threads_for(256 * KIB, 512 * KIB, 8) == 1);
    EXPECT(threads_for(GIB, GIB, 0) == 16);
    for (const unsigned cap : {1, 3, 24})
        EXPECT(threads_for(GIB, GIB, cap) == cap);
    EXPECT(threads_for(GIB, GIB, UINT32_MAX) == 40);
    set_usable_cpus(6);
    EXPECT(stores_for(MIB) == Stores::cached && stores_for(GIB) == Stores::streaming);
}

TEST(pieces_cover_a_transfer_once) {
    for (size_t left = scaled(200, 200); left > 0; --left) {
        const Trial trial(random_shape(random_magnitude(256, 32 * KIB)), random_magnitude(1, 5));
        const Pieces pieces(trial.transfer(), random_magnitude(64, 16 * KIB));
        uint64_t bytes = 0;
        for (uint64_t index = 0; index < pieces.count(); ++index) {
            copy_here(pieces[index], Stores::cached);
            bytes += total_bytes(pieces[index]);
        }
        EXPECT(bytes == total_bytes(trial.transfer()));
        trial.check();
    }
}

TEST(every_kind_of_job_is_cut_small) {
    Transfer indexed = shape_of(16, {});
    indexed.count = MIB;
    const Transfer turned = shape_of(4, {{8192, 4, 32768}, {8192, 32768, 4}});
    for (const Transfer &shape : {shape_of(GIB, {}), shape_of(3, {{MIB, 3, 4}}), indexed}) {
        const Pieces pieces(shape, 64 * KIB);
        EXPECT(weight(pieces[0]) > 32 * KIB && weight(pieces[0]) < 128 * KIB);
    }
    const Transfer tile = Pieces(turned, 64 * KIB)[0];
    EXPECT(total_bytes(tile) > 32 * KIB && total_bytes(tile) < 128 * KIB);
    EXPECT(tile.extent[0] >= 64 && tile.extent[1] >= 64);
}

TEST(one_transfer_is_shared) {
    try_shape(shape_of(MIB + 1, {}));
    try_shape(shape_of(5, {}), 30000);
    for (size_t left = scaled(40, 40); left > 0; --left)
        try_shape(random_shape(random_magnitude(KIB, 256 * KIB)), random_magnitude(1, 3));
}

TEST(permutations_are_cut_once_and_shared) {
    for (size_t left = scaled(30, 30); left > 0; --left) {
        const size_t copies = one_in(4) ? random_between(2, 9) : 1;
        const Trial trial(permuted_shape(random_magnitude(1, 20), 600 * KIB / copies), copies);
        const Pieces pieces(trial.transfer(), random_magnitude(16 * KIB, 256 * KIB));
        uint64_t bytes = 0;
        for (uint64_t index = 0; index < pieces.count(); ++index)
            bytes += total_bytes(pieces[index]);
        EXPECT(pieces.count() > 1 && bytes == total_bytes(trial.transfer()));
        copy_with_threads({&trial.transfer(), 1});
        trial.check();
    }
}

TEST(many_transfers_are_shared) {
    std::deque<Trial> trials;
    std::vector<Transfer> transfers;
    while (transfers.size() < 700) {
        const size_t bytes = one_in(100) ? 200 * KIB : random_magnitude(16, 2 * KIB);
        transfers.push_back(trials.emplace_back(random_shape(bytes)).transfer());
    }
    for (const size_t count : {700, 129, 128, 2}) {
        copy_with_threads({transfers.data(), count});
        for (size_t index = 0; index < count; ++index) {
            trials[index].check();
            trials[index].reset();
        }
    }
}

TEST(callers_share_the_workers) {
    const auto caller = [](size_t, void *) {
        for (size_t left = scaled(6, 6); left > 0; --left)
            try_shape(random_shape(128 * KIB));
    };
    in_threads(8, caller, nullptr);
}

// Writing back the old value of a byte between rows would undo the other thread's store.
TEST(bytes_between_rows_may_belong_to_another_thread) {
    constexpr size_t rows = 2048;
    static char pixels[4 * rows];
    const auto writer = [](size_t number, void *) {
        const ptrdiff_t width = number == 0 ? 3 : 1;
        char *first = pixels + 3 * number;
        std::vector<char> src(rows * width);
        Transfer transfer = shape_of(width, {{rows, 4, width}});
        transfer.dst.address = reinterpret_cast<uint64_t>(first);
        transfer.src.address = reinterpret_cast<uint64_t>(src.data());
        for (unsigned rank = 0; const LoopSet *loops = supported_loops(rank); ++rank) {
            for (char value = 1; value < 100; ++value) {
                std::memset(src.data(), value, src.size());
                copy_here(transfer, Stores::cached, *loops);
                for (size_t row = 0; row < rows; ++row)
                    EXPECT(first[4 * row] == value);
            }
        }
    };
    in_threads(2, writer, nullptr);
}

TEST(the_back_end_runs_logs_and_explains) {
    static std::string logged;
    static pc_services services{sizeof services, PC_VERSION, nullptr,
                                [](const Transfer *, const char *route, const char *reason) {
                                    logged = std::string(route) + ": " + reason;
                                }};
    pc_backend table{};
    EXPECT(init(PC_BACKEND_ABI + 1, &services, &table, &last_error) == PC_ERR_NOT_SUPPORTED);
    EXPECT_OK(init(PC_BACKEND_ABI, &services, &table, &last_error));

    const Trial trial(shape_of(1024, {{2048, 1024, 1040}}));
    pc_options options{};
    options.max_host_threads = 3;
    const pc_job job{sizeof job, sizeof(Transfer), &trial.transfer(), 1, &options, nullptr, 0};
    EXPECT_OK(table.run(&job, &last_error));
    trial.check();
    EXPECT_TEXT(logged.c_str(), "host: both sides are host memory; 3 threads");
    char text[256];
    EXPECT_OK(table.explain(&job, text, sizeof text, &last_error));
    EXPECT_TEXT(text, "1 copy, 2097152 bytes");
}

} // namespace

int main() {
    set_usable_cpus(6);
    const CMUnitTest tests[] = {
        cmocka_unit_test(traffic_counts_lines),
        cmocka_unit_test(threads_stay_within_every_cap),
        cmocka_unit_test(pieces_cover_a_transfer_once),
        cmocka_unit_test(every_kind_of_job_is_cut_small),
        cmocka_unit_test(one_transfer_is_shared),
        cmocka_unit_test(permutations_are_cut_once_and_shared),
        cmocka_unit_test(many_transfers_are_shared),
        cmocka_unit_test(callers_share_the_workers),
        cmocka_unit_test(bytes_between_rows_may_belong_to_another_thread),
        cmocka_unit_test(the_back_end_runs_logs_and_explains),
    };
    return RUN_TESTS(tests);
}
