package pitchcopy

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refused(t *testing.T, err error, want Status) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func ramp(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

func deviceRamp(t *testing.T, n int) *Buffer[int32] {
	t.Helper()
	buffer := must(NewDevice[int32](0, n))
	t.Cleanup(func() { ok(t, buffer.Close()) })
	ok(t, Copy(buffer.View, Slice(ramp(n))))
	return buffer
}

func holds(t *testing.T, view View[int32], want ...int32) {
	t.Helper()
	got := make([]int32, len(want))
	ok(t, Copy(Slice(got), view))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func onMock() bool { return strings.Contains(must(Device(0).Info()).Name, "mock") }

// placed puts values in pageable, pinned or device memory, for a kind of 0, 1 or 2 modulo 3.
func placed[T any](t *testing.T, kind int, values []T) View[T] {
	t.Helper()
	if kind%3 == 0 {
		return Slice(slices.Clone(values))
	}
	allocate := NewDevice[T]
	if kind%3 == 1 {
		allocate = NewPinned[T]
	}
	buffer := must(allocate(0, len(values)))
	t.Cleanup(func() { ok(t, buffer.Close()) })
	ok(t, Copy(buffer.View, Slice(values)))
	return buffer.View
}

// elements returns a view's elements, with X fastest.
func elements[T any](t *testing.T, view View[T]) []T {
	t.Helper()
	got := make([]T, view.product(view.Extent()))
	ok(t, Copy(Slice(got).Reshape(view.Extent()...), view))
	return got
}

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func randomValues(random *rand.Rand, n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = random.Int32()
	}
	return values
}
