//! Many unrelated copies in one call.

use crate::{
    error::check,
    memory::Side,
    raw::{Raw, RawPlan},
    sys, Result,
};

#[derive(Default)]
pub(crate) struct List {
    copies: Vec<(Side, Side, Raw)>,
    plan_flags: u32,
}

impl List {
    pub(crate) fn len(&self) -> usize {
        self.copies.len()
    }

    pub(crate) fn push(&mut self, dst: Side, src: Side, mut raw: Raw) {
        // A list's shapes are of one type, so all of them allow overlap or none does.
        self.plan_flags |= *raw.flags() & sys::PC_ALLOW_OVERLAP;
        self.copies.push((dst, src, raw));
    }

    /// # Safety
    ///
    /// As for [`Raw::copy`], for each copy.
    pub(crate) unsafe fn copy(&self, options: &sys::pc_options) -> Result<()> {
        let strided = self.copies.iter().map(|(_, _, raw)| match raw {
            Raw::Strided(params) => Some(*params),
            _ => None,
        });
        let Some(params) = strided.collect::<Option<Vec<_>>>() else {
            // SAFETY: the caller's promise.
            return unsafe { self.copy_as_plan(options) };
        };
        let (dsts, srcs): (Vec<_>, Vec<_>) =
            self.copies.iter().map(|(dst, src, _)| (dst.pointer, src.pointer.cast_const())).unzip();
        let (dsts, srcs, flags) = (dsts.as_ptr(), srcs.as_ptr(), self.plan_flags);
        // SAFETY: the caller's promise; the three arrays have the length given.
        check(|error| unsafe {
            sys::pc_memcpy_batchnd(dsts, srcs, params.as_ptr(), params.len(), flags, options, error)
        })
    }

    /// For shapes that `pc_memcpy_batchnd` does not take.
    unsafe fn copy_as_plan(&self, options: &sys::pc_options) -> Result<()> {
        let mut plan = RawPlan::new(self.plan_flags)?;
        for (index, (dst, src, raw)) in self.copies.iter().enumerate() {
            // SAFETY: the promise made to `copy`.
            unsafe { raw.add_to(&mut plan, *dst, *src) }.map_err(|error| error.in_copy(index))?;
        }
        // SAFETY: the promise made to `copy`.
        check(|error| unsafe { sys::pc_plan_run(plan.0, options, error) })
    }
}
