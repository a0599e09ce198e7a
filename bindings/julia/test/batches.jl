@testset "lists agree with loops" begin
    random, stream = Xoshiro(1), Stream()
    for Dst in KINDS, Src in KINDS, options in ((;), (; stream), (; stream, deferred = true))
        values = [rand(random, rand(random, 1:9), rand(random, 1:4)) for _ in 1:rand(random, 0:6)]
        crop(A) = view(A, 2:size(A, 1), :)
        dsts = [Dst(zero(crop(A))) for A in values]
        @test copy_many!(dsts, (crop(Src(A)) for A in values); options...) === dsts
        synchronize(stream)
        @test map(Array, dsts) == map(crop, values)
    end
end

@testset "a list may mix types, or be one array" begin
    @test copy_many!(([0], [0.0 0.0]), (DeviceArray([1]), [2.0 3.0])) == ([1], [2.0 3.0])
    batch = DeviceArray(zeros(2, 3))
    copy_many!(batch, [[1.0, 2], [3.0, 4], [5.0, 6]])
    @test Array(batch) == ramp(2, 3)
end

@testset "a list names the copy at fault" begin
    A, B = zeros(2), DeviceArray(ramp(2))
    @test_throws "2 destinations have 1 sources" copy_many!([A, A], [B])
    @test_throws "copy 2: cannot copy size" copy_many!([A, zeros(3)], [B, B])
    @test_throws "copy 2: cannot copy elements" copy_many!(Any[A, [0, 0]], [B, B])
    @test_throws "source 2 is a Symbol" copy_many!([A, A], (B, :B))
    error = failure(() -> copy_many!([A, A], [B, B]))
    @test (error.status, error.index, error.other_index) == (:overlap, 2, 1)
    @test iszero(A)
end

# Only indices on the device go out of range.
function check_against_a_loop(random, Dst, Src, place, submit)
    row, dst_blocks, src_blocks = rand(random, 1:5), rand(random, 1:9), rand(random, 1:9)
    skip_padding, zero_based = rand(random, Bool, 2)
    to = randperm(random, dst_blocks)[1:rand(random, 0:dst_blocks)]
    choices = collect(1:src_blocks)
    skip_padding && append!(choices, [0, -7])
    place(to) isa DeviceArray && append!(choices, [0, src_blocks + 1, typemax(Int32)])
    from = rand(random, choices, length(to))

    # Each layer starts at another offset in its memory, and the source's blocks are padded.
    layers = 1:rand(random, 1:3)
    expected = [rand(random, row, dst_blocks + layer) for layer in layers]
    values = [rand(random, row + 1, src_blocks + 3) for _ in layers]
    wholes, rejected = map(Dst, expected), DeviceArray(UInt64[0])
    dsts = [view(wholes[layer], 1:row, layer .+ (1:dst_blocks)) for layer in layers]
    srcs = [view(Src(values[layer]), 1:row, 3 - layer .+ (1:src_blocks)) for layer in layers]
    indices = place(to .- zero_based), place(from .- zero_based)
    submit(dsts, srcs, indices...; skip_padding, zero_based, rejected)

    for layer in layers, (i, j) in zip(to, from)
        1 <= j <= src_blocks && (expected[layer][:, layer+i] = values[layer][1:row, 3-layer+j])
    end
    @test map(Array, wholes) == expected
    @test Array(rejected) == [count(j -> j > src_blocks || j < 1 && !skip_padding, from)]
end

@testset "$name agree with loops" for (name, place) in (
    "host indices" => identity,
    "32-bit device indices" => indices -> DeviceArray(Int32.(indices)),
    "64-bit device indices" => DeviceArray,
)
    random, stream = Xoshiro(2), Stream()
    queued(arguments...; keywords...) =
        (copy_indexed!(arguments...; stream, keywords...); synchronize(stream))
    planned(arguments...; keywords...) = run!(add_blocks!(Plan(), arguments...; keywords...))
    for Dst in KINDS, Src in KINDS, submit in (copy_indexed!, queued, planned), _ in 1:3
        check_against_a_loop(random, Dst, Src, place, submit)
    end
end

@testset "device indices and their count are read at each run" begin
    dst, picks, count = DeviceArray(zeros(3)), DeviceArray([9, 8, 7, 6]), DeviceArray(Int32[3])
    plan = add_blocks!(Plan(), dst, DeviceArray(ramp(8)), :, view(picks, 2:4); count)
    run!(plan)
    @test Array(dst) == [8, 7, 6]
    copyto!(picks, [0, 1, 4, 2])
    fill!(count, 2)
    run!(plan)
    @test Array(dst) == [1, 4, 6]
    unsafe_free!(picks)
    @test_throws "freed" run!(plan)
end

@testset "bad indexed copies name the cause" begin
    A, B = zeros(2, 2), DeviceArray(ramp(2, 3))
    for (indices, index) in ([1, 4] => 2, [0] => 1, [-1] => 1, [typemax(UInt)] => 1)
        error = failure(() -> copy_indexed!(A, B, :, indices))
        @test (error.status, error.index) == (:out_of_bounds, index)
    end
    @test failure(() -> copy_indexed!(A, B, [1, 1], :)).status == :overlap
    @test_throws "0 dst_indices have 1" copy_indexed!(A, B, [], [1])
    @test_throws "3 blocks to 2" copy_indexed!(A, B, :, :)
    @test_throws "src_indices must be integers, not Float64" copy_indexed!(A, B, :, [1.0])
    @test_throws "not Bool" copy_indexed!(A, B, :, [true, false])
    @test_throws "Int32 or Int64, not UInt8" copy_indexed!(A, B, :, DeviceArray([0x01]))
    @test_throws "adjacent" copy_indexed!(A, B, :, view(DeviceArray([1, 2]), 2:-1:1))
    @test_throws "count must be" copy_indexed!(A, B, :, [1]; count = [1])
    @test_throws "rejected must be" copy_indexed!(A, B, :, [1]; rejected = UInt64[0])
    @test_throws "1 destinations have 2" copy_indexed!(A, [B, B], :, [1])
    @test_throws "destination 2 has" copy_indexed!((A, transpose(A)), (B, B), :, [1])
    @test_throws "blocks of size (3,)" copy_indexed!(A, reshape(B, 3, 2), :, [1])
    @test_throws "elements of Int64" copy_indexed!(A, [1 2; 3 4], :, [1])
    @test_throws "not writable" copy_indexed!(codeunits("a"), [0x01], :, :)
    @test_throws "no dimension" copy_indexed!(zeros(), B, :, [1])
    copy_indexed!([], [], :, [1])
    copy_indexed!(A, B, 1:0, :)
    @test iszero(A)
end
