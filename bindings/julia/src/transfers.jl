# The array that owns a view's memory. The library is given its bounds, so a stale or unchecked
# view cannot leave it.
root(A::AbstractArray)::AbstractArray = parent(A) === A ? A : root(parent(A))

const Writable = Union{Array,Memory,Buffer}
const Readable = Union{Writable,Base.CodeUnits{UInt8,String}}

struct Side{R<:AbstractArray}
    root::R
    pointer::Ptr{Cvoid}
    size::Int
    offset::Int
    strides::NTuple{PC_MAX_RANK,Int64}
end

memory_kind(::Side{<:DeviceArray})::UInt32 = PC_MEMORY_DEVICE
memory_kind(::Side)::UInt32 = PC_MEMORY_HOST

padded(values::Tuple)::NTuple{PC_MAX_RANK,Int} = ntuple(i -> get(values, i, 0), Val(PC_MAX_RANK))

function element_strides(A::AbstractArray)::Dims
    try
        return strides(A)
    catch error
        error isa MethodError || rethrow()
        throw(ArgumentError("a $(typeof(A)) is not strided"))
    end
end

function Side(A::AbstractArray)
    owner = root(A)
    owner isa Readable || throw(ArgumentError("a $(typeof(A)) is not a view of dense memory"))
    isempty(A) && return Side(owner, Ptr{Cvoid}(pointer(owner)), sizeof(owner), 0, padded(()))
    steps = map(stride -> Base.checked_mul(stride, Base.elsize(A)), element_strides(A))
    offset = (pointer(A) - pointer(owner)) % Int
    offset >= 0 || throw(BoundsError(owner))
    return Side(owner, Ptr{Cvoid}(pointer(owner)), sizeof(owner), offset, padded(steps))
end

# A copy as the library takes it. Preserving it preserves the memory of both sides.
struct Transfer{D<:Side,S<:Side}
    dst::D
    src::S
    params::pc_memcpynd_params
end

function Transfer(dst::AbstractArray, src::AbstractArray)
    eltype(dst) === eltype(src) ||
        throw(ArgumentError("cannot copy elements of $(eltype(src)) to $(eltype(dst))"))
    size(dst) == size(src) ||
        throw(DimensionMismatch("cannot copy size $(size(src)) to size $(size(dst))"))
    return Transfer(dst, Side(src))
end

function Transfer(dst::AbstractArray{T}, from::Side) where {T}
    check_element(T)
    root(dst) isa Writable ||
        throw(ArgumentError("the destination, a $(typeof(dst)), is not writable dense memory"))
    to = Side(dst)
    params = pc_memcpynd_params(
        sizeof(pc_memcpynd_params),
        PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST,
        Base.aligned_sizeof(T),
        ndims(dst),
        padded(size(dst)),
        from.strides,
        to.strides,
        from.offset,
        to.offset,
        from.size,
        to.size,
        memory_kind(from),
        memory_kind(to),
    )
    return Transfer(to, from, params)
end
