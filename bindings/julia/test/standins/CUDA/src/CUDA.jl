# A stand-in for the few names of CUDA.jl that the extension and its tests use, so that they run
# with no registry. It calls the driver, gives each task a stream, allocates in stream order, and
# remembers which stream last took each array's pointer. It frees nothing.
module CUDA

import LinearAlgebra

export CuArray, CuStream

macro driver(call)
    name, arguments = call.args[1], call.args[2:end]
    return esc(:(check($(string(name)), @ccall "libcuda.so.1".$name($(arguments...))::Cint)))
end

check(name, result) = result == 0 || error("$name gave $result")

function activate()
    context = Ref(C_NULL)
    @driver cuInit(0::Cuint)
    @driver cuDevicePrimaryCtxRetain(context::Ptr{Cvoid}, 0::Cint)
    @driver cuCtxSetCurrent(context[]::Ptr{Cvoid})
end

device() = :first
deviceid(::Symbol) = 0
functional() = true

const reclaimed = Ref(0)
reclaim() = reclaimed[] += 1

struct Opaque end

struct CuStream
    handle::Ptr{Opaque}
end

function CuStream()
    activate()
    handle, non_blocking = Ref(C_NULL), 1
    @driver cuStreamCreate(handle::Ptr{Cvoid}, non_blocking::Cuint)
    return CuStream(handle[])
end

stream() = get!(CuStream, task_local_storage(), :stream)
stream!(action, chosen::CuStream) = task_local_storage(action, :stream, chosen)
synchronize(waited::CuStream = stream()) = @driver cuStreamSynchronize(waited.handle::Ptr{Opaque})

struct CuPtr{T}
    address::UInt
end

Base.UInt(pointer::CuPtr) = pointer.address

mutable struct CuArray{T,N} <: DenseArray{T,N}
    const address::UInt
    const dims::Dims{N}
    const memory::Symbol
    user::CuStream
end

function CuArray(values::Array{T,N}; memory = :device) where {T,N}
    activate()
    address, bytes, user = Ref{UInt}(0), sizeof(values), stream()
    if memory == :device
        @driver cuMemAllocAsync(address::Ptr{UInt}, bytes::UInt, user.handle::Ptr{Opaque})
    elseif memory == :unified
        @driver cuMemAllocManaged(address::Ptr{UInt}, bytes::UInt, 1::Cuint)
    else
        @driver cuMemHostAlloc(address::Ptr{UInt}, bytes::UInt, 2::Cuint)
    end
    queue_copy(address[], UInt(pointer(values)), bytes)
    GC.@preserve values synchronize()
    return CuArray{T,N}(address[], size(values), memory, user)
end

function queue_copy(dst::UInt, src::UInt, bytes::Int)
    activate()
    @driver cuMemcpyAsync(dst::UInt, src::UInt, bytes::UInt, stream().handle::Ptr{Opaque})
end

is_device(A::CuArray) = A.memory == :device
is_host(A::CuArray) = A.memory == :host
Base.size(A::CuArray) = A.dims
Base.elsize(::Type{<:CuArray{T}}) where {T} = sizeof(T)
Base.sizeof(A::CuArray) = length(A) * Base.elsize(A)
Base.IndexStyle(::Type{<:CuArray}) = IndexLinear()

function Base.pointer(A::CuArray{T}) where {T}
    A.user == stream() || synchronize(A.user)
    A.user = stream()
    return CuPtr{T}(A.address)
end

function Base.getindex(A::CuArray{T}, i::Int) where {T}
    is_device(A) && error("scalar indexing")
    synchronize(A.user)
    return unsafe_load(Ptr{T}(A.address), i)
end

function Base.copyto!(dst::CuArray, src::CuArray)
    queue_copy(UInt(pointer(dst)), UInt(pointer(src)), sizeof(src))
    return dst
end

function Base.Array(A::CuArray{T}) where {T}
    values = Array{T}(undef, size(A))
    queue_copy(UInt(pointer(values)), UInt(pointer(A)), sizeof(A))
    synchronize()
    return values
end

end
