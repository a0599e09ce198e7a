# Not a DenseArray, or Base and BLAS would follow a device pointer or a freed one.
mutable struct Buffer{Kind,T,N} <: AbstractArray{T,N}
    pointer::Ptr{T}
    const dims::Dims{N}
    const device::Int32
    const owned::Bool
end

function Buffer{Kind,T,N}(::UndefInitializer, dims::Dims{N}; device::Integer = 0) where {Kind,T,N}
    check_element(T)
    bytes = byte_count(T, dims)
    pointer = Ref(C_NULL)
    bytes == 0 || collecting() do
        @checked pc_alloc(
            pointer::Ref{Ptr{Cvoid}},
            C_NULL::Ptr{UInt64},
            bytes::UInt64,
            1::UInt64,
            Kind::UInt32,
            device::Int32,
        )
    end
    return finalizer(release, Buffer{Kind,T,N}(pointer[], dims, device, true))
end

"""
    DeviceArray{T}(undef, dims...; device = 0)
    DeviceArray(A; device = 0)

A column-major array in a device's memory. It can be viewed, copied and filled, but not indexed.
"""
const DeviceArray = Buffer{PC_MEMORY_DEVICE}

"""
    PinnedArray{T}(undef, dims...; device = 0)
    PinnedArray(A; device = 0)

A column-major array in page-locked host memory, which queued copies use without waiting.
"""
const PinnedArray = Buffer{PC_MEMORY_HOST}

const Wrapped{P} = Union{
    SubArray{<:Any,<:Any,P},
    Base.ReshapedArray{<:Any,<:Any,P},
    PermutedDimsArray{<:Any,<:Any,<:Any,<:Any,P},
}

# Base's functions are extended for these alone. pitchcopy! takes wrappers nested to any depth.
const BufferView = Union{Buffer,Wrapped{<:Buffer},Wrapped{<:Wrapped{<:Buffer}}}

function Buffer{Kind,T}(::UndefInitializer, dims::Dims{N}; device::Integer = 0) where {Kind,T,N}
    return Buffer{Kind,T,N}(undef, dims; device)
end

function Buffer{Kind,T}(::UndefInitializer, dims::Integer...; device::Integer = 0) where {Kind,T}
    return Buffer{Kind,T}(undef, map(Int, dims); device)
end

function Buffer{Kind}(A::AbstractArray{T}; device::Integer = 0) where {Kind,T}
    return pitchcopy!(Buffer{Kind,T}(undef, size(A); device), A)
end

"""
    unsafe_wrap(DeviceArray, pointer::Ptr{T}, dims; device = 0)
    unsafe_wrap(PinnedArray, pointer::Ptr{T}, dims; device = 0)

An array over memory from elsewhere, which it never frees. The memory must stay valid while any
copy, plan or stream uses it. For padded rows, wrap the padded array and take a view.
"""
function Base.unsafe_wrap(
    ::Type{Buffer{Kind}},
    pointer::Ptr{T},
    dims::Union{Integer,Tuple{Vararg{Integer}}};
    device::Integer = 0,
) where {Kind,T}
    check_element(T)
    extent = map(Int, Tuple(dims))
    byte_count(T, extent) == 0 || pointer != C_NULL || throw(ArgumentError("the pointer is null"))
    return Buffer{Kind,T,length(extent)}(pointer, extent, device, false)
end

"""
    pitched(T, dims...; device = 0)

An uninitialised device array whose columns are padded to 512 bytes, as a view of the padded one.
"""
function pitched(::Type{T}, rows::Integer, rest::Integer...; device::Integer = 0) where {T}
    check_element(T)
    byte_count(T, (Int(rows),))
    step = 512 ÷ gcd(512, Base.aligned_sizeof(T))
    padded = DeviceArray{T}(undef, cld(rows, step) * step, rest...; device)
    return view(padded, 1:rows, map(_ -> Colon(), rest)...)
end

function check_element(T::Type)::Nothing
    isbitstype(T) && sizeof(T) > 0 ||
        throw(ArgumentError("elements must be plain bits of non-zero size, and $T is not"))
    return nothing
end

function byte_count(T::Type, dims::Dims)::Int
    all(>=(0), dims) || throw(ArgumentError("the size $dims is negative"))
    return foldl(Base.checked_mul, dims; init = Base.aligned_sizeof(T))
end

# Null if the memory is not the array's to free.
function take_pointer!(A::Buffer)::Ptr{Cvoid}
    pointer, A.pointer = A.pointer, C_NULL
    return A.owned ? pointer : C_NULL
end

# pc_free waits for queued work, so the order in which finalizers run does not matter.
release(A::Buffer)::Int32 =
    @ccall library.pc_free(take_pointer!(A)::Ptr{Cvoid}, C_NULL::Ptr{pc_error})::Int32

"""
    unsafe_free!(A)

Waits for queued work, then frees a device or pinned array ahead of the collector. Any later use
throws. It is unsafe only in that no other thread may be using the array. A wrapped array is only
detached from its memory.
"""
unsafe_free!(A::Buffer)::Nothing = @checked pc_free(take_pointer!(A)::Ptr{Cvoid})

Base.size(A::Buffer) = A.dims
Base.strides(A::Buffer) = Base.size_to_strides(1, size(A)...)
Base.elsize(::Type{<:Buffer{<:Any,T}}) where {T} = Base.aligned_sizeof(T)
Base.sizeof(A::Buffer) = length(A) * Base.elsize(A)
Base.IndexStyle(::Type{<:Buffer}) = IndexLinear()

function Base.unsafe_convert(::Type{Ptr{T}}, A::Buffer{<:Any,T}) where {T}
    A.pointer != C_NULL || isempty(A) || throw(ArgumentError("the array has been freed"))
    return A.pointer
end

function element_pointer(A::PinnedArray, i::Int)::Ptr
    checkbounds(A, i)
    return pointer(A, i)
end

function element_pointer(::DeviceArray, ::Int)
    throw(ArgumentError("a device array cannot be indexed: copy a strided view of it to the host"))
end

Base.getindex(A::Buffer, i::Int) = GC.@preserve A unsafe_load(element_pointer(A, i))

function Base.setindex!(A::Buffer, value, i::Int)
    element = convert(eltype(A), value)
    GC.@preserve A unsafe_store!(element_pointer(A, i), element)
    return A
end

Base.copy(A::Buffer{Kind}) where {Kind} = Buffer{Kind}(A; A.device)

# Field by field, it would make a second array that the first one's finalizer frees.
Base.deepcopy_internal(A::Buffer, seen::IdDict) = get!(() -> copy(A), seen, A)

const OnDevice = Union{DeviceArray,Wrapped{<:DeviceArray},Wrapped{<:Wrapped{<:DeviceArray}}}

Base.show(io::IO, A::OnDevice) = summary(io, A)
Base.show(io::IO, ::MIME"text/plain", A::OnDevice) = summary(io, A)

function Base.showarg(io::IO, ::Buffer{Kind,T,N}, toplevel::Bool) where {Kind,T,N}
    name = Kind == PC_MEMORY_DEVICE ? "DeviceArray" : "PinnedArray"
    return print(io, toplevel ? "" : "::", name, "{", T, ", ", N, "}")
end
