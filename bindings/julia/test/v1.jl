# A program written against version 1.0, which uses all of its interface. It must keep passing as
# it is.
module Version1

using PitchCopy, Test

# Its own use of a name that a later version exports.
copy_many!(x) = x

@testset "a program of version 1.0" begin
    @test PitchCopy.device_count() > 0 && copy_many!(true)
    @test keys(PitchCopy.device_info(0)) == (:name, :backend, :memory_bytes, :driver_version)
    PitchCopy.prepare(0)
    options = (; kernels = true, max_blocks = 4, max_host_threads = 1)
    grid = DeviceArray(reshape(collect(1:16), 4, 4); device = 0)
    tile, stream = pitched(Int, 2, 2; device = 0), Stream(; device = 0)
    pinned = PinnedArray{Int,2}(undef, (2, 2))
    fill!(tile, 0; stream, options...)
    copyto!(tile, view(grid, 2:3, 2:3); stream, options...)
    pitchcopy!(pinned, PermutedDimsArray(tile, (2, 1)); stream = stream)
    synchronize(stream)
    @test pinned == [6 7; 10 11] && copy(pinned) isa PinnedArray{Int,2}

    plan, result = Plan(), DeviceArray{Int}(undef, 6)
    @test push!(plan, view(result, 1:4), vec(pinned)) === plan
    @test add_indexed!(plan, view(result, 1:1), view(vec(grid), 1:1), [4, 5], [15, 0]) === plan
    @test explain(plan; options...) isa String
    @test run!(plan; stream, options...) === nothing
    close(stream)
    @test Array(result) == [6, 10, 7, 11, 16, 1]
    close(empty!(plan))
    @test unsafe_free!(result) === nothing
    @test_throws PitchCopyError copyto!(view(grid, :, 1:2), view(grid, :, 2:3))
    @test fieldnames(PitchCopyError) == (:status, :message, :driver_code, :index, :other_index)
    PitchCopy.trim()
end

end
