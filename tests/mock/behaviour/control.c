#include "behaviour.h"

#include <stdlib.h>

static void the_nth_call_of_a_function_fails(NO_STATE) {
    use_device(0);
    CUdeviceptr address = 0;
    MUST(pc_mock_fail, "cuMemAlloc_v2", 2, CUDA_ERROR_OUT_OF_MEMORY);
    MUST(cuMemAlloc, &address, 1);
    MUST(cuStreamSynchronize, NULL);
    GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc, &address, 1);
    MUST(cuMemAlloc, &address, 1);
    assert_int_equal(LIVE(DEVICE_MEMORY), 2);
    assert_int_equal(FUNCTION(pc_mock_clear_faults)(), 1);
    GIVES(CUDA_ERROR_NOT_FOUND, pc_mock_fail, "cuMemAloc", 1, CUDA_ERROR_UNKNOWN);
    GIVES(CUDA_ERROR_INVALID_VALUE, pc_mock_fail, "cuInit", 1, CUDA_SUCCESS);
}

static void the_nth_call_of_any_function_fails(NO_STATE) {
    int count = 0;
    MUST(pc_mock_fail, NULL, 2, CUDA_ERROR_UNKNOWN);
    MUST(cuInit, 0);
    GIVES(CUDA_ERROR_UNKNOWN, cuDeviceGetCount, &count);
    MUST(pc_mock_fail, "cuInit", 0, CUDA_ERROR_NO_DEVICE);
    GIVES(CUDA_ERROR_NO_DEVICE, cuInit, 0);
    GIVES(CUDA_ERROR_NO_DEVICE, cuInit, 0);
    assert_int_equal(FUNCTION(pc_mock_clear_faults)(), 3);
    MUST(cuInit, 0);
}

static void calls_and_resources_are_counted(NO_STATE) {
    use_device(0);
    FUNCTION(pc_mock_reset_calls)();
    const CUdeviceptr device = device_memory(100);
    device_memory(20);
    pinned_memory(3);
    assert_int_equal(TRY(pc_mock_calls, "cuMemAlloc_v2"), 2);
    assert_int_equal(TRY(pc_mock_calls, NULL), 3);
    assert_int_equal(TRY(pc_mock_calls, "cuMemAloc"), UINT64_MAX);
    MUST(cuMemFree, device);
    assert_int_equal(TRY(pc_mock_live_bytes, PC_MOCK_DEVICE_MEMORY), 20);
    assert_int_equal(TRY(pc_mock_live_bytes, PC_MOCK_PINNED_MEMORY), 3);

    new_stream(0);
    new_event();
    new_array(CU_AD_FORMAT_FLOAT, 1, 4, 0, 0);
    load_kernel("move");
    CUgraph graph = new_graph();
    instantiate(graph);
    assert_int_equal(LIVE(STREAMS) + LIVE(EVENTS) + LIVE(ARRAYS) + LIVE(MODULES) + LIVE(GRAPHS) +
                         LIVE(GRAPH_EXECS),
                     6);
    MUST(cuGraphDestroy, graph);
    MUST(cuDevicePrimaryCtxRelease, 0);
    for (int resource = 0; resource <= PC_MOCK_ADDRESS_RANGES; ++resource)
        assert_int_equal(TRY(pc_mock_live_count, resource), 0);
}

static void settings_shape_the_hardware(NO_STATE) {
    MUST(pc_mock_configure, "DEVICES", "3");
    MUST(pc_mock_configure, "MEMORY", "2M");
    MUST(pc_mock_configure, "DRIVER_VERSION", "12000");
    GIVES(CUDA_ERROR_INVALID_VALUE, pc_mock_configure, "DEVICES", "17");
    GIVES(CUDA_ERROR_INVALID_VALUE, pc_mock_configure, "MEMORY", "2X");
    GIVES(CUDA_ERROR_INVALID_VALUE, pc_mock_configure, "COLOUR", "1");
    use_device(2);
    GIVES(CUDA_ERROR_INVALID_VALUE, pc_mock_configure, "DEVICES", "1");

    int number = 0;
    char name[64];
    size_t available = 0;
    size_t total = 0;
    CUdeviceptr address = device_memory(MIB);
    MUST(cuDriverGetVersion, &number);
    assert_int_equal(number, 12000);
    GIVES(CUDA_ERROR_INVALID_DEVICE, cuDeviceGet, &number, 3);
    MUST(cuDeviceGetName, name, sizeof name, 2);
    assert_non_null(strstr(name, "mock"));
    MUST(cuMemGetInfo, &available, &total);
    assert_true(available == MIB && total == 2 * MIB);
    GIVES(CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc, &address, MIB + 1);
}

