// Package driver lets the tests, which cannot use cgo themselves, act as a program's other CUDA code.
package driver

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>

static void *find(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

// Registers the memory, or with a size of 0 unregisters it, in the primary context of device 0.
static int set_registered(void *memory, size_t size) {
    void *context = NULL;
    int result = ((int (*)(void **, int))find("cuDevicePrimaryCtxRetain"))(&context, 0);
    if (result != 0 || (result = ((int (*)(void *))find("cuCtxPushCurrent_v2"))(context)) != 0)
        return result;
    result = size == 0 ? ((int (*)(void *))find("cuMemHostUnregister"))(memory)
                       : ((int (*)(void *, size_t, unsigned))find("cuMemHostRegister_v2"))(memory, size, 0);
    ((int (*)(void **))find("cuCtxPopCurrent_v2"))(&context);
    return result;
}
*/
import "C"

import (
	"runtime"
	"testing"
	"unsafe"
)

// Register makes a slice page-locked memory until the test ends. The driver must have been started.
func Register(t *testing.T, elements []int32) {
	var pinner runtime.Pinner
	pinner.Pin(&elements[0])
	t.Cleanup(pinner.Unpin)
	if result := C.set_registered(unsafe.Pointer(&elements[0]), C.size_t(4*len(elements))); result != 0 {
		t.Fatal("cuMemHostRegister:", result)
	}
	t.Cleanup(func() {
		if result := C.set_registered(unsafe.Pointer(&elements[0]), 0); result != 0 {
			t.Error("cuMemHostUnregister:", result)
		}
	})
}
