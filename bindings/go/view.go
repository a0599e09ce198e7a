package pitchcopy

import (
	"reflect"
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

// UnsafePointer views n elements of host or device memory from elsewhere, which must stay valid
// while any copy, plan or stream uses it.
func UnsafePointer[T any](pointer unsafe.Pointer, n int) View[T] {
	return dense[T](memory{pointer: pointer, kind: anyMemory}, n)
}

// UnsafeDeviceAddress views n elements of device memory by the address that the driver gave it, a
// CUdeviceptr. The memory must stay valid while any copy, plan or stream uses it. A copy refuses it
// if it is not device memory, or if it leaves its allocation.
func UnsafeDeviceAddress[T any](address uintptr, n int) View[T] {
	// Go's runtime crashes on finding a pointer into the first page, where no memory can be.
	if address < 4096 {
		v := dense[T](memory{kind: deviceMemory}, n)
		v.require(n == 0, ErrInvalidValue, "%#x is not a device address", address)
		return v
	}
	return dense[T](memory{pointer: unsafe.Add(nil, address), kind: deviceMemory}, n)
}

// As views the same bytes as elements of another type. If that has another size, axis X must be
// dense, and its extent changes to match.
func As[U, T any](v View[T]) View[U] {
	other := View[U]{layout: v.layout}
	other.requirePlain()
	if from, to := sizeOf[T](), sizeOf[U](); other.err == nil && from != to && other.has(X) {
		row := other.axis(X)
		rowBytes := other.times(row.extent, from)
		other.require(row.stride == from || row.extent <= 1, ErrInvalidValue,
			"axis X is not dense, so its elements cannot change size")
		other.require(rowBytes%to == 0, ErrInvalidValue,
			"the %d bytes of axis X are not whole elements of %d", rowBytes, to)
		other.setAxis(X, axis{rowBytes / to, to})
	}
	return other
}

func dense[T any](start memory, n int) (v View[T]) {
	v.memory = start
	v.requirePlain()
	v.addAxis(n, sizeOf[T]())
	v.size = v.times(n, sizeOf[T]())
	return v
}

func (v *View[T]) requirePlain() {
	element := reflect.TypeFor[T]()
	v.require(element.Size() > 0 && isPlain(element), ErrInvalidValue,
		"elements must be made of numbers, and %v is not", element)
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
func (v View[T]) Extent() []int { return v.extents() }

// ReadOnly returns a view that is refused as a destination.
func (v View[T]) ReadOnly() View[T] {
	v.readOnly = true
	return v
}

// Pitched2D lays a dense view of one axis out as rows that are pitch elements apart.
func (v View[T]) Pitched2D(width, height, pitch int) View[T] {
	v.narrow(sizeOf[T]())
	pitchBytes := v.times(pitch, sizeOf[T]())
	return v.pitched2D(width, height, pitchBytes)
}

// Pitched3D is Pitched2D for depth slices that are sliceHeight rows apart.
func (v View[T]) Pitched3D(width, height, depth, pitch, sliceHeight int) View[T] {
	v = v.Pitched2D(width, height, pitch)
	v.require(sliceHeight >= height, ErrInvalidValue,
		"slice height %d is less than height %d", sliceHeight, height)
	v.addAxis(depth, v.times(sliceHeight, v.axis(Y).stride))
	return v
}

// Strided lays a dense view of one axis out so that element (i, j, ...) lies at
// offset + i*stride[0] + j*stride[1] + ... In a source, a stride of 0 repeats an element.
func (v View[T]) Strided(offset int, extent, stride []int) View[T] {
	v.narrow(sizeOf[T]())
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

// Reshape gives the view's elements other extents, keeping their order with X fastest. Any axis can
// be split, and axes of extent 1 come and go freely. Axes can be joined only where one continues
// the other in memory, which padded rows do not.
func (v View[T]) Reshape(extent ...int) View[T] {
	for number, length := range extent {
		v.require(length >= 0, ErrInvalidValue, "extent %d of axis %d is negative", length, number)
	}
	have, want := v.product(v.extents()), v.product(extent)
	switch {
	case !v.require(have == want, ErrInvalidValue,
		"extents %v hold %d elements, and %v hold %d", v.extents(), have, extent, want):
	case want > 0:
		v.reshape(extent, sizeOf[T]())
	default:
		v.rank = 0
		for _, length := range extent {
			v.addAxis(length, sizeOf[T]())
		}
	}
	return v
}

// Sub keeps the indices of an axis in [from, to).
func (v View[T]) Sub(axis, from, to int) View[T] {
	if !v.has(axis) {
		return v
	}
	if kept := v.axis(axis); v.require(0 <= from && from <= to && to <= kept.extent, ErrOutOfBounds,
		"[%d, %d) is not within the extent %d of axis %d", from, to, kept.extent, axis) {
		if from < to {
			v.advance(axis, from)
		}
		kept.extent = to - from
		v.setAxis(axis, kept)
	}
	return v
}

// At keeps one index of an axis, and drops the axis: one slot of a batch, or one channel.
func (v View[T]) At(axis, index int) View[T] {
	if v = v.Sub(axis, index, index+1); v.err == nil {
		for v.rank--; axis < v.rank; axis++ {
			v.setAxis(axis, v.axis(axis+1))
		}
	}
	return v
}

// Step keeps every step-th index of an axis, starting with the first.
func (v View[T]) Step(axis, step int) View[T] {
	if v.has(axis) && v.require(step > 0, ErrInvalidValue, "step %d is not positive", step) {
		if kept := v.axis(axis); kept.extent > 0 {
			kept.extent, kept.stride = (kept.extent-1)/step+1, v.times(kept.stride, min(step, kept.extent))
			v.setAxis(axis, kept)
		}
	}
	return v
}

// Flip reverses an axis.
func (v View[T]) Flip(axis int) View[T] {
	if v.has(axis) && v.axis(axis).extent > 0 {
		flipped := v.axis(axis)
		v.advance(axis, flipped.extent-1)
		flipped.stride = -flipped.stride
		v.setAxis(axis, flipped)
	}
	return v
}

// Transpose swaps two axes.
func (v View[T]) Transpose(a, b int) View[T] {
	if v.has(a) && v.has(b) {
		first, second := v.axis(a), v.axis(b)
		v.setAxis(a, second)
		v.setAxis(b, first)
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
