#![doc = include_str!("../README.md")]

mod buffer;
mod cell;
mod copy;
mod device;
mod error;
mod indexed;
mod list;
mod memory;
mod plan;
mod queue;
mod raw;
mod shape;
mod stream;
pub mod sys;

pub use buffer::{DeviceBuffer, PinnedBuffer};
pub use cell::{SliceCell, SliceMut};
pub use copy::{
    copy, copy_indexed, copy_indexed_with, copy_many, copy_many_with, copy_with, Options,
};
pub use device::{device_count, trim, version, Device, DeviceInfo};
pub use error::{Error, ErrorKind, Result};
pub use indexed::{Blocks, DeviceIndex, HostIndex, Indexed, Negative};
pub use memory::{Element, Source, Target};
pub use plan::Plan;
pub use queue::Queue;
pub use shape::{AllowOverlap, DynStrided, Layout, Params2d, Params3d, Shape, Strided, Whole};
pub use stream::Stream;

#[cfg(doctest)]
#[doc = include_str!("../tests/rejected.md")]
mod rejected {}
