package pitchcopy

import (
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func (a *allocation) isFreed() bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.pointer == nil
}

func TestQueuedCopyKeepsAClosedBuffer(t *testing.T) {
	stream, src, dst := must(NewStream(0)), deviceRamp(t, 4), must(NewPinned[int32](0, 4))
	defer dst.Close()
	ok(t, Copy(dst.View, src.View, On(stream)))
	ok(t, src.Close())
	if src.owner.isFreed() {
		t.Error("the source was freed under a queued copy")
	}
	if onMock() && dst.UnsafeSlice()[3] != 0 {
		t.Error("the copy was not queued")
	}
	refused(t, Copy(dst.View, src.View), ErrInvalidValue)
	ok(t, stream.Synchronize())
	holds(t, dst.View, 0, 1, 2, 3)
	if !src.owner.isFreed() {
		t.Error("the source outlived its last user")
	}

	twin := *stream
	ok(t, stream.Close())
	ok(t, twin.Close())
	refused(t, twin.Synchronize(), ErrInvalidValue)
	refused(t, Copy(dst.View, dst.View, On(stream)), ErrInvalidValue)
}

func TestQueuedWorkIsDoneWithSlicesOnReturn(t *testing.T) {
	stream, plan, dst := must(NewStream(0)), must(NewPlan()), must(NewDevice[int32](0, 4))
	defer dst.Close()
	values := []int32{5, 6}
	ok(t, Copy(dst.Sub(X, 0, 2), Slice(values), On(stream)))
	ok(t, Add(plan, dst.Sub(X, 2, 4), Slice(values).Flip(X)))
	ok(t, plan.Run(On(stream)))
	ok(t, plan.Close())
	clear(values)
	ok(t, stream.Close())
	holds(t, dst.View, 5, 6, 6, 5)
}

func TestPlanKeepsItsMemory(t *testing.T) {
	plan, stream := must(NewPlan()), must(NewStream(0))
	src, dst := deviceRamp(t, 8), deviceRamp(t, 8)
	values := ramp(4)
	collected := make(chan struct{})
	runtime.SetFinalizer(&values[0], func(*int32) { close(collected) })
	ok(t, Add(plan, dst.Sub(X, 0, 4), Slice(values).Flip(X)))
	ok(t, AddIndexed(plan, dst.Sub(X, 0, 2), src.Sub(X, 0, 2), []int{4, 6}, []int{6, 2}))
	ok(t, src.Close())
	refused(t, Add(plan, dst.View, src.View), ErrInvalidValue)
	if becomesGarbage(collected, 3) {
		t.Fatal("a planned slice was collected")
	}
	if must(plan.Explain()) == "" {
		t.Error("no explanation")
	}
	ok(t, plan.Run(On(stream)))
	ok(t, plan.Close())
	if src.owner.isFreed() {
		t.Error("the source was freed under a queued run")
	}
	ok(t, stream.Close())
	holds(t, dst.View, 3, 2, 1, 0, 6, 7, 2, 3)
	if !src.owner.isFreed() || !becomesGarbage(collected, 1000) {
		t.Error("memory outlived its last user")
	}
	refused(t, plan.Run(), ErrInvalidValue)
	refused(t, Add(plan, dst.View, dst.View), ErrInvalidValue)
}

func becomesGarbage(collected chan struct{}, cycles int) bool {
	for range cycles {
		runtime.GC()
		select {
		case <-collected:
			return true
		case <-time.After(10 * time.Millisecond):
		}
	}
	return false
}

func TestAbandonedPlanAndStreamLetGo(t *testing.T) {
	dst, values, plan := deviceRamp(t, 4), ramp(4), must(NewPlan())
	collected := make(chan struct{})
	runtime.SetFinalizer(&values[0], func(*int32) { close(collected) })
	ok(t, Add(plan, dst.View, Slice(values)))
	ok(t, plan.Run(On(must(NewStream(0)))))
	ok(t, dst.Close())
	if !becomesGarbage(collected, 1000) || !dst.owner.isFreed() {
		t.Error("memory outlived its last user")
	}
}

