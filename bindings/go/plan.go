package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"cmp"
	"runtime"
	"sync"
	"unsafe"
)

// A Plan is many copies that run together, in no order, any number of times. It is made by
// [NewPlan], and keeps its slices pinned and its buffers allocated until it is cleared or closed.
type Plan struct {
	// Behind a pointer, so that copying the struct cannot make a second owner.
	state *plan
}

type plan struct {
	mutex  sync.RWMutex
	handle *C.pc_plan // nil once closed
	held   holdings
	pinner runtime.Pinner
	pinned map[unsafe.Pointer]struct{}
}

// NewPlan creates an empty plan. One that is not closed is destroyed when it is collected.
func NewPlan() (*Plan, error) {
	var handle *C.pc_plan
	if err := check(func(e *cError) C.pc_status { return C.pc_plan_create(&handle, 0, e) }); err != nil {
		return nil, err
	}
	state := &plan{handle: handle, held: holdings{}, pinned: map[unsafe.Pointer]struct{}{}}
	// This runs before the pinner's own finalizer, which panics if anything is still pinned.
	runtime.SetFinalizer(state, (*plan).close)
	return &Plan{state}, nil
}

// Add checks a copy and adds it to a plan. A refusal leaves the plan as it was.
func Add[T any](p *Plan, dst, src View[T]) error {
	return AddIndexed(p, dst, src, []int{0}, []int{0})
}

// AddIndexed adds one copy for each pair of offsets, which move the views that many elements up
// through their memory.
func AddIndexed[T any](p *Plan, dst, src View[T], dstOffsets, srcOffsets []int) error {
	dst.require(len(dstOffsets) == len(srcOffsets), ErrInvalidValue,
		"%d destination offsets have %d source offsets", len(dstOffsets), len(srcOffsets))
	to, from := dst.byteOffsets(dstOffsets), src.byteOffsets(srcOffsets)
	t, err := between(&dst, &src)
	if err != nil {
		return err
	}
	used := holdings{}
	if err = used.hold(&t); err == nil {
		err = p.state.add(&t, used, to, from)
	}
	return cmp.Or(err, used.release())
}

func (v *View[T]) byteOffsets(offsets []int) []C.uint64_t {
	bytes, size := make([]C.uint64_t, len(offsets)), sizeOf[T]()
	for i, offset := range offsets {
		if offset < 0 {
			v.require(false, ErrInvalidValue, "offset %d, at index %d, is negative", offset, i)
		}
		bytes[i] = C.uint64_t(v.times(offset, size))
	}
	return bytes
}

// Run runs the copies. Without [On], every element has landed on return.
func (p *Plan) Run(options ...Option) error {
	return p.state.use(options, func(raw *cOptions, e *cError) C.pc_status {
		return C.pc_plan_run(p.state.handle, raw, e)
	})
}

// Explain makes a run's checks, and says which route it would take and why.
func (p *Plan) Explain(options ...Option) (string, error) {
	var text [4096]C.char
	err := p.state.use(options, func(raw *cOptions, e *cError) C.pc_status {
		return C.pc_plan_explain(p.state.handle, raw, &text[0], C.size_t(len(text)), e)
	})
	return C.GoString(&text[0]), err
}

// Clear removes all copies. It harms no queued run.
func (p *Plan) Clear() error {
	p.state.mutex.Lock()
	defer p.state.mutex.Unlock()
	C.pc_plan_clear(p.state.handle)
	return p.state.letGo()
}

// Close destroys the plan. It harms no queued run.
func (p *Plan) Close() error { return p.state.close() }

func (p *plan) add(t *transfer, used holdings, dstOffsets, srcOffsets []C.uint64_t) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.handle == nil {
		return closed("plan")
	}
	// C keeps the pointers past the call, so they are pinned without a gap from before it.
	var meanwhile runtime.Pinner
	defer meanwhile.Unpin()
	sides := [...]unsafe.Pointer{unsafe.Pointer(t.dst.address()), unsafe.Pointer(t.src.address())}
	for _, pointer := range sides {
		meanwhile.Pin(pointer)
	}
	if err := t.addTo(p.handle, dstOffsets, srcOffsets); err != nil {
		return err
	}
	for _, pointer := range sides {
		if _, pinned := p.pinned[pointer]; !pinned {
			p.pinner.Pin(pointer)
			p.pinned[pointer] = struct{}{}
		}
	}
	p.held.share(used)
	return nil
}

func (p *plan) use(options []Option, call func(*cOptions, *cError) C.pc_status) error {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	if p.handle == nil {
		return closed("plan")
	}
	return submit(options, p.held, func(raw *cOptions) error {
		return check(func(e *cError) C.pc_status { return call(raw, e) })
	})
}

func (p *plan) close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	C.pc_plan_destroy(p.handle)
	p.handle = nil
	return p.letGo()
}

func (p *plan) letGo() error {
	p.pinner.Unpin()
	clear(p.pinned)
	return p.held.release()
}
