"""
Checked, fast copies of strided arrays between host and GPU memory.
"""
module PitchCopy

export DeviceArray, PinnedArray, Stream, Plan, PitchCopyError
export pitchcopy!, pitched, unsafe_free!, synchronize, run!, explain, add_indexed!
export copy_many!, copy_indexed!, add_blocks!
public device_count, device_info, prepare, trim

include("native.jl")
include("errors.jl")
include("collecting.jl")
include("devices.jl")
include("buffers.jl")
include("roots.jl")
include("transfers.jl")
include("streams.jl")
include("submit.jl")
include("copies.jl")
include("plans.jl")
include("lists.jl")
include("indexed.jl")

end
