package pitchcopy

import (
	"errors"
	"testing"

	"pitchcopy/internal/driver"
)

func TestForeignMemoryAndStreams(t *testing.T) {
	owner, created := deviceRamp(t, 4), must(NewStream(0))
	defer created.Close()
	for _, handle := range []uintptr{created.Handle(), 0} {
		stream, dst := UnsafeStream(handle, 0), must(NewPinned[int32](0, 2))
		ok(t, Copy(dst.View, UnsafeDeviceAddress[int32](owner.Address()+8, 2), On(stream)))
		if onMock() && dst.UnsafeSlice()[0] != 0 {
			t.Error("the copy was not queued")
		}
		ok(t, stream.Close())
		equal(t, dst.UnsafeSlice(), []int32{2, 3})
		refused(t, stream.Synchronize(), ErrInvalidValue)
		ok(t, errors.Join(dst.Close(), created.Synchronize()))
	}

	pinned := must(NewPinned[int32](0, 4))
	defer pinned.Close()
	far := UnsafeDeviceAddress[int32](owner.Address(), 1<<30).Step(X, 1<<28)
	refused(t, Copy(pinned.View, far), ErrOutOfBounds)
	refused(t, Copy(owner.View, UnsafeDeviceAddress[int32](1<<20, 4)), ErrInvalidValue)
	refused(t, Copy(owner.View, UnsafeDeviceAddress[int32](8, 4)), ErrInvalidValue)
}

func TestQueuedWorkIsDoneWithRegisteredSlicesOnReturn(t *testing.T) {
	stream, device, values := must(NewStream(0)), deviceRamp(t, 4).View, make([]int32, 1<<14)
	defer stream.Close()
	driver.Register(t, values)
	values = values[:4]
	for name, queue := range map[string]func(dst, src View[int32]) error{
		"Copy":        func(dst, src View[int32]) error { return Copy(dst, src, On(stream)) },
		"CopyMany":    func(dst, src View[int32]) error { return CopyMany(views{dst}, views{src}, On(stream)) },
		"CopyIndexed": func(dst, src View[int32]) error { return CopyIndexed(views{dst}, views{src}, Indices{}, On(stream)) },
		"Run": func(dst, src View[int32]) error {
			plan := must(NewPlan())
			return errors.Join(Add(plan, dst, src), plan.Run(On(stream)), plan.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			copy(values, []int32{5, 6, 7, 8})
			ok(t, queue(device, Slice(values)))
			clear(values)
			ok(t, queue(Slice(values), device))
			equal(t, values, []int32{5, 6, 7, 8})
			ok(t, stream.Synchronize())
		})
	}
}