static void shut_down_refuses_everything(NO_STATE) {
    CUcontext context = use_device(0);
    TRY(pc_mock_set_shut_down, 1);
    GIVES(CUDA_ERROR_DEINITIALIZED, cuCtxGetCurrent, &context);
    TRY(pc_mock_set_shut_down, 0);
    MUST(cuCtxGetCurrent, &context);
}

static void a_sticky_error_lasts_until_reset(NO_STATE) {
    use_device(0);
    const download queued = queue_download(NULL);
    CUdeviceptr address = 0;
    MUST(pc_mock_set_sticky_error, CUDA_ERROR_ILLEGAL_ADDRESS);
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize, NULL);
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemAlloc, &address, 1);
    assert_int_equal(*queued.host, 0);
    MUST(cuDevicePrimaryCtxReset, 0);
    use_device(0);
    MUST(cuMemAlloc, &address, 1);
}

static void *entry_point(const char *name, int version, int flags) {
    void *function = NULL;
    MUST(cuGetProcAddress, name, &function, version, flags, NULL);
    return function;
}

static void look_ups_honour_version_and_flags(NO_STATE) {
    static const struct {
        const char *name;
        int version, flags;
        const char *form;
    } cases[] = {
        {"cuGetProcAddress", 11030, 0, "cuGetProcAddress"},
        {"cuGetProcAddress", 12000, 0, "cuGetProcAddress_v2"},
        {"cuCtxGetDevice", 12090, 0, "cuCtxGetDevice"},
        {"cuCtxGetDevice", 13000, 0, "cuCtxGetDevice_v2"},
        {"cuCtxCreate", 3020, 0, "cuCtxCreate_v2"},
        {"cuCtxCreate", 11040, 0, "cuCtxCreate_v3"},
        {"cuMemcpy3D", 12000, 1, "cuMemcpy3D_v2"},
        {"cuMemcpy3D", 12000, 2, "cuMemcpy3D_v2_ptds"},
        {"cuMemcpyAsync", 12000, 2, "cuMemcpyAsync_ptsz"},
        {"cuMemAlloc", 12000, 2, "cuMemAlloc_v2"},
    };
    for (size_t i = 0; i < COUNT(cases); ++i)
        assert_ptr_equal(entry_point(cases[i].name, cases[i].version, cases[i].flags),
                         needed_symbol(cases[i].form));

    CUresult (*old_form)(const char *, void **, int, cuuint64_t) =
        entry_point("cuGetProcAddress", 11030, 0);
    void *function = NULL;
    assert_int_equal(old_form("cuInit", &function, 11030, 0), CUDA_SUCCESS);
    assert_ptr_equal(function, needed_symbol("cuInit"));
    assert_int_equal(old_form("cuMemAlloc_v2", &function, 11030, 0), CUDA_ERROR_NOT_FOUND);
    assert_int_equal(old_form("cuInit", &function, 13010, 0), CUDA_ERROR_INVALID_VALUE);
}

static void what_is_not_modelled_says_so(NO_STATE) {
    use_device(0);
    CUmodule module = NULL;
    GIVES(CUDA_ERROR_NOT_SUPPORTED, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 1024);
    GIVES(CUDA_ERROR_NO_BINARY_FOR_GPU, cuModuleLoadData, &module, "any image");
    CUlibrary library = NULL;
    GIVES(CUDA_ERROR_NO_BINARY_FOR_GPU, cuLibraryLoadData, &library, "any image", NULL, NULL, 0,
          NULL, NULL, 0);
    CUresult (*declined)(void) = entry_point("cuStreamCopyAttributes", 12000, 2);
    assert_ptr_equal(declined, needed_symbol("cuStreamCopyAttributes_ptsz"));
    assert_int_equal(declined(), CUDA_ERROR_NOT_SUPPORTED);
}

static CUstream stream_at_exit;

static void synchronise_at_exit(void) {
    if (TRY(cuStreamSynchronize, stream_at_exit) || TRY(cuStreamSynchronize, NULL))
        abort();
}

static void calls_work_from_atexit(NO_STATE) {
    assert_int_equal(atexit(synchronise_at_exit), 0);
    use_device(0);
    stream_at_exit = new_stream(0);
    queue_download(stream_at_exit);
}

GROUP(control, T(the_nth_call_of_a_function_fails), T(the_nth_call_of_any_function_fails),
      T(calls_and_resources_are_counted), T(settings_shape_the_hardware),
      T(shut_down_refuses_everything), T(a_sticky_error_lasts_until_reset),
      T(look_ups_honour_version_and_flags), T(what_is_not_modelled_says_so),
      T(calls_work_from_atexit));
