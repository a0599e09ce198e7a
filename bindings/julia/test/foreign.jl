@testset "memory and streams from elsewhere" begin
    owner, host, created = DeviceArray(ramp(3, 2)), PinnedArray(zeros(2, 2)), Stream()
    for handle in (Base.unsafe_convert(Ptr{Cvoid}, created), 0)
        stream = unsafe_wrap(Stream, handle)
        src = unsafe_wrap(DeviceArray, pointer(owner), (3, 2))
        dst = unsafe_wrap(PinnedArray, pointer(fill!(host, 0)), (2, 2))
        copyto!(dst, view(src, 1:2, :); stream)
        @test !on_mock() || iszero(host)
        close(stream)
        @test host == [1 4; 2 5]
        @test_throws "closed" synchronize(stream)
        unsafe_free!(src)
        finalize(dst)
        @test_throws "freed" Array(src)
    end
    close(created)
    @test Array(owner) == ramp(3, 2)

    too_long = unsafe_wrap(DeviceArray, pointer(owner), 2^30)
    @test failure(() -> Array(view(too_long, 1:2^28:2^30))).status == :out_of_bounds
    @test failure(() -> Array(unsafe_wrap(DeviceArray, pointer(host), 4))).status == :invalid_value
    @test_throws "null" unsafe_wrap(DeviceArray, Ptr{Int}(0), 1)
    @test_throws "plain bits" unsafe_wrap(DeviceArray, Ptr{Cvoid}(pointer(owner)), 1)
    @test_throws "not a stream" copyto!(host, host; stream = 1)
end

function while_registered(action, A)
    context = Ref(C_NULL)
    @test 0 == @ccall "libcuda.so.1".cuDevicePrimaryCtxRetain(context::Ptr{Cvoid}, 0::Cint)::Cint
    @test 0 == @ccall "libcuda.so.1".cuCtxPushCurrent_v2(context[]::Ptr{Cvoid})::Cint
    size = sizeof(A)
    @test 0 == @ccall "libcuda.so.1".cuMemHostRegister_v2(A::Ptr{Cvoid}, size::UInt, 0::Cuint)::Cint
    action()
    @test 0 == @ccall "libcuda.so.1".cuMemHostUnregister(A::Ptr{Cvoid})::Cint
    @test 0 == @ccall "libcuda.so.1".cuCtxPopCurrent_v2(context::Ptr{Cvoid})::Cint
end

@testset "queued work is done with a registered Array on return" begin
    stream, A = Stream(), zeros(2^13)
    while_registered(A) do
        for queue in (
            (dst, src) -> copyto!(dst, src; stream),
            (dst, src) -> copy_many!([dst], [src]; stream),
            (dst, src) -> copy_indexed!(dst, src, :, :; stream),
            (dst, src) -> run!(push!(Plan(), dst, src); stream),
        )
            device = DeviceArray(A .= -1)
            queue(device, A .= 7)
            queue(A .= 0, device)
            @test all(==(7), A)
            synchronize(stream)
        end
    end
end
