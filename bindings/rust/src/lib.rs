#![doc = include_str!("../README.md")]

mod buffer;
mod copy;
mod device;
mod error;
mod memory;
mod plan;
mod shape;
mod stream;
pub mod sys;

pub use buffer::{DeviceBuffer, PinnedBuffer};
pub use copy::{copy, copy_with, Options};
pub use device::{device_count, trim, version, Device, DeviceInfo};
pub use error::{Error, ErrorKind, Result};
pub use memory::{Element, Source, Target};
pub use plan::Plan;
pub use shape::{Layout, Params2d, Params3d, Shape, Strided, Whole};
pub use stream::{Queue, Stream};

#[cfg(doctest)]
#[doc = include_str!("../tests/rejected.md")]
mod rejected {}
