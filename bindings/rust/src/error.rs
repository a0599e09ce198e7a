use std::{ffi::c_char, fmt};

use crate::sys;

/// The result of whatever can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Only `Driver` and `Internal` may leave the destination partly written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A missing field, fields that disagree, or overflow.
    InvalidValue,
    /// The region leaves its buffer.
    OutOfBounds,
    /// A byte would be written twice, or both read and written.
    Overlap,
    /// Valid, but past a limit, or the driver lacks a function.
    NotSupported,
    /// The driver is absent, a stub, shut down, or lost to `fork`.
    NoDriver,
    /// There is no such device.
    NoDevice,
    /// Host or device memory ran out.
    OutOfMemory,
    /// The driver failed; see [`Error::driver_code`].
    Driver,
    /// A fault in the library, or a status newer than this crate.
    Internal,
}

/// A failure. Its text names the field, its value and the limit that it broke, with sizes in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The class of failure.
    pub kind: ErrorKind,
    /// The driver's own result.
    pub driver_code: Option<i32>,
    /// Which copy of a plan or list, or which position in the indices.
    pub index: Option<usize>,
    /// The copy that it overlaps.
    pub other_index: Option<usize>,
    message: String,
}

impl Error {
    pub(crate) fn invalid(message: String) -> Self {
        Self {
            kind: ErrorKind::InvalidValue,
            driver_code: None,
            index: None,
            other_index: None,
            message,
        }
    }

    /// Says which copy of a list was at fault, unless the library has.
    pub(crate) fn in_copy(self, index: usize) -> Self {
        match self.index {
            Some(_) => self,
            None => Self { index: Some(index), message: format!("copy {index}: {self}"), ..self },
        }
    }
}

impl From<&sys::pc_error> for Error {
    fn from(raw: &sys::pc_error) -> Self {
        let index = |index| (index != sys::PC_NO_INDEX).then_some(index as usize);
        Self {
            kind: match raw.status {
                sys::PC_ERR_INVALID_VALUE => ErrorKind::InvalidValue,
                sys::PC_ERR_OUT_OF_BOUNDS => ErrorKind::OutOfBounds,
                sys::PC_ERR_OVERLAP => ErrorKind::Overlap,
                sys::PC_ERR_NOT_SUPPORTED => ErrorKind::NotSupported,
                sys::PC_ERR_NO_DRIVER => ErrorKind::NoDriver,
                sys::PC_ERR_NO_DEVICE => ErrorKind::NoDevice,
                sys::PC_ERR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
                sys::PC_ERR_DRIVER => ErrorKind::Driver,
                _ => ErrorKind::Internal,
            },
            driver_code: (raw.driver_code != 0).then_some(raw.driver_code),
            index: index(raw.index),
            other_index: index(raw.other_index),
            message: text(&raw.message),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Lends a C function its `pc_error`.
pub(crate) fn check(call: impl FnOnce(*mut sys::pc_error) -> sys::pc_status) -> Result<()> {
    // SAFETY: the struct holds integers alone.
    let mut raw: sys::pc_error = unsafe { std::mem::zeroed() };
    match call(&mut raw) {
        sys::PC_OK => Ok(()),
        _ => Err(Error::from(&raw)),
    }
}

pub(crate) fn text(chars: &[c_char]) -> String {
    let bytes: Vec<u8> = chars.iter().map(|&c| c as u8).take_while(|&c| c != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
