//! Blocking copies.

use crate::{sys, Element, Indexed, Queue, Result, Shape, Source, Target};

/// Limits on how copies run. The default sets none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Use the copy engines alone, leaving the multiprocessors to the caller.
    pub no_kernels: bool,
    /// A cap on a kernel's thread blocks; 0 is no cap.
    pub max_blocks: u32,
    /// A cap on host threads, the caller's included; 0 lets the library pick.
    pub max_host_threads: u32,
}

impl Options {
    pub(crate) fn raw(self) -> sys::pc_options {
        sys::pc_options {
            flags: if self.no_kernels { sys::PC_FLAG_NO_KERNELS } else { 0 },
            max_blocks: self.max_blocks,
            max_host_threads: self.max_host_threads,
            ..Default::default()
        }
    }
}

/// Copies `shape` from `src` to `dst`. Every element has landed on return.
pub fn copy<'a, T: Element>(
    dst: impl Into<Target<'a, T>>,
    src: impl Into<Source<'a, T>>,
    shape: impl Shape<T>,
) -> Result<()> {
    copy_with(dst, src, shape, Options::default())
}

/// As [`copy`], within the limits of `options`.
pub fn copy_with<'a, T: Element>(
    dst: impl Into<Target<'a, T>>,
    src: impl Into<Source<'a, T>>,
    shape: impl Shape<T>,
    options: Options,
) -> Result<()> {
    Queue::blocking(options).copy(dst, src, shape)
}

/// Makes many copies at once and in no order, each given as the arguments of [`copy`].
///
/// If one is refused, [`Error::index`](crate::Error::index) says which, and nothing is written.
/// With shapes in [`AllowOverlap`](crate::AllowOverlap), the result is as if every source of the
/// list had been read before anything was written.
pub fn copy_many<'a, T: Element>(
    copies: impl IntoIterator<
        Item = (impl Into<Target<'a, T>>, impl Into<Source<'a, T>>, impl Shape<T>),
    >,
) -> Result<()> {
    copy_many_with(copies, Options::default())
}

/// As [`copy_many`], within the limits of `options`.
pub fn copy_many_with<'a, T: Element>(
    copies: impl IntoIterator<
        Item = (impl Into<Target<'a, T>>, impl Into<Source<'a, T>>, impl Shape<T>),
    >,
    options: Options,
) -> Result<()> {
    Queue::blocking(options).copy_many(copies)
}

/// Copies the same blocks within each pair of destination and source, such as a model's layers.
/// All destinations must have one length, and so must all sources.
pub fn copy_indexed<'a, T: Element>(
    buffers: impl IntoIterator<Item = (impl Into<Target<'a, T>>, impl Into<Source<'a, T>>)>,
    indexed: &Indexed<'a, T>,
) -> Result<()> {
    copy_indexed_with(buffers, indexed, Options::default())
}

/// As [`copy_indexed`], within the limits of `options`.
pub fn copy_indexed_with<'a, T: Element>(
    buffers: impl IntoIterator<Item = (impl Into<Target<'a, T>>, impl Into<Source<'a, T>>)>,
    indexed: &Indexed<'a, T>,
    options: Options,
) -> Result<()> {
    Queue::blocking(options).copy_indexed(buffers, indexed)
}
