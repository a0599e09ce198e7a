use crate::{
    cell::Lock,
    error::{check, text},
    memory::bytes,
    raw::RawPlan,
    sys, Element, Indexed, Options, Queue, Result, Shape, Source, Strided, Target,
};

/// Many copies that run together, in no order, any number of times.
///
/// It borrows their memory until its last use. To change or read host memory between runs, put it
/// in a [`SliceCell`](crate::SliceCell). For device memory, keep a [`Target`] and copy through it.
#[derive(Debug)]
pub struct Plan<'a> {
    pub(crate) raw: RawPlan,
    /// Of the cells that its copies use. `'a` also stands for all its other borrows.
    pub(crate) locks: Vec<&'a Lock>,
}

impl<'a> Plan<'a> {
    /// An empty plan.
    pub fn new() -> Result<Self> {
        Self::with_flags(0)
    }

    /// An empty plan, each of whose runs is as if it read every source before it wrote anything.
    pub fn allowing_overlap() -> Result<Self> {
        Self::with_flags(sys::PC_ALLOW_OVERLAP)
    }

    fn with_flags(flags: u32) -> Result<Self> {
        Ok(Self { raw: RawPlan::new(flags)?, locks: Vec::new() })
    }

    /// Checks a copy and adds it. A refusal leaves the plan as it was.
    pub fn add<T: Element>(
        &mut self,
        dst: impl Into<Target<'a, T>>,
        src: impl Into<Source<'a, T>>,
        shape: impl Shape<T>,
    ) -> Result<()> {
        let (dst, src) = (dst.into(), src.into());
        let raw = shape.raw(dst.side, src.side)?;
        // SAFETY: `raw` was made for these sides, whose borrows outlive the plan.
        unsafe { raw.add_to(&mut self.raw, dst.side, src.side) }?;
        self.locks.extend(dst.lock.into_iter().chain(src.lock));
        Ok(())
    }

    /// Adds one copy of `shape` for each pair in `offsets`, which moves it by that many elements
    /// in the destination and in the source. `shape` has at most 8 axes.
    pub fn add_indexed<T: Element, const RANK: usize>(
        &mut self,
        dst: impl Into<Target<'a, T>>,
        src: impl Into<Source<'a, T>>,
        shape: Strided<T, RANK>,
        offsets: &[(usize, usize)],
    ) -> Result<()> {
        let (dst, src) = (dst.into(), src.into());
        let params = shape.params(dst.side, src.side);
        let (to, from): (Vec<_>, Vec<_>) =
            offsets.iter().map(|&(to, from)| (bytes::<T>(to), bytes::<T>(from))).unzip();
        // SAFETY: as in `add`; both lists have the length given.
        check(|error| unsafe {
            sys::pc_plan_add_indexed(
                self.raw.0,
                dst.side.pointer,
                src.side.pointer,
                &params,
                to.as_ptr(),
                from.as_ptr(),
                offsets.len(),
                error,
            )
        })?;
        self.locks.extend(dst.lock.into_iter().chain(src.lock));
        Ok(())
    }

    /// Adds what [`copy_indexed`](crate::copy_indexed) copies. Indices on the host are read now,
    /// and those on a device at each run.
    pub fn add_blocks<T: Element>(
        &mut self,
        buffers: impl IntoIterator<Item = (impl Into<Target<'a, T>>, impl Into<Source<'a, T>>)>,
        indexed: &Indexed<'a, T>,
    ) -> Result<()> {
        let Some(call) = indexed.call(buffers)? else { return Ok(()) };
        let _claims: Vec<_> =
            call.locks.iter().map(|lock| lock.claim_for_copy()).collect::<Result<_>>()?;
        let (dsts, srcs, count) = (call.dsts.as_ptr(), call.srcs.as_ptr(), call.dsts.len());
        // SAFETY: as in `add`. The lists and host indices are read during the call alone.
        check(|error| unsafe {
            sys::pc_plan_add_blocks(
                self.raw.0,
                dsts,
                srcs,
                count,
                &call.block,
                &call.indices,
                error,
            )
        })?;
        self.locks.extend(call.locks);
        Ok(())
    }

    /// Removes all copies.
    pub fn clear(&mut self) {
        // SAFETY: the plan is live, and clearing harms no queued run.
        unsafe { sys::pc_plan_clear(self.raw.0) };
        self.locks.clear();
    }

    /// Runs the copies. Every element has landed on return.
    pub fn run(&self) -> Result<()> {
        self.run_with(Options::default())
    }

    /// As [`run`](Self::run), within the limits of `options`.
    pub fn run_with(&self, options: Options) -> Result<()> {
        Queue::blocking(options).run(self)
    }

    /// Makes a run's checks, and says which route it would take and why.
    pub fn explain(&self, options: Options) -> Result<String> {
        let mut chars = [0; 4096];
        // SAFETY: the plan is live, and the capacity is the array's.
        check(|error| unsafe {
            sys::pc_plan_explain(self.raw.0, &options.raw(), chars.as_mut_ptr(), chars.len(), error)
        })?;
        Ok(text(&chars))
    }
}
