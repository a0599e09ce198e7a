package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"runtime"
	"sync"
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
	allow  C.uint32_t // the flags that it was made with
	held   *holdings
}

// NewPlan creates an empty plan. One that is not closed is destroyed when it is collected.
func NewPlan() (*Plan, error) { return newPlan(0) }

// NewPlanAllowingOverlap is [NewPlan] for a plan each of whose runs is as if it read every source
// before it wrote anything.
func NewPlanAllowingOverlap() (*Plan, error) { return newPlan(C.PC_ALLOW_OVERLAP) }

func newPlan(allow C.uint32_t) (*Plan, error) {
	handle, err := createPlan(allow)
	if err != nil {
		return nil, err
	}
	state := &plan{handle: handle, allow: allow, held: newHoldings()}
	// This runs before the pinner's own finalizer, which panics if anything is still pinned.
	runtime.SetFinalizer(state, (*plan).close)
	return &Plan{state}, nil
}

func createPlan(flags C.uint32_t) (handle *C.pc_plan, err error) {
	err = check(func(e *cError) C.pc_status { return C.pc_plan_create(&handle, flags, e) })
	return handle, err
}

// Add checks a copy and adds it to a plan. A refusal leaves the plan as it was.
func Add[T any](p *Plan, dst, src View[T]) error {
	return holding(func(used *holdings) error {
		t, err := between(&dst, &src, used)
		if err != nil {
			return err
		}
		return p.state.add(used, t.addTo)
	})
}

// AddIndexed adds one copy for each pair of offsets, which move the views that many elements up
// through their memory. The views have at most [MaxRank] axes.
func AddIndexed[T any](p *Plan, dst, src View[T], dstOffsets, srcOffsets []int) error {
	dst.require(len(dstOffsets) == len(srcOffsets), ErrInvalidValue,
		"%d destination offsets have %d source offsets", len(dstOffsets), len(srcOffsets))
	to, from := dst.byteOffsets(dstOffsets), src.byteOffsets(srcOffsets)
	return holding(func(used *holdings) error {
		t, err := between(&dst, &src, used)
		if err != nil {
			return err
		}
		return p.state.add(used, func(handle *C.pc_plan) error { return t.addOffsetsTo(handle, to, from) })
	})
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
	return p.state.held.release()
}

// Close destroys the plan. It harms no queued run.
func (p *Plan) Close() error { return p.state.close() }

// add has the plan take over what a successful call used, with no gap in its pinning.
func (p *plan) add(used *holdings, call func(*C.pc_plan) error) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.handle == nil {
		return closed("plan")
	}
	if err := call(p.handle); err != nil {
		return err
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
	return submit(options, p.held, func(chosen settings) error {
		if chosen.allow&^p.allow != 0 {
			return refuse(ErrInvalidValue, "a plan allows overlap only if NewPlanAllowingOverlap made it")
		}
		return check(func(e *cError) C.pc_status { return call(chosen.raw, e) })
	})
}

func (p *plan) close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	C.pc_plan_destroy(p.handle)
	p.handle = nil
	return p.held.release()
}
