"How many devices there are. They are numbered from 0, as the driver does. With none, it throws."
function device_count()::Int
    count = Ref{Int32}(0)
    @checked pc_device_count(count::Ref{Int32})
    return count[]
end

"A device's `name`, `backend`, `memory_bytes` and `driver_version`."
function device_info(device::Integer = 0)::NamedTuple
    blank(n::Int) = ntuple(_ -> 0x00, n)
    raw = Ref(pc_device_info(sizeof(pc_device_info), 0, 0, blank(32), blank(208)))
    @checked pc_device_get_info(device::Int32, raw::Ref{pc_device_info})
    (; name, backend, memory_bytes, driver_version) = raw[]
    return (; name = text(name), backend = text(backend), memory_bytes, driver_version)
end

"Loads kernels and staging buffers now, so that no later copy waits for that."
prepare(device::Integer = 0)::Nothing = collecting(() -> @checked pc_prepare(device::Int32))

"Gives back staging buffers and worker threads, which return on demand."
trim()::Nothing = @ccall library.pc_trim()::Cvoid
