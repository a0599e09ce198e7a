use std::{
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    ptr,
};

use crate::{
    copy::submit, error::check, sys, Device, Element, Options, Plan, Result, Shape, Source, Target,
};

/// An ordered queue of work on a device. Blocking copies are not ordered with it.
#[derive(Debug)]
pub struct Stream {
    raw: sys::pc_stream,
    device: Device,
    owned: bool,
    /// The limits on the copies queued here.
    pub options: Options,
}

impl Stream {
    /// Creates a stream.
    pub fn new(device: Device) -> Result<Self> {
        let mut raw = 0;
        // SAFETY: the output is a local.
        check(|error| unsafe { sys::pc_stream_create(&mut raw, device.0, error) })?;
        Ok(Self { raw, device, owned: true, options: Options::default() })
    }

    /// Uses a `CUstream` or `cudaStream_t` from elsewhere, without taking it over.
    ///
    /// # Safety
    ///
    /// It must be a created stream of `device`, outlive the result, and not capture during a scope.
    pub unsafe fn from_raw(raw: sys::pc_stream, device: Device) -> Self {
        Self { raw, device, owned: false, options: Options::default() }
    }

    /// The driver's handle, for launching kernels.
    pub fn as_raw(&self) -> sys::pc_stream {
        self.raw
    }

    /// Waits for all work queued so far.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        check(|error| unsafe { sys::pc_stream_synchronize(self.raw, self.device.0, error) })
    }

    /// Lends `body` a queue, and waits for the stream when `body` returns, fails or panics.
    ///
    /// Queued memory stays borrowed until then. No guard is handed out, since `mem::forget` could
    /// end its borrows without the wait.
    pub fn scope<'env, R>(&self, body: impl FnOnce(&Queue<'env>) -> Result<R>) -> Result<R> {
        let mut options = self.options.raw();
        options.flags |= sys::PC_FLAG_ASYNC;
        options.stream = self.raw;
        let queue = Queue { options, memory: PhantomData };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| body(&queue)));
        // A driver fails this wait only once the context is lost, and then runs nothing more.
        let waited = self.synchronize();
        let value = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        waited.map(|()| value)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: this is the last use.
            unsafe { sys::pc_stream_destroy(self.raw, self.device.0, ptr::null_mut()) };
        }
    }
}

/// Queues copies inside [`Stream::scope`], on memory that outlives the scope.
#[derive(Debug)]
pub struct Queue<'env> {
    options: sys::pc_options,
    // Invariant, or `'env` could shrink to admit the closure's own locals.
    memory: PhantomData<*mut &'env ()>,
}

impl<'env> Queue<'env> {
    /// Queues a copy. With pageable memory on a side, it may wait.
    pub fn copy<T: Element>(
        &self,
        dst: impl Into<Target<'env, T>>,
        src: impl Into<Source<'env, T>>,
        shape: impl Shape<T>,
    ) -> Result<()> {
        // SAFETY: the scope synchronises before `'env` ends.
        unsafe { submit(dst.into(), src.into(), shape, &self.options) }
    }

    /// Queues a run of `plan`, which may then be changed or dropped at once.
    pub fn run(&self, plan: &Plan<'env>) -> Result<()> {
        // SAFETY: the scope synchronises before `'env` ends.
        unsafe { plan.submit(&self.options) }
    }
}
