@testset "devices" begin
    @test PitchCopy.device_info().memory_bytes > 0
    @test failure(() -> PitchCopy.device_info(PitchCopy.device_count())).status == :no_device
    PitchCopy.prepare()
    PitchCopy.trim()
    @test repr(DeviceArray(ramp(2, 3))) == "2×3 DeviceArray{Float64, 2}"
end

@testset "a face of a cube, both ways, on a stream, with a $Host" for Host in (Array, PinnedArray)
    cube, stream = ramp(4, 4, 4), Stream()
    A, B = Host(zeros(4, 4)), DeviceArray(cube)
    @test copyto!(A, view(B, 2, :, :); stream) === A
    if A isa PinnedArray && on_mock()
        @test all(iszero, A)
    end
    synchronize(stream)
    @test A == cube[2, :, :]

    A .= -ramp(4, 4)
    copyto!(view(B, 2, :, :), A; stream)
    close(stream)
    cube[2, :, :] = -ramp(4, 4)
    @test Array(B) == cube
end

@testset "views" begin
    for (name, look) in (
        "box" => A -> view(A, 2:4, 1:2, 3:6),
        "steps and flips" => A -> view(A, 4:-2:1, 5:-1:1, 2),
        "one element" => A -> view(A, 3, 2, 5),
        "linear" => A -> view(A, 7:3:50),
        "reshaped" => A -> view(reshape(A, 20, 6), 3:9, 2:3),
        "permuted" => A -> PermutedDimsArray(view(A, :, 2:4, :), (3, 1, 2)),
    )
        @testset "$name" begin
            host = ramp(4, 5, 6)
            device = DeviceArray(host)
            @test Array(look(device)) == look(host)

            expected, landed = zero(host), zero(host)
            look(expected) .= look(host)
            copyto!(look(landed), look(device))
            @test landed == expected
            fill!(device, 0)
            copyto!(look(device), look(host); kernels = false)
            @test Array(device) == expected
        end
    end
    @test pitchcopy!(zeros(3, 2), transpose(ramp(2, 3))) == [1 2; 3 4; 5 6]
    @test Array(DeviceArray(codeunits("ab"))) == [0x61, 0x62]
end

@testset "pitched arrays of three-byte pixels" begin
    pixels = [UInt8.((x, y, x + y)) for x in 1:7, y in 1:5]
    device = pitched(eltype(pixels), 7, 5)
    @test stride(device, 2) * 3 % 512 == 0
    @test Array(copyto!(device, pixels)) == pixels
end

@testset "refusals write nothing" begin
    A, B = zeros(2, 4), DeviceArray(ramp(2, 4))
    @test_throws DimensionMismatch copyto!(view(A, :, 1:3), B)
    @test_throws DimensionMismatch copyto!(A, DeviceArray(ramp(4, 2)))
    @test_throws DimensionMismatch copyto!(zeros(0, 0), B)
    @test_throws DimensionMismatch copyto!(A, DeviceArray(zeros(0, 0)))
    @test_throws "elements of Float64 to Int64" copyto!(zeros(Int, 2, 4), B)
    @test_throws "not writable" copyto!(codeunits("ab"), DeviceArray([0x01, 0x02]))
    @test_throws "not writable" pitchcopy!(1:2, [1, 2])
    @test_throws "plain bits" pitchcopy!(["a"], ["b"])
    @test_throws "plain bits" DeviceArray{String}(undef, 1)
    @test_throws "negative" DeviceArray{Int}(undef, -1, -1)
    @test_throws OverflowError PinnedArray{Int}(undef, 2^61 + 1)
    @test_throws ArgumentError copyto!(A, view(B, [2, 1], :))
    @test_throws "cannot be indexed" B[1]
    @test_throws BoundsError PinnedArray(A)[9]
    @test failure(() -> DeviceArray{UInt8}(undef, 2^45)).status == :out_of_memory
    @test failure(() -> DeviceArray(ones(ntuple(_ -> 1, 65)))).status == :not_supported
    @test failure(() -> copyto!(view(B, :, 1:2), view(B, :, 2:3))).status == :overlap
    @test iszero(A) && Array(B) == ramp(2, 4)

    shrunk = zeros(8)
    stale = view(shrunk, 1:8)
    resize!(shrunk, 7)
    @test_throws "(out_of_bounds): dst_size 56" copyto!(stale, vec(B))
    @test iszero(shrunk)
end

@testset "empty arrays" begin
    @test Array(DeviceArray(zeros(0, 3))) == zeros(0, 3)
    B = DeviceArray(ramp(2, 3))
    copyto!(view(B, 1:0, :), PinnedArray{Float64}(undef, 0, 3))
    fill!(view(B, :, 4:3), 0)
    run!(Plan())
    @test Array(B) == ramp(2, 3)
end

@testset "twelve shuffled dimensions" begin
    host, order = ramp(ntuple(_ -> 2, 12)...), randperm(Xoshiro(12), 12)
    src, expected = PermutedDimsArray(DeviceArray(host), order), permutedims(host, order)
    @test Array(src) == expected
    @test only(copy_many!([zero(host)], [src])) == expected
    run!(push!(Plan(), host, src))
    @test host == expected
    @test Array(DeviceArray(zeros(0, ntuple(_ -> 2, 9)...))) == zeros(0, ntuple(_ -> 2, 9)...)
end

@testset "overlap where it is allowed, in a $Kind" for Kind in KINDS
    A = Kind(ramp(8))
    pitchcopy!(view(A, 3:8), view(A, 1:6); allow_overlap = true)
    @test Array(A) == [1, 2, 1, 2, 3, 4, 5, 6]
    halves = [view(A, 1:4), view(A, 5:8)]
    @test failure(() -> copy_many!(halves, reverse(halves))).status == :overlap
    copy_many!(halves, reverse(halves); allow_overlap = true)
    @test Array(A) == [3, 4, 5, 6, 1, 2, 1, 2]
    run!(push!(Plan(; allow_overlap = true), A, view(A, 8:-1:1)))
    @test Array(A) == [2, 1, 2, 1, 6, 5, 4, 3]
    @test failure(() -> copy_indexed!(A, A, 2:3, Kind([1, 2]))).status == :overlap
    copy_indexed!(A, A, 2:3, Kind([1, 2]); allow_overlap = true)
    copy_indexed!(A, A, [8], Kind([5]); disjoint = true)
    @test Array(A) == [2, 2, 1, 1, 6, 5, 4, 6]
end
