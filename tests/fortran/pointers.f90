! pc_allocate and pc_free.
program pointers
    use, intrinsic :: iso_c_binding, only: c_associated, c_ptr, c_size_t
    use, intrinsic :: iso_fortran_env, only: int16, int64, real32, real64
    use expectations, only: expect, expect_refusal, message, status
    use pitchcopy, only: PC_ERR_INVALID_VALUE, PC_ERR_NO_DEVICE, PC_ERR_OUT_OF_MEMORY, &
        PC_MEMORY_HOST, pc_allocate, pc_copy, pc_device_count, pc_free
    implicit none (type, external)

    call bounds_and_pinned_memory()
    call other_types_and_ranks()
    call refusals()

contains

    subroutine bounds_and_pinned_memory()
        real(real64), pointer :: device(:, :), pinned(:, :)

        call pc_allocate(device, [4, 3], lbounds=[0, -1])
        call expect(all(lbound(device) == [0, -1]) .and. all(ubound(device) == [3, 1]), "bounds")
        call pc_allocate(pinned, shape(device, int64), PC_MEMORY_HOST)
        call expect(all(lbound(pinned) == 1) .and. is_contiguous(pinned), "pinned bounds")

        pinned = 0
        pinned(4, 1) = 8
        call pc_copy(device, pinned)
        call pc_copy(pinned(1, 3), device(3, -1))
        call expect(pinned(1, 3) == 8 .and. sum(pinned) == 16, "an element, by the given bounds")

        call pc_free(device)
        call pc_free(pinned)
        call expect(.not. associated(device) .and. .not. associated(pinned), "pc_free nullifies")
        call pc_free(device)
    end subroutine bounds_and_pinned_memory

    subroutine other_types_and_ranks()
        integer(int16), pointer :: empty(:, :)
        integer(int64), pointer :: scalar
        complex(real64), pointer :: waves(:)
        integer(int64) :: back
        integer :: no_extents(0)
        type(c_ptr) :: address

        call pc_allocate(empty, [3, -2])
        call expect(associated(empty) .and. all(shape(empty) == [3, 0]), "an empty array")
        call pc_free(empty)

        call pc_allocate(scalar, no_extents)
        call pc_copy(scalar, 2_int64**40)
        call pc_copy(back, scalar)
        call expect(back == 2_int64**40, "a scalar")
        call pc_free(scalar)

        call pc_allocate(waves, [5], PC_MEMORY_HOST)
        waves = (1.0_real64, -1.0_real64)
        call expect(sum(waves) == (5.0_real64, -5.0_real64), "complex numbers")
        call pc_free(waves)

        call pc_allocate(address, 10_c_size_t)
        call expect(c_associated(address), "bytes")
        call pc_free(address)
        call expect(.not. c_associated(address), "pc_free nullifies an address")
    end subroutine other_types_and_ranks

    subroutine refusals()
        real(real32), target :: own(2, 2)
        real(real32), pointer :: a(:, :)
        integer :: devices

        own = 0
        a => own
        call pc_allocate(a, [4], stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "size(extents) is 1, but the pointer has rank")
        call pc_allocate(a, [4, 4], lbounds=[0.0_real32, 0.0_real32], stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "lbounds must be integers")
        call pc_allocate(a, [2_int64**40, 2_int64**40], stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "overflow")
        call pc_allocate(a, [2**30, 2**20], stat=status, errmsg=message)
        call expect_refusal(PC_ERR_OUT_OF_MEMORY, "")
        call pc_device_count(devices)
        call pc_allocate(a, [1, 1], device=devices, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_NO_DEVICE, "device")
        call expect(.not. associated(a), "a failed pc_allocate nullifies")
        a => own
        call pc_free(a, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "")
        call expect(associated(a, own), "a refused pc_free leaves the pointer as it was")
    end subroutine refusals
end program pointers
