//! The one way by which copies reach the library, queued or blocking.

use std::{
    cell::{Ref, RefCell},
    marker::PhantomData,
    panic::AssertUnwindSafe,
};

use crate::{
    cell::Lock, error::check, list::List, sys, Element, Indexed, Options, Plan, Result, Shape,
    Source, Target,
};

/// Queues copies inside [`Stream::scope`](crate::Stream::scope), on memory that outlives the scope.
#[derive(Debug)]
pub struct Queue<'env> {
    options: sys::pc_options,
    /// One for each use of a `SliceCell`, kept until the copies have ended.
    claims: AssertUnwindSafe<RefCell<Vec<Ref<'env, ()>>>>,
    // Invariant, or `'env` could shrink to admit the closure's own locals.
    memory: PhantomData<*mut &'env ()>,
}

impl<'env> Queue<'env> {
    /// # Safety
    ///
    /// If `options` queues copies, their stream must be synchronised before the result is dropped,
    /// and before `'env` ends.
    pub(crate) unsafe fn new(options: sys::pc_options) -> Self {
        Self { options, claims: AssertUnwindSafe(RefCell::default()), memory: PhantomData }
    }

    /// A queue whose copies have landed when each call returns.
    pub(crate) fn blocking(options: Options) -> Self {
        // SAFETY: these options queue nothing.
        unsafe { Self::new(options.raw()) }
    }

    /// Queues a copy. With pageable memory on a side, it may wait.
    pub fn copy<T: Element>(
        &self,
        dst: impl Into<Target<'env, T>>,
        src: impl Into<Source<'env, T>>,
        shape: impl Shape<T>,
    ) -> Result<()> {
        let (dst, src) = (dst.into(), src.into());
        self.claim(dst.lock.into_iter().chain(src.lock))?;
        let raw = shape.raw(dst.side, src.side)?;
        // SAFETY: `raw` was made for these sides, which are borrowed until the copy has ended.
        unsafe { raw.copy(dst.side, src.side, &self.options) }
    }

    /// Queues what [`copy_many`](crate::copy_many) copies.
    pub fn copy_many<T: Element>(
        &self,
        copies: impl IntoIterator<
            Item = (impl Into<Target<'env, T>>, impl Into<Source<'env, T>>, impl Shape<T>),
        >,
    ) -> Result<()> {
        let mut list = List::default();
        for (dst, src, shape) in copies {
            let (dst, src) = (dst.into(), src.into());
            let index = list.len();
            let raw = self
                .claim(dst.lock.into_iter().chain(src.lock))
                .and_then(|()| shape.raw(dst.side, src.side));
            list.push(dst.side, src.side, raw.map_err(|error| error.in_copy(index))?);
        }
        // SAFETY: as in `copy`.
        unsafe { list.copy(&self.options) }
    }

    /// Queues what [`copy_indexed`](crate::copy_indexed) copies. `indexed` may then be dropped.
    pub fn copy_indexed<T: Element>(
        &self,
        buffers: impl IntoIterator<Item = (impl Into<Target<'env, T>>, impl Into<Source<'env, T>>)>,
        indexed: &Indexed<'env, T>,
    ) -> Result<()> {
        let Some(call) = indexed.call(buffers)? else { return Ok(()) };
        self.claim(call.locks.iter().copied())?;
        let (dsts, srcs, count) = (call.dsts.as_ptr(), call.srcs.as_ptr(), call.dsts.len());
        // SAFETY: as in `copy`. The lists and host indices are read during the call alone.
        check(|error| unsafe {
            sys::pc_memcpy_indexed(
                dsts,
                srcs,
                count,
                &call.block,
                &call.indices,
                &self.options,
                error,
            )
        })
    }

    /// Queues a run of `plan`, which may then be changed or dropped at once.
    pub fn run(&self, plan: &Plan<'env>) -> Result<()> {
        self.claim(plan.locks.iter().copied())?;
        // SAFETY: the plan is live, and its memory is borrowed until the run has ended.
        check(|error| unsafe { sys::pc_plan_run(plan.raw.0, &self.options, error) })
    }

    fn claim(&self, locks: impl Iterator<Item = &'env Lock>) -> Result<()> {
        for lock in locks {
            self.claims.borrow_mut().push(lock.claim_for_copy()?);
        }
        Ok(())
    }
}
