! Queued copies, options and plans. The mock runs queued work only when something waits for it.
program streams_and_plans
    use, intrinsic :: iso_fortran_env, only: int32
    use expectations, only: expect, expect_refusal, message, status
    use pitchcopy, only: PC_ALLOW_OVERLAP, PC_ERR_INVALID_VALUE, PC_ERR_NOT_SUPPORTED, &
        PC_ERR_OVERLAP, PC_FLAG_NO_KERNELS, PC_MEMORY_HOST, pc_allocate, pc_copy, pc_free, &
        pc_options, pc_plan, pc_plan_add, pc_plan_clear, pc_plan_create, pc_plan_destroy, &
        pc_plan_explain, pc_plan_run, pc_stream_create, pc_stream_destroy, pc_stream_kind, &
        pc_stream_synchronize
    implicit none (type, external)

    integer(int32), pointer, asynchronous :: device(:), pinned(:)
    integer(pc_stream_kind) :: stream

    call pc_allocate(device, [6], lbounds=[0])
    call pc_allocate(pinned, [6], PC_MEMORY_HOST)
    call pc_stream_create(stream)
    call a_stream_queues()
    call a_plan_fills_ghost_cells()
    call a_plan_checks_overlap()
    call pc_stream_destroy(stream)
    call pc_free(device)
    call pc_free(pinned)

contains

    subroutine a_stream_queues()
        call pc_copy(device, [1, 2, 3, 4, 5, 6])
        pinned = 0
        call pc_copy(pinned, device, stream=stream)
        call expect(all(pinned == 0), "a copy on a stream is only queued")
        call pc_stream_synchronize(stream)
        call expect(all(pinned == [1, 2, 3, 4, 5, 6]), "a queued copy lands")

        call pc_copy(pinned, device(5:0:-1), options=pc_options(stream=stream))
        call expect(all(pinned == [6, 5, 4, 3, 2, 1]), "the options' stream alone blocks")
        call pc_copy(pinned, device, options=pc_options(flags=1024), stat=status, errmsg=message)
        call expect_refusal(PC_ERR_NOT_SUPPORTED, "options.flags")
    end subroutine a_stream_queues

    subroutine a_plan_fills_ghost_cells()
        type(pc_plan) :: plan
        integer :: round

        call pc_plan_run(plan, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "has not been created")
        call pc_plan_create(plan)
        call pc_plan_add(plan, device(0), device(4))
        call pc_plan_add(plan, device(5:), device(1:1))
        call pc_plan_add(plan, device, device(1:2), stat=status, errmsg=message)
        call expect_refusal(PC_ERR_INVALID_VALUE, "shapes differ")
        do round = 1, 2
            call pc_copy(device, [0, 1, 2, 3, 4, 0] * round)
            call pc_plan_run(plan, stream)
            call pc_copy(pinned, device, stream)
            call pc_stream_synchronize(stream)
            call expect(all(pinned == [4, 1, 2, 3, 4, 1] * round), "a plan's run")
        end do
        call pc_plan_explain(plan, message, options=pc_options(flags=PC_FLAG_NO_KERNELS))
        call expect(index(message, "engine") > 0 .and. index(message, char(0)) == 0, message)

        call pc_plan_clear(plan)
        call pc_copy(device, 9)
        call pc_copy(device(4), 1)
        call pc_plan_run(plan)
        call pc_copy(pinned, device)
        call expect(pinned(1) == 9, "a cleared plan copies nothing")
        call pc_plan_destroy(plan)
        call pc_plan_destroy(plan)
    end subroutine a_plan_fills_ghost_cells

    subroutine a_plan_checks_overlap()
        integer, target, asynchronous :: pair(2)
        type(pc_plan) :: plan

        pair = [1, 2]
        call pc_plan_create(plan)
        call add_swap(plan, pair)
        call pc_plan_run(plan, stat=status, errmsg=message)
        call expect_refusal(PC_ERR_OVERLAP, "overlaps")
        call pc_plan_destroy(plan)

        call pc_plan_create(plan, PC_ALLOW_OVERLAP)
        call add_swap(plan, pair)
        call pc_plan_run(plan)
        call expect(all(pair == [2, 1]), "a plan that reads before it writes")
        call pc_plan_destroy(plan)
    end subroutine a_plan_checks_overlap

    subroutine add_swap(plan, pair)
        type(pc_plan), intent(inout) :: plan
        integer, intent(inout), target, asynchronous :: pair(:)

        call pc_plan_add(plan, pair(1), pair(2))
        call pc_plan_add(plan, pair(2), pair(1))
    end subroutine add_swap
end program streams_and_plans
