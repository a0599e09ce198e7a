/* Contexts that the application makes, leaves out, resets and destroys, all on one device. */
#include "support/support.h"

/* Shared where a test can, since a real driver takes long to make one. */
static CUcontext second;

static CUcontext context_new(void) {
    CUcontext context = NULL, popped = NULL;
    CU(cuCtxCreate_v2, &context, 0, 0);
    CU(cuCtxPopCurrent, &popped);
    return context;
}

static CUstream stream_in(CUcontext context) {
    CU(cuCtxSetCurrent, context);
    return stream_new();
}

static void drop_context(CUcontext context) {
    CU(cuCtxSetCurrent, primary_context(0));
    CU(cuCtxDestroy, context);
}

static void check_between(CUcontext src_context, CUcontext dst_context, CUcontext current,
                          CUstream stream) {
    const shape shapes[] = {shape_2d(3, 200, 4, 3), shape_2d(512, 600, 640, 512)};
    static const direction ways[] = {{DEVICE, DEVICE},   {PINNED, DEVICE},   {DEVICE, PINNED},
                                     {PAGEABLE, DEVICE}, {DEVICE, PAGEABLE}, {POOL, MANAGED},
                                     {PINNED, PAGEABLE}};
    for (size_t i = 0; i < COUNT(ways); i++) {
        const bool pageable = ways[i].from == PAGEABLE || ways[i].to == PAGEABLE;
        trial t = trial_between(shapes[pageable && one_in(2)], src_context, ways[i].from,
                                dst_context, ways[i].to);
        const pc_options options = stream && one_in(2) ? async_on(stream) : blocking_on(stream);
        CU(cuCtxSetCurrent, current);
        trial_run(&t, &options);
        EXPECT(current_context() == current);
        trial_free(&t);
    }
}

TEST(memory_stream_and_thread_may_each_be_in_any_context) {
    CUcontext contexts[] = {primary_context(0), second, NULL};
    CUstream streams[] = {stream_in(contexts[0]), stream_in(contexts[1]), NULL};
    for (size_t i = 0; i < 3 * 3 * 3; i++) {
        const size_t owners = i % 3;
        check_between(contexts[owners == 1], contexts[owners >= 1], contexts[i / 3 % 3],
                      streams[i / 9]);
    }
    CU(cuStreamDestroy, streams[0]);
    CU(cuStreamDestroy, streams[1]);
}

/* The stream 0 of `held` is behind a gate, with a refill of the source queued on it. */
static void check_default_stream(CUcontext owner, CUcontext current, CUcontext held, bool async) {
    const pc_options options = async ? async_on(NULL) : blocking_on(NULL);
    trial t = trial_between(shape_2d(8, 100, 16, 8), owner, DEVICE, owner, DEVICE);
    CU(cuCtxSetCurrent, held);
    refill earlier = refill_new(&t.src);
    gate *g = gate_shut(NULL);
    refill_queue(&earlier, NULL);
    gate_open_soon(g);

    CU(cuCtxSetCurrent, current);
    EXPECT_OK(trial_copy(&t, &options));
    CU(cuCtxSetCurrent, held == owner && current ? current : owner);
    wait_if_async(&options);
    EXPECT(gate_is_open(g));
    EXPECT_COPIED(&t);

    CU(cuCtxSetCurrent, held);
    gate_finish(g);
    refill_free(&earlier);
    trial_free(&t);
}

TEST(stream_0_orders_a_copy_in_the_current_context_and_in_the_owner) {
    CUcontext primary = primary_context(0);
    for (int async = 0; async < 2; async++) {
        for (int i = 0; i < 2; i++) {
            CU(cuCtxSetCurrent, i ? second : primary);
            EXPECT_OK(pc_prepare(0, &last_error));
        }
        check_default_stream(second, primary, second, async);
        check_default_stream(second, primary, primary, async);
        check_default_stream(second, NULL, second, async);
    }
}

static void expect_made_in(CUcontext current, CUcontext expected) {
    CU(cuCtxSetCurrent, current);
    void *pointer = NULL;
    pc_stream stream = 0;
    EXPECT_OK(pc_alloc(&pointer, NULL, 64, 1, PC_MEMORY_DEVICE, 0, &last_error));
    EXPECT_OK(pc_stream_create(&stream, 0, &last_error));
    CUcontext of_memory = NULL, of_stream = NULL;
    CU(cuPointerGetAttribute, &of_memory, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)pointer);
    CU(cuStreamGetCtx, (CUstream)stream, &of_stream);
    EXPECT(of_memory == expected && of_stream == expected);
    EXPECT_OK(pc_stream_synchronize(stream, 0, &last_error));
    EXPECT_OK(pc_stream_destroy(stream, 0, &last_error));
    EXPECT_OK(pc_free(pointer, &last_error));
    pc_trim();
    EXPECT(current_context() == current);
}

TEST(work_is_done_in_the_current_context_else_the_primary_one) {
    expect_made_in(second, second);
    expect_made_in(NULL, primary_context(0));
}

/* Leaves the library with kernels, staging buffers and a plan's table in the current context. */
static pc_plan *settle_in(void) {
    check_every_route(NULL);
    batch *b = batch_new((batch_recipe){60, 64, 20, KIND(DEVICE), KIND(DEVICE)});
    pc_plan *plan = batch_plan(b);
    plan_run(plan, NULL);
    expect_batch_copied(b);
    batch_free(b);
    return plan;
}

static void expect_life_after(pc_plan *stale) {
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(stale, NULL, &last_error));
    pc_plan_destroy(settle_in());
    pc_plan_destroy(stale);
    pc_trim();
    check_every_route(NULL);
}

TEST(a_context_may_be_destroyed_between_calls) {
    CU(cuCtxSetCurrent, second);
    pc_plan *stale = settle_in();
    drop_context(second);
    /* The driver may give the next one the same handle. */
    second = context_new();
    CU(cuCtxSetCurrent, second);
    expect_life_after(stale);
    drop_context(second);
    pc_trim();
    check_every_route(NULL);
}

TEST(the_primary_context_may_be_reset_between_calls) {
    CU(cuCtxSetCurrent, primary_context(0));
    pc_plan *stale = settle_in();
    reset_primary_context(0);
    expect_life_after(stale);
}

TEST(after_a_reset_the_library_brings_the_primary_context_back_itself) {
    expect_made_in(NULL, primary_context(0));
    CU(cuDevicePrimaryCtxReset, 0);
    check_with_the_library_alone();
    EXPECT(current_context() == NULL);
}

int main(void) {
    driver_start();
    second = context_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_stream_and_thread_may_each_be_in_any_context),
        cmocka_unit_test(stream_0_orders_a_copy_in_the_current_context_and_in_the_owner),
        cmocka_unit_test(work_is_done_in_the_current_context_else_the_primary_one),
        cmocka_unit_test(a_context_may_be_destroyed_between_calls),
        cmocka_unit_test(the_primary_context_may_be_reset_between_calls),
        cmocka_unit_test(after_a_reset_the_library_brings_the_primary_context_back_itself),
    };
    return RUN_TESTS(tests);
}
