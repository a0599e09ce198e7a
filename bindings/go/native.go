// Package pitchcopy makes checked, fast 2D, 3D and strided copies between host and GPU memory.
//
// A copy moves one [View] to another of the same shape. Everything counts elements, and any
// goroutine may call any function.
package pitchcopy

/*
#cgo pkg-config: pitchcopy
#include <pitchcopy.h>

// `axes` holds the extents, the source's strides and the destination's, one list after the other.
static pc_strided_params with_axes(const pc_memcpynd_params *p, const int64_t *axes) {
    return (pc_strided_params){
        .struct_size = sizeof(pc_strided_params), .flags = p->flags,
        .element_size = p->element_size, .rank = p->rank, .extent = (const uint64_t *)axes,
        .src_stride = axes + p->rank, .dst_stride = axes + 2 * p->rank,
        .src_offset = p->src_offset, .dst_offset = p->dst_offset,
        .src_size = p->src_size, .dst_size = p->dst_size,
        .src_memory = p->src_memory, .dst_memory = p->dst_memory};
}

// For a void pointer, cgo inspects the whole Go object around it, and so would refuse an array in a
// struct that also holds pointers. A char pointer says that only the plain elements are touched.
static pc_status copy_bytes(char *dst, const char *src, const pc_memcpynd_params *params,
                            const int64_t *axes, const pc_options *options, pc_error *error) {
    if (axes == NULL)
        return pc_memcpynd(dst, src, params, options, error);
    const pc_strided_params strided = with_axes(params, axes);
    return pc_memcpy_strided(dst, src, &strided, options, error);
}

static pc_status add_bytes(pc_plan *plan, char *dst, const char *src,
                           const pc_memcpynd_params *params, const int64_t *axes, pc_error *error) {
    if (axes == NULL)
        return pc_plan_addnd(plan, dst, src, params, error);
    const pc_strided_params strided = with_axes(params, axes);
    return pc_plan_add_strided(plan, dst, src, &strided, error);
}

static pc_status add_offsets(pc_plan *plan, char *dst, const char *src,
                             const pc_memcpynd_params *params, const uint64_t *dst_offsets,
                             const uint64_t *src_offsets, size_t count, pc_error *error) {
    return pc_plan_add_indexed(plan, dst, src, params, dst_offsets, src_offsets, count, error);
}
*/
import "C"

import "unsafe"

// Test files cannot name C's types but through these.
type (
	cError         = C.pc_error
	cOptions       = C.pc_options
	cParams        = C.pc_memcpynd_params
	cDeviceInfo    = C.pc_device_info
	cIndices       = C.pc_indices
	cIndexedParams = C.pc_indexed_params
)

// A transfer is a copy as the library takes it, with the memory that it needs.
type transfer struct {
	dst, src memory
	params   cParams
	axes     []C.int64_t // nil unless there are more than params has room for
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
	var axes []C.int64_t
	if dst.rank > MaxRank {
		axes = make([]C.int64_t, 3*dst.rank)
	}
	for number := range dst.rank {
		extent := C.int64_t(dst.axis(number).extent)
		from, to := C.int64_t(src.axis(number).stride), C.int64_t(dst.axis(number).stride)
		if axes != nil {
			axes[number], axes[dst.rank+number], axes[2*dst.rank+number] = extent, from, to
		} else {
			params.extent[number], params.src_stride[number], params.dst_stride[number] = C.uint64_t(extent), from, to
		}
	}
	return transfer{dst.memory, src.memory, params, axes}
}

// An empty buffer points here, to be refused for its size and not for a NULL.
var nowhere C.char

func (m memory) address() *C.char {
	if m.size == 0 {
		return &nowhere
	}
	return (*C.char)(m.pointer)
}

// number is the address as an integer, for lists. Go's own memory must be pinned meanwhile.
func (m memory) number() C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(m.address()))) }

func (t *transfer) run(chosen settings) error {
	t.params.flags |= chosen.allow
	return check(func(e *cError) C.pc_status {
		return C.copy_bytes(t.dst.address(), t.src.address(), &t.params, unsafe.SliceData(t.axes), chosen.raw, e)
	})
}

func (t *transfer) addTo(plan *C.pc_plan) error {
	return check(func(e *cError) C.pc_status {
		return C.add_bytes(plan, t.dst.address(), t.src.address(), &t.params, unsafe.SliceData(t.axes), e)
	})
}

func (t *transfer) addOffsetsTo(plan *C.pc_plan, dstOffsets, srcOffsets []C.uint64_t) error {
	return check(func(e *cError) C.pc_status {
		return C.add_offsets(plan, t.dst.address(), t.src.address(), &t.params,
			unsafe.SliceData(dstOffsets), unsafe.SliceData(srcOffsets), C.size_t(len(dstOffsets)), e)
	})
}
