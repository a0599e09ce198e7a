"""
    Plan(; allow_overlap = false)

Many copies that run together, in no order, any number of times. Add one with
`push!(plan, dst, src)`. The plan keeps their arrays from the collector until `empty!` or `close`.

With `allow_overlap`, each run is as if it read every source before it wrote anything.
"""
mutable struct Plan
    handle::Ptr{Cvoid}
    # Each array with the address and size that the library was given.
    const roots::IdDict{AbstractArray,Tuple{Ptr{Cvoid},Int}}
    const lock::ReentrantLock

    function Plan(; allow_overlap::Bool = false)
        handle = Ref(C_NULL)
        @checked pc_plan_create(handle::Ref{Ptr{Cvoid}}, overlap_flag(allow_overlap)::UInt32)
        return finalizer(destroy, new(handle[], IdDict(), ReentrantLock()))
    end
end

function destroy(plan::Plan)::Nothing
    handle, plan.handle = plan.handle, C_NULL
    return @ccall library.pc_plan_destroy(handle::Ptr{Cvoid})::Cvoid
end

function Base.unsafe_convert(::Type{Ptr{Cvoid}}, plan::Plan)
    plan.handle != C_NULL || throw(ArgumentError("the plan is closed"))
    return plan.handle
end

Base.deepcopy_internal(::Plan, ::IdDict) = throw(ArgumentError("a plan cannot be copied"))
Base.show(io::IO, plan::Plan) = print(io, "Plan(", length(plan.roots), " arrays)")

# Holding a vector does not hold its memory: resize! and push! may move it.
function check_unmoved(plan::Plan, A::AbstractArray)::Nothing
    now = (address(A), sizeof(A))
    get(plan.roots, A, now) == now ||
        throw(ArgumentError("an array has been resized or moved since it was added to the plan"))
    return nothing
end

# Has `add` give the library copies of the arrays in `roots`, and then holds those.
function adding(add::Function, plan::Plan, roots)::Plan
    GC.@preserve roots @lock plan.lock begin
        foreach(A -> check_unmoved(plan, A), roots)
        places = map(A -> A => (address(A), sizeof(A)), roots)
        # Not interrupted, or the library could keep a pointer to an array that nothing holds.
        disable_sigint() do
            add()
            foreach(place -> push!(plan.roots, place), places)
        end
    end
    return plan
end

function add!(plan::Plan, transfer::Transfer)::Nothing
    with_strided_params(transfer, UInt32(0)) do params
        @checked pc_plan_add_strided(
            plan::Ptr{Cvoid},
            transfer.dst.pointer::Ptr{Cvoid},
            transfer.src.pointer::Ptr{Cvoid},
            params::Ref{pc_strided_params},
        )
    end
end

function Base.push!(plan::Plan, dst::AbstractArray, src::AbstractArray)
    transfer = Transfer(dst, src)
    return adding(() -> add!(plan, transfer), plan, (root(dst), root(src)))
end

"""
    add_indexed!(plan, dst, src, dst_offsets, src_offsets)

Adds one copy for each pair of offsets, which move the two views that many elements up through their
parents' memory. The views have at most 8 dimensions. A refusal leaves the plan as it was.
"""
function add_indexed!(
    plan::Plan,
    dst::AbstractArray,
    src::AbstractArray,
    dst_offsets::AbstractVector{<:Integer},
    src_offsets::AbstractVector{<:Integer},
)::Plan
    transfer = Transfer(dst, src)
    to, from = map((dst_offsets, src_offsets)) do offsets
        all(>=(0), offsets) || throw(ArgumentError("an offset is negative"))
        UInt64[Base.checked_mul(UInt64(n), UInt64(transfer.element_size)) for n in Vector(offsets)]
    end
    length(to) == length(from) ||
        throw(DimensionMismatch("$(length(to)) dst_offsets have $(length(from)) src_offsets"))
    return adding(plan, (root(dst), root(src))) do
        @checked pc_plan_add_indexed(
            plan::Ptr{Cvoid},
            transfer.dst.pointer::Ptr{Cvoid},
            transfer.src.pointer::Ptr{Cvoid},
            nd_params(transfer)::Ref{pc_memcpynd_params},
            to::Ptr{UInt64},
            from::Ptr{UInt64},
            length(to)::Csize_t,
        )
    end
end

function use(call::Function, plan::Plan; options...)::Nothing
    collecting() do
        @lock plan.lock submit(keys(plan.roots); options...) do raw
            foreach(A -> check_unmoved(plan, A), keys(plan.roots))
            call(raw)
        end
    end
end

"Runs a plan's copies. It takes the keywords of [`pitchcopy!`](@ref), but `allow_overlap`."
function run!(plan::Plan; options...)::Nothing
    use(plan; options...) do raw
        @checked pc_plan_run(plan::Ptr{Cvoid}, raw::Ref{pc_options})
    end
end

"Makes the checks of [`run!`](@ref), and says which route it would take and why."
function explain(plan::Plan; options...)::String
    chars = zeros(UInt8, 4096)
    use(plan; options...) do raw
        @checked pc_plan_explain(
            plan::Ptr{Cvoid},
            raw::Ref{pc_options},
            chars::Ptr{UInt8},
            length(chars)::Csize_t,
        )
    end
    return text(chars)
end

function Base.empty!(plan::Plan)
    @lock plan.lock begin
        @ccall library.pc_plan_clear(plan::Ptr{Cvoid})::Cvoid
        empty!(plan.roots)
    end
    return plan
end

function Base.close(plan::Plan)
    @lock plan.lock begin
        destroy(plan)
        empty!(plan.roots)
    end
    return nothing
end
