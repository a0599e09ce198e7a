const Indices = Union{AbstractVector,Colon}

"""
    copy_indexed!(dst, src, dst_indices, src_indices; skip_padding = false, ...)

Does `dst[.., dst_indices] = src[.., src_indices]` along the last dimension, and returns `dst`. Both
are strided arrays, or collections of as many arrays of one size and strides, such as a model's
layers. Indices of `:` stand for 1, 2, 3, ...

Indices on the host are checked before anything is written: one out of range, a destination that
repeats, and a block that is both read and written are errors.

Indices on a device are dense `Int32` or `Int64`, read when the stream reaches the copy. A pair with
one out of range is skipped. If a destination repeats, each of its bytes comes from one of its
sources. If the sides share memory, the copy needs `allow_overlap` or `disjoint`.

It takes the keywords of [`pitchcopy!`](@ref), and these:

- `zero_based`: the indices count from 0, as those of other languages' kernels do.
- `skip_padding`: an index below the first is padding, whose pair is skipped and not rejected.
- `disjoint`: a promise that no block is written twice, or both read and written.
- `count`: a device array of one integer, read with the indices: how many pairs to copy, at most.
- `rejected`: a device or pinned array of one `UInt64`. Each pair that is skipped for a device index
  out of range adds 1 to it.
"""
function copy_indexed!(
    dst,
    src,
    dst_indices::Indices,
    src_indices::Indices;
    stream = nothing,
    deferred::Bool = false,
    kernels::Bool = true,
    max_blocks::Integer = 0,
    max_host_threads::Integer = 0,
    keywords...,
)
    indexed = Indexed(dst, src, dst_indices, src_indices; keywords...)
    perform(roots(indexed); stream, deferred, kernels, max_blocks, max_host_threads) do raw
        with_arguments(indexed) do dsts, srcs, block, indices
            @checked pc_memcpy_indexed(
                dsts::Ptr{Ptr{Cvoid}},
                srcs::Ptr{Ptr{Cvoid}},
                length(dsts)::Csize_t,
                block::Ref{pc_memcpynd_params},
                indices::Ref{pc_indexed_params},
                raw::Ref{pc_options},
            )
        end
    end
    return dst
end

"""
    add_blocks!(plan, dst, src, dst_indices, src_indices; ...)

Adds what [`copy_indexed!`](@ref) copies, and takes its keywords but those of a run. Indices on the
host are read now, and those on a device at each run. A refusal leaves the plan as it was.
"""
function add_blocks!(
    plan::Plan,
    dst,
    src,
    dst_indices::Indices,
    src_indices::Indices;
    keywords...,
)::Plan
    indexed = Indexed(dst, src, dst_indices, src_indices; keywords...)
    return adding(plan, roots(indexed)) do
        with_arguments(indexed) do dsts, srcs, block, indices
            @checked pc_plan_add_blocks(
                plan::Ptr{Cvoid},
                dsts::Ptr{Ptr{Cvoid}},
                srcs::Ptr{Ptr{Cvoid}},
                length(dsts)::Csize_t,
                block::Ref{pc_memcpynd_params},
                indices::Ref{pc_indexed_params},
            )
        end
    end
end

const Integers = Union{AbstractArray,Nothing}

# The checked arguments of an indexed copy, before any address has been taken.
struct Indexed
    dsts::Vector{AbstractArray}
    srcs::Vector{AbstractArray}
    dst_indices::Integers
    src_indices::Integers
    count::Integers
    rejected::Integers
    index_flags::UInt32
    block_flags::UInt32
end

function Indexed(
    dst,
    src,
    dst_indices::Indices,
    src_indices::Indices;
    zero_based::Bool = false,
    skip_padding::Bool = false,
    disjoint::Bool = false,
    allow_overlap::Bool = false,
    count::Integers = nothing,
    rejected::Integers = nothing,
)
    layers(A) = is_collection(A) ? A : (A,)
    dsts, srcs = paired(layers(dst), layers(src))
    to, from = index_list("dst_indices", dst_indices), index_list("src_indices", src_indices)
    to === nothing || from === nothing || length(to) == length(from) ||
        throw(DimensionMismatch("$(length(to)) dst_indices have $(length(from)) src_indices"))
    count === nothing ||
        (is_on_device(root(count)) && length(count) == 1 && eltype(count) in (Int32, Int64)) ||
        throw(ArgumentError("count must be a device array of one Int32 or Int64"))
    rejected === nothing ||
        (length(rejected) == 1 && eltype(rejected) == UInt64 && !(root(rejected) isa Ordinary)) ||
        throw(ArgumentError("rejected must be a device or pinned array of one UInt64"))
    flags = (zero_based ? 0 : PC_INDEX_FROM_ONE) | (skip_padding ? PC_INDEX_SKIP_NEGATIVE : 0)
    flags |= disjoint ? PC_INDEX_DISJOINT : 0
    return Indexed(dsts, srcs, to, from, count, rejected, flags, overlap_flag(allow_overlap))
