package pitchcopy

/*
#include <pitchcopy.h>

// `indices` is a pc_indexed_params; native.go says why it comes as a char pointer.
static pc_status copy_blocks(const uintptr_t *dsts, const uintptr_t *srcs, size_t buffers,
                             const pc_memcpynd_params *block, const char *indices,
                             const pc_options *options, pc_error *error) {
    return pc_memcpy_indexed((void *const *)dsts, (const void *const *)srcs, buffers, block,
                             (const pc_indexed_params *)indices, options, error);
}

static pc_status add_blocks(pc_plan *plan, const uintptr_t *dsts, const uintptr_t *srcs,
                            size_t buffers, const pc_memcpynd_params *block, const char *indices,
                            pc_error *error) {
    return pc_plan_add_blocks(plan, (void *const *)dsts, (const void *const *)srcs, buffers, block,
                              (const pc_indexed_params *)indices, error);
}
*/
import "C"

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// Integers are a dense [View] or [Buffer] of integers, with one axis.
type Integers interface {
	integers() (layout, reflect.Type)
}

func (v View[T]) integers() (layout, reflect.Type) { return v.layout, reflect.TypeFor[T]() }

// Indices say which blocks an indexed copy moves: block Src[i] goes to block Dst[i]. A block is all
// that a view has at one index of its last axis, such as a row of a 2D view.
//
// Indices on the host are checked before anything is written: one out of range, a destination that
// repeats, and a block that is both read and written are errors.
//
// Indices on a device are read when the stream reaches the copy. A pair with one out of range is
// skipped. If a destination repeats, each of its bytes comes from one of its sources. If the sides
// share memory, the copy needs [AllowOverlap] or Disjoint.
type Indices struct {
	// Values of int, int32 or int64. A side with none uses 0, 1, 2, ...
	Dst, Src Integers
	// A negative index is out of range, unless it is padding whose pair is skipped, or counts from
	// the end.
	SkipNegative, WrapNegative bool
	// Disjoint promises that no block is written twice, or both read and written.
	Disjoint bool
	// Count is optional: one integer on the device, read with the indices, that says how many pairs
	// to copy. It is clamped to between 0 and the number of indices.
	Count Integers
	// Rejected is optional: one uint64 in device or pinned memory. Each pair that is skipped for a
	// device index out of range adds 1 to it.
	Rejected Integers

	_ struct{} // Literals name their fields, so that more can be added.
}

// CopyIndexed gathers or scatters the same blocks between each source and its destination, such as
// a model's layers. All destinations must have one shape and strides, and so must all sources.
// Blocks have at most [MaxRank] axes.
func CopyIndexed[T any](dsts, srcs []View[T], indices Indices, options ...Option) error {
	return holding(func(used *holdings) error {
		call, err := newBlockCall(dsts, srcs, indices, used)
		if call == nil {
			return err
		}
		return submit(options, used, call.run)
	})
}

// AddBlocks adds to a plan what [CopyIndexed] copies. Indices on the host are read now, and those
// on a device at each run.
func AddBlocks[T any](p *Plan, dsts, srcs []View[T], indices Indices) error {
	return holding(func(used *holdings) error {
		call, err := newBlockCall(dsts, srcs, indices, used)
		if call == nil {
			return err
		}
		return p.state.add(used, call.addTo)
	})
}

// A blockCall is the arguments of pc_memcpy_indexed.
type blockCall struct {
	dsts, srcs []C.uintptr_t
	block      cParams
	indices    cIndexedParams
}

// newBlockCall gives nil on failure, or if there are no buffers.
func newBlockCall[T any](dsts, srcs []View[T], indices Indices, used *holdings) (*blockCall, error) {
	if len(dsts) != len(srcs) {
		return nil, refuse(ErrInvalidValue, "%d destinations have %d sources", len(dsts), len(srcs))
	}
	if len(dsts) == 0 {
		return nil, nil
	}
	for i := range dsts {
		if dsts[i].readOnly {
			return nil, refuse(ErrInvalidValue, "destination %d is read-only", i)
		}
	}
	to, dstErr := splitBlocks("destination", dsts, used)
	from, srcErr := splitBlocks("source", srcs, used)
	if err := cmp.Or(dstErr, srcErr); err != nil {
		return nil, err
	}
	if !to.first.hasExtentsOf(&from.first) {
		return nil, refuse(ErrInvalidValue, "the destination's blocks have extents %v, and the source's %v",
			to.first.extents(), from.first.extents())
	}
	params, err := indices.params(to.blocks, from.blocks, used)
	if err != nil {
		return nil, err
	}
	block := newTransfer(&to.first, &from.first, sizeOf[T]()).params
	return &blockCall{to.addresses, from.addresses, block, params}, nil
}

func (c *blockCall) run(chosen settings) error {
	c.block.flags |= chosen.allow
	return check(func(e *cError) C.pc_status {
		return C.copy_blocks(&c.dsts[0], &c.srcs[0], C.size_t(len(c.dsts)), &c.block,
			(*C.char)(unsafe.Pointer(&c.indices)), chosen.raw, e)
	})
}

func (c *blockCall) addTo(plan *C.pc_plan) error {
	return check(func(e *cError) C.pc_status {
		return C.add_blocks(plan, &c.dsts[0], &c.srcs[0], C.size_t(len(c.dsts)), &c.block,
			(*C.char)(unsafe.Pointer(&c.indices)), e)
	})
}

