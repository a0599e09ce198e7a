/* The header's table of when a call waits, shown behind a stream that is held up. */
#include "support/support.h"

static CUstream stream;

static bool on_host(memory_kind kind) {
    return kind == PINNED || kind == PAGEABLE;
}

static bool returns_once_queued(direction d) {
    return d.from != PAGEABLE && d.to != PAGEABLE && !(on_host(d.from) && on_host(d.to));
}

/* Earlier work on the stream rewrites both buffers, so a copy that overtakes it gets them wrong. */
static void check_behind_earlier_work(shape s, direction d, pc_options options, bool in_plan) {
    CUstream held = (CUstream)options.stream;
    const bool async = options.flags & PC_FLAG_ASYNC;
    trial t = trial_new(s, d.from, d.to);
    pc_plan *plan = in_plan ? trial_plan(&t) : NULL;
    refill earlier[] = {refill_new(&t.src), refill_new(&t.dst)};
    gate *g = gate_shut(held);
    refill_queue(&earlier[0], held);
    refill_queue(&earlier[1], held);

    const bool queued_only = async && returns_once_queued(d);
    if (!queued_only)
        gate_open_soon(g);
    trial_note(&t, &options);
    EXPECT_OK(in_plan ? pc_plan_run(plan, &options, &last_error) : trial_copy(&t, &options));

    if (queued_only) {
        EXPECT(!gate_is_open(g));
    } else if (async && !on_host(d.to)) {
        memset(t.src.data, 0xee, t.src.size);
    } else {
        EXPECT(gate_is_open(g));
        EXPECT_COPIED(&t);
    }
    gate_open(g);
    CU(cuStreamSynchronize, held);
    if (d.from == PAGEABLE)
        buffer_store(&t.src);
    EXPECT_COPIED(&t);

    gate_finish(g);
    pc_plan_destroy(plan);
    refill_free(&earlier[0]);
    refill_free(&earlier[1]);
    trial_free(&t);
}

static void check_every_direction(uint32_t flags, CUstream held, bool in_plan) {
    const shape shapes[] = {shape_2d(8, 100, 16, 8), shape_3d(2048, 4, 2, 4096, 2048),
                            shape_2d(1024, 600, 1024, 1536)};
    pc_options options = blocking_on(held);
    options.flags = flags;
    for (size_t i = 0; i < COUNT(shapes) * DIRECTIONS; i++) {
        const direction d = directions[i % DIRECTIONS];
        if (held || d.from != PAGEABLE || d.to != PAGEABLE)
            check_behind_earlier_work(shapes[i / DIRECTIONS], d, options, in_plan);
    }
}

TEST(a_blocking_copy_follows_earlier_work_and_has_landed_on_return) {
    check_every_direction(0, stream, false);
    check_every_direction(PC_FLAG_NO_KERNELS, stream, false);
}

TEST(an_async_copy_follows_earlier_work_and_is_done_with_pageable_memory_on_return) {
    check_every_direction(PC_FLAG_ASYNC, stream, false);
    check_every_direction(PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS, stream, false);
}

TEST(so_on_the_default_streams) {
    check_every_direction(0, NULL, false);
    check_every_direction(PC_FLAG_ASYNC, NULL, false);
    check_every_direction(PC_FLAG_ASYNC, CU_STREAM_PER_THREAD, false);
}

TEST(so_for_plans) {
    check_every_direction(0, stream, true);
    check_every_direction(PC_FLAG_ASYNC, stream, true);
}

TEST(so_for_managed_and_pool_memory) {
    static const direction others[] = {{POOL, POOL},      {PINNED, POOL},      {POOL, PAGEABLE},
                                       {MANAGED, DEVICE}, {MANAGED, PAGEABLE}, {DEVICE, MANAGED}};
    for (size_t i = 0; i < COUNT(others); i++)
        check_behind_earlier_work(shape_2d(64, 2000, 96, 64), others[i], blocking_on(stream),
                                  false);
    for (size_t i = 0; i < 3; i++)
        check_behind_earlier_work(shape_2d(64, 2000, 96, 64), others[i], async_on(stream), false);
}

