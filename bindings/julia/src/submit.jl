# Turns a copy's keywords into the library's options: which stream it is on, and whether it waits.

# An extension adds methods to these two for its package's streams.
as_stream(stream::Union{Stream,Nothing})::Union{Stream,Nothing} = stream
as_stream(stream) = throw(ArgumentError("a $(typeof(stream)) is not a stream"))

# Calls `call` with the stream to copy on. Meanwhile, taking a tracked array's address tells its
# tracker that this stream uses it.
on_stream(call::Function, ::Nothing, stream::Union{Stream,Nothing}) = call(stream)

function first_tracker(roots)::Union{Tracker,Nothing}
    for A in roots
        tracker(A) === nothing || return tracker(A)
    end
    return nothing
end

function only_queues(roots, stream::Union{Stream,Nothing}, deferred::Bool)::Bool
    # With no stream named, only arrays whose tracker will wait for the copy may be left in flight.
    stream === nothing && return all(A -> tracker(A) !== nothing, roots)
    # The library is done with pageable memory on return, but an ordinary array may be memory that
    # someone has registered with the driver, whose copy would only be queued.
    return deferred || !any(A -> A isa Ordinary && !isempty(A), roots)
end

# Passes `call` the options. `roots` own all that the copy touches when the stream reaches it, and
# `call` must itself take their addresses.
function submit(
    call::Function,
    roots;
    stream = nothing,
    deferred::Bool = false,
    kernels::Bool = true,
    max_blocks::Integer = 0,
    max_host_threads::Integer = 0,
)::Nothing
    !deferred || stream isa Stream ||
        throw(ArgumentError("a deferred copy needs a PitchCopy.Stream, to keep its arrays"))
    named = as_stream(stream)
    flags = (kernels ? 0 : PC_FLAG_NO_KERNELS) | (deferred ? PC_FLAG_DEFERRED : 0)
    options(flags::Integer, handle::Ptr{Cvoid}) =
        pc_options(sizeof(pc_options), flags, handle, max_blocks, max_host_threads, 0, 0)
    GC.@preserve roots on_stream(first_tracker(roots), named) do chosen
        chosen === nothing && return call(options(flags, C_NULL))
        async = only_queues(roots, named, deferred) ? PC_FLAG_ASYNC : 0
        GC.@preserve chosen @lock chosen.lock begin
            handle = Base.unsafe_convert(Ptr{Cvoid}, chosen)
            hold!(chosen, roots, deferred)
            call(options(flags | async, handle))
        end
    end
    return nothing
end

perform(call::Function, roots; options...)::Nothing =
    collecting(() -> submit(call, roots; options...))
