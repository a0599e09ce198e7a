package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"math"
	"unsafe"
)

const (
	// MaxRank is the most axes that a block of an indexed copy can have.
	MaxRank = C.PC_MAX_RANK
	// MaxViewRank is the most axes that a view can have.
	MaxViewRank = C.PC_MAX_STRIDED_RANK
)

// An axis has its stride in bytes.
type axis struct{ extent, stride int }

// A layout is a View without its type. Its offset counts bytes.
type layout struct {
	memory
	offset, rank int
	// Views are passed by value, so the axes that few of them have are kept apart. Copies of a
	// layout share those, so they are replaced and never changed.
	firstAxes [MaxRank]axis
	laterAxes *[MaxViewRank - MaxRank]axis
	readOnly  bool
	err       error
}

func (l *layout) axis(number int) axis {
	if number < MaxRank {
		return l.firstAxes[number]
	}
	return l.laterAxes[number-MaxRank]
}

func (l *layout) setAxis(number int, a axis) {
	if number < MaxRank {
		l.firstAxes[number] = a
		return
	}
	var later [MaxViewRank - MaxRank]axis
	if l.laterAxes != nil {
		later = *l.laterAxes
	}
	later[number-MaxRank] = a
	l.laterAxes = &later
}

func (l *layout) addAxis(extent, stride int) {
	l.require(extent >= 0, ErrInvalidValue, "extent %d of axis %d is negative", extent, l.rank)
	if l.require(l.rank < MaxViewRank, ErrNotSupported, "a view has at most %d axes", MaxViewRank) {
		l.setAxis(l.rank, axis{extent, stride})
		l.rank++
	}
}

func (l *layout) extents() []int {
	extents := make([]int, l.rank)
	for number := range extents {
		extents[number] = l.axis(number).extent
	}
	return extents
}

func (l *layout) hasExtentsOf(other *layout) bool {
	same := l.rank == other.rank
	for number := 0; same && number < l.rank; number++ {
		same = l.axis(number).extent == other.axis(number).extent
	}
	return same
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

func (l *layout) product(extents []int) int {
	product := 1
	for _, extent := range extents {
		product = l.times(product, extent)
	}
	return product
}

// advance moves the first element along an axis.
func (l *layout) advance(number, steps int) {
	l.offset += l.times(steps, l.axis(number).stride)
	// The offset was not negative, so a sum that wraps is.
	l.require(l.offset >= 0, ErrOutOfBounds, "index %d of axis %d is outside the memory", steps, number)
}

func (l *layout) has(number int) bool {
	return l.require(0 <= number && number < l.rank, ErrInvalidValue,
		"a view of rank %d has no axis %d", l.rank, number)
}

func (l *layout) isDenseLine(elementSize int) bool {
	return l.rank == 1 && (l.axis(X).stride == elementSize || l.axis(X).extent <= 1)
}

// narrow makes the view's own elements its memory, so that a new shape cannot reach past them.
func (l *layout) narrow(elementSize int) {
	l.require(l.isDenseLine(elementSize), ErrInvalidValue, "only a dense view of one axis can be laid out anew")
	size := l.times(l.axis(X).extent, elementSize)
	if l.require(size == 0 || size <= l.size-l.offset, ErrOutOfBounds,
		"%d bytes from offset %d leave the memory's %d", size, l.offset, l.size) {
		if size > 0 {
			l.pointer = unsafe.Add(l.pointer, l.offset)
		}
		l.offset, l.size = 0, size
		l.setAxis(X, axis{size / elementSize, elementSize})
	}
}

// reshape gives the same elements other extents, whose product is the same and is not 0. Each new
// axis is cut from a run: neighbouring old axes that step through memory as one.
func (l *layout) reshape(extents []int, elementSize int) {
	old := *l
	l.rank = 0
	run, next := axis{1, elementSize}, 0
	for _, extent := range extents {
		for ; run.extent%extent != 0; next++ {
			switch joined := old.axis(next); {
			case joined.extent == 1:
			case run.extent == 1:
				run = joined
			case joined.stride == l.times(run.extent, run.stride):
				run.extent *= joined.extent
			default:
				l.require(false, ErrInvalidValue, "extents %v cannot become %v: axis %d does not "+
					"continue the one before it in memory", old.extents(), extents, next)
				return
			}
		}
		l.addAxis(extent, run.stride)
		run = axis{run.extent / extent, l.times(run.stride, extent)}
	}
}