end

index_list(::String, ::Colon)::Nothing = nothing

function index_list(name::String, values::AbstractVector{T})::AbstractVector where {T}
    if is_on_device(root(values))
        T in (Int32, Int64) ||
            throw(ArgumentError("$name on a device must be Int32 or Int64, not $T"))
        length(values) <= 1 || element_strides(values) == (1,) ||
            throw(ArgumentError("$name on a device must be adjacent"))
        return values
    end
    isempty(values) || T <: Integer && T != Bool ||
        throw(ArgumentError("$name must be integers, not $T"))
    return Int64[clamp(value, Int64) for value in values]
end

# Host indices are left out, since they are read during the call.
function roots(indexed::Indexed)::Vector{AbstractArray}
    (; dsts, srcs, dst_indices, src_indices, count, rejected) = indexed
    owners = AbstractArray[root(A) for A in [dsts; srcs]]
    for A in (dst_indices, src_indices, count, rejected)
        A === nothing || A isa Array || push!(owners, root(A))
    end
    return owners
end

# Lends `call` the library's lists of pointers, block and indices, unless there are no arrays.
function with_arguments(call::Function, indexed::Indexed)::Nothing
    (; dsts, srcs, dst_indices, src_indices, count, rejected) = indexed
    isempty(dsts) && return nothing
    dst, src = dsts[1], srcs[1]
    dst_pointers, to, dst_stride = split_blocks("destination", destination, dsts)
    src_pointers, from, src_stride = split_blocks("source", Side, srcs)
    check_same_element(dst, src)
    extent, src_extent = Base.front(size(dst)), Base.front(size(src))
    extent == src_extent ||
        throw(DimensionMismatch("cannot copy blocks of size $src_extent to size $extent"))
    dst_limit, src_limit = last(size(dst)), last(size(src))
    if dst_indices === src_indices === nothing && dst_limit != src_limit
        throw(DimensionMismatch("cannot copy $src_limit blocks to $dst_limit"))
    end
    block = Transfer(to, from, extent, Base.aligned_sizeof(eltype(dst)))
    indices = pc_indexed_params(
        sizeof(pc_indexed_params),
        indexed.index_flags,
        pc_indices(locate(dst_indices)..., dst_stride, dst_limit),
        pc_indices(locate(src_indices)..., src_stride, src_limit),
        length(something(dst_indices, src_indices, 1:dst_limit)),
        locate(count)[1:2]...,
        0,
        locate(rejected)[1],
    )
    params = nd_params(block, indexed.block_flags)
    GC.@preserve indexed call(dst_pointers, src_pointers, params, indices)
    return nothing
end

# Describes all the arrays of a side by one block. Returns their pointers, the block, and the stride
# from one block to the next.
#
# The library takes a single offset and size for a side, so each pointer is moved up until the
# offsets agree, and the least room above one is the size. Every array is then held to its own
# memory, below and above.
function split_blocks(name::String, describe::Base.Callable, arrays::Vector{AbstractArray})::Tuple
    ndims(arrays[1]) > 0 || throw(DimensionMismatch("the $name has no dimension to index"))
    sides = Side[naming(() -> describe(arrays[i]), name, i) for i in keys(arrays)]
    # The stride of an axis of length 1 is never used.
    form(i::Int) = (eltype(arrays[i]), size(arrays[i]), sides[i].strides .* (size(arrays[i]) .> 1))
    for i in keys(arrays)
        form(i) == form(1) || throw(DimensionMismatch(
            "$name $i has the type, size and byte strides $(form(i)), and $name 1 $(form(1))",
        ))
    end
    (; root, pointer, strides, kind) = sides[1]
    offset = minimum(side -> side.offset, sides)
    shift(side::Side) = min(side.offset - offset, side.size)
    room = minimum(side -> side.size - shift(side), sides)
    common = all(side -> side.kind == kind, sides) ? kind : PC_MEMORY_AUTO
    pointers = Ptr{Cvoid}[side.pointer + shift(side) for side in sides]
    return pointers, Side(root, pointer, room, offset, Base.front(strides), common), last(strides)
end

# The address, size in bytes and kind of memory of adjacent integers.
function locate(values::Integers)::Tuple{Ptr{Cvoid},Int,UInt32}
    (values === nothing || isempty(values)) && return (C_NULL, 0, PC_MEMORY_AUTO)
    side, width = Side(values), sizeof(eltype(values))
    side.offset + length(values) * width <= side.size || throw(BoundsError(side.root))
    return (side.pointer + side.offset, width, side.kind)
end
