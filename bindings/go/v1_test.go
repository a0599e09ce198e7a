package pitchcopy_test

import (
	"errors"
	"image"
	"image/color"
	"slices"
	"testing"
	"unsafe"

	pc "pitchcopy"
)

// A program written against version 1.0 must keep compiling and passing as it is. These are that
// version's names, each with its exact type.
type view = pc.View[int32]

var (
	_ func([]int32) view                                   = pc.Slice
	_ func(string) pc.View[byte]                           = pc.String
	_ func(*image.RGBA) pc.View[color.RGBA]                = pc.RGBA
	_ func(unsafe.Pointer, int) view                       = pc.UnsafePointer[int32]
	_ func(pc.Device, int) (*pc.Buffer[int32], error)      = pc.NewDevice[int32]
	_ func(pc.Device, int) (*pc.Buffer[int32], error)      = pc.NewPinned[int32]
	_ func(pc.Device, int, int) (*pc.Buffer[int32], error) = pc.NewPitched[int32]
	_ func(view, view, ...pc.Option) error                 = pc.Copy
	_ func() (*pc.Plan, error)                             = pc.NewPlan
	_ func(*pc.Plan, view, view) error                     = pc.Add
	_ func(*pc.Plan, view, view, []int, []int) error       = pc.AddIndexed
	_ func(pc.Device) (*pc.Stream, error)                  = pc.NewStream
	_ func() (int, error)                                  = pc.DeviceCount
	_ func()                                               = pc.Trim

	_ interface {
		Err() error
		Extent() []int
		ReadOnly() view
		Pitched2D(int, int, int) view
		Pitched3D(int, int, int, int, int) view
		Strided(int, []int, []int) view
		Sub(int, int, int) view
		Flip(int) view
		Transpose(int, int) view
		Close() error
		UnsafeSlice() []int32
		Address() uintptr
	} = &pc.Buffer[int32]{}
	_ interface {
		Run(...pc.Option) error
		Explain(...pc.Option) (string, error)
		Clear() error
		Close() error
	} = &pc.Plan{}
	_ interface {
		Handle() uintptr
		Synchronize() error
		Close() error
	} = &pc.Stream{}
	_ interface {
		Info() (pc.DeviceInfo, error)
		Prepare() error
	} = pc.Device(0)

	_ = pc.Error(struct {
		Status                        pc.Status
		Message                       string
		DriverCode, Index, OtherIndex int
	}{})
	_ = pc.DeviceInfo(struct {
		Name, Backend string
		MemoryBytes   uint64
		DriverVersion int
	}{})
	_ [8]int = [pc.MaxRank]int{}
	_ map[view]bool
)

func TestAProgramOfVersion1(t *testing.T) {
	tile, tileErr := pc.NewPitched[int32](0, 2, 2)
	pinned, pinnedErr := pc.NewPinned[int32](0, 4)
	stream, streamErr := pc.NewStream(0)
	plan, planErr := pc.NewPlan()
	if err := errors.Join(tileErr, pinnedErr, streamErr, planErr); err != nil {
		t.Fatal(err)
	}
	grid, result := pc.Slice([]int32{0, 1, 2, 3, 4, 5, 6, 7, 8}).Pitched2D(3, 3, 3), make([]int32, 6)
	err := errors.Join(
		pc.Copy(tile.View, grid.Sub(pc.X, 1, 3).Sub(pc.Y, 1, 3), pc.On(stream), pc.MaxBlocks(1)),
		pc.Copy(pinned.Pitched2D(2, 2, 2), tile.Transpose(pc.X, pc.Y), pc.On(stream), pc.NoKernels()),
		stream.Synchronize(),
		pc.Add(plan, pc.Slice(result[:4]), pinned.Flip(pc.X)),
		pc.AddIndexed(plan, pc.Slice(result).Sub(pc.X, 0, 1), pinned.Sub(pc.X, 0, 1), []int{4, 5}, []int{1, 0}),
		plan.Run(pc.MaxHostThreads(1)))
	if want := []int32{8, 5, 7, 4, 7, 4}; err != nil || !slices.Equal(result, want) {
		t.Errorf("got %v and %v, want %v", result, err, want)
	}
	if err := pc.Copy(pc.Slice(result), pinned.View); !errors.Is(err, pc.ErrInvalidValue) {
		t.Error(err)
	}
	if err := errors.Join(plan.Close(), stream.Close(), pinned.Close(), tile.Close()); err != nil {
		t.Error(err)
	}
}
