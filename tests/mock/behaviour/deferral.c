#include "behaviour.h"

static void only_the_synchronised_stream_runs(NO_STATE) {
    use_device(0);
    CUstream one = new_stream(CU_STREAM_NON_BLOCKING);
    const download first = queue_download(one);
    const download second = queue_download(new_stream(CU_STREAM_NON_BLOCKING));
    MUST(cuStreamSynchronize, NULL);
    assert_true(*first.host == 0 && *second.host == 0);
    MUST(cuStreamSynchronize, one);
    assert_true(*first.host == 7 && *second.host == 0);
    assert_int_equal(FUNCTION(cuCtxSynchronize)(), CUDA_SUCCESS);
    assert_int_equal(*second.host, 7);
}

static void eager_work_runs_as_it_is_queued(NO_STATE) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    MUST(pc_mock_configure, "EAGER", "1");
    assert_int_equal(*queue_download(stream).host, 7);
    MUST(pc_mock_configure, "EAGER", "0");
    assert_int_equal(*queue_download(stream).host, 0);
}

static void an_event_obliges_only_what_precedes_it(NO_STATE) {
    use_device(0);
    CUstream producer = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream consumer = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent event = new_event();
    const download before = queue_download(producer);
    MUST(cuEventRecord, event, producer);
    const download after = queue_download(producer);
    MUST(cuStreamWaitEvent, consumer, event, 0);
    MUST(cuEventDestroy, event);
    assert_int_equal(*before.host, 0);
    MUST(cuStreamSynchronize, consumer);
    assert_true(*before.host == 7 && *after.host == 0);
}

static void polling_makes_progress(NO_STATE) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    download queued = queue_download(stream);
    GIVES(CUDA_ERROR_NOT_READY, cuStreamQuery, stream);
    assert_int_equal(*queued.host, 0);
    MUST(cuStreamQuery, stream);
    assert_int_equal(*queued.host, 7);

    CUevent start = new_event();
    CUevent end = new_event();
    float elapsed = -1;
    MUST(cuEventRecord, start, stream);
    queued = queue_download(stream);
    MUST(cuEventRecord, end, stream);
    GIVES(CUDA_ERROR_NOT_READY, cuEventQuery, end);
    MUST(cuEventQuery, end);
    assert_int_equal(*queued.host, 7);
    MUST(cuEventElapsedTime, &elapsed, start, end);
    assert_true(elapsed >= 0);
}

static void the_legacy_stream_orders_blocking_streams(NO_STATE) {
    use_device(0);
    CUstream others[] = {new_stream(CU_STREAM_DEFAULT), CU_STREAM_PER_THREAD,
                         new_stream(CU_STREAM_NON_BLOCKING)};
    for (size_t i = 0; i < COUNT(others); ++i) {
        const bool ordered = i < 2;
        const download bytes = prepare_download();
        MUST(cuMemsetD8Async, bytes.device, 8, 1, CU_STREAM_LEGACY);
        MUST(cuMemcpyDtoHAsync, bytes.host, bytes.device, 1, others[i]);
        MUST(cuStreamSynchronize, others[i]);
        assert_int_equal(*bytes.host, ordered ? 8 : 7);
        MUST(cuMemsetD8Async, bytes.device, 9, 1, others[i]);
        assert_int_equal(byte_at(bytes.device), ordered ? 9 : 8);
    }
}

static void per_thread_forms_have_their_own_stream_0(NO_STATE) {
    use_device(0);
    __typeof__(cuStreamGetId) *per_thread_form = needed_symbol("cuStreamGetId_ptsz");
    unsigned long long ids[4];
    MUST(cuStreamGetId, NULL, &ids[0]);
    MUST(cuStreamGetId, CU_STREAM_LEGACY, &ids[1]);
    MUST(cuStreamGetId, CU_STREAM_PER_THREAD, &ids[2]);
    assert_int_equal(per_thread_form(NULL, &ids[3]), CUDA_SUCCESS);
    assert_true(ids[0] == ids[1] && ids[1] != ids[2] && ids[2] == ids[3]);
}

