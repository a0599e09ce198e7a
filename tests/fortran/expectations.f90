! Assertions for the tests of the Fortran module.
module expectations
    implicit none (type, external)
    private
    public :: expect, expect_refusal

    ! For a call's stat= and errmsg=.
    integer, public :: status = -1
    character(len=512), public :: message = ""

contains

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(len=*), intent(in) :: what

        if (.not. condition) error stop "failed: " // what
    end subroutine expect

    subroutine expect_refusal(expected, part)
        integer, intent(in) :: expected
        character(len=*), intent(in) :: part

        call expect(status == expected, "the status that goes with: " // part)
        call expect(index(message, part) > 0, "'" // trim(message) // "' holds '" // part // "'")
        status = -1
        message = ""
    end subroutine expect_refusal
end module expectations
