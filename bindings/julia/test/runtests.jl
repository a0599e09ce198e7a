using PitchCopy, Test

ramp(dims...) = reshape(collect(1.0:prod(dims)), dims)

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
end
