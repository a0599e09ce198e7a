use crate::{
    error::{check, text},
    sys, Result,
};

/// A device's number across all back ends, CUDA's ordinals first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Device(pub i32);

/// What a device's driver says of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// The back end that drives it.
    pub backend: String,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The driver's version, in its own numbering.
    pub driver_version: i32,
}

impl Device {
    /// Asks the driver about the device.
    pub fn info(self) -> Result<DeviceInfo> {
        let mut raw = sys::pc_device_info::default();
        // SAFETY: the output is a local.
        check(|error| unsafe { sys::pc_device_get_info(self.0, &mut raw, error) })?;
        Ok(DeviceInfo {
            name: text(&raw.name),
            backend: text(&raw.backend),
            memory_bytes: raw.memory_bytes,
            driver_version: raw.driver_version,
        })
    }

    /// Loads kernels and staging buffers now, so that no later copy waits for that.
    pub fn prepare(self) -> Result<()> {
        // SAFETY: any number may be passed.
        check(|error| unsafe { sys::pc_prepare(self.0, error) })
    }
}

/// How many devices there are. With none, the error says why.
pub fn device_count() -> Result<i32> {
    let mut count = 0;
    // SAFETY: the output is a local.
    check(|error| unsafe { sys::pc_device_count(&mut count, error) })?;
    Ok(count)
}

/// Gives back staging buffers and worker threads, which return on demand.
pub fn trim() {
    // SAFETY: it may be called at any time.
    unsafe { sys::pc_trim() }
}

/// The library's version, as major * 10000 + minor * 100 + patch.
pub fn version() -> u32 {
    // SAFETY: it may be called at any time.
    unsafe { sys::pc_version() }
}