// A blockSide is the buffers of one side.
type blockSide struct {
	addresses []C.uintptr_t
	first     layout // block 0, as seen from any of the addresses
	blocks    axis
}

// splitBlocks describes all views by one block. The library takes a single offset and size for a
// side, so each address is moved up until the offsets agree, and the least room above one is the
// size. Every view is then held to its own memory, below and above.
func splitBlocks[T any](name string, views []View[T], used *holdings) (blockSide, error) {
	first := views[0].layout
	for i := range views {
		view := &views[i].layout
		if err := cmp.Or(view.err, used.holdSides(view.memory)); err != nil {
			return blockSide{}, err
		}
		same := view.hasExtentsOf(&first)
		for number := 0; same && number < view.rank; number++ {
			same = view.axis(number) == first.axis(number) || view.axis(number).extent <= 1
		}
		if !same {
			return blockSide{}, refuse(ErrInvalidValue, "%s %d, of extents %v, differs in extents or "+
				"strides from %[1]s 0, of %[4]v", name, i, view.extents(), first.extents())
		}
		first.offset = min(first.offset, view.offset)
	}
	if first.rank == 0 {
		return blockSide{}, refuse(ErrInvalidValue, "the %s has no axis to index", name)
	}
	addresses := make([]C.uintptr_t, len(views))
	for i := range views {
		shift := min(views[i].offset-first.offset, views[i].size)
		addresses[i] = views[i].number() + C.uintptr_t(shift)
		first.size = min(first.size, views[i].size-shift)
		if views[i].kind != first.kind {
			first.kind = anyMemory
		}
	}
	first.rank--
	return blockSide{addresses, first, first.axis(first.rank)}, nil
}

func (indices *Indices) params(dst, src axis, used *holdings) (cIndexedParams, error) {
	signed := []reflect.Kind{reflect.Int, reflect.Int32, reflect.Int64}
	to, dstErr := readIntegers("Dst", indices.Dst, signed, used)
	from, srcErr := readIntegers("Src", indices.Src, signed, used)
	count, countErr := readIntegers("Count", indices.Count, signed, used)
	rejected, rejectedErr := readIntegers("Rejected", indices.Rejected, []reflect.Kind{reflect.Uint64}, used)
	switch err := cmp.Or(dstErr, srcErr, countErr, rejectedErr); {
	case err != nil:
		return cIndexedParams{}, err
	case indices.Dst != nil && indices.Src != nil && to.n != from.n:
		return cIndexedParams{}, refuse(ErrInvalidValue, "Dst has %d indices, and Src %d", to.n, from.n)
	case indices.Dst == nil && indices.Src == nil && dst.extent != src.extent:
		return cIndexedParams{}, refuse(ErrInvalidValue,
			"the destination has %d blocks, and the source %d", dst.extent, src.extent)
	case indices.Count != nil && count.n != 1:
		return cIndexedParams{}, refuse(ErrInvalidValue, "Count has %d elements, not 1", count.n)
	case indices.Rejected != nil && (rejected.n != 1 || rejected.readOnly):
		return cIndexedParams{}, refuse(ErrInvalidValue, "Rejected is not one writable element")
	}
	pairs := max(to.n, from.n)
	if indices.Dst == nil && indices.Src == nil {
		pairs = dst.extent
	}
	params := cIndexedParams{
		struct_size:       C.sizeof_pc_indexed_params,
		dst:               to.indices(dst),
		src:               from.indices(src),
		count:             C.uint64_t(pairs),
		device_count:      count.pointer,
		device_count_size: count.valueSize,
		rejected:          (*C.uint64_t)(rejected.pointer),
	}
	if indices.SkipNegative {
		params.flags |= C.PC_INDEX_SKIP_NEGATIVE
	}
	if indices.WrapNegative {
		params.flags |= C.PC_INDEX_WRAP_NEGATIVE
	}
	if indices.Disjoint {
		params.flags |= C.PC_INDEX_DISJOINT
	}
	return params, used.holdSides(rejected.memory)
}

// An integerList is checked Integers. Its zero value stands for none.
type integerList struct {
	memory
	n         int
	valueSize C.uint32_t
	readOnly  bool
}

func readIntegers(name string, values Integers, kinds []reflect.Kind, used *holdings) (integerList, error) {
	if values == nil {
		return integerList{}, nil
	}
	l, element := values.integers()
	size := int(element.Size())
	l.require(slices.Contains(kinds, element.Kind()), ErrInvalidValue,
		"%s holds %v, which is none of %v", name, element, kinds)
	l.require(l.isDenseLine(size), ErrInvalidValue, "%s is not a dense view of one axis", name)
	l.narrow(size)
	if l.err != nil {
		return integerList{}, l.err
	}
	return integerList{l.memory, l.axis(X).extent, C.uint32_t(size), l.readOnly}, used.hold(l.memory)
}

func (l integerList) indices(blocks axis) cIndices {
	indices := cIndices{stride: C.int64_t(blocks.stride), limit: C.uint64_t(blocks.extent)}
	if l.n > 0 {
		indices.values, indices.value_size, indices.memory = l.pointer, l.valueSize, C.pc_memory(l.kind)
	}
	return indices
}
