# The arrays that an argument stands for. An array of plain elements is not a collection of arrays.
is_collection(A)::Bool = !(A isa AbstractArray && isbitstype(eltype(A)))

function as_list(name::String, arrays)::Vector{AbstractArray}
    list = AbstractArray[]
    for A in arrays
        A isa AbstractArray ||
            throw(ArgumentError("$name $(length(list) + 1) is a $(typeof(A)), not an array"))
        push!(list, A)
    end
    return list
end

function paired(dsts, srcs)::NTuple{2,Vector{AbstractArray}}
    to, from = as_list("destination", dsts), as_list("source", srcs)
    length(to) == length(from) ||
        throw(DimensionMismatch("$(length(to)) destinations have $(length(from)) sources"))
    return to, from
end

# Says in a refusal which item of a list was at fault.
function naming(action::Function, name::String, number::Int)
    try
        return action()
    catch error
        if error isa Union{ArgumentError,DimensionMismatch}
            throw(typeof(error)("$name $number: $(error.msg)"))
        elseif error isa PitchCopyError && error.index === nothing
            throw(PitchCopyError(error.status, error.message, error.driver_code, number, nothing))
        end
        rethrow()
    end
end

"""
    copy_many!(dsts, srcs; allow_overlap = false, ...)

Copies each source to its destination, all at once and in no order, and returns `dsts`. Each is a
collection of strided arrays, or one array that stands for its slices along the last dimension. If
one copy is refused, the exception says which, and nothing is written.

It takes the keywords of [`pitchcopy!`](@ref). With `allow_overlap`, the result is as if every
source had been read before anything was written.
"""
function copy_many!(dsts, srcs; allow_overlap::Bool = false, options...)
    items(A) = is_collection(A) ? A : eachslice(A; dims = ndims(A))
    to, from = paired(items(dsts), items(srcs))
    perform(AbstractArray[root(A) for A in [to; from]]; options...) do raw
        transfers = Transfer[naming(() -> Transfer(to[i], from[i]), "copy", i) for i in keys(to)]
        run = all(A -> ndims(A) <= PC_MAX_RANK, to) ? run_list : run_as_plan
        run(transfers, allow_overlap, raw)
    end
    return dsts
end

function run_list(transfers::Vector{Transfer}, allow_overlap::Bool, raw::pc_options)::Nothing
    flags = overlap_flag(allow_overlap)
    dsts = Ptr{Cvoid}[transfer.dst.pointer for transfer in transfers]
    srcs = Ptr{Cvoid}[transfer.src.pointer for transfer in transfers]
    params = pc_memcpynd_params[nd_params(transfer, flags) for transfer in transfers]
    @checked pc_memcpy_batchnd(
        dsts::Ptr{Ptr{Cvoid}},
        srcs::Ptr{Ptr{Cvoid}},
        params::Ptr{pc_memcpynd_params},
        length(params)::Csize_t,
        flags::UInt32,
        raw::Ref{pc_options},
    )
end

# For lists with more axes than pc_memcpy_batchnd takes.
function run_as_plan(transfers::Vector{Transfer}, allow_overlap::Bool, raw::pc_options)::Nothing
    plan = Plan(; allow_overlap)
    try
        foreach(i -> naming(() -> add!(plan, transfers[i]), "copy", i), keys(transfers))
        @checked pc_plan_run(plan::Ptr{Cvoid}, raw::Ref{pc_options})
    finally
        close(plan)
    end
end
