package pitchcopy

// #include <pitchcopy.h>
import "C"

import (
	"errors"
	"fmt"
)

// A Status is a class of failure, for use with [errors.Is]. Only [ErrDriver] and [ErrInternal] may
// leave the destination partly written.
type Status int32

// The classes of failure.
const (
	ErrInvalidValue Status = C.PC_ERR_INVALID_VALUE // a bad shape or type, overflow, or use after Close
	ErrOutOfBounds  Status = C.PC_ERR_OUT_OF_BOUNDS // a view leaves its memory
	ErrOverlap      Status = C.PC_ERR_OVERLAP       // a byte would be written twice, or read and written
	ErrNotSupported Status = C.PC_ERR_NOT_SUPPORTED // past a limit, or the driver lacks a function
	ErrNoDriver     Status = C.PC_ERR_NO_DRIVER
	ErrNoDevice     Status = C.PC_ERR_NO_DEVICE
	ErrOutOfMemory  Status = C.PC_ERR_OUT_OF_MEMORY
	ErrDriver       Status = C.PC_ERR_DRIVER // see Error.DriverCode
	ErrInternal     Status = C.PC_ERR_INTERNAL
)

func (s Status) Error() string { return C.GoString(C.pc_error_string(C.pc_status(s))) }

// An Error is what every failure returns, by pointer. It wraps its Status.
type Error struct {
	Status     Status
	Message    string // the library's own messages give sizes in bytes
	DriverCode int    // the driver's own result, or 0
	Index      int    // which copy of a plan or list, or which position in the indices; or -1
	OtherIndex int    // the copy that it overlaps; or -1
}

func (e *Error) Error() string { return fmt.Sprintf("pitchcopy: %v: %s", e.Status, e.Message) }

func (e *Error) Unwrap() error { return e.Status }

func refuse(status Status, format string, values ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, values...), Index: -1, OtherIndex: -1}
}

func closed(what string) error { return refuse(ErrInvalidValue, "the %s is closed", what) }

// inCopy says which copy of a list was at fault, unless the library has.
func inCopy(index int, err error) error {
	var detail *Error
	if !errors.As(err, &detail) || detail.Index >= 0 {
		return err
	}
	named := *detail
	named.Index, named.Message = index, fmt.Sprintf("copy %d: %s", index, detail.Message)
	return &named
}

// checkCollecting is check for a function that allocates.
func checkCollecting(call func(*cError) C.pc_status) error {
	return collecting(func() error { return check(call) })
}

// check lends a C function its pc_error.
func check(call func(*cError) C.pc_status) error {
	var raw cError
	status := call(&raw)
	if status == C.PC_OK {
		return nil
	}
	// PC_NO_INDEX converts to -1.
	return &Error{Status(status), C.GoString(&raw.message[0]), int(raw.driver_code),
		int(raw.index), int(raw.other_index)}
}
