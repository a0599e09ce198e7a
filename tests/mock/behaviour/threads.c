#include "behaviour.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 100 };

static void *work(void *shared_event) {
    static atomic_int calls;
    use_device(0);
    for (int round = 0; round < ROUNDS; ++round) {
        CUstream stream = round % 3 ? new_stream(round % 2) : CU_STREAM_PER_THREAD;
        const download bytes = prepare_download();
        CUuserObject object = NULL;
        MUST(cuUserObjectCreate, &object, &calls, raise_flag, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
        MUST(cuStreamWaitEvent, stream, shared_event, 0);
        MUST(cuMemsetD8Async, bytes.device, round, 1, stream);
        MUST(cuLaunchHostFunc, stream, raise_flag, &calls);
        MUST(cuMemcpyDtoHAsync, bytes.host, bytes.device, 1, stream);
        MUST(cuEventRecord, shared_event, stream);
        if (round % 4 == 0)
            while (TRY(cuStreamQuery, stream) == CUDA_ERROR_NOT_READY)
                usleep(100);
        else
            MUST(cuStreamSynchronize, stream);
        assert_int_equal(*bytes.host, round);
        MUST(cuUserObjectRelease, object, 1);
        MUST(cuMemFree, bytes.device);
        MUST(cuMemFreeHost, bytes.host);
        if (stream != CU_STREAM_PER_THREAD)
            MUST(cuStreamDestroy, stream);
    }
    return NULL;
}

static void threads_share_a_context(NO_STATE) {
    use_device(0);
    CUevent event = new_event();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; ++i)
        assert_int_equal(pthread_create(&threads[i], NULL, work, event), 0);
    for (int i = 0; i < THREADS; ++i)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_int_equal(LIVE(DEVICE_MEMORY) + LIVE(PINNED_MEMORY) + LIVE(STREAMS) + LIVE(USER_OBJECTS),
                     0);
}

static void *synchronise(void *stream) {
    MUST(cuStreamSynchronize, stream);
    return NULL;
}

static void a_held_stream_stalls_only_other_host_functions(NO_STATE) {
    static hold held;
    static atomic_int calls;
    use_device(0);
    CUstream stalled = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream flowing = new_stream(CU_STREAM_NON_BLOCKING);
    const download bytes = prepare_download();
    MUST(cuLaunchHostFunc, stalled, raise_flag, &calls);
    hold_stream(&held, stalled, LONG_WAIT);
    pthread_t waiter;
    assert_int_equal(pthread_create(&waiter, NULL, synchronise, stalled), 0);
    assert_true(await_flag(&held.started, LONG_WAIT));
    for (int i = 1; i <= 10; ++i) {
        GIVES(CUDA_ERROR_NOT_READY, cuStreamQuery, stalled);
        MUST(cuMemsetD8Async, bytes.device, i, 1, flowing);
        MUST(cuMemcpyDtoHAsync, bytes.host, bytes.device, 1, flowing);
        MUST(cuStreamSynchronize, flowing);
        assert_int_equal(*bytes.host, i);
    }
    MUST(cuLaunchHostFunc, flowing, raise_flag, &calls);
    for (int i = 0; i < 10; ++i, usleep(1000))
        GIVES(CUDA_ERROR_NOT_READY, cuStreamQuery, flowing);
    assert_int_equal(calls, 1);
    assert_false(held.ended);
    raise_flag(&held.released);
    assert_int_equal(pthread_join(waiter, NULL), 0);
    assert_true(held.ended);
    MUST(cuStreamSynchronize, flowing);
    assert_int_equal(calls, 2);
}

static atomic_int in_kernel, forked;

static int block_in_kernel(const void *argument, uint32_t blocks, uint32_t threads) {
    (void)argument, (void)blocks, (void)threads;
    raise_flag(&in_kernel);
    return await_flag(&forked, LONG_WAIT) ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_TIMEOUT;
}

/* An emulated kernel runs with the mock's lock held. */
static void a_fork_does_not_inherit_the_lock(NO_STATE) {
    use_device(0);
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    TRY(pc_mock_register_kernel, "block", block_in_kernel, sizeof(move));
    MUST(cuModuleLoadData, &module, "any image");
    MUST(cuModuleGetFunction, &kernel, module, "block");
    assert_int_equal(launch_move(kernel, 1, stream, (move){0, 0}), CUDA_SUCCESS);
    pthread_t runner;
    assert_int_equal(pthread_create(&runner, NULL, synchronise, stream), 0);
    assert_true(await_flag(&in_kernel, LONG_WAIT));

    const pid_t child = fork();
    if (child == 0) {
        alarm(LONG_WAIT / 1000);
        _exit((int)TRY(cuInit, 0));
    }
    raise_flag(&forked);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(pthread_join(runner, NULL), 0);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == CUDA_ERROR_NOT_INITIALIZED);
}

GROUP(threads, T(threads_share_a_context), T(a_held_stream_stalls_only_other_host_functions),
      T(a_fork_does_not_inherit_the_lock));
