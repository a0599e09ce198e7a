/* Batches of copies, handles for other processes, and code that cannot be loaded. */
#include "answers.h"

#include <string.h>

static const char *const batch_cases[] = {"two copies",      "legacy stream", "an empty copy",
                                          "no access order", "no attributes", "past the end"};

void probe_batches(NO_STATE) {
    for (size_t i = 0; i < COUNT(batch_cases); ++i)
        answer(about("cuMemcpyBatchAsync", batch_cases[i]), UNASKABLE);
#if CUDA_VERSION >= 13000
    if (!optional_symbol("cuMemcpyBatchAsync_v2"))
        return;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const CUdeviceptr device = device_memory(4 * MIB);
    unsigned char *pinned = pinned_memory(8);
    memcpy(pinned, "abcdefgh", 8); /* NOLINT(bugprone-not-null-terminated-result) */
    for (size_t i = 0; i < COUNT(batch_cases); ++i) {
        CUdeviceptr dsts[] = {device, i == 5 ? device + 4 * MIB - 1 : device + 4};
        CUdeviceptr srcs[] = {address_of(pinned + 4), address_of(pinned)};
        size_t sizes[] = {4, i == 2 ? 0 : 4};
        size_t first = 0;
        CUmemcpyAttributes attributes = {0};
        if (i != 3)
            attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
        MUST(cuMemsetD8Async, device, '-', 8, stream);
        const CUresult result = TRY(cuMemcpyBatchAsync, dsts, srcs, sizes, 2, &attributes, &first,
                                    i == 4 ? 0 : 1, i == 1 ? NULL : stream);
        char bytes[9] = "";
        MUST(cuStreamSynchronize, stream);
        MUST(cuMemcpyDtoH, bytes, device, 8);
        answer(about("cuMemcpyBatchAsync", batch_cases[i]), "%s %s", name_of(result), bytes);
    }
#endif
}

void probe_volume_batches(NO_STATE) {
    const char *question = "cuMemcpy3DBatchAsync: the second is past the end";
    answer(question, UNASKABLE);
#if CUDA_VERSION >= 13000
    if (!optional_symbol("cuMemcpy3DBatchAsync_v2"))
        return;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const CUdeviceptr src = device_memory(4);
    const CUdeviceptr dst = device_memory(4 * MIB);
    CUDA_MEMCPY3D_BATCH_OP copies[2];
    copies[0] = copies[1] =
        (CUDA_MEMCPY3D_BATCH_OP){.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = src}}},
                                 .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = dst}}},
                                 .extent = {4, 1, 1},
                                 .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    copies[1].dst.op.ptr.ptr += 4 * MIB - 1;
    MUST(cuMemsetD8Async, src, 7, 4, stream);
    MUST(cuMemsetD8Async, dst, 0, 4, stream);
    const CUresult result = TRY(cuMemcpy3DBatchAsync, 2, copies, 0, stream);
    MUST(cuStreamSynchronize, stream);
    answer(question, "%s; the first %s", name_of(result), byte_at(dst) ? "ran" : "did not run");
#endif
}

void probe_sharing(NO_STATE) {
    CUipcMemHandle handle = {{0}};
    CUipcEventHandle event_handle = {{0}};
    CUdeviceptr opened = 0;
    CUevent event = NULL;
    const CUdeviceptr device = device_memory(VOLUME);
    ASK_CALL("all zero", cuIpcOpenMemHandle, &opened, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    ASK_CALL("pinned memory", cuIpcGetMemHandle, &handle, address_of(pinned_memory(VOLUME)));
    ASK_CALL("interior pointer", cuIpcGetMemHandle, &handle, device + PITCH);
    ASK_CALL("in the same process", cuIpcOpenMemHandle, &opened, handle,
             CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    ASK_CALL("memory that was not opened", cuIpcCloseMemHandle, device);
    ASK_CALL("interprocess, with timing", cuEventCreate, &event, CU_EVENT_INTERPROCESS);
    ASK_CALL("ordinary event", cuIpcGetEventHandle, &event_handle, new_event());
}

void probe_loading(NO_STATE) {
    const CUresult results[] = {0, 1, 2, 101, 209, 400, 700, 801};
    for (size_t i = 0; i < COUNT(results); ++i) {
        const char *text = NULL;
        MUST(cuGetErrorString, results[i], &text);
        answer(about("cuGetErrorString", name_of(results[i])), "%s", text);
    }
    char log[64];
    memset(log, 'x', sizeof log);
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    CUmodule module = NULL;
    const CUresult result = TRY(cuModuleLoadDataEx, &module, ".version 7.0\n.target sm_75\nwrong\n",
                                COUNT(options), options, values);
    answer("cuModuleLoadDataEx: bad PTX", "%s, and the log is %s", result ? "fails" : "loads",
           memchr(log, 0, sizeof log) ? "terminated" : "not terminated");
}
