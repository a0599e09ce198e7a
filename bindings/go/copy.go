package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"cmp"
	"slices"
)

// An Option changes how a copy or plan runs.
type Option func(*settings)

type settings struct {
	raw    *cOptions // apart from stream, since C may not be shown a Go pointer
	stream *stream
}

// On queues the work on a stream, where it has landed after [Stream.Synchronize]. With a slice on
// one side the call may wait, and is done with that slice when it returns.
func On(s *Stream) Option { return func(to *settings) { to.stream = s.state } }

// NoKernels uses the copy engines alone, leaving the multiprocessors to the caller.
func NoKernels() Option { return func(to *settings) { to.raw.flags |= C.PC_FLAG_NO_KERNELS } }

// MaxBlocks caps a kernel's thread blocks.
func MaxBlocks(n uint32) Option { return func(to *settings) { to.raw.max_blocks = C.uint32_t(n) } }

// MaxHostThreads caps the threads that copy, the caller's included.
func MaxHostThreads(n uint32) Option {
	return func(to *settings) { to.raw.max_host_threads = C.uint32_t(n) }
}

// submit makes a call with the options, and has their stream hold the buffers that it uses.
func submit(options []Option, used holdings, call func(*cOptions) error) error {
	chosen := settings{raw: &cOptions{struct_size: C.sizeof_pc_options}}
	for _, option := range options {
		option(&chosen)
	}
	if chosen.stream == nil {
		return call(chosen.raw)
	}
	return chosen.stream.queue(chosen.raw, used, call)
}

// Copy copies src to dst, which must have the same extents. Without [On], every element has landed
// on return. Empty views copy nothing.
func Copy[T any](dst, src View[T], options ...Option) error {
	t, err := between(&dst, &src)
	if err != nil {
		return err
	}
	used := holdings{}
	if err = used.hold(&t); err == nil {
		err = submit(options, used, t.run)
	}
	return cmp.Or(err, used.release())
}

func between[T any](dst, src *View[T]) (transfer, error) {
	to, from := dst.extent[:dst.rank], src.extent[:src.rank]
	switch err := cmp.Or(dst.err, src.err); {
	case err != nil:
		return transfer{}, err
	case dst.readOnly:
		return transfer{}, refuse(ErrInvalidValue, "the destination is read-only")
	case !slices.Equal(to, from):
		return transfer{}, refuse(ErrInvalidValue,
			"the destination's extents %v are not the source's %v", dst.Extent(), src.Extent())
	}
	return newTransfer(&dst.layout, &src.layout, sizeOf[T]()), nil
}
