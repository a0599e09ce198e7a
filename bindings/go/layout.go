package pitchcopy

// #include <pitchcopy.h>
import "C"

import "math"

// MaxRank is the most axes that a view can have.
const MaxRank = C.PC_MAX_RANK

// A layout is a View without its type. Offset and strides count bytes.
type layout struct {
	memory
	offset, rank   int
	extent, stride [MaxRank]int
	readOnly       bool
	err            error
}

// require keeps the first failure.
func (l *layout) require(holds bool, status Status, format string, values ...any) bool {
	if !holds && l.err == nil {
		l.err = refuse(status, format, values...)
	}
	return l.err == nil
}

// times notes overflow, since a wrapped figure might land inside the memory and be accepted.
func (l *layout) times(a, b int) int {
	product := a * b
	if a != 0 && (product/a != b || product == math.MinInt) {
		l.require(false, ErrInvalidValue, "%d times %d overflows 63 bits", a, b)
	}
	return product
}

// advance moves the first element along an axis.
func (l *layout) advance(axis, steps int) {
	l.offset += l.times(steps, l.stride[axis])
	// The offset was not negative, so a sum that wraps is.
	l.require(l.offset >= 0, ErrOutOfBounds, "index %d of axis %d is outside the memory", steps, axis)
}

func (l *layout) has(axis int) bool {
	return l.require(0 <= axis && axis < l.rank, ErrInvalidValue,
		"a view of rank %d has no axis %d", l.rank, axis)
}

func (l *layout) addAxis(extent, stride int) {
	l.require(extent >= 0, ErrInvalidValue, "extent %d of axis %d is negative", extent, l.rank)
	if l.require(l.rank < MaxRank, ErrNotSupported, "a view has at most %d axes", MaxRank) {
		l.extent[l.rank], l.stride[l.rank] = extent, stride
		l.rank++
	}
}
