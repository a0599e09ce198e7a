/* Memory and events that two processes share. */
#include "behaviour.h"

#include <sys/wait.h>
#include <unistd.h>

typedef struct handles {
    CUipcMemHandle memory;
    CUipcEventHandle event;
} handles;

static int to_child[2];

/* Forked before either process starts the driver. The body gets what finish_child is given. */
static pid_t start_child(bool (*body)(const handles *)) {
    assert_int_equal(pipe(to_child), 0);
    const pid_t child = fork();
    if (child != 0)
        return child;
    handles given;
    close(to_child[1]);
    if (read(to_child[0], &given, sizeof given) != sizeof given)
        _exit(1);
    use_device(0);
    _exit(!body(&given));
}

static void finish_child(pid_t child, const handles *sent) {
    int status = 1;
    assert_int_equal(write(to_child[1], sent, sizeof *sent), sizeof *sent);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool read_and_reply(const handles *given) {
    CUdeviceptr opened = 0;
    CUdeviceptr again = 0;
    CUevent event = NULL;
    MUST(cuIpcOpenMemHandle, &opened, given->memory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    MUST(cuIpcOpenMemHandle, &again, given->memory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    MUST(cuIpcCloseMemHandle, again);
    MUST(cuIpcOpenEventHandle, &event, given->event);
    MUST(cuStreamWaitEvent, NULL, event, 0);
    const bool right = again == opened && byte_at(opened) == 5 && byte_at(opened + 1) == 6 &&
                       TRY(cuMemsetD8, opened + 2, 7, 99) == CUDA_ERROR_INVALID_VALUE;
    MUST(cuMemsetD8, opened + 2, 7, 98);
    MUST(cuIpcCloseMemHandle, opened);
    return right && TRY(cuMemsetD8, opened, 0, 1) == CUDA_ERROR_INVALID_VALUE;
}

static void another_process_opens_memory_and_waits_for_an_event(NO_STATE) {
    const pid_t child = start_child(read_and_reply);
    use_device(0);
    const CUdeviceptr device = device_memory(100);
    handles sent;
    CUevent event = NULL;
    MUST(cuMemsetD8, device, 5, 1);
    MUST(cuStreamSynchronize, NULL);
    MUST(cuEventCreate, &event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
    MUST(cuIpcGetMemHandle, &sent.memory, device);
    MUST(cuIpcGetEventHandle, &sent.event, event);
    MUST(cuMemsetD8Async, device + 1, 6, 1, NULL);
    MUST(cuEventRecord, event, NULL);
    finish_child(child, &sent);
    assert_int_equal(byte_at(device + 99), 7);
}

static bool fail_to_open(const handles *given) {
    CUdeviceptr opened = 0;
    return TRY(cuIpcOpenMemHandle, &opened, given->memory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS) ==
           CUDA_ERROR_INVALID_HANDLE;
}

static void a_handle_of_freed_memory_opens_nothing_else(NO_STATE) {
    const pid_t child = start_child(fail_to_open);
    use_device(0);
    handles sent = {0};
    CUipcMemHandle later;
    const CUdeviceptr device = device_memory(100);
    MUST(cuIpcGetMemHandle, &sent.memory, device);
    MUST(cuMemFree, device);
    MUST(cuIpcGetMemHandle, &later, device_memory(100));
    finish_child(child, &sent);
}

static void physical_memory_passes_through_a_descriptor(NO_STATE) {
    use_device(0);
    const CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .requestedHandleTypes = type,
                                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemGenericAllocationHandle physical[2];
    CUdeviceptr range = 0;
    int descriptor = -1;
    MUST(cuMemCreate, &physical[0], 2 * MIB, &properties, 0);
    MUST(cuMemExportToShareableHandle, &descriptor, physical[0], type, 0);
    MUST(cuMemImportFromShareableHandle, &physical[1], (void *)(intptr_t)descriptor, type);
    close(descriptor);
    MUST(cuMemAddressReserve, &range, 4 * MIB, 0, 0, 0);
    for (size_t i = 0; i < 2; ++i)
        MUST(cuMemMap, range + i * 2 * MIB, 2 * MIB, 0, physical[i], 0);
    set_access(range, 4 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    MUST(cuMemsetD8, range + 9, 7, 1);
    assert_int_equal(byte_at(range + 2 * MIB + 9), 7);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemImportFromShareableHandle, &physical[1],
          (void *)(intptr_t)descriptor, type);
}

GROUP(sharing, T(another_process_opens_memory_and_waits_for_an_event),
      T(a_handle_of_freed_memory_opens_nothing_else),
      T(physical_memory_passes_through_a_descriptor));
