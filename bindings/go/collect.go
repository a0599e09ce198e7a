package pitchcopy

import (
	"errors"
	"runtime"
	"time"
)

// collecting repeats a call that runs out of memory, after freeing what the program has dropped.
// The collector cannot see how large a buffer is, so by itself it may never run. Such a call has
// written and queued nothing.
func collecting(call func() error) error {
	// One round closes dropped plans and streams, the next frees the buffers that they held, and
	// the last is sure to come after all the finalizers of that one.
	const rounds = 3
	err := call()
	for round := 0; round < rounds && errors.Is(err, ErrOutOfMemory); round++ {
		collect()
		err = call()
	}
	return err
}

// collect runs the collector, and waits until finalizers have reached the garbage that it found.
func collect() {
	reached := make(chan struct{})
	runtime.SetFinalizer(new(*byte), func(**byte) { close(reached) })
	runtime.GC()
	select {
	case <-reached:
	case <-time.After(5 * time.Second): // A finalizer is stuck, or is the caller.
	}
}
