package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"cmp"
	"runtime"
	"sync"
)

// A Stream is an ordered queue of work on a device, made by [NewStream]. Blocking copies are not
// ordered with it. It holds the buffers of its queued work until it is synchronised.
type Stream struct {
	// Behind a pointer, so that copying the struct cannot make a second owner.
	state *stream
}

type stream struct {
	life   sync.RWMutex // excludes Close from every other call
	handle C.pc_stream  // 0 once closed
	device C.int32_t

	mutex sync.Mutex
	held  holdings
}

// NewStream creates a stream. One that is not closed is destroyed when it is collected.
func NewStream(device Device) (*Stream, error) {
	var handle C.pc_stream
	if err := check(func(e *cError) C.pc_status {
		return C.pc_stream_create(&handle, C.int32_t(device), e)
	}); err != nil {
		return nil, err
	}
	state := &stream{handle: handle, device: C.int32_t(device), held: holdings{}}
	runtime.SetFinalizer(state, (*stream).close)
	return &Stream{state}, nil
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
	if s.state.handle == 0 {
		return closed("stream")
	}
	return s.state.synchronize()
}

// Close waits for the stream, and destroys it.
func (s *Stream) Close() error { return s.state.close() }

func (s *stream) queue(options *cOptions, used holdings, call func(*cOptions) error) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.handle == 0 {
		return closed("stream")
	}
	options.flags |= C.PC_FLAG_ASYNC
	options.stream = s.handle
	// After the call, or a concurrent wait could release the buffers of work that it did not cover.
	defer s.keep(used)
	return call(options)
}

func (s *stream) keep(used holdings) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.held.share(used)
}

func (s *stream) synchronize() error {
	s.mutex.Lock()
	covered := s.held
	s.held = holdings{}
	s.mutex.Unlock()
	err := check(func(e *cError) C.pc_status { return C.pc_stream_synchronize(s.handle, s.device, e) })
	if err != nil {
		s.keep(covered)
	}
	return cmp.Or(err, covered.release())
}

func (s *stream) close() error {
	s.life.Lock()
	defer s.life.Unlock()
	if s.handle == 0 {
		return nil
	}
	waited := s.synchronize()
	destroyed := check(func(e *cError) C.pc_status { return C.pc_stream_destroy(s.handle, s.device, e) })
	s.handle = 0
	return cmp.Or(waited, destroyed, s.held.release())
}
