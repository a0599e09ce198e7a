package pitchcopy

import (
	"cmp"
	"runtime"
	"unsafe"
)

// holdings are the memory that one call, plan or stream keeps in place for the library.
type holdings struct {
	buffers map[*allocation]struct{}
	// All other memory that might be Go's is pinned, since C keeps its address.
	pinned map[unsafe.Pointer]struct{}
	pinner runtime.Pinner
	// Whether a copy has a slice as a side.
	hasSlice bool
}

func newHoldings() *holdings {
	return &holdings{buffers: map[*allocation]struct{}{}, pinned: map[unsafe.Pointer]struct{}{}}
}

// holding lends empty holdings to use, and then releases them.
func holding(use func(*holdings) error) error {
	used := newHoldings()
	err := use(used)
	return cmp.Or(err, used.release())
}

// hold acquires a buffer, or pins other memory.
func (h *holdings) hold(m memory) error {
	if m.owner == nil {
		h.pin(m.pointer)
	} else if _, held := h.buffers[m.owner]; !held {
		if err := m.owner.acquire(); err != nil {
			return err
		}
		h.buffers[m.owner] = struct{}{}
	}
	return nil
}

// holdSides is hold for memory that is read or written when the stream gets there.
func (h *holdings) holdSides(sides ...memory) error {
	for _, side := range sides {
		if err := h.hold(side); err != nil {
			return err
		}
		h.hasSlice = h.hasSlice || side.owner == nil && side.kind == hostMemory && side.size > 0
	}
	return nil
}

func (h *holdings) pin(pointer unsafe.Pointer) {
	if _, pinned := h.pinned[pointer]; !pinned && pointer != nil {
		h.pinner.Pin(pointer)
		h.pinned[pointer] = struct{}{}
	}
}

// shareBuffers also holds the buffers that other does.
func (h *holdings) shareBuffers(other *holdings) {
	for owner := range other.buffers {
		if _, held := h.buffers[owner]; !held {
			owner.addUser()
			h.buffers[owner] = struct{}{}
		}
	}
}

// share also holds all that other does.
func (h *holdings) share(other *holdings) {
	h.shareBuffers(other)
	for pointer := range other.pinned {
		h.pin(pointer)
	}
	h.hasSlice = h.hasSlice || other.hasSlice
}

// release reports the first failure among the frees that it causes.
func (h *holdings) release() (err error) {
	for owner := range h.buffers {
		err = cmp.Or(err, owner.release())
	}
	h.pinner.Unpin()
	clear(h.buffers)
	clear(h.pinned)
	h.hasSlice = false
	return err
}
