// Package pitchcopy makes checked, fast 2D, 3D and strided copies between host and GPU memory.
//
// A copy moves one [View] to another of the same shape. Everything counts elements, and any
// goroutine may call any function.
package pitchcopy

/*
#cgo pkg-config: pitchcopy
#include <pitchcopy.h>

// For a void pointer, cgo inspects the whole Go object around it, and so would refuse an array in a
// struct that also holds pointers. A char pointer says that only the plain elements are touched.
static pc_status copy_bytes(char *dst, const char *src, const pc_memcpynd_params *params,
                            const pc_options *options, pc_error *error) {
    return pc_memcpynd(dst, src, params, options, error);
}

static pc_status add_bytes(pc_plan *plan, char *dst, const char *src,
                           const pc_memcpynd_params *params, const uint64_t *dst_offsets,
                           const uint64_t *src_offsets, size_t count, pc_error *error) {
    return pc_plan_add_indexed(plan, dst, src, params, dst_offsets, src_offsets, count, error);
}
*/
import "C"

import "unsafe"

// Test files cannot name C's types but through these.
type (
	cError      = C.pc_error
	cOptions    = C.pc_options
	cParams     = C.pc_memcpynd_params
	cDeviceInfo = C.pc_device_info
)

// A transfer is a copy as the library takes it, with the memory that it needs.
type transfer struct {
	dst, src memory
	params   cParams
}

func newTransfer(dst, src *layout, elementSize int) transfer {
	params := cParams{
		struct_size:  C.sizeof_pc_memcpynd_params,
		flags:        C.PC_ALLOW_EMPTY | C.PC_ALLOW_BROADCAST,
		element_size: C.uint64_t(elementSize),
		rank:         C.uint64_t(dst.rank),
		src_offset:   C.uint64_t(src.offset),
		dst_offset:   C.uint64_t(dst.offset),
		src_size:     C.uint64_t(src.size),
		dst_size:     C.uint64_t(dst.size),
		src_memory:   C.pc_memory(src.kind),
		dst_memory:   C.pc_memory(dst.kind),
	}
	for axis := range dst.rank {
		params.extent[axis] = C.uint64_t(dst.extent[axis])
		params.src_stride[axis] = C.int64_t(src.stride[axis])
		params.dst_stride[axis] = C.int64_t(dst.stride[axis])
	}
	return transfer{dst.memory, src.memory, params}
}

// An empty buffer points here, to be refused for its size and not for a NULL.
var nowhere C.char

func (m memory) address() *C.char {
	if m.size == 0 {
		return &nowhere
	}
	return (*C.char)(m.pointer)
}

func (t *transfer) run(options *cOptions) error {
	return check(func(e *cError) C.pc_status {
		return C.copy_bytes(t.dst.address(), t.src.address(), &t.params, options, e)
	})
}

func (t *transfer) addTo(plan *C.pc_plan, dstOffsets, srcOffsets []C.uint64_t) error {
	return check(func(e *cError) C.pc_status {
		return C.add_bytes(plan, t.dst.address(), t.src.address(), &t.params,
			unsafe.SliceData(dstOffsets), unsafe.SliceData(srcOffsets), C.size_t(len(dstOffsets)), e)
	})
}
