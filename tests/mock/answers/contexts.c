#include "answers.h"

#include <sys/wait.h>
#include <unistd.h>

static CUresult in_child(bool initialise) {
    const pid_t child = fork();
    CUdeviceptr address = 0;
    if (child == 0)
        _exit((int)(initialise ? TRY(cuInit, 0) : TRY(cuMemAlloc, &address, 1)));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

void probe_start_up(NO_STATE) {
    static char from[VOLUME];
    static char to[VOLUME];
    const CUDA_MEMCPY2D copy = plane_copy(address_of(to), address_of(from));
    int version = 0;
    CUdeviceptr address = 0;
    answer_result("cuMemcpy2D before cuInit", TRY(cuMemcpy2D, &copy));
    answer_result("cuDriverGetVersion before cuInit", TRY(cuDriverGetVersion, &version));
    answer_attributes("before cuInit", address_of(from), address_of(from));
    answer_result("cuInit(1)", TRY(cuInit, 1));
    MUST(cuInit, 0);
    answer_result("cuMemcpy2D with no context", TRY(cuMemcpy2D, &copy));
    answer_result("cuMemAlloc with no context", TRY(cuMemAlloc, &address, 1));
    use_device(0);
    answer_result("cuMemAlloc in a child forked after cuInit", in_child(false));
    answer_result("cuInit in a child forked after cuInit", in_child(true));
}

static void ask_attribute(const char *question, CUdevice_attribute attribute) {
    int value = -1;
    MUST(cuDeviceGetAttribute, &value, attribute, 0);
    answer(question, "%d", value);
}

void probe_device_attributes(NO_STATE) {
#define ATTRIBUTE(name) ask_attribute("attribute " #name, CU_DEVICE_ATTRIBUTE_##name)
    ATTRIBUTE(MAX_PITCH);
    ATTRIBUTE(TEXTURE_PITCH_ALIGNMENT);
    ATTRIBUTE(ASYNC_ENGINE_COUNT);
    ATTRIBUTE(PAGEABLE_MEMORY_ACCESS);
    ATTRIBUTE(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
}

typedef struct belongings {
    CUdeviceptr src, dst, spare, pinned;
    CUstream stream;
    CUarray array;
} belongings;

static void *ask_with_no_context(void *argument) {
    const belongings *own = argument;
    const CUDA_MEMCPY3D copy = volume_copy(own->dst, own->src);
    CUcontext context = NULL;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    answer_attributes("device, from a thread with no context", own->src, own->src);
    answer_attributes("pinned, from a thread with no context", own->pinned, own->pinned);
    answer_result("cuMemcpy3DAsync on a created stream, thread with no context",
                  TRY(cuMemcpy3DAsync, &copy, own->stream));
    answer_result("cuMemcpy3DAsync on stream 0, thread with no context",
                  TRY(cuMemcpy3DAsync, &copy, NULL));
    answer_result("cuStreamGetCtx, thread with no context",
                  TRY(cuStreamGetCtx, own->stream, &context));
    answer_result("cuArray3DGetDescriptor with no context",
                  TRY(cuArray3DGetDescriptor, &shape, own->array));
    answer_result("cuMemFree with no context", TRY(cuMemFree, own->spare));
    return NULL;
}

void probe_no_context(NO_STATE) {
    belongings own = {device_memory(VOLUME),
                      device_memory(VOLUME),
                      device_memory(VOLUME),
                      address_of(pinned_memory(VOLUME)),
                      new_stream(CU_STREAM_NON_BLOCKING),
                      new_array(CU_AD_FORMAT_FLOAT, 1, 4, 4, 4)};
    on_new_thread(ask_with_no_context, &own);
    MUST(cuStreamSynchronize, own.stream);
}

void probe_other_context(NO_STATE) {
    const CUdeviceptr device = device_memory(VOLUME);
    const CUdeviceptr pinned = address_of(pinned_memory(VOLUME));
    CUevent event = new_event();
    MUST(cuEventRecord, event, NULL);

    CUcontext other = NULL;
    MUST(cuCtxCreate_v2, &other, 0, 0);
    answer_attributes("device, from another context on its device", device, device);
    answer_attributes("pinned, from another context on its device", pinned, pinned);
    const CUDA_MEMCPY2D copy = plane_copy(device_memory(VOLUME), device);
    answer_result("cuMemcpy2D: memory of another context", TRY(cuMemcpy2D, &copy));
    answer_result("cuEventRecord: event of another context", TRY(cuEventRecord, event, NULL));
    answer_result("cuStreamWaitEvent: event of another context",
                  TRY(cuStreamWaitEvent, NULL, event, 0));
    MUST(cuCtxDestroy, other);
}

void probe_reset(NO_STATE) {
    CUcontext before = use_device(0);
    unsigned long long old_id = 0;
    unsigned long long id = 0;
    CUdeviceptr address = 0;
    MUST(cuCtxGetId, before, &old_id);
    MUST(cuDevicePrimaryCtxReset, 0);
    answer_result("cuCtxGetId: primary context, reset and not retained",
                  TRY(cuCtxGetId, before, &id));
    answer_result("cuMemAlloc: primary context, reset and not retained",
                  TRY(cuMemAlloc, &address, 1));
    CUcontext after = use_device(0);
    MUST(cuCtxGetId, after, &id);
    answer("primary context after cuDevicePrimaryCtxReset", "handle %s, cuCtxGetId %s",
           after == before ? "same" : "new", id == old_id ? "same" : "new");
}

void probe_stray_kernel(NO_STATE) {
    static uint32_t pageable;
    CUdeviceptr address = device_memory(4);
    const CUresult launched =
        launch_move(load_kernel("move"), 1, NULL, (move){address, address_of(&pageable)});
    const CUresult synchronised = TRY(cuStreamSynchronize, NULL);
    answer("kernel reads pageable memory", "%s; then synchronize: %s; then cuMemAlloc: %s",
           name_of(launched), name_of(synchronised), name_of(TRY(cuMemAlloc, &address, 1)));
}

static void ask_entry_point(const char *what, const char *name, int version) {
    void *function = &function;
    CUdriverProcAddressQueryResult status = CU_GET_PROC_ADDRESS_SUCCESS;
    const CUresult result = TRY(cuGetProcAddress, name, &function, version, 0, &status);
    answer(about("cuGetProcAddress", what), "%s, %s, status %d", name_of(result),
           function ? "set" : "null", status);
}

void probe_entry_points(NO_STATE) {
    ask_entry_point("unknown name", "cuNoSuchFunction", 12000);
    ask_entry_point("cuMemAllocAsync at 11010", "cuMemAllocAsync", 11010);
}
