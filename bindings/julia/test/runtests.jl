using PitchCopy, Random, Test

ramp(dims...) = reshape(collect(1.0:prod(dims)), dims)

on_mock() = occursin("mock", PitchCopy.device_info().name)

const KINDS = (Array, PinnedArray, DeviceArray)

function failure(action)
    try
        action()
    catch error
        error isa PitchCopyError || rethrow()
        return error
    end
    error("nothing was thrown")
end

@testset "PitchCopy" begin
    include("header.jl")
    include("copies.jl")
    include("lifetimes.jl")
    include("batches.jl")
    include("foreign.jl")
    include("v1.jl")
    include("cuda.jl")
end
