package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

type memoryKind uint32

const (
	anyMemory    memoryKind = C.PC_MEMORY_AUTO
	hostMemory   memoryKind = C.PC_MEMORY_HOST
	deviceMemory memoryKind = C.PC_MEMORY_DEVICE
)

// A memory is the run of bytes that the library holds a view to.
type memory struct {
	pointer unsafe.Pointer
	size    int
	kind    memoryKind
	owner   *allocation // nil unless it is a Buffer's
}

// An allocation is freed once it is closed and no call, plan or stream uses it.
type allocation struct {
	mutex   sync.Mutex
	pointer unsafe.Pointer
	users   int
	closed  bool
}

// allocate also returns the pitch in bytes.
func allocate(device Device, kind memoryKind, rowBytes, rows int, padded bool) (memory, int, error) {
	var pointer unsafe.Pointer
	pitch := C.uint64_t(rowBytes)
	var pitchOut *C.uint64_t
	if padded {
		pitchOut = &pitch
	}
	if rowBytes != 0 && rows != 0 {
		if err := checkCollecting(func(e *cError) C.pc_status {
			return C.pc_alloc(&pointer, pitchOut, C.uint64_t(rowBytes), C.uint64_t(rows),
				C.pc_memory(kind), C.int32_t(device), e)
		}); err != nil {
			return memory{}, 0, err
		}
	}
	owner := &allocation{pointer: pointer}
	runtime.SetFinalizer(owner, (*allocation).close)
	return memory{pointer, int(pitch) * rows, kind, owner}, int(pitch), nil
}

func (a *allocation) close() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.closed = true
	return a.freeIfUnused()
}

func (a *allocation) acquire() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.closed {
		return closed("buffer")
	}
	a.users++
	return nil
}

// addUser is acquire for an allocation that is known to be in use, and so may be closed.
func (a *allocation) addUser() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.users++
}

func (a *allocation) release() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.users--
	return a.freeIfUnused()
}

func (a *allocation) freeIfUnused() error {
	if !a.closed || a.users > 0 {
		return nil
	}
	pointer := a.pointer
	a.pointer = nil
	return check(func(e *cError) C.pc_status { return C.pc_free(pointer, e) })
}
