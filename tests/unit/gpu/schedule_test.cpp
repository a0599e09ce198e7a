// The schedule, by tables: transfers and a device in, steps out. No driver is involved.
#include "gpu/schedule.hpp"

#include "core/error.hpp"
#include "core/simplify.hpp"

#include "support/process.h"

#include <array>
#include <string>

namespace {

using namespace pitchcopy;
using namespace pitchcopy::gpu;

constexpr pc_kind device = PC_KIND_DEVICE, pinned = PC_KIND_PINNED, pageable = PC_KIND_PAGEABLE;
constexpr uint32_t async = PC_FLAG_ASYNC, deferred = PC_FLAG_ASYNC | PC_FLAG_DEFERRED;

const DeviceProfile h200 = profile_from({132, INT32_MAX, 9, 3201000, 6144, false, false});
// A laptop's Turing card, on eight lanes of PCIe 3.
const DeviceProfile laptop = profile_from({14, INT32_MAX, 7, 6001000, 128, false, false});

Side side_at(uint64_t address, pc_kind kind, int64_t pitch) {
    Side side{};
    side.address = address;
    side.stride[0] = pitch;
    if (kind != pageable)
        side.place = {kind, PC_ACCESS_READ | PC_ACCESS_WRITE, 0, 0, 0, UINT64_MAX, 1, {}};
    return side;
}

Transfer rows_of(uint64_t width, uint64_t rows, pc_kind from, int64_t src_pitch, pc_kind to,
                 int64_t dst_pitch) {
    Transfer transfer{PC_FORM_ND,
                      1,
                      width,
                      {rows},
                      1,
                      side_at(uint64_t{1} << 44, to, dst_pitch),
                      side_at(uint64_t{1} << 45, from, src_pitch),
                      nullptr};
    simplify(transfer);
    return transfer;
}

Transfer flat(uint64_t bytes, pc_kind from, pc_kind to) {
    return rows_of(bytes, 1, from, 0, to, 0);
}

Transfer sparse_upload(uint64_t rows) {
    return rows_of(8, rows, pinned, 64, device, 8);
}

RouteInputs on(const DeviceProfile &profile, uint32_t flags = async) noexcept {
    return {.device = &profile, .flags = flags, .cpus = 16};
}

template <class Change>
RouteInputs with(RouteInputs inputs, Change change) noexcept {
    change(inputs);
    return inputs;
}

const RouteInputs captured = with(on(h200), [](RouteInputs &it) { it.capturing = true; });
const RouteInputs unloaded = with(on(h200), [](RouteInputs &it) { it.no_kernels = "none"; });
const RouteInputs ringless = with(on(h200), [](RouteInputs &it) { it.has_ring = false; });

TEST(profiles_come_from_the_drivers_attributes) {
    EXPECT(h200.interconnect_bytes_per_ns == 52 && laptop.interconnect_bytes_per_ns == 6.5);
    EXPECT(h200.memory_bytes_per_ns > 4000 && h200.memory_bytes_per_ns < 4800);
    EXPECT(laptop.memory_bytes_per_ns > 150 && laptop.memory_bytes_per_ns < 192);
    const DeviceProfile unreported = profile_from({});
    EXPECT(unreported.multiprocessors == 1 && unreported.memory_bytes_per_ns > 0);
}

// A dense array of three axes into one that has them in reverse order.
Transfer reversed(int64_t element, int64_t first, int64_t middle, int64_t last,
                  pc_kind from = device) {
    Transfer transfer = flat(static_cast<uint64_t>(element), from, device);
    for (const auto &[extent, dst, src] :
         {std::array{first, last * middle, int64_t{1}}, std::array{middle, last, first},
          std::array{last, int64_t{1}, first * middle}}) {
        transfer.extent[transfer.rank] = static_cast<uint64_t>(extent);
        transfer.dst.stride[transfer.rank] = dst * element;
        transfer.src.stride[transfer.rank++] = src * element;
    }
    simplify(transfer);
    return transfer;
}

TEST(permutations_take_their_kernel) {
    const struct {
        const char *name;
        Transfer transfer;
        const char *body;
    } cases[] = {
        {"short axes", reversed(4, 7, 100000, 5), "permute"},
        {"a matrix of bytes", reversed(1, 8192, 1, 8192), "permute"},
        {"an odd matrix", reversed(4, 3001, 1, 4099), "permute"},
        {"past a descriptor's limit", reversed(2, 9, 1 << 23, 11), "permute"},
        {"an aligned matrix", reversed(4, 8192, 1, 8192), "tile"},
        {"RGB pixels to planes", reversed(1, 3, 1, 1 << 20), "tile"},
        {"RGB planes to pixels", reversed(1, 1 << 20, 1, 3), "tile"},
        {"RGBA pixels to planes", reversed(1, 4, 1, 1 << 20), "permute"},
        {"a small one", reversed(4, 181, 1, 181), "tile"},
        {"from pinned memory", reversed(4, 3001, 1, 4099, pinned), "tile"},
        {"wide rows", reversed(1024, 100, 1, 100), "vectorized"},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        EXPECT(is_single(each.transfer));
        for (const DeviceProfile *profile : {&h200, &laptop})
            EXPECT_TEXT(SingleLaunch(each.transfer, on(*profile)).body_name(), each.body);
        const RouteInputs capped = with(on(h200), [](RouteInputs &it) { it.max_blocks = 3; });
        EXPECT(SingleLaunch(each.transfer, capped).shape.blocks == 3);
    }
    // A tile's offsets would not fit in 32 bits.
    Transfer far_apart = reversed(4, 3001, 1, 99);
    far_apart.src.stride[0] = int64_t{1} << 30;
    EXPECT(!SingleLaunch(far_apart, on(h200)).permutes);
}

TEST(one_transfer_takes_its_route) {
    const auto one_cpu = [](RouteInputs &it) { it.cpus = 1; };
    const struct {
        const char *name;
        Transfer transfer;
        RouteInputs inputs;
        Route route;
    } cases[] = {
        {"within a device", flat(4 * KIB, device, device), on(h200), Route::kernel},
        {"with kernels forbidden", flat(4 * KIB, device, device),
         on(h200, async | PC_FLAG_NO_KERNELS), Route::engine},
        {"with kernels unloaded", flat(4 * KIB, device, device), unloaded, Route::engine},
        {"wide pinned rows", rows_of(4096, 4096, pinned, 8192, device, 4096), on(h200),
         Route::engine},
        {"the same on a laptop", rows_of(4096, 4096, pinned, 8192, device, 4096), on(laptop),
         Route::engine},
        {"dropping alpha", rows_of(3, MIB, pinned, 4, device, 3), on(h200), Route::kernel},
        {"sparse rows, blocking", sparse_upload(MIB), on(h200, 0), Route::staged},
        {"sparse rows, deferred", sparse_upload(MIB), on(h200, deferred), Route::staged},
        {"fewer, not worth waking threads", sparse_upload(32 * KIB), on(h200, 0), Route::kernel},
        {"which they are on a slow link", sparse_upload(32 * KIB), on(laptop, 0), Route::staged},
        {"one CPU loses to PCIe 5", sparse_upload(MIB), with(on(h200, 0), one_cpu), Route::kernel},
        {"and beats PCIe 3", sparse_upload(256 * KIB), with(on(laptop, 0), one_cpu), Route::staged},
        {"a small pageable upload", flat(16 * KIB, pageable, device), on(h200), Route::engine},
        {"one too short for workers", flat(MIB - 1, pageable, device), on(h200), Route::engine},
        {"in many wide rows", rows_of(256, 2048, pageable, 512, device, 256), on(h200),
         Route::engine},
        {"in many narrow ones", rows_of(32, 2048, pageable, 512, device, 32), on(h200),
         Route::staged},
        {"a large one", flat(MIB, pageable, device), on(h200), Route::staged},
        {"a small one, deferred", flat(16, pageable, device), on(h200, deferred), Route::staged},
        {"a small one, captured", flat(16, pageable, device), captured, Route::staged},
        {"host to host", flat(MIB, pinned, pageable), on(h200), Route::host},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        const SingleSchedule schedule(each.transfer, {}, each.inputs);
        if (schedule.step.route != each.route)
            FAIL("the route is %s: %s", name_of(schedule.step.route), schedule.step.reason);
        EXPECT(schedule.rewrite.kind == RewriteKind::none);
    }
}

TEST(a_plain_async_copy_of_device_or_pinned_memory_only_queues) {
    for (const DeviceProfile *profile : {&h200, &laptop}) {
        for (uint64_t width = 1; width <= 4096; width *= 4) {
            for (uint64_t rows = 2; rows <= 16 * MIB; rows *= 8) {
                const auto pitch = static_cast<int64_t>(width + 4096);
                for (const Transfer &transfer :
                     {rows_of(width, rows, pinned, pitch, device, pitch),
                      rows_of(width, rows, device, pitch, pinned, pitch)}) {
                    const MemoryAccess access;
                    const Schedule schedule({&transfer, 1}, {&access, 1}, on(*profile));
                    const Step &step = schedule.steps().front();
                    EXPECT(step.route == Route::kernel || step.route == Route::engine);
                    EXPECT(!step.sync_before && !step.sync_after && !step.uses_ring());
                }
            }
        }
    }
}

TEST(an_async_pageable_upload_waits_for_its_stream_from_256_kib) {
    for (const uint64_t bytes : {256 * KIB - 1, 256 * KIB, MIB - 1, MIB}) {
        const Transfer transfer = flat(bytes, pageable, device);
        EXPECT(SingleSchedule(transfer, {}, on(h200)).step.sync_before == (bytes >= 256 * KIB));
    }
}

TEST(staging_gets_its_buffer_chunks_and_threads) {
    const auto capped = [](RouteInputs &it) { it.max_host_threads = 3; };
    const auto two_cpus = [](RouteInputs &it) { it.cpus = 2; };
    const struct {
        const char *name;
        uint64_t bytes;
        RouteInputs inputs;
        Stager stager;
        unsigned slots, threads;
        bool kernels;
    } cases[] = {
        {"large", 96 * MIB, on(h200), Stager::calling_thread, 8, 16, true},
        {"too short to wake a worker", 512 * KIB, on(h200, deferred), Stager::stream_ordered, 4, 1,
         false},
        {"under the caller's cap", 96 * MIB, with(on(h200), capped), Stager::calling_thread, 8, 3,
         true},
        {"on two CPUs", 96 * MIB, with(on(laptop), two_cpus), Stager::calling_thread, 8, 2, true},
        {"deferred", 96 * MIB, on(h200, deferred), Stager::stream_ordered, 4, 16, false},
        {"captured", 96 * MIB, captured, Stager::captured, 1, 16, true},
        {"with no ring", 96 * MIB, ringless, Stager::unpinned, 1, 16, false},
        {"with no kernels", 96 * MIB, unloaded, Stager::calling_thread, 8, 16, false},
        {"of any size", 64 * GIB, on(h200), Stager::calling_thread, 8, 16, true},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        const Transfer transfer = flat(each.bytes, pageable, device);
        const MemoryAccess access;
        const Schedule schedule({&transfer, 1}, {&access, 1}, each.inputs);
        const StagingPlan &plan = schedule.steps().front().staging;
        EXPECT(plan.stager == each.stager && plan.slots == each.slots);
        EXPECT(plan.threads == each.threads && plan.uses_kernels() == each.kernels);
        EXPECT(plan.slots * plan.slot_bytes <= ring_bytes && schedule.tables().empty());

        const Packing packing({&transfer, 1}, plan.order);
        uint64_t chunks = 0, bytes = 0;
        for (Chunk chunk; !packing.is_last(chunk); ++chunks, bytes += chunk.bytes) {
            chunk = packing.chunk_after(chunk, plan.chunk_sizes);
            EXPECT(chunk.bytes <= plan.slot_bytes);
        }
        EXPECT(bytes == each.bytes);
        EXPECT(schedule.driver_calls() == (each.inputs.capturing ? 2 : 1) * chunks);
    }
}

TEST(a_short_staged_copy_runs_on_its_calling_thread_alone) {
    const Transfer download = flat(512 * KIB, device, pageable);
    const SingleSchedule schedule(download, {}, on(h200));
    const StagingPlan &plan = schedule.step.staging;
    EXPECT(schedule.step.route == Route::staged && plan.stager == Stager::calling_thread);
    EXPECT(plan.slots == 8 && plan.threads == 1 && plan.uses_kernels());
}

TEST(a_download_gets_workers_sooner_than_an_upload) {
    const auto threads_for = [](const Transfer &transfer) {
        return SingleSchedule(transfer, {}, on(h200, deferred)).step.staging.threads;
    };
    assert_int_equal(threads_for(flat(768 * KIB, device, pageable)), 16);
    assert_int_equal(threads_for(flat(768 * KIB, pageable, device)), 1);
}

TEST(staging_streams_its_stores_where_the_cache_would_not_help) {
    using host::Stores;
    const struct {
        const char *name;
        Transfer transfer;
        RouteInputs inputs;
        Stores stores;
    } cases[] = {
        {"a short upload", rows_of(1000, 500, pageable, 1024, device, 1024), on(h200),
         Stores::streaming},
        {"a longer one", flat(16 * MIB, pageable, device), on(h200), Stores::cached},
        {"by the copy engine", flat(16 * MIB, pageable, device), unloaded, Stores::streaming},
        {"longer still", flat(96 * MIB, pageable, device), unloaded, Stores::cached},
        {"through a pageable buffer", flat(2 * MIB, pageable, device), ringless, Stores::cached},
        {"a short download", flat(4 * MIB, device, pageable), on(h200), Stores::cached},
        {"a long one", flat(96 * MIB, device, pageable), on(h200), Stores::streaming},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        const SingleSchedule schedule(each.transfer, {}, each.inputs);
        EXPECT(schedule.step.route == Route::staged && schedule.step.staging.stores == each.stores);
    }
}

TEST(a_launch_fits_its_device_and_its_cap) {
    const auto four_blocks = [](RouteInputs &it) { it.max_blocks = 4; };
    const Transfer gathered = rows_of(48, MIB, pinned, 48, device, 64);
    const Transfer within = rows_of(48, MIB, device, 48, device, 64);
    const struct {
        const char *name;
        const Transfer &transfer;
        RouteInputs inputs;
        uint32_t blocks, threads;
    } cases[] = {
        {"a block for each task", within, on(h200), 6144, 256},
        {"over PCIe, two for each multiprocessor", gathered, on(h200), 264, 256},
        {"of which a laptop has fewer", gathered, on(laptop), 28, 256},
        {"few blocks are wide", gathered, with(on(h200), four_blocks), 4, 1024},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        const SingleSchedule schedule(each.transfer, {}, each.inputs);
        EXPECT(schedule.step.route == Route::kernel);
        assert_int_equal(schedule.step.single->shape.blocks, each.blocks);
        assert_int_equal(schedule.step.single->shape.threads, each.threads);
    }
}

std::string routes_of(const Schedule &schedule) {
    std::string names;
    for (const Step &step : schedule.steps())
        names += std::string(name_of(step.route)) + std::to_string(step.transfers.size()) + " ";
    return names;
}

TEST(a_job_has_a_step_for_each_route) {
    const std::vector transfers{flat(KIB, pageable, device), flat(KIB, device, device),
                                flat(KIB, pinned, device),   flat(KIB, pageable, pinned),
                                flat(KIB, pageable, device), flat(KIB, device, device)};
    std::vector<MemoryAccess> access(transfers.size());
    assert_string_equal(routes_of(Schedule(transfers, access, on(h200))).c_str(),
                        "host1 kernel3 staged2 ");
    assert_string_equal(routes_of(Schedule(transfers, access, unloaded)).c_str(),
                        "host1 engine3 staged2 ");
    access.back().out_of_reach = "elsewhere";
    const Schedule schedule(transfers, access, on(h200));
    assert_string_equal(routes_of(schedule).c_str(), "host1 kernel2 engine1 staged2 ");
    EXPECT(schedule.driver_calls() == 3 && !schedule.needs_tables_on_device());
}

TEST(buffers_that_share_host_indices_share_them_in_the_table) {
    const std::vector<uint64_t> offsets(2000, 4096);
    Transfer layer = flat(1024, pinned, device);
    layer.count = offsets.size();
    layer.dst.offsets = layer.src.offsets = offsets.data();
    const std::vector layers(60, layer);
    const Schedule schedule(layers, std::vector<MemoryAccess>(layers.size()), on(h200));
    EXPECT(schedule.driver_calls() == 1 && schedule.needs_tables_on_device());
    EXPECT(schedule.tables().size() < 2 * offsets.size() * sizeof(kernels::Offsets));
}

TEST(device_indices_take_one_launch_or_a_rewrite) {
    const struct {
        const char *name;
        pc_kind from, to;
        uint64_t block_bytes, buffers, pairs;
        RouteInputs inputs;
        RewriteKind rewrite;
        uint64_t launches;
    } cases[] = {
        {"a model's layers", pinned, device, 1024, 160, 5000, on(h200), RewriteKind::none, 1},
        {"captured", pinned, device, 1024, 160, 5000, captured, RewriteKind::none, 1},
        {"between pinned buffers", pinned, pinned, 1024, 1, 10, on(h200), RewriteKind::none, 1},
        {"more buffers than an argument holds", device, device, 16, 500, 9, on(h200),
         RewriteKind::none, 3},
        {"more words than 31 bits count", device, device, GIB, 1, 64, on(h200), RewriteKind::none,
         3},
        {"a block of 2 GiB", device, device, 2 * GIB, 1, 2, on(h200), RewriteKind::none, 2},
        {"pageable", pageable, device, 1024, 2, 10, on(h200), RewriteKind::download_indices, 0},
        {"pageable, captured", pageable, device, 1024, 2, 10, captured, RewriteKind::pinned_scratch,
         0},
        {"no kernels", device, device, 1024, 2, 10, unloaded, RewriteKind::download_indices, 0},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        pc_indexing indexing{};
        indexing.count = each.pairs;
        indexing.dst = indexing.src = {
            4096, 8, 0, static_cast<int64_t>(each.block_bytes), 10000, side_at(0, device, 0).place};
        Transfer buffer = flat(each.block_bytes, each.from, each.to);
        buffer.indexing = &indexing;
        const std::vector buffers(each.buffers, buffer);
        const Schedule schedule(buffers, std::vector<MemoryAccess>(buffers.size()), each.inputs);
        EXPECT(schedule.rewrite().kind == each.rewrite && schedule.steps().size() == 1);
        assert_int_equal(schedule.driver_calls(), each.launches);
        assert_int_equal(schedule.steps().front().indexed.size(), each.launches);
    }
}

TEST(with_no_kernels_a_mirror_goes_through_the_host_or_is_refused) {
    const auto blocking = [](RouteInputs &it) { it.flags = 0; };
    const struct {
        const char *name;
        uint64_t pixels;
        RouteInputs inputs;
        RewriteKind rewrite;
        pc_status status;
    } cases[] = {
        {"async, it only queues while it can", MIB, unloaded, RewriteKind::none, PC_OK},
        {"past the limit", MIB + 1, unloaded, RewriteKind::pageable_scratch, PC_OK},
        {"blocking, as soon as that is quicker", 1000, with(unloaded, blocking),
         RewriteKind::pageable_scratch, PC_OK},
        {"but not for a few", 20, with(unloaded, blocking), RewriteKind::none, PC_OK},
        {"the copy engines alone were asked for", MIB + 1, on(h200, PC_FLAG_NO_KERNELS),
         RewriteKind::none, PC_ERR_NOT_SUPPORTED},
    };
    for (const auto &each : cases) {
        note("%s", each.name);
        const Transfer mirror = rows_of(3, each.pixels, device, -3, device, 3);
        const SingleSchedule schedule(mirror, {}, each.inputs);
        EXPECT(schedule.rewrite.kind == each.rewrite);
        if (each.rewrite == RewriteKind::none) {
            const auto check = [&] { check_driver_calls(schedule.step.driver_calls, false); };
            EXPECT(guarded(nullptr, check) == each.status);
        }
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(profiles_come_from_the_drivers_attributes),
        cmocka_unit_test(permutations_take_their_kernel),
        cmocka_unit_test(one_transfer_takes_its_route),
        cmocka_unit_test(a_plain_async_copy_of_device_or_pinned_memory_only_queues),
        cmocka_unit_test(an_async_pageable_upload_waits_for_its_stream_from_256_kib),
        cmocka_unit_test(staging_gets_its_buffer_chunks_and_threads),
        cmocka_unit_test(a_short_staged_copy_runs_on_its_calling_thread_alone),
        cmocka_unit_test(a_download_gets_workers_sooner_than_an_upload),
        cmocka_unit_test(staging_streams_its_stores_where_the_cache_would_not_help),
        cmocka_unit_test(a_launch_fits_its_device_and_its_cap),
        cmocka_unit_test(a_job_has_a_step_for_each_route),
        cmocka_unit_test(buffers_that_share_host_indices_share_them_in_the_table),
        cmocka_unit_test(device_indices_take_one_launch_or_a_rewrite),
        cmocka_unit_test(with_no_kernels_a_mirror_goes_through_the_host_or_is_refused),
    };
    return RUN_TESTS(tests);
}
