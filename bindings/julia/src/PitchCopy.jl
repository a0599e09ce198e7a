"""
Checked, fast copies of strided arrays between host and GPU memory.
"""
module PitchCopy

export DeviceArray, PinnedArray, Stream, Plan, PitchCopyError
export pitchcopy!, pitched, unsafe_free!, synchronize, run!, explain, add_indexed!
public device_count, device_info, prepare, trim

include("native.jl")
include("errors.jl")
include("devices.jl")
include("buffers.jl")
include("transfers.jl")
include("streams.jl")
include("copies.jl")
include("plans.jl")

end
