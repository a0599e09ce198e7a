use std::{marker::PhantomData, ptr};

use crate::{
    error::{check, text},
    memory::bytes,
    shape::Raw,
    sys, Element, Options, Result, Shape, Source, Strided, Target,
};

/// Many copies that run together, in no order, any number of times.
///
/// It borrows their memory until it is dropped. To change or read that memory between runs, keep
/// a [`Target`] and copy through it.
#[derive(Debug)]
pub struct Plan<'a> {
    raw: *mut sys::pc_plan,
    memory: PhantomData<&'a ()>,
}

impl<'a> Plan<'a> {
    /// An empty plan.
    pub fn new() -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the output is a local.
        check(|error| unsafe { sys::pc_plan_create(&mut raw, 0, error) })?;
        Ok(Self { raw, memory: PhantomData })
    }

    /// Checks a copy and adds it. A refusal leaves the plan as it was.
    pub fn add<T: Element>(
        &mut self,
        dst: impl Into<Target<'a, T>>,
        src: impl Into<Source<'a, T>>,
        shape: impl Shape<T>,
    ) -> Result<()> {
        let (dst, src) = (dst.into().side, src.into().side);
        let raw = shape.raw(dst, src)?;
        let (dst, src) = (dst.pointer, src.pointer);
        // SAFETY: `raw` holds the sizes of the borrows, which outlive the plan.
        check(|error| unsafe {
            match &raw {
                Raw::Planar(params) => sys::pc_plan_add2d(self.raw, dst, src, params, error),
                Raw::Solid(params) => sys::pc_plan_add3d(self.raw, dst, src, params, error),
                Raw::Strided(params) => sys::pc_plan_addnd(self.raw, dst, src, params, error),
            }
        })
    }

    /// Adds one copy of `shape` for each pair in `offsets`, which moves it by that many elements
    /// in the destination and in the source.
    pub fn add_indexed<T: Element, const RANK: usize>(
        &mut self,
        dst: impl Into<Target<'a, T>>,
        src: impl Into<Source<'a, T>>,
        shape: Strided<T, RANK>,
        offsets: &[(usize, usize)],
    ) -> Result<()> {
        let (dst, src) = (dst.into().side, src.into().side);
        let params = shape.params(dst, src);
        let (to, from): (Vec<_>, Vec<_>) =
            offsets.iter().map(|&(to, from)| (bytes::<T>(to), bytes::<T>(from))).unzip();
        // SAFETY: as in `add`; both lists have the length given.
        check(|error| unsafe {
            sys::pc_plan_add_indexed(
                self.raw,
                dst.pointer,
                src.pointer,
                &params,
                to.as_ptr(),
                from.as_ptr(),
                offsets.len(),
                error,
            )
        })
    }

    /// Removes all copies.
    pub fn clear(&mut self) {
        // SAFETY: the plan is live, and clearing harms no queued run.
        unsafe { sys::pc_plan_clear(self.raw) }
    }

    /// Runs the copies. Every element has landed on return.
    pub fn run(&self) -> Result<()> {
        self.run_with(Options::default())
    }

    /// As [`run`](Self::run), within the limits of `options`.
    pub fn run_with(&self, options: Options) -> Result<()> {
        // SAFETY: the run is not asynchronous.
        unsafe { self.submit(&options.raw()) }
    }

    /// Makes a run's checks, and says which route it would take and why.
    pub fn explain(&self, options: Options) -> Result<String> {
        let mut chars = [0; 4096];
        // SAFETY: the plan is live, and the capacity is the array's.
        check(|error| unsafe {
            sys::pc_plan_explain(self.raw, &options.raw(), chars.as_mut_ptr(), chars.len(), error)
        })?;
        Ok(text(&chars))
    }

    /// # Safety
    ///
    /// If `options` queues the run, `'a` must last until its stream is synchronised.
    pub(crate) unsafe fn submit(&self, options: &sys::pc_options) -> Result<()> {
        // SAFETY: the plan is live, and so is the memory that it borrows.
        check(|error| unsafe { sys::pc_plan_run(self.raw, options, error) })
    }
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the last use, and destroying harms no queued run.
        unsafe { sys::pc_plan_destroy(self.raw) }
    }
}
