#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *library;

bool open_driver(void) {
    library = dlopen("libcuda.so.1", RTLD_NOW);
    return library != NULL;
}

void *optional_symbol(const char *name) {
    return dlsym(library, name);
}

void *needed_symbol(const char *name) {
    void *symbol = optional_symbol(name);
    if (!symbol) {
        fprintf(stderr, "the driver does not export %s\n", name);
        abort();
    }
    return symbol;
}

bool on_mock(void) {
    return optional_symbol("pc_mock_calls") != NULL;
}

const char *name_of(CUresult result) {
    const char *name = NULL;
    return TRY(cuGetErrorName, result, &name) == CUDA_SUCCESS ? name : "no result";
}

void expect_result(int result, int wanted, const char *call, const char *file, int line) {
    if (result == wanted)
        return;
    print_error("%s gave %s, not %s. %s\n", call, name_of(result), name_of(wanted),
                result && on_mock() ? FUNCTION(pc_mock_last_refusal)() : "");
    _fail(file, line);
}

CUcontext use_device(int device) {
    CUcontext context = NULL;
    MUST(cuInit, 0);
    MUST(cuDevicePrimaryCtxRetain, &context, device);
    MUST(cuCtxSetCurrent, context);
    return context;
}

CUdeviceptr device_memory(size_t size) {
    CUdeviceptr address = 0;
    MUST(cuMemAlloc, &address, size);
    return address;
}

unsigned char *pinned_memory(size_t size) {
    void *address = NULL;
    MUST(cuMemAllocHost, &address, size);
    return address;
}

CUstream new_stream(unsigned flags) {
    CUstream stream = NULL;
    MUST(cuStreamCreate, &stream, flags);
    return stream;
}

CUevent new_event(void) {
    CUevent event = NULL;
    MUST(cuEventCreate, &event, 0);
    return event;
}

CUgraph new_graph(void) {
    CUgraph graph = NULL;
    MUST(cuGraphCreate, &graph, 0);
    return graph;
}

CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec executable = NULL;
    MUST(cuGraphInstantiateWithFlags, &executable, graph, 0);
    return executable;
}

CUarray new_array(CUarray_format format, unsigned channels, size_t width, size_t height,
                  size_t depth) {
    const CUDA_ARRAY3D_DESCRIPTOR shape = {width, height, depth, format, channels, 0};
    CUarray array = NULL;
    MUST(cuArray3DCreate, &array, &shape);
    return array;
}

void map_granule(CUdeviceptr address, int device) {
    map_granule_at(address, (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device});
}

void map_granule_at(CUdeviceptr address, CUmemLocation location) {
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = location};
    CUmemGenericAllocationHandle physical = 0;
    MUST(cuMemCreate, &physical, 2 * MIB, &properties, 0);
    MUST(cuMemMap, address, 2 * MIB, 0, physical, 0);
    MUST(cuMemRelease, physical);
}

void set_access(CUdeviceptr address, size_t size, int device, CUmemAccess_flags flags) {
    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device}, flags};
    MUST(cuMemSetAccess, address, size, &access, 1);
}

CUDA_MEMCPY3D volume_copy(CUdeviceptr dst, CUdeviceptr src) {
    return (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = src,
                           .srcPitch = PITCH,
                           .srcHeight = ROWS,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = dst,
                           .dstPitch = PITCH,
                           .dstHeight = ROWS,
                           .WidthInBytes = WIDTH,
                           .Height = ROWS,
                           .Depth = SLICES};
}

CUDA_MEMCPY2D plane_copy(CUdeviceptr dst, CUdeviceptr src) {
    return (CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = src,
                           .srcPitch = PITCH,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = dst,
                           .dstPitch = PITCH,
                           .WidthInBytes = WIDTH,
                           .Height = VOLUME / PITCH};
}

unsigned char byte_at(CUdeviceptr address) {
    unsigned char byte = 0;
    MUST(cuMemcpyDtoH, &byte, address, 1);
    return byte;
}

bool await_flag(atomic_int *flag, int milliseconds) {
    for (int waited = 0; waited < milliseconds && !atomic_load(flag); ++waited)
        usleep(1000);
    return atomic_load(flag) != 0;
}

void raise_flag(void *flag) {
    atomic_fetch_add((atomic_int *)flag, 1);
}

static void wait_for_release(void *argument) {
    hold *state = argument;
    raise_flag(&state->started);
    await_flag(&state->released, state->milliseconds);
    raise_flag(&state->ended);
}

void hold_stream(hold *state, CUstream stream, int milliseconds) {
    *state = (hold){.milliseconds = milliseconds};
    MUST(cuLaunchHostFunc, stream, wait_for_release, state);
}

void on_new_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, body, argument), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

#define MOVE_KERNEL(name)                                                                          \
    ".visible .entry " name "(.param .align 8 .b8 argument[16]) {\n"                               \
    "  .reg .b64 dst, src;\n"                                                                      \
    "  .reg .b32 word;\n"                                                                          \
    "  ld.param.u64 dst, [argument];\n"                                                            \
    "  ld.param.u64 src, [argument+8];\n"                                                          \
    "  ld.global.u32 word, [src];\n"                                                               \
    "  st.global.u32 [dst], word;\n"                                                               \
    "  ret;\n"                                                                                     \
    "}\n"

static int emulate_move(const void *argument, uint32_t blocks, uint32_t threads) {
    (void)blocks, (void)threads;
    const move *what = argument;
    pc_mock_span from;
    pc_mock_span to;
    if (!TRY(pc_mock_resolve, what->src, &from) || !TRY(pc_mock_resolve, what->dst, &to) ||
        !to.writable || what->src + 4 > from.end || what->dst + 4 > to.end)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    memcpy(to.bytes + (what->dst - to.begin), from.bytes + (what->src - from.begin), 4);
    return CUDA_SUCCESS;
}

CUfunction load_kernel(const char *name) {
    static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n" MOVE_KERNEL("move")
        MOVE_KERNEL("move_too");
    if (on_mock())
        TRY(pc_mock_register_kernel, name, emulate_move, sizeof(move));
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    MUST(cuModuleLoadData, &module, ptx);
    MUST(cuModuleGetFunction, &kernel, module, name);
    return kernel;
}

CUresult launch_move(CUfunction kernel, unsigned blocks, CUstream stream, move argument) {
    void *arguments[] = {&argument};
    return TRY(cuLaunchKernel, kernel, blocks, 1, 1, 1, 1, 1, 0, stream, arguments, NULL);
}
