use std::{
    panic::{self, AssertUnwindSafe},
    ptr,
};

use crate::{error::check, sys, Device, Options, Queue, Result};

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
    /// It must be a stream of `device`, outlive the result, and not capture during a scope. A default
    /// stream (0, 1 or 2) stands for one in each context, and a scope waits for only one of them:
    /// all device memory queued there must be of the context that is current when the scope ends,
    /// or of the primary context of `device` if none on that device is.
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
        self.scope_with(sys::PC_FLAG_ASYNC, body)
    }

    /// As [`scope`](Self::scope), but copies of pageable memory only queue too: host threads pack or
    /// unpack it when the stream gets there.
    pub fn deferred_scope<'env, R>(
        &self,
        body: impl FnOnce(&Queue<'env>) -> Result<R>,
    ) -> Result<R> {
        self.scope_with(sys::PC_FLAG_ASYNC | sys::PC_FLAG_DEFERRED, body)
    }

    fn scope_with<'env, R>(
        &self,
        flags: u32,
        body: impl FnOnce(&Queue<'env>) -> Result<R>,
    ) -> Result<R> {
        let mut options = self.options.raw();
        options.flags |= flags;
        options.stream = self.raw;
        // SAFETY: the wait below happens however `body` ends.
        let queue = unsafe { Queue::new(options) };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| body(&queue)));
        // A driver fails this wait only once the context is lost, and then runs nothing more.
        // Failed or not, the library also waits for its host threads.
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
