package pitchcopy

import (
	"errors"
	"slices"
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
