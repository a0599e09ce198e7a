using LinearAlgebra, PitchCopy, Test

@testset "lint" begin
    @test isempty(detect_ambiguities(PitchCopy))
    @test isempty(detect_unbound_args(PitchCopy))
    @test isempty(Docs.undocumented_names(PitchCopy))
    @test all(name -> isdefined(PitchCopy, name), names(PitchCopy))
end
