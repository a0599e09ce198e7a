"""
    pitchcopy!(dst, src; stream = nothing, allow_overlap = false, deferred = false, ...)

Copies between strided arrays of one size and element type, wherever they are, and returns `dst`.
`copyto!` does the same, with the same keywords, when a side is a device or pinned array.

- `stream`: the copy is queued there, and has landed after [`synchronize`](@ref). With an `Array` on
  a side, the call waits for the copy, and so is done with that array on return.
- `deferred`: with a [`Stream`](@ref), a copy of an `Array` only queues too. Until `synchronize`, do
  not touch a destination or change a source.
- `allow_overlap`: the result is as if the source had been read before anything was written.
- `kernels = false` uses the copy engines alone.
- `max_blocks` and `max_host_threads` cap a kernel's blocks and the host's threads; 0 lets the
  library pick.

With a `CuArray` on a side and no `stream`, the copy is ordered on the task's current stream. It
only queues if both sides are `CuArray`s.
"""
function pitchcopy!(dst::AbstractArray, src::AbstractArray; allow_overlap::Bool = false, options...)
    perform((root(dst), root(src)); options...) do raw
        run_transfer(Transfer(dst, src), overlap_flag(allow_overlap), raw)
    end
    return dst
end

function run_transfer(transfer::Transfer, flags::UInt32, raw::pc_options)::Nothing
    with_strided_params(transfer, flags) do params
        @checked pc_memcpy_strided(
            transfer.dst.pointer::Ptr{Cvoid},
            transfer.src.pointer::Ptr{Cvoid},
            params::Ref{pc_strided_params},
            raw::Ref{pc_options},
        )
    end
end

const HostView = Union{StridedArray,PermutedDimsArray{<:Any,<:Any,<:Any,<:Any,<:StridedArray}}

for (Dst, Src) in ((BufferView, BufferView), (BufferView, HostView), (HostView, BufferView))
    @eval Base.copyto!(dst::$Dst, src::$Src; options...) = pitchcopy!(dst, src; options...)
end

function Base.fill!(dst::OnDevice, value; options...)
    element = eltype(dst)[value]
    # Nobody can have registered this memory, so the library is done with it on return unless the
    # copy is deferred.
    kept = get(options, :deferred, false) ? (root(dst), element) : (root(dst),)
    GC.@preserve element perform(kept; options...) do raw
        steps = map(_ -> 0, size(dst))
        repeated = Side(element, address(element), sizeof(element), 0, steps, PC_MEMORY_HOST)
        transfer = Transfer(destination(dst), repeated, size(dst), sizeof(element))
        run_transfer(transfer, UInt32(0), raw)
    end
    return dst
end

Base.Array(A::BufferView) = pitchcopy!(Array{eltype(A)}(undef, size(A)), A)
