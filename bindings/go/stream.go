package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"cmp"
	"runtime"
	"sync"
)

// A Stream is an ordered queue of work on a device, made by [NewStream] or [UnsafeStream]. Blocking
// copies are not ordered with it. It holds the buffers of its queued work until it is synchronised.
type Stream struct {
	// Behind a pointer, so that copying the struct cannot make a second owner.
	state *stream
}

type stream struct {
	life    sync.RWMutex // excludes Close from every other call
	handle  C.pc_stream
	device  C.int32_t
	foreign bool
	closed  bool

	mutex sync.Mutex
	held  *holdings
}

// The streams that hold slices for deferred copies, as keys. They are kept from the collector, since
// the slices may be let go only after a wait, and a finalizer cannot wait for a foreign stream.
var deferring sync.Map

// NewStream creates a stream. One that is not closed is destroyed when it is collected, unless it
// has [Deferred] copies that were never waited for.
func NewStream(device Device) (*Stream, error) {
	var handle C.pc_stream
	if err := checkCollecting(func(e *cError) C.pc_status {
		return C.pc_stream_create(&handle, C.int32_t(device), e)
	}); err != nil {
		return nil, err
	}
	state := &stream{handle: handle, device: C.int32_t(device), held: newHoldings()}
	runtime.SetFinalizer(state, (*stream).close)
	return &Stream{state}, nil
}

// UnsafeStream uses a CUstream or cudaStream_t of the device from elsewhere, which must stay valid
// while calls use it. Close waits for it, and does not destroy it. Only this Stream's own
// Synchronize and Close let go of the memory that was queued through it.
//
// Handle 0 is the legacy default stream, on which all memory must be that device's. Handle 2 is the
// thread's own, and so needs [runtime.LockOSThread].
func UnsafeStream(handle uintptr, device Device) *Stream {
	state := &stream{handle: C.pc_stream(handle), device: C.int32_t(device), foreign: true, held: newHoldings()}
	// The handle may be gone by then. No wait is needed, since freeing a buffer waits for its work.
	runtime.SetFinalizer(state, func(s *stream) { _ = s.held.release() })
	return &Stream{state}
}

// Handle returns the driver's handle, for launching kernels; or 0 once the stream is closed.
func (s *Stream) Handle() uintptr {
	s.state.life.RLock()
	defer s.state.life.RUnlock()
	return uintptr(s.state.handle)
}

// Synchronize waits for all work queued before the call.
func (s *Stream) Synchronize() error {
	s.state.life.RLock()
	defer s.state.life.RUnlock()
	if s.state.closed {
		return closed("stream")
	}
	return s.state.synchronize()
}

// Close waits for the stream, and destroys it if [NewStream] made it.
func (s *Stream) Close() error { return s.state.close() }

func (s *stream) queue(chosen settings, used *holdings, call func(settings) error) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.closed {
		return closed("stream")
	}
	chosen.raw.stream = s.handle
	// The library is done with pageable memory on return, but a slice may be memory that someone
	// has registered with the driver, whose copy would only be queued.
	if chosen.deferred() || !used.hasSlice {
		chosen.raw.flags |= C.PC_FLAG_ASYNC
	}
	// After the call, or a concurrent wait could release the memory of work that it did not cover.
	defer s.keep(used, chosen.deferred())
	return call(chosen)
}

func (s *stream) keep(used *holdings, withSlices bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if withSlices && len(used.pinned) > 0 {
		s.held.share(used)
		deferring.Store(s, nil)
	} else {
		s.held.shareBuffers(used)
	}
}

// take returns what the stream holds, which it then no longer does.
func (s *stream) take() *holdings {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	held := s.held
	s.held = newHoldings()
	deferring.Delete(s)
	return held
}

func (s *stream) synchronize() error {
	covered := s.take()
	err := check(func(e *cError) C.pc_status { return C.pc_stream_synchronize(s.handle, s.device, e) })
	if err != nil {
		s.keep(covered, true)
	}
	return cmp.Or(err, covered.release())
}

func (s *stream) close() error {
	s.life.Lock()
	defer s.life.Unlock()
	if s.closed {
		return nil
	}
	waited := s.synchronize()
	var destroyed error
	if !s.foreign {
		destroyed = check(func(e *cError) C.pc_status { return C.pc_stream_destroy(s.handle, s.device, e) })
	}
	s.handle, s.closed = 0, true
	return cmp.Or(waited, destroyed, s.take().release())
}
