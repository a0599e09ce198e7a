"""
    Stream(; device = 0)
    Stream(stream::CuStream)
    unsafe_wrap(Stream, handle; device = 0)

An ordered queue of work on a device. It keeps the arrays of its queued work from the collector
until [`synchronize`](@ref) or `close`. Blocking copies are not ordered with it.

The last two forms use a stream from elsewhere, which `close` waits for and does not destroy. A
`handle` is a `CUstream` or `cudaStream_t`, and must stay valid while it is used.
"""
mutable struct Stream
    const handle::Ptr{Cvoid}
    const device::Int32
    const owned::Bool
    # The other package's object for the same stream, or nothing.
    const origin::Any
    open::Bool
    const held::IdSet{Any}
    const lock::ReentrantLock

    function Stream(handle::Ptr{Cvoid}, device::Integer; owned::Bool, origin = nothing)
        stream = new(handle, device, owned, origin, true, IdSet{Any}(), ReentrantLock())
        return owned ? finalizer(destroy, stream) : stream
    end
end

function Stream(; device::Integer = 0)
    handle = Ref(C_NULL)
    collecting(() -> @checked pc_stream_create(handle::Ref{Ptr{Cvoid}}, device::Int32))
    return Stream(handle[], device; owned = true)
end

function Base.unsafe_wrap(::Type{Stream}, handle::Union{Ptr,Integer}; device::Integer = 0)
    return Stream(Ptr{Cvoid}(UInt(handle)), device; owned = false)
end

# The driver lets queued work finish.
function destroy(stream::Stream)::Nothing
    was_open, stream.open = stream.open, false
    was_open && stream.owned && @ccall library.pc_stream_destroy(
        stream.handle::Ptr{Cvoid},
        stream.device::Int32,
        C_NULL::Ptr{pc_error},
    )::Int32
    return nothing
end

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, stream::Stream)
    stream.open || throw(ArgumentError("the stream is closed"))
    return stream.handle
end

Base.deepcopy_internal(::Stream, ::IdDict) = throw(ArgumentError("a stream cannot be copied"))
Base.show(io::IO, stream::Stream) = print(io, "Stream(device = ", stream.device, ")")

# The streams that hold ordinary arrays for deferred copies. They are kept from the collector, since
# it would free those arrays without waiting, which freeing a buffer never does.
const DEFERRING = Base.Lockable(IdSet{Stream}())

# The caller has the stream's lock.
function hold!(stream::Stream, roots, deferred::Bool)::Nothing
    for A in roots
        if A isa Buffer
            push!(stream.held, A)
        elseif deferred && A isa Ordinary
            # Growing a vector gives it other memory, so the present one is held too.
            push!(stream.held, A, A isa Array ? A.ref.mem : A)
            @lock DEFERRING push!(DEFERRING[], stream)
        end
    end
end

"Waits for all work queued on a stream."
function synchronize(stream::Stream)::Nothing
    @lock stream.lock begin
        @checked pc_stream_synchronize(stream::Ptr{Cvoid}, stream.device::Int32)
        empty!(stream.held)
        @lock DEFERRING delete!(DEFERRING[], stream)
    end
    return nothing
end

function Base.close(stream::Stream)
    @lock stream.lock begin
        stream.open && synchronize(stream)
        destroy(stream)
    end
end
