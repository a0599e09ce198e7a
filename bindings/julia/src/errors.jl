"""
A refusal or failure from the library.

`status` is one of $(join(map(s -> "`:$s`", STATUSES), ", ")).
Only the last two may leave the destination partly written. `index` and `other_index` number the
copies of a plan or list, or the positions in the indices, from 1; or they are `nothing`. `message`
is the library's own: it counts bytes, from 0.
"""
struct PitchCopyError <: Exception
    status::Symbol
    message::String
    driver_code::Int32
    index::Union{Int,Nothing}
    other_index::Union{Int,Nothing}
end

function PitchCopyError(raw::pc_error)
    from_one(index::UInt64) = index == PC_NO_INDEX ? nothing : Int(index) + 1
    return PitchCopyError(
        get(STATUSES, raw.status, :internal),
        text(raw.message),
        raw.driver_code,
        from_one(raw.index),
        from_one(raw.other_index),
    )
end

function Base.showerror(io::IO, error::PitchCopyError)
    return print(io, "PitchCopyError (", error.status, "): ", error.message)
end

# Calls a function of the library with a pc_error appended, and throws that on failure.
macro checked(call::Expr)
    name, arguments = call.args[1], call.args[2:end]
    raw = gensym(:error)
    return esc(quote
        $raw = Ref{pc_error}()
        @ccall(library.$name($(arguments...), $raw::Ref{pc_error})::Int32) == PC_OK ||
            throw(PitchCopyError($raw[]))
        nothing
    end)
end
