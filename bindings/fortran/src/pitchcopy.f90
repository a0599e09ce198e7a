! Copies of array sections between host and GPU memory. Any thread may call these procedures.
!
! Each is an interface to C++ code that reads the arguments' descriptors. No Fortran procedure
! stands between, since gfortran would pass it a temporary copy of a section such as a(:)%x, and
! making that copy would fault on device memory.
!
! As with ALLOCATE, a failure sets `stat` and `errmsg`; with no `stat`, it stops the program.
module pitchcopy
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_double_complex, c_float, &
        c_float_complex, c_int, c_int8_t, c_int16_t, c_int32_t, c_int64_t, c_intptr_t, &
        c_null_ptr, c_ptr, c_size_t
    implicit none (type, external)
    private

    public :: pc_copy, pc_allocate, pc_free, pc_device_count
    public :: pc_plan_create, pc_plan_add, pc_plan_run, pc_plan_explain, pc_plan_clear
    public :: pc_plan_destroy, pc_stream_create, pc_stream_synchronize, pc_stream_destroy

    ! These mean what they do in pitchcopy.h.
    integer(c_int), parameter, public :: PC_OK = 0
    integer(c_int), parameter, public :: PC_ERR_INVALID_VALUE = 1
    integer(c_int), parameter, public :: PC_ERR_OUT_OF_BOUNDS = 2
    integer(c_int), parameter, public :: PC_ERR_OVERLAP = 3
    integer(c_int), parameter, public :: PC_ERR_NOT_SUPPORTED = 4
    integer(c_int), parameter, public :: PC_ERR_NO_DRIVER = 5
    integer(c_int), parameter, public :: PC_ERR_NO_DEVICE = 6
    integer(c_int), parameter, public :: PC_ERR_OUT_OF_MEMORY = 7
    integer(c_int), parameter, public :: PC_ERR_DRIVER = 8
    integer(c_int), parameter, public :: PC_ERR_INTERNAL = 9

    integer(c_int), parameter, public :: PC_MEMORY_HOST = 1
    integer(c_int), parameter, public :: PC_MEMORY_DEVICE = 2
    integer(c_int), parameter, public :: PC_ALLOW_OVERLAP = 4
    integer(c_int), parameter, public :: PC_PLAN_DISJOINT = 1
    integer(c_int), parameter, public :: PC_FLAG_ASYNC = 1
    integer(c_int), parameter, public :: PC_FLAG_NO_KERNELS = 2
    integer(c_int), parameter, public :: PC_FLAG_DEFERRED = 4

    ! A stream is an integer of this kind that holds a CUstream or cudaStream_t.
    integer, parameter, public :: pc_stream_kind = c_intptr_t

    type, bind(C), public :: pc_options
        integer(c_int32_t) :: struct_size = 32
        integer(c_int32_t) :: flags = 0
        integer(pc_stream_kind) :: stream = 0
        integer(c_int32_t) :: max_blocks = 0
        integer(c_int32_t) :: max_host_threads = 0
        integer(c_int32_t) :: backend = 0
        integer(c_int32_t) :: reserved = 0
    end type pc_options

    type, bind(C), public :: pc_plan
        type(c_ptr) :: handle = c_null_ptr ! the C interface's pc_plan *
    end type pc_plan

    interface
        ! dst = src, for arrays of one type and shape, or a scalar src. With a stream, the copy is
        ! only queued. `flags` may be PC_ALLOW_OVERLAP.
        subroutine pc_copy(dst, src, stream, flags, options, stat, errmsg) &
            bind(C, name="pc_fortran_copy")
            import
            implicit none (type, external)
            type(*), intent(inout), target, asynchronous :: dst(..)
            type(*), intent(in), target, asynchronous :: src(..)
            integer(pc_stream_kind), intent(in), optional :: stream
            integer(c_int), intent(in), optional :: flags
            type(pc_options), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_copy

        ! `flags` may hold PC_PLAN_DISJOINT and PC_ALLOW_OVERLAP.
        subroutine pc_plan_create(plan, flags, stat, errmsg) bind(C, name="pc_fortran_plan_create")
            import
            implicit none (type, external)
            type(pc_plan), intent(out) :: plan
            integer(c_int), intent(in), optional :: flags
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_plan_create

        ! The plan keeps the addresses, so both must be variables with the TARGET attribute.
        subroutine pc_plan_add(plan, dst, src, flags, stat, errmsg) &
            bind(C, name="pc_fortran_plan_add")
            import
            implicit none (type, external)
            type(pc_plan), intent(inout) :: plan
            type(*), intent(inout), target, asynchronous :: dst(..)
            type(*), intent(in), target, asynchronous :: src(..)
            integer(c_int), intent(in), optional :: flags
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_plan_add

        subroutine pc_plan_run(plan, stream, options, stat, errmsg) &
            bind(C, name="pc_fortran_plan_run")
            import
            implicit none (type, external)
            type(pc_plan), intent(in) :: plan
            integer(pc_stream_kind), intent(in), optional :: stream
            type(pc_options), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_plan_run

        subroutine pc_plan_explain(plan, text, stream, options, stat, errmsg) &
            bind(C, name="pc_fortran_plan_explain")
            import
            implicit none (type, external)
            type(pc_plan), intent(in) :: plan
            character(len=*, kind=c_char), intent(inout) :: text
            integer(pc_stream_kind), intent(in), optional :: stream
            type(pc_options), intent(in), optional :: options
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_plan_explain

        subroutine pc_plan_clear(plan) bind(C, name="pc_fortran_plan_clear")
            import
            implicit none (type, external)
            type(pc_plan), intent(inout) :: plan
        end subroutine pc_plan_clear

        subroutine pc_plan_destroy(plan) bind(C, name="pc_fortran_plan_destroy")
            import
            implicit none (type, external)
            type(pc_plan), intent(inout) :: plan
        end subroutine pc_plan_destroy

        subroutine pc_device_count(count, stat, errmsg) bind(C, name="pc_fortran_device_count")
            import
            implicit none (type, external)
            integer(c_int), intent(out) :: count
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_device_count

        subroutine pc_stream_create(stream, device, stat, errmsg) &
            bind(C, name="pc_fortran_stream_create")
            import
            implicit none (type, external)
            integer(pc_stream_kind), intent(out) :: stream
            integer(c_int), intent(in), optional :: device
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_stream_create

        subroutine pc_stream_synchronize(stream, device, stat, errmsg) &
            bind(C, name="pc_fortran_stream_synchronize")
            import
            implicit none (type, external)
            integer(pc_stream_kind), intent(in) :: stream
            integer(c_int), intent(in), optional :: device
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_stream_synchronize

        subroutine pc_stream_destroy(stream, device, stat, errmsg) &
            bind(C, name="pc_fortran_stream_destroy")
            import
            implicit none (type, external)
            integer(pc_stream_kind), intent(in) :: stream
            integer(c_int), intent(in), optional :: device
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_stream_destroy
    end interface

    ! Points `array` at new memory: PC_MEMORY_DEVICE unless `memory` is PC_MEMORY_HOST, for pinned.
    ! A failure nullifies it. A pointer cannot be of assumed type, so each type has its own name.
    interface pc_allocate
        subroutine pc_fortran_allocate_int8(array, extents, memory, lbounds, device, &
                                            stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            integer(c_int8_t), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_int8
        subroutine pc_fortran_allocate_int16(array, extents, memory, lbounds, device, &
                                             stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            integer(c_int16_t), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_int16
        subroutine pc_fortran_allocate_int32(array, extents, memory, lbounds, device, &
                                             stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            integer(c_int32_t), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_int32
        subroutine pc_fortran_allocate_int64(array, extents, memory, lbounds, device, &
                                             stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            integer(c_int64_t), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_int64
        subroutine pc_fortran_allocate_real32(array, extents, memory, lbounds, device, &
                                              stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            real(c_float), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_real32
        subroutine pc_fortran_allocate_real64(array, extents, memory, lbounds, device, &
                                              stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            real(c_double), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_real64
        subroutine pc_fortran_allocate_complex32(array, extents, memory, lbounds, device, &
                                                 stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            complex(c_float_complex), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_complex32
        subroutine pc_fortran_allocate_complex64(array, extents, memory, lbounds, device, &
                                                 stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "allocate.inc"
            complex(c_double_complex), pointer, intent(out) :: array(..)
        end subroutine pc_fortran_allocate_complex64
        subroutine pc_fortran_allocate_bytes(address, bytes, memory, device, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            type(c_ptr), intent(out) :: address
            integer(c_size_t), intent(in) :: bytes
            integer(c_int), intent(in), optional :: memory, device
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_fortran_allocate_bytes
    end interface pc_allocate

    ! Waits for queued work, frees the memory, and nullifies the pointer.
    interface pc_free
        subroutine pc_fortran_free_int8(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            integer(c_int8_t), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_int8
        subroutine pc_fortran_free_int16(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            integer(c_int16_t), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_int16
        subroutine pc_fortran_free_int32(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            integer(c_int32_t), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_int32
        subroutine pc_fortran_free_int64(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            integer(c_int64_t), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_int64
        subroutine pc_fortran_free_real32(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            real(c_float), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_real32
        subroutine pc_fortran_free_real64(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            real(c_double), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_real64
        subroutine pc_fortran_free_complex32(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            complex(c_float_complex), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_complex32
        subroutine pc_fortran_free_complex64(array, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            include "free.inc"
            complex(c_double_complex), pointer, intent(inout) :: array(..)
        end subroutine pc_fortran_free_complex64
        subroutine pc_fortran_free_bytes(address, stat, errmsg) bind(C)
            import
            implicit none (type, external)
            type(c_ptr), intent(inout) :: address
            integer(c_int), intent(out), optional :: stat
            character(len=*, kind=c_char), intent(inout), optional :: errmsg
        end subroutine pc_fortran_free_bytes
    end interface pc_free

contains

    ! For the C++ code. The Fortran runtime flushes its units, and ends every image.
    subroutine stop_program(message, length) bind(C, name="pitchcopy_stop_program")
        integer(c_size_t), intent(in), value :: length
        character(kind=c_char), intent(in) :: message(length)
        character(len=length) :: text

        text = transfer(message, text)
        error stop text
    end subroutine stop_program
end module pitchcopy
