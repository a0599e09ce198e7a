"""
    pitchcopy!(dst, src; stream = nothing, kernels = true, max_blocks = 0, max_host_threads = 0)

Copies between strided arrays of one size and element type, wherever they are, and returns `dst`.
`copyto!` does the same, with the same keywords, when a side is a device or pinned array.

With a `stream` the copy is queued, and has landed after [`synchronize`](@ref). With an `Array` on
one side it may wait, and is done with that array on return. `kernels = false` uses the copy engines
alone. A cap of 0 on a kernel's blocks or on host threads lets the library pick.
"""
function pitchcopy!(dst::AbstractArray, src::AbstractArray; options...)
    perform(Transfer(dst, src); options...)
    return dst
end

function perform(transfer::Transfer; options...)::Nothing
    (; dst, src, params) = transfer
    GC.@preserve transfer submit((dst.root, src.root); options...) do raw
        @checked pc_memcpynd(
            dst.pointer::Ptr{Cvoid},
            src.pointer::Ptr{Cvoid},
            params::Ref{pc_memcpynd_params},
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
    repeated = Side(element, Ptr{Cvoid}(pointer(element)), sizeof(element), 0, padded(()))
    perform(Transfer(dst, repeated); options...)
    return dst
end

Base.Array(A::BufferView) = pitchcopy!(Array{eltype(A)}(undef, size(A)), A)
