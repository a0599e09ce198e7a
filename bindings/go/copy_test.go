package pitchcopy

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

func TestDevice(t *testing.T) {
	if info := must(Device(0).Info()); info.Name == "" || info.MemoryBytes == 0 {
		t.Errorf("%+v", info)
	}
	_, err := Device(must(DeviceCount())).Info()
	refused(t, err, ErrNoDevice)
	ok(t, Device(0).Prepare())
	Trim()
}

func TestRectangleLandsAtItsOriginAlone(t *testing.T) {
	dst := Slice(make([]int32, 12))
	src := deviceRamp(t, 20).Pitched2D(5, 4, 5).Sub(X, 3, 5).Sub(Y, 1, 3)
	ok(t, Copy(dst.Pitched2D(3, 4, 3).Sub(X, 1, 3).Sub(Y, 2, 4), src))
	holds(t, dst, 0, 0, 0, 0, 0, 0, 0, 8, 9, 0, 13, 14)
}

func TestBox(t *testing.T) {
	dst := deviceRamp(t, 8)
	src := deviceRamp(t, 60).Pitched3D(2, 2, 3, 5, 4).Sub(Z, 1, 3)
	ok(t, Copy(dst.Pitched3D(2, 2, 2, 2, 2), src, MaxBlocks(1)))
	holds(t, dst.View, 20, 21, 25, 26, 40, 41, 45, 46)
}

func TestTransposeFlipAndFill(t *testing.T) {
	src, dst := deviceRamp(t, 6), deviceRamp(t, 6)
	ok(t, Copy(dst.Pitched2D(2, 3, 2), src.Pitched2D(3, 2, 3).Transpose(X, Y)))
	holds(t, dst.View, 0, 3, 1, 4, 2, 5)
	ok(t, Copy(dst.Pitched2D(2, 3, 2).Flip(Y), src.Pitched2D(2, 3, 2), NoKernels()))
	holds(t, dst.View, 4, 5, 2, 3, 0, 1)
	ok(t, Copy(dst.View, src.Strided(5, []int{6}, []int{0})))
	holds(t, dst.View, 5, 5, 5, 5, 5, 5)
	holds(t, src.Sub(X, 1, 6).Strided(4, []int{3}, []int{-2}), 5, 3, 1)
}

func TestSubImagesThroughAPitchedBuffer(t *testing.T) {
	src := image.NewRGBA(image.Rect(-3, -2, 9, 7))
	for i := range src.Pix {
		src.Pix[i] = byte(i%251 + 1)
	}
	from, to := image.Rect(4, 3, 9, 7), image.Rect(1, 2, 6, 6)
	got, want := image.NewRGBA(image.Rect(0, 0, 8, 8)), image.NewRGBA(image.Rect(0, 0, 8, 8))
	draw.Draw(want, to, src, from.Min, draw.Src)

	tile := must(NewPitched[color.RGBA](0, 5, 4))
	defer tile.Close()
	ok(t, Copy(tile.View, RGBA(src.SubImage(from).(*image.RGBA))))
	ok(t, Copy(RGBA(got.SubImage(to).(*image.RGBA)), tile.View))
	if !slices.Equal(got.Pix, want.Pix) {
		t.Errorf("got %v, want %v", got.Pix, want.Pix)
	}
	refused(t, Copy(RGBA(&image.RGBA{Pix: make([]byte, 79), Stride: 20, Rect: to}), tile.View), ErrOutOfBounds)
}

var global struct {
	pointer  *int
	elements [4]int32
}

func TestArraysBesidePointers(t *testing.T) {
	local := global
	local.pointer, global.pointer = new(int), new(int)
	ok(t, Copy(Slice(local.elements[:]), deviceRamp(t, 4).View))
	plan := must(NewPlan())
	defer plan.Close()
	ok(t, Add(plan, Slice(global.elements[:]), Slice(local.elements[:])))
	ok(t, plan.Run())
	holds(t, UnsafePointer[int32](unsafe.Pointer(&global.elements), 4), 0, 1, 2, 3)
}

