use crate::{error::check, shape::Raw, sys, Element, Result, Shape, Source, Target};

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
    // SAFETY: the copy is not asynchronous.
    unsafe { submit(dst.into(), src.into(), shape, &options.raw()) }
}

/// # Safety
///
/// If `options` queues the copy, both sides must stay borrowed until its stream is synchronised.
pub(crate) unsafe fn submit<T>(
    dst: Target<'_, T>,
    src: Source<'_, T>,
    shape: impl Shape<T>,
    options: &sys::pc_options,
) -> Result<()> {
    let raw = shape.raw(dst.side, src.side)?;
    let (dst, src) = (dst.side.pointer, src.side.pointer);
    // SAFETY: the library keeps within the sizes in `raw`, which are those of the borrows.
    check(|error| unsafe {
        match &raw {
            Raw::Planar(params) => sys::pc_memcpy2d(dst, src, params, options, error),
            Raw::Solid(params) => sys::pc_memcpy3d(dst, src, params, options, error),
            Raw::Strided(params) => sys::pc_memcpynd(dst, src, params, options, error),
        }
    })
}
