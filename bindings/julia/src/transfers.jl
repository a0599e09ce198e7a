# A strided view as the library takes it. Sizes, offsets and strides count bytes.
struct Side{N}
    root::AbstractArray
    pointer::Ptr{Cvoid}
    size::Int
    offset::Int
    strides::NTuple{N,Int64}
    kind::UInt32
end

function element_strides(A::AbstractArray)::Dims
    try
        return strides(A)
    catch error
        error isa MethodError || rethrow()
        throw(ArgumentError("a $(typeof(A)) is not strided"))
    end
end

function Side(A::AbstractArray{<:Any,N})::Side{N} where {N}
    owner = root(A)
    is_readable(owner) || throw(ArgumentError("a $(typeof(A)) is not a view of dense memory"))
    steps, offset = map(_ -> 0, size(A)), 0
    if !isempty(A)
        steps = map(stride -> Base.checked_mul(stride, Base.elsize(A)), element_strides(A))
        offset = byte_offset(A, owner)
        offset >= 0 || throw(BoundsError(owner))
    end
    return Side{N}(owner, address(owner), sizeof(owner), offset, steps, memory_kind(owner))
end

function destination(A::AbstractArray{T})::Side where {T}
    check_element(T)
    is_writable(root(A)) ||
        throw(ArgumentError("the destination, a $(typeof(A)), is not writable dense memory"))
    return Side(A)
end

function check_same_element(dst::AbstractArray, src::AbstractArray)::Nothing
    eltype(dst) === eltype(src) ||
        throw(ArgumentError("cannot copy elements of $(eltype(src)) to $(eltype(dst))"))
    return nothing
end

# A copy as the library takes it. Preserving it preserves the memory of both sides.
struct Transfer{N}
    dst::Side{N}
    src::Side{N}
    extent::Dims{N}
    element_size::Int
end

function Transfer(dst::AbstractArray{T}, src::AbstractArray) where {T}
    check_same_element(dst, src)
    size(dst) == size(src) ||
        throw(DimensionMismatch("cannot copy size $(size(src)) to size $(size(dst))"))
    from = Side(src)
    return Transfer(destination(dst), from, size(dst), Base.aligned_sizeof(T))
end

overlap_flag(allow_overlap::Bool)::UInt32 = allow_overlap ? PC_ALLOW_OVERLAP : 0

# `Params` is one of two structs that differ only in how they hold the three lists of `axes`.
function parameters(Params::Type, transfer::Transfer{N}, flags::UInt32, axes::Tuple) where {N}
    (; dst, src, element_size) = transfer
    return Params(
        sizeof(Params),
        PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST | flags,
        element_size,
        N,
        axes...,
        src.offset,
        dst.offset,
        src.size,
        dst.size,
        src.kind,
        dst.kind,
    )
end

axis_lists((; extent, src, dst)::Transfer)::Tuple = (extent, src.strides, dst.strides)

# With more than PC_MAX_RANK axes, the library refuses the result.
function nd_params(transfer::Transfer, flags::UInt32 = UInt32(0))::pc_memcpynd_params
    padded(values::Tuple) = ntuple(i -> get(values, i, 0), Val(PC_MAX_RANK))
    return parameters(pc_memcpynd_params, transfer, flags, map(padded, axis_lists(transfer)))
end

# Lends `call` parameters of any rank.
function with_strided_params(call::Function, transfer::Transfer{N}, flags::UInt32) where {N}
    lists = Ref(axis_lists(transfer))
    GC.@preserve transfer lists begin
        start = Base.unsafe_convert(Ptr{Cvoid}, lists)
        pointers = ntuple(i -> start + (i - 1) * N * sizeof(Int64), 3)
        return call(parameters(pc_strided_params, transfer, flags, pointers))
    end
end
