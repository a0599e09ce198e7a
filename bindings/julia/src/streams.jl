"""
    Stream(; device = 0)

An ordered queue of work on a device. It keeps the arrays of its queued work from the collector
until [`synchronize`](@ref) or `close`. Blocking copies are not ordered with it.
"""
mutable struct Stream
    handle::Ptr{Cvoid}
    const device::Int32
    const held::IdSet{Buffer}
    const lock::ReentrantLock

    function Stream(; device::Integer = 0)
        handle = Ref(C_NULL)
        @checked pc_stream_create(handle::Ref{Ptr{Cvoid}}, device::Int32)
        return finalizer(destroy, new(handle[], device, IdSet{Buffer}(), ReentrantLock()))
    end
end

# The driver lets queued work finish.
function destroy(stream::Stream)::Nothing
    handle, stream.handle = stream.handle, C_NULL
    handle == C_NULL || @ccall library.pc_stream_destroy(
        handle::Ptr{Cvoid},
        stream.device::Int32,
        C_NULL::Ptr{pc_error},
    )::Int32
    return nothing
end

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, stream::Stream)
    stream.handle != C_NULL || throw(ArgumentError("the stream is closed"))
    return stream.handle
end

Base.deepcopy_internal(::Stream, ::IdDict) = throw(ArgumentError("a stream cannot be copied"))
Base.show(io::IO, stream::Stream) = print(io, "Stream(device = ", stream.device, ")")

"Waits for all work queued on a stream."
function synchronize(stream::Stream)::Nothing
    @lock stream.lock begin
        @checked pc_stream_synchronize(stream::Ptr{Cvoid}, stream.device::Int32)
        empty!(stream.held)
    end
    return nothing
end

function Base.close(stream::Stream)
    @lock stream.lock begin
        stream.handle == C_NULL || synchronize(stream)
        destroy(stream)
    end
end

# Passes `call` the options that the keywords make. A stream need hold only buffers, since the
# library is done with pageable memory on return.
function submit(
    call::Function,
    roots;
    stream::Union{Stream,Nothing} = nothing,
    kernels::Bool = true,
    max_blocks::Integer = 0,
    max_host_threads::Integer = 0,
)::Nothing
    flags = (kernels ? 0 : PC_FLAG_NO_KERNELS) | (stream === nothing ? 0 : PC_FLAG_ASYNC)
    options(handle::Ptr{Cvoid}) =
        pc_options(sizeof(pc_options), flags, handle, max_blocks, max_host_threads, 0, 0)
    stream === nothing && return call(options(C_NULL))
    GC.@preserve stream @lock stream.lock begin
        queued = options(Base.unsafe_convert(Ptr{Cvoid}, stream))
        foreach(A -> A isa Buffer && push!(stream.held, A), roots)
        return call(queued)
    end
end
