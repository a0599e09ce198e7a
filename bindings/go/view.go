package pitchcopy

import (
	"image"
	"image/color"
	"reflect"
	"slices"
	"unsafe"
)

// The axes of 2D and 3D views.
const (
	X = iota
	Y
	Z
)

// A View is a shape over host or device memory. T must hold no pointers and no bools.
//
// Its methods return new views and never fail: a bad argument is reported by the copy that is given
// the result, or by Err. The zero View is rank 0 over no memory.
type View[T any] struct {
	// Keeps views of different element types from converting to each other.
	_ [0]*T
	layout
}

// Slice views a slice's elements, up to its length, as one axis.
func Slice[T any](elements []T) View[T] {
	return dense[T](memory{pointer: unsafe.Pointer(unsafe.SliceData(elements)), kind: hostMemory}, len(elements))
}

// String views a string's bytes, read-only.
func String(text string) View[byte] {
	return Slice(unsafe.Slice(unsafe.StringData(text), len(text))).ReadOnly()
}

// RGBA views the pixels of an image or sub-image, with its top left corner at (0, 0).
func RGBA(img *image.RGBA) View[color.RGBA] {
	pixels := View[color.RGBA]{layout: Slice(img.Pix).layout}
	return pixels.pitched2D(img.Rect.Dx(), img.Rect.Dy(), img.Stride)
}

// UnsafePointer views n elements of host or device memory from elsewhere, which must stay valid
// while any copy, plan or stream uses it.
func UnsafePointer[T any](pointer unsafe.Pointer, n int) View[T] {
	return dense[T](memory{pointer: pointer, kind: anyMemory}, n)
}

func dense[T any](start memory, n int) (v View[T]) {
	v.memory = start
	element := reflect.TypeFor[T]()
	v.require(element.Size() > 0 && isPlain(element), ErrInvalidValue,
		"elements must be made of numbers, and %v is not", element)
	v.addAxis(n, sizeOf[T]())
	v.size = v.times(n, sizeOf[T]())
	return v
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

// isPlain reports whether any bytes make a value of the type.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isPlain(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return reflect.Int <= t.Kind() && t.Kind() <= reflect.Complex128
}

// Err returns the first failure in making the view.
func (v View[T]) Err() error { return v.err }

// Extent returns the length of each axis.
func (v View[T]) Extent() []int { return slices.Clone(v.extent[:v.rank]) }

// ReadOnly returns a view that is refused as a destination.
func (v View[T]) ReadOnly() View[T] {
	v.readOnly = true
	return v
}

// Pitched2D lays a dense view of one axis out as rows that are pitch elements apart.
func (v View[T]) Pitched2D(width, height, pitch int) View[T] {
	v.narrow()
	pitchBytes := v.times(pitch, sizeOf[T]())
	return v.pitched2D(width, height, pitchBytes)
}

// Pitched3D is Pitched2D for depth slices that are sliceHeight rows apart.
func (v View[T]) Pitched3D(width, height, depth, pitch, sliceHeight int) View[T] {
	v = v.Pitched2D(width, height, pitch)
	v.require(sliceHeight >= height, ErrInvalidValue,
		"slice height %d is less than height %d", sliceHeight, height)
	v.addAxis(depth, v.times(sliceHeight, v.stride[Y]))
	return v
}

// Strided lays a dense view of one axis out so that element (i, j, ...) lies at
// offset + i*stride[0] + j*stride[1] + ... In a source, a stride of 0 repeats an element.
func (v View[T]) Strided(offset int, extent, stride []int) View[T] {
	v.narrow()
	v.advance(X, offset)
	v.rank = 0
	if v.require(len(extent) == len(stride), ErrInvalidValue,
		"%d extents have %d strides", len(extent), len(stride)) {
		for axis := range extent {
			v.addAxis(extent[axis], v.times(stride[axis], sizeOf[T]()))
		}
	}
	return v
}

// Sub keeps the indices of an axis in [from, to).
func (v View[T]) Sub(axis, from, to int) View[T] {
	if v.has(axis) && v.require(0 <= from && from <= to && to <= v.extent[axis], ErrOutOfBounds,
		"[%d, %d) is not within the extent %d of axis %d", from, to, v.extent[axis], axis) {
		if from < to {
			v.advance(axis, from)
		}
		v.extent[axis] = to - from
	}
	return v
}

// Flip reverses an axis.
func (v View[T]) Flip(axis int) View[T] {
	if v.has(axis) && v.extent[axis] > 0 {
		v.advance(axis, v.extent[axis]-1)
		v.stride[axis] = -v.stride[axis]
	}
	return v
}

// Transpose swaps two axes.
func (v View[T]) Transpose(a, b int) View[T] {
	if v.has(a) && v.has(b) {
		v.extent[a], v.extent[b] = v.extent[b], v.extent[a]
		v.stride[a], v.stride[b] = v.stride[b], v.stride[a]
	}
	return v
}

func (v View[T]) pitched2D(width, height, pitchBytes int) View[T] {
	rowBytes := v.times(width, sizeOf[T]())
	v.require(pitchBytes >= rowBytes, ErrInvalidValue,
		"a pitch of %d bytes is less than the %d that a row of %d needs", pitchBytes, rowBytes, width)
	v.rank = 0
	v.addAxis(width, sizeOf[T]())
	v.addAxis(height, pitchBytes)
	return v
}

// narrow makes the view's own elements its memory, so that a new shape cannot reach past them.
func (v *View[T]) narrow() {
	v.require(v.rank == 1 && v.stride[X] == sizeOf[T](), ErrInvalidValue,
		"only a dense view of one axis can be laid out anew")
	size := v.times(v.extent[X], sizeOf[T]())
	if v.require(size == 0 || size <= v.size-v.offset, ErrOutOfBounds,
		"%d bytes from offset %d leave the memory's %d", size, v.offset, v.size) {
		if size > 0 {
			v.pointer = unsafe.Add(v.pointer, v.offset)
		}
		v.offset, v.size = 0, size
	}
}
