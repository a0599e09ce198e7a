# The extension, with the stand-in for CUDA.jl. The mock runs queued work only when it is waited
# for, so a copy that is not ordered with the rest gives stale values here every time.
push!(LOAD_PATH, joinpath(@__DIR__, "standins"))
import CUDA
using CUDA: CuArray, CuStream

# An array whose values are still on their way, on the task's current stream.
pending(values; memory = :device) = copyto!(CuArray(zero(values); memory), CuArray(values))

@testset "views of a CuArray: $name" for (name, look) in (
    "whole" => identity,
    "steps and flips" => A -> view(A, 4:-2:1, 5:-1:2, 2),
    "reshaped" => A -> view(reshape(A, 20, 6), 3:9, 2:3),
    "permuted" => A -> view(PermutedDimsArray(view(A, :, 2:4, :), (3, 1, 2)), 2:3, 2, 2:3),
    "transposed" => A -> transpose(view(A, 2:3, 2:5, 3)),
    "reinterpreted" => A -> view(reinterpret(UInt32, view(A, 2:3, 2, 3)), 2:4),
)
    host = ramp(4, 5, 6)
    @test pitchcopy!(zero(look(host)), look(pending(host))) == look(host)
    expected, device = zero(host), pending(zero(host))
    look(expected) .= look(host)
    pitchcopy!(look(device), look(host))
    @test Array(device) == expected
end

@testset "CuArrays in $memory memory" for memory in (:device, :unified, :host)
    dst, src = CuArray(zeros(4); memory), pending(ramp(4); memory)
    pitchcopy!(dst, view(src, 4:-1:1))
    @test Array(dst) == [4, 3, 2, 1]
    copy_indexed!(dst, src, :, pending(Int32[2, 2, 1]; memory))
    @test Array(dst) == [2, 2, 1, 1]
    @test PinnedArray(pending(ramp(4); memory)) == 1:4
    @test Array(copyto!(DeviceArray(zeros(4)), pending(ramp(4); memory))) == 1:4
end

@testset "$name follows and updates an array's last stream" for (name, queue) in (
    "a copy" => pitchcopy!,
    "a list" => (dst, src; options...) -> copy_many!([dst], [src]; options...),
    "a gather" => (dst, src; options...) -> copy_indexed!(dst, src, :, 1:4; options...),
    "a plan" => (dst, src; options...) -> run!(push!(Plan(), dst, src); options...),
)
    other = CuStream()
    for stream in (nothing, other, Stream(other))
        dst, src = CuArray(zeros(4)), CUDA.stream!(() -> pending(ramp(4)), CuStream())
        queue(dst, src; stream)
        @test dst.user == src.user == (stream === nothing ? CUDA.stream() : other)
        @test fetch(@async Array(dst)) == 1:4
    end
    @test_throws "pass a CuStream" queue(CuArray(zeros(4)), zeros(4); stream = Stream())
end

@testset "a plan takes its CuArrays over at each run" begin
    dst, src = CuArray(zeros(4)), CuArray(ramp(4))
    plan = push!(Plan(), dst, src)
    wait(@async copyto!(src, CuArray(-ramp(4))))
    run!(plan)
    @test fetch(@async Array(dst)) == -(1:4)
end

@testset "copies on CUDA.jl's streams only queue" begin
    pinned, marker, src = PinnedArray(zeros(4)), PinnedArray(zeros(4)), CuArray(ramp(4))
    dst, from_device = CuArray(zeros(4)), DeviceArray(ramp(4))
    pitchcopy!(dst, src)
    copyto!(marker, from_device; stream = CUDA.stream())
    copyto!(pinned, src; stream = CUDA.stream())
    pitchcopy!(dst, src)
    @test !on_mock() || iszero(pinned) && iszero(marker)
    CUDA.synchronize()
    @test pinned == marker == 1:4

    stream, back = Stream(CUDA.stream()), zeros(4)
    @test_throws "PitchCopy.Stream" pitchcopy!(back, src; stream = CUDA.stream(), deferred = true)
    pitchcopy!(back, src; stream, deferred = true)
    close(stream)
    @test back == Array(src) == 1:4
end

@testset "CUDA.jl's pool is asked for memory before an allocation fails" begin
    before = CUDA.reclaimed[]
    @test failure(() -> DeviceArray{UInt8}(undef, 2^45)).status == :out_of_memory
    @test CUDA.reclaimed[] == before + 1
end