func TestPlanNamesTheCopiesAtFault(t *testing.T) {
	plan, whole := must(NewPlan()), Slice(make([]int32, 8))
	defer plan.Close()
	dst, src := whole.Sub(X, 0, 2), deviceRamp(t, 2).View
	refused(t, AddIndexed(plan, dst, src, []int{7}, []int{0}), ErrOutOfBounds)
	refused(t, AddIndexed(plan, dst, src, []int{-1}, []int{0}), ErrInvalidValue)
	refused(t, AddIndexed(plan, dst, src, []int{0, 2}, []int{0}), ErrInvalidValue)
	ok(t, AddIndexed(plan, dst, src, nil, nil))
	ok(t, AddIndexed(plan, dst, src, []int{0, 4, 1}, []int{0, 0, 0}))
	var detail *Error
	if err := plan.Run(); !errors.As(err, &detail) ||
		detail.Status != ErrOverlap || detail.Index != 2 || detail.OtherIndex != 0 {
		t.Errorf("%#v", err)
	}
	ok(t, plan.Clear())
	ok(t, plan.Run())
	holds(t, whole, make([]int32, 8)...)
}

func together(n int, work func(int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Add(1)
		go func() {
			defer group.Done()
			work(i)
		}()
	}
	group.Wait()
}

func TestGoroutinesShareAStreamAndAPlan(t *testing.T) {
	const n = 64
	stream, plan, src := must(NewStream(0)), must(NewPlan()), deviceRamp(t, n)
	queued, planned := must(NewPinned[int32](0, n)), make([]int32, n)
	together(n, func(i int) {
		own := must(NewDevice[int32](0, 1))
		err := errors.Join(
			Copy(own.View, src.Sub(X, i, i+1), On(stream)),
			Copy(queued.Sub(X, i, i+1), own.View, On(stream)),
			Add(plan, Slice(planned[i:i+1]), own.View),
			own.Close(),
			stream.Synchronize())
		if got := queued.UnsafeSlice()[i]; err != nil || got != int32(i) {
			t.Error(i, got, err)
		}
	})
	ok(t, plan.Run(MaxHostThreads(1)))
	holds(t, Slice(planned), ramp(n)...)
	ok(t, errors.Join(plan.Close(), stream.Close(), queued.Close()))
}

func TestCloseRacesWithCopies(t *testing.T) {
	for range 20 {
		src, stream := deviceRamp(t, 256), must(NewStream(0))
		together(8, func(i int) {
			got := make([]int32, 256)
			err := Copy(Slice(got), src.View, On(stream))
			if err == nil && got[255] != 255 || err != nil && !strings.HasSuffix(err.Error(), "is closed") {
				t.Error(got[255], err)
			}
			if i == 3 {
				if err := errors.Join(src.Close(), stream.Close()); err != nil {
					t.Error(err)
				}
			}
		})
		if !src.owner.isFreed() {
			t.Error("the source outlived its last user")
		}
	}
}

func TestDeferredCopyKeepsItsSliceUntilTheWait(t *testing.T) {
	const n = 1 << 18
	stream, dst := must(NewStream(0)), must(NewDevice[int32](0, n))
	defer dst.Close()
	values, back := ramp(n), make([]int32, n)
	collected := make(chan struct{})
	runtime.SetFinalizer(&values[0], func(*int32) { close(collected) })
	refused(t, Copy(dst.View, Slice(values), Deferred()), ErrInvalidValue)
	ok(t, Copy(dst.Flip(X), Slice(values), On(stream), Deferred()))
	ok(t, Copy(Slice(back), dst.Flip(X), On(stream), Deferred()))
	if becomesGarbage(collected, 3) {
		t.Fatal("a queued slice was collected")
	}
	ok(t, stream.Synchronize())
	if !slices.Equal(back, ramp(n)) || !becomesGarbage(collected, 1000) {
		t.Error("the values are wrong, or the slice outlived its last user")
	}
	ok(t, stream.Close())
}

func TestDroppedBuffersMakeRoom(t *testing.T) {
	// Four of these cannot fit at once.
	size := int(must(Device(0).Info()).MemoryBytes/4) + 1
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for i := range 24 {
		buffer, one := must(NewDevice[byte](0, size)), String("1")
		switch i / 8 {
		case 1:
			ok(t, Add(must(NewPlan()), buffer.Sub(X, 0, 1), one))
		case 2:
			ok(t, Copy(buffer.Sub(X, 0, 1), one, On(must(NewStream(0)))))
		}
	}
}
