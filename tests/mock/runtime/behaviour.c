/* What the stand-in runtime does that one GPU's answers cannot show. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pitchcopy/mock.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert_int_equal(call, cudaSuccess)
#define NO_STATE void **state __attribute__((unused)) /* NOLINT(bugprone-macro-parentheses) */

/* What a program built with --default-stream per-thread calls. */
cudaError_t cudaMemsetAsync_ptsz(void *dst, int value, size_t size, cudaStream_t stream);
cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t stream);

static void *use_own_device(void *argument) {
    const int device = (int)(intptr_t)argument % 2;
    struct cudaPointerAttributes found;
    OK(cudaSetDevice(device));
    for (int round = 0; round < 50; ++round) {
        void *memory = NULL;
        unsigned char seen = 0;
        OK(cudaMalloc(&memory, 1));
        OK(cudaMemset(memory, round, 1));
        OK(cudaMemcpy(&seen, memory, 1, cudaMemcpyDeviceToHost));
        OK(cudaPointerGetAttributes(&found, memory));
        assert_true(seen == round && found.device == device);
        OK(cudaFree(memory));
    }
    return NULL;
}

static void threads_start_the_runtime_together(NO_STATE) {
    pthread_t threads[4];
    for (intptr_t i = 0; i < 4; ++i)
        assert_int_equal(pthread_create(&threads[i], NULL, use_own_device, (void *)i), 0);
    for (int i = 0; i < 4; ++i)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static void bytes_pass_between_devices(NO_STATE) {
    void *memory[2];
    char back[4] = "";
    for (int device = 0; device < 2; ++device) {
        OK(cudaSetDevice(device));
        OK(cudaMalloc(&memory[device], 4));
    }
    OK(cudaMemcpy(memory[0], "abc", 4, cudaMemcpyHostToDevice));
    OK(cudaMemcpyPeer(memory[1], 1, memory[0], 0, 4));
    OK(cudaMemcpy(back, memory[1], 4, cudaMemcpyDeviceToHost));
    assert_string_equal(back, "abc");
    OK(cudaDeviceEnablePeerAccess(0, 0));
    assert_int_equal(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessAlreadyEnabled);
}

static void the_per_thread_forms_use_the_threads_stream(NO_STATE) {
    unsigned char *pinned = NULL;
    cudaGraph_t graph = NULL;
    size_t nodes = 0;
    OK(cudaMallocHost((void **)&pinned, 1));
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    OK(cudaMemsetAsync_ptsz(pinned, 7, 1, NULL));
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphGetNodes(graph, NULL, &nodes));
    assert_int_equal(nodes, 1);
    OK(cudaMemsetAsync(pinned, 9, 1, cudaStreamPerThread));
    OK(cudaStreamSynchronize_ptsz(NULL));
    assert_int_equal(*pinned, 9);
}

static void a_copy_node_with_an_array_reads_back(NO_STATE) {
    static float image[4][8];
    const struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    struct cudaMemcpy3DParms copy = {.srcPtr = {image, sizeof *image, 0, 4},
                                     .dstPos = {2, 1, 0},
                                     .extent = {5, 3, 1},
                                     .kind = cudaMemcpyHostToDevice};
    struct cudaMemcpy3DParms read = {0};
    cudaGraph_t graph = NULL;
    cudaGraphNode_t node = NULL;
    OK(cudaMallocArray(&copy.dstArray, &format, 8, 4, 0));
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNode(&node, graph, NULL, 0, &copy));
    OK(cudaGraphMemcpyNodeGetParams(node, &read));
    assert_true(read.dstArray == copy.dstArray && read.dstPos.x == 2 && read.dstPos.y == 1);
    assert_true(read.extent.width == 5 && read.srcPtr.ptr == image && read.kind == copy.kind);
}

static void the_runtimes_own_refusals_say_why(NO_STATE) {
    __typeof__(pc_mock_last_refusal) *why = dlsym(RTLD_DEFAULT, "pc_mock_last_refusal");
    char rows[32];
    assert_int_equal(cudaMemcpy2D(rows, 4, rows, 8, 8, 2, cudaMemcpyDefault),
                     cudaErrorInvalidPitchValue);
    assert_string_equal(why(), "destination: pitch 4 is less than the row's 8 bytes");
    assert_int_equal(cudaDeviceSetLimit(cudaLimitStackSize, 1), cudaErrorNotSupported);
    assert_non_null(strstr(why(), "does not model"));
}

int main(void) {
    setenv("PITCHCOPY_MOCK_DEVICES", "2", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_start_the_runtime_together),
        cmocka_unit_test(bytes_pass_between_devices),
        cmocka_unit_test(the_per_thread_forms_use_the_threads_stream),
        cmocka_unit_test(a_copy_node_with_an_array_reads_back),
        cmocka_unit_test(the_runtimes_own_refusals_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
