#include "behaviour.h"

static unsigned access_to(CUdeviceptr address) {
    unsigned access = 0;
    MUST(cuPointerGetAttribute, &access, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address);
    return access;
}

static void kernels_need_peer_access_and_copies_do_not(NO_STATE) {
    MUST(pc_mock_configure, "DEVICES", "2");
    CUcontext owner = use_device(1);
    const download remote = prepare_download();
    use_device(0);
    const CUdeviceptr local = device_memory(4);
    assert_int_equal(access_to(remote.device), 0);
    assert_int_equal(access_to(address_of(remote.host)), 3);
    MUST(cuMemcpyDtoD, local, remote.device, 4);
    assert_int_equal(byte_at(local), 7);

    CUfunction kernel = load_kernel("move");
    MUST(cuMemsetD8, local, 0, 4);
    MUST(cuCtxEnablePeerAccess, owner, 0);
    GIVES(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, cuCtxEnablePeerAccess, owner, 0);
    assert_int_equal(launch_move(kernel, 1, NULL, (move){local, remote.device}), CUDA_SUCCESS);
    assert_int_equal(byte_at(local), 7);
    MUST(cuCtxDisablePeerAccess, owner);
    assert_int_equal(launch_move(kernel, 1, NULL, (move){local, remote.device}), CUDA_SUCCESS);
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize, NULL);

    use_device(1);
    MUST(cuStreamSynchronize, NULL);
    assert_int_equal(launch_move(kernel, 1, NULL, (move){local, local}), CUDA_ERROR_INVALID_HANDLE);
}

static void pools_and_mappings_grant_access_by_device(NO_STATE) {
    MUST(pc_mock_configure, "DEVICES", "2");
    use_device(0);
    CUmemoryPool pool = NULL;
    CUdeviceptr pooled = 0;
    CUdeviceptr range = 0;
    MUST(cuDeviceGetDefaultMemPool, &pool, 1);
    MUST(cuMemAllocFromPoolAsync, &pooled, 4, pool, NULL);
    MUST(cuMemAddressReserve, &range, 2 * MIB, 0, 0, 0);
    map_granule(range, 1);
    set_access(range, 2 * MIB, 1, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    assert_int_equal(access_to(pooled) | access_to(range), 0);

    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0},
                                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    MUST(cuMemPoolSetAccess, pool, &access, 1);
    set_access(range, 2 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READ);
    assert_true(access_to(pooled) == 3 && access_to(range) == 1);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemAddressFree, range, 2 * MIB);
    MUST(cuMemUnmap, range, 2 * MIB);
    MUST(cuMemAddressFree, range, 2 * MIB);
    MUST(cuMemFree, pooled);
    assert_int_equal(LIVE(DEVICE_MEMORY) + LIVE(ADDRESS_RANGES), 0);
}

static void only_events_order_streams_of_different_contexts(NO_STATE) {
    MUST(pc_mock_configure, "DEVICES", "2");
    use_device(1);
    CUevent event = new_event();
    const download queued = queue_download(NULL);
    MUST(cuEventRecord, event, NULL);
    use_device(0);
    assert_int_equal(FUNCTION(cuCtxSynchronize)(), CUDA_SUCCESS);
    assert_int_equal(*queued.host, 0);
    MUST(cuStreamWaitEvent, NULL, event, 0);
    MUST(cuStreamSynchronize, NULL);
    assert_int_equal(*queued.host, 7);
}

static void a_destroyed_context_takes_its_handles_along(NO_STATE) {
    CUcontext primary = use_device(0);
    CUcontext made = NULL;
    CUcontext current = NULL;
    unsigned long long id = 0;
    MUST(cuCtxCreate_v2, &made, 0, 0);
    CUstream stream = new_stream(0);
    const download queued = queue_download(stream);
    MUST(cuCtxDestroy, made);
    MUST(cuCtxGetCurrent, &current);
    assert_ptr_equal(current, primary);
    GIVES(CUDA_ERROR_CONTEXT_IS_DESTROYED, cuCtxGetId, made, &id);
    GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxPushCurrent, made);
    GIVES(CUDA_ERROR_INVALID_HANDLE, cuStreamSynchronize, stream);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFree, queued.device);
    GIVES(CUDA_ERROR_INVALID_CONTEXT, cuCtxDestroy, primary);
    MUST(cuDevicePrimaryCtxRelease, 0);
    GIVES(CUDA_ERROR_INVALID_CONTEXT, cuDevicePrimaryCtxRelease, 0);
}

GROUP(devices, T(kernels_need_peer_access_and_copies_do_not),
      T(pools_and_mappings_grant_access_by_device),
      T(only_events_order_streams_of_different_contexts),
      T(a_destroyed_context_takes_its_handles_along));