TEST(so_for_very_sparse_pinned_memory) {
    const uint64_t rows = 256 * KIB + scaled(1, 256 * KIB);
    for (int async = 0; async < 2; async++) {
        const pc_options options = async ? async_on(stream) : blocking_on(stream);
        check_behind_earlier_work(shape_2d(4, rows, 64, 4), (direction){PINNED, DEVICE}, options,
                                  false);
        check_behind_earlier_work(shape_2d(4, rows, 4, 64), (direction){DEVICE, PINNED}, options,
                                  false);
    }
}

TEST(pageable_to_pageable_on_stream_0_waits_for_nothing) {
    const pc_options options = async_on(NULL);
    trial t = trial_new(shape_2d(100, 100, 128, 100), PAGEABLE, PAGEABLE);
    gate *g = gate_shut(NULL);
    EXPECT_OK(trial_copy(&t, &options));
    EXPECT_COPIED(&t);
    EXPECT(!gate_is_open(g));
    gate_finish(g);
    trial_free(&t);
}

TEST(async_uploads_in_a_row_each_keep_their_own_bytes) {
    enum { UPLOADS = 24 };
    const shape s = shape_2d(512, 700, 512, 640);
    const pc_options options = async_on(stream);
    buffer src = buffer_new(PAGEABLE, s.p2.src_size), dst[UPLOADS];
    for (size_t i = 0; i < UPLOADS; i++)
        dst[i] = buffer_new(DEVICE, s.p2.dst_size);
    gate *g = gate_shut(stream);
    gate_open_soon(g);
    for (size_t i = 0; i < UPLOADS; i++) {
        EXPECT_OK(shape_copy(dst[i].data, src.data, &s, &options));
        model_copy(dst[i].expected, src.expected, &s);
        buffer_scramble(&src);
    }
    gate_finish(g);
    for (size_t i = 0; i < UPLOADS; i++) {
        EXPECT_BUFFER(&dst[i]);
        buffer_free(&dst[i]);
    }
    buffer_free(&src);
}

static void write_source(void *pointer) {
    const buffer *source = pointer;
    memcpy(source->data, source->expected, source->size);
}

static void check_upload_behind_host_function(shape s, pc_options options) {
    trial t = trial_new(s, PAGEABLE, DEVICE);
    memset(t.src.data, 0xee, t.src.size);
    gate *g = gate_shut(stream);
    CU(cuLaunchHostFunc, stream, write_source, &t.src);
    gate_open_soon(g);
    trial_note(&t, &options);
    EXPECT_OK(trial_copy(&t, &options));
    gate_finish(g);
    EXPECT_COPIED(&t);
    trial_free(&t);
}

TEST(an_upload_sees_what_earlier_work_wrote_to_pageable_memory) {
    EXPECT_OK(pc_prepare(0, &last_error));
    check_upload_behind_host_function(shape_2d(64, 4, 128, 64), blocking_on(stream));
    check_upload_behind_host_function(shape_2d(1024, 600, 1024, 1536), blocking_on(stream));
    check_upload_behind_host_function(shape_2d(1024, 256, 1024, 1536), async_on(stream));
    check_upload_behind_host_function(shape_2d(1024, 600, 1024, 1536), async_on(stream));
    check_upload_behind_host_function(shape_2d(1024, 1100, 1024, 1536), async_on(stream));
}

int main(void) {
    driver_start();
    stream = stream_new();
    EXPECT_OK(pc_prepare(0, &last_error));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocking_copy_follows_earlier_work_and_has_landed_on_return),
        cmocka_unit_test(
            an_async_copy_follows_earlier_work_and_is_done_with_pageable_memory_on_return),
        cmocka_unit_test(so_on_the_default_streams),
        cmocka_unit_test(so_for_plans),
        cmocka_unit_test(so_for_managed_and_pool_memory),
        cmocka_unit_test(so_for_very_sparse_pinned_memory),
        cmocka_unit_test(pageable_to_pageable_on_stream_0_waits_for_nothing),
        cmocka_unit_test(async_uploads_in_a_row_each_keep_their_own_bytes),
        cmocka_unit_test(an_upload_sees_what_earlier_work_wrote_to_pageable_memory),
    };
    return RUN_TESTS(tests);
}
