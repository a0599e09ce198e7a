! pc_copy against Fortran's own assignment. The CPU cannot touch the mock's device memory, so a
! temporary copy of a device section would end the program.
program sections
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr, c_size_t
    use, intrinsic :: iso_fortran_env, only: int8, int32, real32, real64
    use expectations, only: expect, expect_refusal, message, status
    use pitchcopy, only: PC_ALLOW_OVERLAP, PC_ERR_INVALID_VALUE, PC_ERR_OUT_OF_BOUNDS, &
        PC_ERR_OVERLAP, PC_OK, pc_allocate, pc_copy, pc_free
    implicit none (type, external)

    type :: particle
        real(real64) :: mass
        integer(int32) :: id
        character(len=3) :: tag
    end type particle

    call random_sections()
    call components_and_substrings()
    call rank_fifteen()
    call scalars_and_empty_arrays()
    call overlap()
    call refusals()

contains

    ! Bounds and a step for `length` of the indices 1 to `limit`, in either direction.
    function triplet(length, limit)
        integer, intent(in) :: length, limit
        integer :: triplet(3), step, first

        step = between(1, (limit - 1) / max(length - 1, 1))
        first = between(1, limit - (length - 1) * step)
        triplet = [first, first + (length - 1) * step, step]
        if (between(0, 1) == 1) triplet = [triplet(2), first, -step]
    end function triplet

    integer function between(low, high)
        integer, intent(in) :: low, high
        real(real64) :: fraction

        call random_number(fraction)
        between = low + int(fraction * (high - low + 1))
    end function between

    subroutine random_sections()
        integer, parameter :: n(3) = [17, 9, 6]
        real(real64), dimension(n(1), n(2), n(3)) :: host, model, seen
        real(real64), pointer :: device(:, :, :)
        integer :: d(3, 3), s(3, 3), round, axis, length

        call random_init(repeatable=.true., image_distinct=.false.)
        call pc_allocate(device, n)
        call random_number(model)
        call pc_copy(device, model)
        do round = 1, 200
            do axis = 1, 3
                length = between(1, n(axis))
                d(:, axis) = triplet(length, n(axis))
                s(:, axis) = triplet(length, n(axis))
            end do
            call random_number(host)
            call copy_both_ways(device, model, host, d, s)
            call pc_copy(seen, device)
            call expect(all(seen == model), "a random upload")
        end do
        call pc_free(device)
    end subroutine random_sections

    subroutine copy_both_ways(device, model, host, d, s)
        real(real64), intent(inout), target :: device(:, :, :), model(:, :, :)
        real(real64), intent(in), target :: host(:, :, :)
        integer, intent(in) :: d(3, 3), s(3, 3)
        real(real64), allocatable, target :: back(:, :, :), expected(:, :, :)
        real(real64), pointer :: to(:, :, :), from(:, :, :)

        to => section(model, d)
        from => section(host, s)
        to = from
        to => section(device, d)
        call pc_copy(to, from)

        allocate (back, expected, mold=host)
        back = -1
        expected = -1
        to => section(expected, s)
        to = from
        to => section(back, s)
        from => section(device, d)
        call pc_copy(to, from)
        call expect(all(back == expected), "a random download")
    end subroutine copy_both_ways

    function section(a, t)
        real(real64), intent(in), target :: a(:, :, :)
        integer, intent(in) :: t(3, 3)
        real(real64), pointer :: section(:, :, :)

        section => a(t(1, 1):t(2, 1):t(3, 1), t(1, 2):t(2, 2):t(3, 2), t(1, 3):t(2, 3):t(3, 3))
    end function section

    subroutine components_and_substrings()
        type(particle) :: host(4)
        type(particle), pointer :: device(:)
        complex(real32), pointer :: waves(:)
        type(c_ptr) :: address
        real(real32) :: parts(2)
        character(len=2) :: endings(4)
        logical :: marks(4)

        host = [particle(1, 1, "abc"), particle(2, 2, "def"), particle(3, 3, "ghi"), &
                particle(4, 4, "jkl")]
        call pc_allocate(address, int(size(host) * storage_size(host) / 8, c_size_t))
        call c_f_pointer(address, device, shape(host))
        call pc_copy(device, host(4:1:-1))
        call pc_copy(device(1:3:2)%id, [70, 90])
        call pc_copy(endings, device(:)%tag(2:3))
        call pc_copy(host, device)
        call expect(all(host%mass == [4, 3, 2, 1]), "derived types")
        call expect(all(host%id == [70, 3, 90, 1]), "a component")
        call expect(all(endings == ["kl", "hi", "ef", "bc"]), "substrings")
        call pc_free(address)

        call pc_allocate(waves, [2])
        call pc_copy(waves, [(1.0_real32, 2.0_real32), (3.0_real32, 4.0_real32)])
        call pc_copy(parts, waves(:)%im)
        call expect(all(parts == [2, 4]), "imaginary parts")
        call pc_free(waves)

        marks = .false.
        call pc_copy(marks(4:2:-2), [.true., .false.])
        call expect(all(marks .eqv. [.false., .false., .false., .true.]), "logicals")
    end subroutine components_and_substrings

    ! Flipping every other dimension leaves no two that can be merged.
    subroutine rank_fifteen()
        integer(int32), allocatable, dimension(:, :, :, :, :, :, :, :, :, :, :, :, :, :, :) :: &
            host, back
        integer(int32), pointer :: device(:, :, :, :, :, :, :, :, :, :, :, :, :, :, :)
        integer :: extents(15), i
        integer(int32), allocatable :: values(:)

        extents = 2
        allocate (values(2**15))
        do i = 1, size(values)
            values(i) = i
        end do
        allocate (host, source=reshape(values, extents))
        allocate (back, mold=host)
        call pc_allocate(device, extents)
        call pc_copy(device, host)
        call pc_copy(back, device(2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, &
                                  2:1:-1, :, 2:1:-1, :, 2:1:-1))
        call expect(all(back == host(2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, &
                                     2:1:-1, :, 2:1:-1, :, 2:1:-1)), "rank 15")
        call pc_free(device)
    end subroutine rank_fifteen

    subroutine scalars_and_empty_arrays()
        integer(int8), pointer :: device(:, :)
        integer(int8) :: host(3, 2), one
        integer(int8), allocatable :: none(:)
        character(len=0) :: blank(2)

        call pc_allocate(device, [3, 2])
        call pc_copy(device, 5_int8)
        call pc_copy(device(2, :), 7_int8)
        call pc_copy(one, device(2, 2))
        message = "unchanged"
        call pc_copy(device(3:1, :), host(2:1, :), stat=status, errmsg=message)
        call expect(status == PC_OK .and. message == "unchanged", "an empty section")
        allocate (none(0))
        call pc_copy(none, device(3:2, 1))
        call pc_copy(device(:, 2:0), host(:, 2:1))
        call pc_copy(device(3:2, 1), [integer(int8) ::])
        call pc_copy(blank, "")
        call pc_copy(host, device)
        call expect(one == 7 .and. all(host == reshape([5, 7, 5, 5, 7, 5], [3, 2])), "scalars")
        call pc_free(device)
    end subroutine scalars_and_empty_arrays

    subroutine overlap()
        integer :: a(6)

        a = [1, 2, 3, 4, 5, 6]
        call pc_copy(a(2:), a(:5), stat=status, errmsg=message)
        call expect_refusal(PC_ERR_OVERLAP, "overlap")
        call expect(all(a == [1, 2, 3, 4, 5, 6]), "a refused overlap writes nothing")
        call pc_copy(a(2:), a(:5), flags=PC_ALLOW_OVERLAP)
        call expect(all(a == [1, 1, 2, 3, 4, 5]), "an allowed overlap")
        call pc_copy(a(1::2), a(2::2))
        call expect(all(a == [1, 1, 3, 3, 5, 5]), "interleaved sections")
    end subroutine overlap

    subroutine refusals()
        real(real32) :: a(2, 3), b(3, 2)
        real(real32), pointer :: device(:), longer(:), nothing(:, :)
        character(len=9) :: short

        a = 1
        b = 2
        call pc_copy(a, b, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "dst is [2, 3], and src is [3, 2]")
        call pc_copy(a(:, 1), b(:2, :1), stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "dst is [2], and src is [2, 1]")
        call pc_copy(a, 2_int32, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "real, of 4 bytes, and src is integer, of 4")
        call pc_copy(a, 2.0_real64, stat=status, errmsg=short)
        call expect(short == "the types", "a short errmsg is cut")
        nothing => null()
        call pc_copy(a, nothing, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "src is not allocated or associated")
        call copy_to_assumed_size(a)
        call expect_refusal(PC_ERR_INVALID_VALUE, "dst is an assumed-size array")

        call pc_allocate(device, [2])
        longer(1:3) => device(1:3)
        call pc_copy(b(:, 1), longer, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_OUT_OF_BOUNDS, "4 bytes past")
        call pc_free(device)
        call expect(all(a == 1) .and. all(b == 2), "refusals write nothing")
    end subroutine refusals

    subroutine copy_to_assumed_size(a)
        ! allow(assumed-size)
        real(real32), intent(inout) :: a(*)

        call pc_copy(a, 0.0_real32, stat=status, errmsg=message)
    end subroutine copy_to_assumed_size
end program sections
