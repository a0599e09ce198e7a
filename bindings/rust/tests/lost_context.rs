//! A sticky GPU error while host threads unpack a download. It needs the mock, and has a process to
//! itself since the error ends all work in the context.

mod support;

use std::{
    ffi::c_void,
    hint::black_box,
    ptr,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use pitchcopy::*;
use support::*;

const ROWS: usize = 1 << 20;
const PITCH: usize = 8;
const ILLEGAL_ADDRESS: i32 = 700;

fn set_sticky_error(code: i32) {
    // SAFETY: these are the functions' types, and the context is the device's own.
    unsafe {
        let retain: extern "C" fn(*mut *mut c_void, i32) -> i32 =
            driver_function(c"cuDevicePrimaryCtxRetain");
        let enter: extern "C" fn(*mut c_void) -> i32 = driver_function(c"cuCtxSetCurrent");
        let set: extern "C" fn(i32) -> i32 = driver_function(c"pc_mock_set_sticky_error");
        let mut context = ptr::null_mut();
        assert_eq!((retain(&mut context, 0), enter(context), set(code)), (0, 0, 0));
    }
}

fn scope<'env>(
    stream: &Stream,
    deferred: bool,
    body: impl FnOnce(&Queue<'env>) -> Result<()>,
) -> Result<()> {
    if deferred {
        stream.deferred_scope(body)
    } else {
        stream.scope(body)
    }
}

/// Queues a download, and loses the context once its first row has landed. A download that the
/// mock runs only when it is waited for is given up on after `patience`.
///
/// Returns whether the first row landed.
fn interrupt_a_download(dst: &mut [u64], deferred: bool, patience: Duration) -> Result<bool> {
    let (mut stream, src) = (Stream::new(GPU)?, DeviceBuffer::from_slice(GPU, &vec![7; ROWS])?);
    // With threads enough, they are the fastest way to sparse pinned rows too.
    stream.options.max_host_threads = 16;
    dst.iter_mut().step_by(PITCH).for_each(|element| *element = 0);
    let target = Target::from(&mut *dst);
    // SAFETY: it is aligned, and is only watched, while the library alone may write it.
    let first = unsafe { AtomicU64::from_ptr(target.as_ptr()) };
    let mut landed = false;
    let outcome = scope(&stream, deferred, |queue| {
        queue.copy(target, &src, Params2d { dst_pitch: PITCH, ..Params2d::new(1, ROWS) })?;
        let start = Instant::now();
        while !landed && start.elapsed() < patience {
            thread::sleep(Duration::from_micros(20));
            landed = first.load(Relaxed) != 0;
        }
        set_sticky_error(ILLEGAL_ADDRESS);
        Ok(())
    });

    // A few rows only, so as to have looked before a thread that is still writing has ended.
    let rows_written =
        || black_box(&*dst).iter().step_by(4096 * PITCH).filter(|&&x| x != 0).count();
    let on_return = rows_written();
    thread::sleep(Duration::from_millis(100));
    assert_eq!(rows_written(), on_return, "rows were written after the scope had returned");
    assert_eq!(outcome.unwrap_err().driver_code, Some(ILLEGAL_ADDRESS));
    set_sticky_error(0);
    Ok(landed)
}

#[test]
fn nothing_is_written_once_a_failed_scope_has_returned() -> Result<()> {
    if !on_mock() {
        eprintln!("skipped: only the mock can lose a context and get it back");
        return Ok(());
    }
    let (mut pageable, mut pinned) = (vec![0; ROWS * PITCH], PinnedBuffer::new(GPU, ROWS * PITCH)?);
    for _ in 0..3 {
        for deferred in [false, true] {
            assert!(interrupt_a_download(&mut pageable, deferred, Duration::from_secs(60))?);
            interrupt_a_download(&mut pinned, deferred, Duration::from_millis(400))?;
        }
    }
    Ok(())
}
