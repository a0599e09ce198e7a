push!(LOAD_PATH, joinpath(@__DIR__, "standins"))
using CUDA, LinearAlgebra, PitchCopy, Test

@testset "lint" begin
    modules = (PitchCopy, Base.get_extension(PitchCopy, :PitchCopyCUDAExt))
    @test isempty(detect_ambiguities(modules...))
    @test isempty(detect_unbound_args(modules...))
    @test isempty(Docs.undocumented_names(PitchCopy))
    @test all(name -> isdefined(PitchCopy, name), names(PitchCopy))
end
