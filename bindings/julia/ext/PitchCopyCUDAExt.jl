# Lets copies and plans take CUDA.jl's arrays and streams.
#
# CUDA.jl records which stream last used each allocation. Taking an array's pointer waits for that
# stream if it is not the task's current one, and records the current one as its user. So a copy
# takes its pointers while its own stream is the current one, and CUDA.jl does the rest.
module PitchCopyCUDAExt

using CUDA: CUDA, CuArray, CuStream
using LinearAlgebra: Adjoint, Transpose
using PitchCopy: PitchCopy, Stream

struct CUDATracker <: PitchCopy.Tracker end

PitchCopy.tracker(::CuArray) = CUDATracker()
PitchCopy.is_writable(::CuArray) = true
PitchCopy.is_on_device(A::CuArray) = !CUDA.is_host(A)
PitchCopy.address(A::CuArray) = Ptr{Cvoid}(UInt(pointer(A)))

# Unified memory may be managed memory or plain host memory, so the library asks the driver.
function PitchCopy.memory_kind(A::CuArray)
    return CUDA.is_device(A) ? PitchCopy.PC_MEMORY_DEVICE : PitchCopy.PC_MEMORY_AUTO
end

# Base's `pointer` of a wrapper asks for a host pointer, which a CuArray refuses to give.
PitchCopy.byte_offset(A::AbstractArray, ::CuArray) = start(A)

const SameStart =
    Union{Base.ReshapedArray,Base.ReinterpretArray,PermutedDimsArray,Transpose,Adjoint}

start(::CuArray)::Int = 0
start(A::SameStart)::Int = start(parent(A))
start(A::AbstractArray) = throw(ArgumentError("a $(typeof(A)) is not a known view of a CuArray"))

function start(A::SubArray)::Int
    whole = parent(A)
    steps = map((index, stride) -> (first(index) - 1) * stride, parentindices(A), strides(whole))
    return start(whole) + sum(steps; init = 0) * Base.elsize(whole)
end

function PitchCopy.Stream(stream::CuStream)
    handle = Ptr{Cvoid}(stream.handle)
    return Stream(handle, CUDA.deviceid(CUDA.device()); owned = false, origin = stream)
end

PitchCopy.as_stream(stream::CuStream) = Stream(stream)

PitchCopy.on_stream(call::Function, ::CUDATracker, ::Nothing) = call(Stream(CUDA.stream()))

function PitchCopy.on_stream(call::Function, ::CUDATracker, stream::Stream)
    stream.origin isa CuStream || throw(ArgumentError(
        "CUDA.jl can track a CuArray only on its own streams: pass a CuStream, or a Stream of one",
    ))
    return CUDA.stream!(() -> call(stream), stream.origin)
end

# CUDA.jl's pool keeps the memory of collected arrays from other allocators until it is asked.
__init__() = push!(PitchCopy.RECLAIMERS, () -> CUDA.functional() && CUDA.reclaim())

end
