# Apart from its caller, so that no root of the array is left on the stack.
@noinline function abandon(action, Kind, values)
    A = Kind(values)
    action(A)
    return WeakRef(A)
end

@noinline function is_alive(weak)
    GC.gc()
    GC.gc(false)
    return weak.value !== nothing
end

@testset "a stream holds its arrays until it is synchronised" begin
    stream, dst = Stream(), PinnedArray(zeros(4))
    src = abandon(A -> copyto!(dst, view(A, 4:-1:1); stream), DeviceArray, ramp(4))
    @test is_alive(src)
    synchronize(stream)
    @test dst == [4, 3, 2, 1]
    @test !is_alive(src)
    close(stream)
    close(stream)
    @test_throws "closed" synchronize(stream)
    @test_throws "closed" copyto!(dst, zeros(4); stream)
end

@testset "a plan holds its arrays, and passes them to a stream" begin
    plan, stream, dst = Plan(), Stream(), DeviceArray(zeros(6))
    host = abandon(A -> push!(plan, view(dst, 1:2), A), Array, [8.0, 9.0])
    device = abandon(DeviceArray, ramp(6)) do A
        add_indexed!(plan, view(dst, 1:2), view(A, 1:2), [2, 4], [4, 0])
    end
    @test is_alive(host) && is_alive(device)
    @test !isempty(explain(plan))
    run!(plan; stream)
    close(plan)
    @test is_alive(device) && !is_alive(host)
    close(stream)
    @test Array(dst) == [8, 9, 5, 6, 1, 2]
    @test_throws "closed" run!(plan)
end

@testset "a plan runs again, but not on memory that has moved" begin
    dst, src = zeros(4), DeviceArray(ramp(4))
    plan = push!(Plan(), dst, src)
    run!(plan)
    @test dst == 1:4
    fill!(src, 7)
    run!(plan)
    @test dst == fill(7, 4)
    resize!(dst, 10_000)
    resize!(dst, 4)
    @test_throws "moved" run!(plan)
    @test_throws "moved" push!(plan, dst, src)
    push!(empty!(plan), dst, src)
    unsafe_free!(src)
    @test_throws "freed" run!(plan)
end

@testset "a plan names the copies at fault" begin
    whole, plan = zeros(8), Plan()
    dst, src = view(whole, 1:2), DeviceArray(ramp(2))
    @test failure(() -> add_indexed!(plan, dst, src, [7], [0])).status == :out_of_bounds
    @test_throws "negative" add_indexed!(plan, dst, src, [-1], [0])
    @test_throws DimensionMismatch add_indexed!(plan, dst, src, [0, 2], [0])
    add_indexed!(plan, dst, src, [0, 4, 1], [0, 0, 0])
    error = failure(() -> run!(plan))
    @test (error.status, error.index, error.other_index) == (:overlap, 3, 1)
    @test iszero(whole)
end

@testset "freed memory is refused, after $free" for free in (unsafe_free!, finalize)
    A = PinnedArray(ramp(4))
    part, twin = view(A, 2:3), deepcopy(A)
    free(A)
    free(A)
    @test_throws "freed" part[1]
    @test_throws "freed" A[1] = 0
    @test_throws "freed" copyto!(zeros(2), part)
    @test twin == 1:4
end

@testset "handles have one owner" begin
    @test_throws "cannot be copied" deepcopy(Stream())
    @test_throws "cannot be copied" deepcopy(Plan())
end

@testset "tasks share a stream" begin
    stream, src, dst = Stream(), DeviceArray(ramp(32)), PinnedArray(zeros(32))
    @sync for i in 1:32
        Threads.@spawn begin
            copyto!(view(dst, i:i), view(src, i:i); stream)
            synchronize(stream)
        end
    end
    @test dst == 1:32
end

@testset "a deferred copy keeps its array, even one that grows, until the wait" begin
    stream, device, back = Stream(), DeviceArray(zeros(2^16)), zeros(2^16)
    @test_throws "needs a PitchCopy.Stream" copyto!(back, device; deferred = true)
    src = abandon(Array, ramp(2^16)) do A
        copyto!(device, view(A, 2^16:-1:1); stream, deferred = true)
        resize!(A, 2^20)
        fill!(A, 0)
    end
    fill!(view(device, 1:1), -1; stream, deferred = true)
    copyto!(back, device; stream, deferred = true)
    @test is_alive(src)
    synchronize(stream)
    @test back == [-1; 2^16-1:-1:1]
    @test !is_alive(src)
end

@noinline function allocate_and_drop(size, holder)
    A = DeviceArray{UInt8}(undef, size)
    holder == :plan && push!(Plan(), view(A, 1:1), [0x01])
    holder == :stream && fill!(view(A, 1:1), 1; stream = Stream())
    return length(A)
end

@testset "dropped arrays make room, held by $holder" for holder in (:none, :plan, :stream)
    # Four of these cannot fit at once.
    size = Int(PitchCopy.device_info().memory_bytes ÷ 4 + 1)
    @test all(_ -> allocate_and_drop(size, holder) == size, 1:8)
end
GC.gc()
