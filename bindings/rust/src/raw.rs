//! A shape in the library's terms, and the C function that takes each kind.

use crate::{error::check, memory::Side, sys, Result};

/// The library's parameters, with each buffer's true size in them.
pub enum Raw {
    Planar(sys::pc_memcpy2d_params),
    Solid(sys::pc_memcpy3d_params),
    Strided(sys::pc_memcpynd_params),
    /// For more axes than `pc_memcpynd_params` has room for; its own axes are unused.
    HighRank(sys::pc_memcpynd_params, Axes),
}

/// Extents, and strides in bytes.
pub struct Axes {
    pub(crate) extent: Vec<u64>,
    pub(crate) src_stride: Vec<i64>,
    pub(crate) dst_stride: Vec<i64>,
}

impl Axes {
    /// The result points into `self`.
    fn params(&self, rest: &sys::pc_memcpynd_params) -> sys::pc_strided_params {
        sys::pc_strided_params {
            flags: rest.flags,
            element_size: rest.element_size,
            rank: self.extent.len() as u64,
            extent: self.extent.as_ptr(),
            src_stride: self.src_stride.as_ptr(),
            dst_stride: self.dst_stride.as_ptr(),
            src_offset: rest.src_offset,
            dst_offset: rest.dst_offset,
            src_size: rest.src_size,
            dst_size: rest.dst_size,
            src_memory: rest.src_memory,
            dst_memory: rest.dst_memory,
            ..Default::default()
        }
    }
}

impl Raw {
    /// The `PC_ALLOW_` flags.
    pub(crate) fn flags(&mut self) -> &mut u32 {
        match self {
            Self::Planar(params) => &mut params.flags,
            Self::Solid(params) => &mut params.flags,
            Self::Strided(params) | Self::HighRank(params, _) => &mut params.flags,
        }
    }

    /// Makes the checks that need no buffer. The layout is filled even if they fail.
    pub(crate) fn measure(&self) -> (sys::pc_layout, Result<()>) {
        let mut layout = sys::pc_layout::default();
        // SAFETY: it reads `self` and writes a local.
        let verdict = check(|error| unsafe {
            match self {
                Self::Planar(params) => sys::pc_check2d(params, &mut layout, error),
                Self::Solid(params) => sys::pc_check3d(params, &mut layout, error),
                Self::Strided(params) => sys::pc_checknd(params, &mut layout, error),
                Self::HighRank(rest, axes) => {
                    sys::pc_check_strided(&axes.params(rest), &mut layout, error)
                }
            }
        });
        (layout, verdict)
    }

    /// # Safety
    ///
    /// `self` must have been made for these sides, and they must stay borrowed until the copy ends.
    pub(crate) unsafe fn copy(
        &self,
        dst: Side,
        src: Side,
        options: &sys::pc_options,
    ) -> Result<()> {
        let (dst, src) = (dst.pointer, src.pointer);
        // SAFETY: the library keeps within the sizes in `self`, which are those of the borrows.
        check(|error| unsafe {
            match self {
                Self::Planar(params) => sys::pc_memcpy2d(dst, src, params, options, error),
                Self::Solid(params) => sys::pc_memcpy3d(dst, src, params, options, error),
                Self::Strided(params) => sys::pc_memcpynd(dst, src, params, options, error),
                Self::HighRank(rest, axes) => {
                    sys::pc_memcpy_strided(dst, src, &axes.params(rest), options, error)
                }
            }
        })
    }

    /// # Safety
    ///
    /// `self` must have been made for these sides, and they must stay borrowed while `plan` may run.
    pub(crate) unsafe fn add_to(&self, plan: &mut RawPlan, dst: Side, src: Side) -> Result<()> {
        let (plan, dst, src) = (plan.0, dst.pointer, src.pointer);
        // SAFETY: as in `copy`; the plan is live.
        check(|error| unsafe {
            match self {
                Self::Planar(params) => sys::pc_plan_add2d(plan, dst, src, params, error),
                Self::Solid(params) => sys::pc_plan_add3d(plan, dst, src, params, error),
                Self::Strided(params) => sys::pc_plan_addnd(plan, dst, src, params, error),
                Self::HighRank(rest, axes) => {
                    sys::pc_plan_add_strided(plan, dst, src, &axes.params(rest), error)
                }
            }
        })
    }
}

/// Owns a `pc_plan`, and borrows nothing.
#[derive(Debug)]
pub(crate) struct RawPlan(pub(crate) *mut sys::pc_plan);

impl RawPlan {
    pub(crate) fn new(flags: u32) -> Result<Self> {
        let mut plan = std::ptr::null_mut();
        // SAFETY: the output is a local.
        check(|error| unsafe { sys::pc_plan_create(&mut plan, flags, error) })?;
        Ok(Self(plan))
    }
}

impl Drop for RawPlan {
    fn drop(&mut self) {
        // SAFETY: this is the last use, and destroying harms no queued run.
        unsafe { sys::pc_plan_destroy(self.0) }
    }
}
