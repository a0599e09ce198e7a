/* Asks a runtime, the stand-in or NVIDIA's, every question of the table beside this file. With any
 * argument, it also prints the answers. */
#include "runtime.h"

#include <dlfcn.h>
#include <stdio.h>

void *runtime_symbol(const char *name) {
    static void *library;
    if (!library)
        library = dlopen(CUDART_VERSION >= 13000 ? "libcudart.so.13" : "libcudart.so.12", RTLD_NOW);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol)
        fail_msg("%s", dlerror());
    return symbol;
}

const char *error_name(cudaError_t error) {
    return CALL(cudaGetErrorName, error);
}

void answer_error(const char *question, cudaError_t error) {
    answer(question, "%s", error_name(error));
    RUNTIME(cudaGetLastError)();
}

char *device_bytes(size_t size) {
    void *address = NULL;
    NEED(cudaMalloc, &address, size);
    return address;
}

char *pinned_bytes(size_t size) {
    void *address = NULL;
    NEED(cudaMallocHost, &address, size);
    return address;
}

cudaStream_t runtime_stream(void) {
    cudaStream_t stream = NULL;
    NEED(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    return stream;
}

cudaArray_t float_array(size_t width, size_t height, size_t depth) {
    const struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    cudaArray_t array = NULL;
    NEED(cudaMalloc3DArray, &array, &format, (struct cudaExtent){width, height, depth}, 0);
    return array;
}

int main(int argc, char **argv) {
    (void)argv;
    static char table[] = {
#include "runtime_table.inc"
    };
#define PROBE_TEST(name) cmocka_unit_test(probe_##name),
    const struct CMUnitTest probes[] = {RUNTIME_PROBES(PROBE_TEST)};
    return check_answers(table, probes, COUNT(probes), argc > 1);
}
