package pitchcopy

// #include <pitchcopy.h>
import "C"

// A Device is a number across all back ends, CUDA's ordinals first.
type Device int32

// DeviceInfo is what a device's driver says of it.
type DeviceInfo struct {
	Name          string
	Backend       string
	MemoryBytes   uint64
	DriverVersion int
}

// DeviceCount returns how many devices there are. With none, the error says why.
func DeviceCount() (int, error) {
	var count C.int32_t
	err := check(func(e *cError) C.pc_status { return C.pc_device_count(&count, e) })
	return int(count), err
}

// Info asks the driver about the device.
func (d Device) Info() (DeviceInfo, error) {
	raw := cDeviceInfo{struct_size: C.sizeof_pc_device_info}
	err := check(func(e *cError) C.pc_status { return C.pc_device_get_info(C.int32_t(d), &raw, e) })
	return DeviceInfo{C.GoString(&raw.name[0]), C.GoString(&raw.backend[0]),
		uint64(raw.memory_bytes), int(raw.driver_version)}, err
}

// Prepare loads kernels and staging buffers now, so that no later copy waits for that.
func (d Device) Prepare() error {
	return checkCollecting(func(e *cError) C.pc_status { return C.pc_prepare(C.int32_t(d), e) })
}

// Trim gives back staging buffers and worker threads, which return on demand.
func Trim() { C.pc_trim() }
