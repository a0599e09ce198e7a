# The array that owns a view's memory, and what a copy must know of it. The library is given that
# array's bounds, so a stale or unchecked view cannot leave it. An extension adds methods here for
# another package's arrays.

root(A::AbstractArray)::AbstractArray = parent(A) === A ? A : root(parent(A))

# The collector's own memory, which no stream keeps unless a copy is deferred.
const Ordinary = Union{Array,Memory,Base.CodeUnits{UInt8,String}}

is_writable(owner::AbstractArray)::Bool = owner isa Union{Array,Memory,Buffer}
is_readable(owner::AbstractArray)::Bool = owner isa Ordinary || is_writable(owner)

# Whether indices in it are read when the stream reaches a copy, and not during the call.
is_on_device(owner::AbstractArray)::Bool = owner isa DeviceArray

memory_kind(owner::AbstractArray)::UInt32 = is_on_device(owner) ? PC_MEMORY_DEVICE : PC_MEMORY_HOST

address(owner::AbstractArray)::Ptr{Cvoid} = pointer(owner)

# The bytes from the start of `owner` to the first element of its view `A`.
byte_offset(A::AbstractArray, owner::AbstractArray)::Int = (pointer(A) - pointer(owner)) % Int

# A package that keeps track of which stream last used each of its arrays.
abstract type Tracker end

tracker(::AbstractArray)::Union{Tracker,Nothing} = nothing
