package pitchcopy

/*
#include <pitchcopy.h>

static pc_status copy_list(const uintptr_t *dsts, const uintptr_t *srcs,
                           const pc_memcpynd_params *params, size_t count, uint32_t flags,
                           const pc_options *options, pc_error *error) {
    return pc_memcpy_batchnd((void *const *)dsts, (const void *const *)srcs, params, count, flags,
                             options, error);
}
*/
import "C"

import (
	"slices"
	"unsafe"
)

// CopyMany copies each source to its destination, all at once and in no order. If one copy is
// refused, [Error.Index] says which, and nothing is written.
func CopyMany[T any](dsts, srcs []View[T], options ...Option) error {
	if len(dsts) != len(srcs) {
		return refuse(ErrInvalidValue, "%d destinations have %d sources", len(dsts), len(srcs))
	}
	return holding(func(used *holdings) (err error) {
		transfers := make([]transfer, len(dsts))
		for i := range transfers {
			if transfers[i], err = between(&dsts[i], &srcs[i], used); err != nil {
				return inCopy(i, err)
			}
		}
		run := runList
		if slices.ContainsFunc(transfers, func(t transfer) bool { return t.axes != nil }) {
			run = runAsPlan
		}
		return submit(options, used, func(chosen settings) error { return run(transfers, chosen) })
	})
}

func runList(transfers []transfer, chosen settings) error {
	n := len(transfers)
	dsts, srcs, params := make([]C.uintptr_t, n), make([]C.uintptr_t, n), make([]cParams, n)
	for i := range transfers {
		t := &transfers[i]
		dsts[i], srcs[i], params[i] = t.dst.number(), t.src.number(), t.params
		params[i].flags |= chosen.allow
	}
	return check(func(e *cError) C.pc_status {
		return C.copy_list(unsafe.SliceData(dsts), unsafe.SliceData(srcs), unsafe.SliceData(params),
			C.size_t(n), chosen.allow, chosen.raw, e)
	})
}

// runAsPlan is for lists with more axes than pc_memcpy_batchnd takes.
func runAsPlan(transfers []transfer, chosen settings) error {
	handle, err := createPlan(chosen.allow)
	if err != nil {
		return err
	}
	defer C.pc_plan_destroy(handle)
	for i := range transfers {
		if err := transfers[i].addTo(handle); err != nil {
			return inCopy(i, err)
		}
	}
	return check(func(e *cError) C.pc_status { return C.pc_plan_run(handle, chosen.raw, e) })
}
