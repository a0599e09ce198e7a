package pitchcopy

import "unsafe"

// A Buffer owns device or pinned memory, and embeds a view of all of it.
type Buffer[T any] struct {
	View[T]
}

// NewDevice allocates n elements of unspecified value on a device.
func NewDevice[T any](device Device, n int) (*Buffer[T], error) {
	return newBuffer[T](device, deviceMemory, n)
}

// NewPinned allocates n zeroed elements of page-locked host memory, which queued copies use without
// waiting.
func NewPinned[T any](device Device, n int) (*Buffer[T], error) {
	buffer, err := newBuffer[T](device, hostMemory, n)
	if err == nil {
		clear(buffer.UnsafeSlice())
	}
	return buffer, err
}

// NewPitched allocates a 2D buffer of unspecified value on a device, with padded rows.
func NewPitched[T any](device Device, width, height int) (*Buffer[T], error) {
	shape := dense[T](memory{}, width).pitched2D(width, height, width*sizeOf[T]())
	if shape.err != nil {
		return nil, shape.err
	}
	allocated, pitch, err := allocate(device, deviceMemory, width*sizeOf[T](), height, true)
	if err != nil {
		return nil, err
	}
	shape.memory = allocated
	shape.setAxis(Y, axis{height, pitch})
	return &Buffer[T]{shape}, nil
}

func newBuffer[T any](device Device, kind memoryKind, n int) (*Buffer[T], error) {
	view := dense[T](memory{}, n)
	if view.err == nil {
		view.memory, _, view.err = allocate(device, kind, view.size, 1, false)
	}
	if view.err != nil {
		return nil, view.err
	}
	return &Buffer[T]{view}, nil
}

// Close refuses all new uses, and frees the memory once no call, plan or stream holds it. A buffer
// that is not closed is freed when it and its views are collected, and a call that runs out of
// memory runs the collector before it gives up.
func (b *Buffer[T]) Close() error {
	if b.owner == nil {
		return nil
	}
	return b.owner.close()
}

// UnsafeSlice returns a pinned buffer's elements, and nil for a device buffer.
//
// The collector does not know this memory: the slice is valid only while the buffer is reachable
// and not closed. Copying through the buffer's view has no such rule.
func (b *Buffer[T]) UnsafeSlice() []T {
	if b.kind != hostMemory || b.size == 0 {
		return nil
	}
	return unsafe.Slice((*T)(b.pointer), b.size/sizeOf[T]())
}

// Address returns where the memory starts, for kernels.
func (b *Buffer[T]) Address() uintptr { return uintptr(b.pointer) }