static void a_pageable_upload_returns_before_it_lands(NO_STATE) {
    static unsigned char source[MIB];
    use_device(0);
    CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
    unsigned char *seen = pinned_memory(1);
    for (size_t size = 1; size <= MIB; size *= 1024) {
        const CUdeviceptr device = device_memory(size);
        memset(source, 7, size);
        MUST(cuMemcpyHtoD, device, source, size);
        memset(source, 8, size);
        MUST(cuMemcpyDtoHAsync, seen, device + size - 1, 1, other);
        MUST(cuStreamSynchronize, other);
        assert_int_equal(*seen, PC_MOCK_POISON);
        MUST(cuMemcpyDtoH, source, device, size);
        for (size_t i = 0; i < size; ++i)
            assert_int_equal(source[i], 7);
    }
}

static void a_pinned_source_is_read_late(NO_STATE) {
    use_device(0);
    const download bytes = prepare_download();
    MUST(cuMemcpyHtoDAsync, bytes.device, bytes.host, 1, NULL);
    *bytes.host = 9;
    assert_int_equal(byte_at(bytes.device), 9);
}

static void frees_wait_and_destroying_a_stream_does_not(NO_STATE) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const download queued = queue_download(stream);
    MUST(cuStreamDestroy, stream);
    GIVES(CUDA_ERROR_INVALID_HANDLE, cuStreamQuery, stream);
    assert_int_equal(*queued.host, 0);
    MUST(cuMemFree, queued.device);
    assert_int_equal(*queued.host, 7);
}

static void queues_are_bounded(NO_STATE) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    download oldest = queue_download(stream);
    for (int i = 0; i < 1024; ++i) {
        assert_int_equal(*oldest.host, 0);
        MUST(cuMemsetD8Async, oldest.device, 1, 1, stream);
    }
    assert_int_equal(*oldest.host, 7);

    oldest = queue_download(stream);
    for (int i = 0; i < 300; ++i) {
        stream = new_stream(CU_STREAM_NON_BLOCKING);
        MUST(cuMemsetD8Async, oldest.device + 1, 1, 1, stream);
        MUST(cuStreamDestroy, stream);
    }
    assert_int_equal(*oldest.host, 7);
}

static void a_stream_waits_for_a_word_that_another_writes(NO_STATE) {
    use_device(0);
    CUstream waiter = new_stream(CU_STREAM_NON_BLOCKING);
    const CUdeviceptr word = device_memory(4);
    MUST(cuMemsetD32, word, 0, 1);
    MUST(cuStreamSynchronize, NULL);
    MUST(cuStreamWaitValue32, waiter, word, 5, CU_STREAM_WAIT_VALUE_EQ);
    const download queued = queue_download(waiter);
    for (int i = 0; i < 3; ++i)
        GIVES(CUDA_ERROR_NOT_READY, cuStreamQuery, waiter);
    MUST(cuMemsetD32Async, word, 5, 1, new_stream(CU_STREAM_NON_BLOCKING));
    MUST(cuStreamSynchronize, waiter);
    assert_int_equal(*queued.host, 7);
}

static void note_status(CUstream stream, CUresult status, void *flag) {
    (void)stream;
    if (status == CUDA_SUCCESS)
        raise_flag(flag);
}

static void a_callback_comes_unasked(NO_STATE) {
    static atomic_int called;
    use_device(0);
    const download queued = queue_download(NULL);
    MUST(cuStreamAddCallback, NULL, note_status, &called, 0);
    assert_true(await_flag(&called, LONG_WAIT));
    assert_int_equal(*queued.host, 7);
}

GROUP(deferral, T(only_the_synchronised_stream_runs), T(an_event_obliges_only_what_precedes_it),
      T(eager_work_runs_as_it_is_queued), T(polling_makes_progress),
      T(the_legacy_stream_orders_blocking_streams), T(per_thread_forms_have_their_own_stream_0),
      T(a_pageable_upload_returns_before_it_lands), T(a_pinned_source_is_read_late),
      T(frees_wait_and_destroying_a_stream_does_not), T(queues_are_bounded),
      T(a_stream_waits_for_a_word_that_another_writes), T(a_callback_comes_unasked));
