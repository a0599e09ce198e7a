package pitchcopy

// #include <pitchcopy.h>
import "C"

import "cmp"

// An Option changes how a copy or plan runs.
type Option func(*settings)

type settings struct {
	raw    *cOptions // apart from stream, since C may not be shown a Go pointer
	stream *stream
	allow  C.uint32_t // PC_ALLOW_OVERLAP, or 0
}

// On queues the work on a stream, where it has landed after [Stream.Synchronize]. With a slice on
// a side, the call waits for the copy, and so is done with that slice when it returns; but see
// [Deferred].
func On(s *Stream) Option { return func(to *settings) { to.stream = s.state } }

// Deferred lets a copy of a slice only queue, with [On]. The stream keeps the slice pinned, and
// the caller must not touch a destination or change a source, until [Stream.Synchronize].
func Deferred() Option { return func(to *settings) { to.raw.flags |= C.PC_FLAG_DEFERRED } }

// AllowOverlap makes the result as if every source had been read before anything was written, as
// the built-in copy does. Writing an element twice is still refused. For a plan, see
// [NewPlanAllowingOverlap].
func AllowOverlap() Option { return func(to *settings) { to.allow = C.PC_ALLOW_OVERLAP } }

// NoKernels uses the copy engines alone, leaving the multiprocessors to the caller.
func NoKernels() Option { return func(to *settings) { to.raw.flags |= C.PC_FLAG_NO_KERNELS } }

// MaxBlocks caps a kernel's thread blocks.
func MaxBlocks(n uint32) Option { return func(to *settings) { to.raw.max_blocks = C.uint32_t(n) } }

// MaxHostThreads caps the threads that copy, the caller's included.
func MaxHostThreads(n uint32) Option {
	return func(to *settings) { to.raw.max_host_threads = C.uint32_t(n) }
}

func (s settings) deferred() bool { return s.raw.flags&C.PC_FLAG_DEFERRED != 0 }

// submit makes a call with the options, and has their stream hold the memory that it uses.
func submit(options []Option, used *holdings, call func(settings) error) error {
	chosen := settings{raw: &cOptions{struct_size: C.sizeof_pc_options}}
	for _, option := range options {
		option(&chosen)
	}
	return collecting(func() error {
		switch {
		case chosen.stream != nil:
			return chosen.stream.queue(chosen, used, call)
		case chosen.deferred():
			return refuse(ErrInvalidValue, "Deferred needs a stream, given with On")
		}
		return call(chosen)
	})
}

// Copy copies src to dst, which must have the same extents. Without [On], every element has landed
// on return. Empty views copy nothing.
func Copy[T any](dst, src View[T], options ...Option) error {
	return holding(func(used *holdings) error {
		t, err := between(&dst, &src, used)
		if err != nil {
			return err
		}
		return submit(options, used, t.run)
	})
}

// between checks a pair of views, and holds their memory.
func between[T any](dst, src *View[T], used *holdings) (transfer, error) {
	switch err := cmp.Or(dst.err, src.err); {
	case err != nil:
		return transfer{}, err
	case dst.readOnly:
		return transfer{}, refuse(ErrInvalidValue, "the destination is read-only")
	case !dst.hasExtentsOf(&src.layout):
		return transfer{}, refuse(ErrInvalidValue,
			"the destination's extents %v are not the source's %v; see View.Reshape and View.At",
			dst.extents(), src.extents())
	}
	return newTransfer(&dst.layout, &src.layout, sizeOf[T]()), used.holdSides(dst.memory, src.memory)
}
