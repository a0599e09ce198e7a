# What the package uses of pitchcopy.h.

const library = "libpitchcopy.so.1"

const PC_OK = Int32(0)
const PC_NO_INDEX = typemax(UInt64)
const PC_MEMORY_AUTO = UInt32(0)
const PC_MEMORY_HOST = UInt32(1)
const PC_MEMORY_DEVICE = UInt32(2)
const PC_FLAG_ASYNC = UInt32(1)
const PC_FLAG_NO_KERNELS = UInt32(2)
const PC_FLAG_DEFERRED = UInt32(4)
const PC_ALLOW_EMPTY = UInt32(1)
const PC_ALLOW_BROADCAST = UInt32(2)
const PC_ALLOW_OVERLAP = UInt32(4)
const PC_INDEX_SKIP_NEGATIVE = UInt32(1)
const PC_INDEX_DISJOINT = UInt32(4)
const PC_INDEX_FROM_ONE = UInt32(8)
const PC_MAX_RANK = 8

# In the order of their PC_ERR_ numbers.
const STATUSES = (
    :invalid_value,
    :out_of_bounds,
    :overlap,
    :not_supported,
    :no_driver,
    :no_device,
    :out_of_memory,
    :driver,
    :internal,
)

struct pc_error
    status::Int32
    driver_code::Int32
    index::UInt64
    other_index::UInt64
    reserved::NTuple{3,UInt64}
    message::NTuple{464,UInt8}
end

struct pc_options
    struct_size::UInt32
    flags::UInt32
    stream::Ptr{Cvoid}
    max_blocks::UInt32
    max_host_threads::UInt32
    backend::UInt32
    reserved::UInt32
end

struct pc_memcpynd_params
    struct_size::UInt32
    flags::UInt32
    element_size::UInt64
    rank::UInt64
    extent::NTuple{PC_MAX_RANK,UInt64}
    src_stride::NTuple{PC_MAX_RANK,Int64}
    dst_stride::NTuple{PC_MAX_RANK,Int64}
    src_offset::UInt64
    dst_offset::UInt64
    src_size::UInt64
    dst_size::UInt64
    src_memory::UInt32
    dst_memory::UInt32
end

struct pc_strided_params
    struct_size::UInt32
    flags::UInt32
    element_size::UInt64
    rank::UInt64
    extent::Ptr{UInt64}
    src_stride::Ptr{Int64}
    dst_stride::Ptr{Int64}
    src_offset::UInt64
    dst_offset::UInt64
    src_size::UInt64
    dst_size::UInt64
    src_memory::UInt32
    dst_memory::UInt32
end

struct pc_indices
    values::Ptr{Cvoid}
    value_size::UInt32
    memory::UInt32
    stride::Int64
    limit::UInt64
end

struct pc_indexed_params
    struct_size::UInt32
    flags::UInt32
    dst::pc_indices
    src::pc_indices
    count::UInt64
    device_count::Ptr{Cvoid}
    device_count_size::UInt32
    reserved::UInt32
    rejected::Ptr{UInt64}
end

struct pc_device_info
    struct_size::UInt32
    driver_version::Int32
    memory_bytes::UInt64
    backend::NTuple{32,UInt8}
    name::NTuple{208,UInt8}
end

function text(chars::Vector{UInt8})::String
    return String(chars[1:something(findfirst(iszero, chars), end + 1)-1])
end
text(chars::Tuple)::String = text(collect(chars))
