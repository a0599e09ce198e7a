/* Another interposer, as a profiler or a GPU quota would be. It wraps one function of libc through
 * RTLD_NEXT, and one of the driver through a handle. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

pid_t getppid(void) {
    pid_t (*next)(void) = (pid_t(*)(void))dlsym(RTLD_NEXT, "getppid");
    puts(next != NULL && next != getppid ? "the next getppid" : "the wrong getppid");
    return 1;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (driver == NULL)
        return CUDA_ERROR_STUB_LIBRARY;
    if (ByteCount == 1)
        puts("interposed");
    return ((__typeof__(&cuMemcpyHtoD))dlsym(driver, "cuMemcpyHtoD_v2"))(dstDevice, srcHost,
                                                                         ByteCount);
}