func TestRefusalsWriteNothing(t *testing.T) {
	dst, src := Slice(make([]int32, 8, 16)), deviceRamp(t, 8).View
	rows := func(v View[int32]) View[int32] { return v.Pitched2D(4, 2, 4) }
	line := func(v View[int32], offset, stride int) View[int32] {
		return v.Strided(offset, []int{2}, []int{stride})
	}
	pair := src.Sub(X, 1, 3)
	for name, c := range map[string]struct {
		dst, src View[int32]
		want     Status
	}{
		"short destination":  {rows(dst.Sub(X, 0, 7)), rows(src), ErrOutOfBounds},
		"short source":       {rows(dst), rows(deviceRamp(t, 7).View), ErrOutOfBounds},
		"nil destination":    {rows(Slice[int32](nil)), rows(src), ErrOutOfBounds},
		"empty source":       {rows(dst), rows(deviceRamp(t, 0).View), ErrOutOfBounds},
		"zero views":         {View[int32]{}, View[int32]{}, ErrOutOfBounds},
		"into the capacity":  {line(dst, 7, 1), pair, ErrOutOfBounds},
		"below the start":    {line(dst.Sub(X, 4, 8), 0, -1), pair, ErrOutOfBounds},
		"negative offset":    {line(dst, -1, 1), pair, ErrOutOfBounds},
		"widened by Strided": {line(dst.Strided(6, []int{9}, []int{1}), 3, 1), pair, ErrOutOfBounds},
		"Sub past the end":   {dst.Sub(X, 7, 9), pair, ErrOutOfBounds},
		"other extents":      {rows(dst), src.Pitched2D(2, 4, 2), ErrInvalidValue},
		"other rank":         {dst, src.Pitched2D(8, 1, 8), ErrInvalidValue},
		"read-only":          {rows(dst.ReadOnly()), rows(src), ErrInvalidValue},
		"small pitch":        {rows(dst), src.Pitched2D(4, 2, 3), ErrInvalidValue},
		"small slice":        {dst.Pitched3D(2, 2, 2, 2, 2), src.Pitched3D(2, 2, 2, 2, 1), ErrInvalidValue},
		"negative extent":    {dst.Pitched2D(4, -1, 4), src.Pitched2D(4, -1, 4), ErrInvalidValue},
		"no such axis":       {dst.Flip(Y), src, ErrInvalidValue},
		"laid out twice":     {rows(rows(dst)), rows(src), ErrInvalidValue},
		"missing stride":     {dst.Strided(0, []int{2}, nil), pair, ErrInvalidValue},
		"wrapping stride":    {line(dst, 0, 1<<62+1), pair, ErrInvalidValue},
		"wrapping offset":    {line(dst, 1<<62, 1), pair, ErrInvalidValue},
		"rank 65":            {dst.Strided(0, make([]int, 65), make([]int, 65)), pair, ErrNotSupported},
		"written twice":      {line(dst, 0, 0), pair, ErrOverlap},
		"read and written":   {src.Sub(X, 0, 2), pair, ErrOverlap},
	} {
		t.Run(name, func(t *testing.T) { refused(t, Copy(c.dst, c.src), c.want) })
	}
	holds(t, dst, make([]int32, 8)...)
	refused(t, Copy(String("ab"), Slice([]byte("cd"))), ErrInvalidValue)
}

func TestBadAllocations(t *testing.T) {
	for _, n := range []int{-1, 1<<62 + 1, math.MinInt} {
		_, err := NewPinned[int32](0, n)
		refused(t, err, ErrInvalidValue)
		_, err = NewPitched[int32](0, n, 2)
		refused(t, err, ErrInvalidValue)
		_, err = NewPitched[int32](0, 2, n)
		refused(t, err, ErrInvalidValue)
	}
	_, err := NewDevice[byte](0, 1<<45)
	refused(t, err, ErrOutOfMemory)
}

func TestElementsMustBeNumbers(t *testing.T) {
	pointers := Slice(make([]struct{ _ [2]*int }, 1))
	refused(t, Copy(pointers, pointers), ErrInvalidValue)
	refused(t, Slice([]string{""}).Err(), ErrInvalidValue)
	refused(t, Slice([]bool{true}).Err(), ErrInvalidValue)
	_, err := NewPinned[struct{}](0, 1)
	refused(t, err, ErrInvalidValue)
}

func TestErrorsCarryTheLibrarysMessage(t *testing.T) {
	err := Copy(Slice(make([]byte, 3)).Pitched2D(2, 2, 2), String("abcd").Pitched2D(2, 2, 2))
	var detail *Error
	if !errors.As(err, &detail) || errors.Is(err, ErrOverlap) || detail.Index != -1 ||
		!strings.Contains(err.Error(), "out of bounds: dst_size 3") {
		t.Errorf("%#v", err)
	}
}

func TestEmptyCopiesDoNothing(t *testing.T) {
	ok(t, Copy(Slice[int32](nil), deviceRamp(t, 0).View))
	ok(t, Copy(must(NewPinned[byte](0, 0)).View, String("")))
	ok(t, Copy(RGBA(&image.RGBA{}), must(NewPitched[color.RGBA](0, 0, 0)).View))
	dst := deviceRamp(t, 2)
	ok(t, Copy(dst.Flip(X).Sub(X, 2, 2), Slice[int32](nil)))
	holds(t, dst.View, 0, 1)
}
