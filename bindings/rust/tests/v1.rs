//! A program written against version 1.0, which uses all of its safe interface. It must keep
//! compiling and passing as it is, so its struct literals name every field.

use std::{
    marker::PhantomData,
    panic::{RefUnwindSafe, UnwindSafe},
};

use pitchcopy::*;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
struct Sample(u16);

// SAFETY: any bits are a sample.
unsafe impl Element for Sample {}

struct Frame(Vec<u16>);

impl<'a> From<&'a Frame> for Source<'a, u16> {
    fn from(frame: &'a Frame) -> Self {
        // SAFETY: the frame is borrowed for as long.
        unsafe { Source::from_raw_parts(frame.0.as_ptr(), frame.0.len()) }
    }
}

fn enqueue<'a, S: Shape<u16>>(
    queue: &Queue<'a>,
    dst: Target<'a, u16>,
    src: Source<'a, u16>,
    shape: S,
) -> Result<()> {
    queue.copy::<u16>(dst, src, shape)
}

fn shorten<'a>(
    plan: Plan<'static>,
    source: Source<'static, u8>,
    target: Target<'static, u8>,
) -> (Plan<'a>, Source<'a, u8>, Target<'a, u8>) {
    (plan, source, target)
}

#[test]
fn types_keep_their_traits() {
    fn shared<T: Send + Sync + std::fmt::Debug>() {}
    fn unwinds<T: UnwindSafe + RefUnwindSafe + Unpin + std::fmt::Debug>() {}
    fn copies<T: Copy + RefUnwindSafe>() {}
    shared::<(Stream, DeviceBuffer<u8>, PinnedBuffer<u8>, Error, Options, DeviceInfo, Layout)>();
    unwinds::<(Stream, Plan, Queue, Source<u8>, DeviceBuffer<u8>, Error)>();
    copies::<(Source<u8>, Target<u8>, Options, Whole, Params2d<u8>, Params3d<u8>, Strided<u8, 2>)>(
    );
    let _ = shorten;
}

#[test]
fn it_runs() -> Result<()> {
    let gpu = Device(0);
    assert!(device_count()? > 0 && version() >= 10000 && gpu.info()?.memory_bytes > 0);
    gpu.prepare()?;
    let element = PhantomData;
    let options = Options { no_kernels: false, max_blocks: 4, max_host_threads: 1 };
    let (mut tile, pitch) = DeviceBuffer::pitched(gpu, 2, 2)?;
    let crop = Params2d {
        extent: [2, 2],
        src_pitch: 4,
        dst_pitch: pitch,
        src_origin: [1, 1],
        dst_origin: [0, 0],
        element,
    };
    copy_with(&mut tile, &Frame((0..16).collect()), crop, options)?;
    assert_eq!((crop.validate(), crop.layout().bytes), (Ok(()), 8));

    let mut pinned = PinnedBuffer::new(gpu, 4)?;
    let unpad = Params3d {
        extent: [2, 2, 1],
        src_pitch: pitch,
        dst_pitch: 2,
        src_height: 2,
        dst_height: 2,
        src_origin: [0; 3],
        dst_origin: [0; 3],
        element,
    };
    let mut stream = Stream::new(gpu)?;
    stream.options = options;
    // SAFETY: `stream` outlives it.
    let borrowed = unsafe { Stream::from_raw(stream.as_raw(), gpu) };
    borrowed.scope(|queue| enqueue(queue, (&mut pinned).into(), (&tile).into(), unpad))?;
    assert_eq!(*pinned, [5, 6, 9, 10]);

    let result = DeviceBuffer::new(gpu, 6)?;
    // SAFETY: the buffer is not used until the plan has been dropped.
    let target = unsafe { Target::from_raw_parts(result.as_ptr(), result.len()) };
    let flip = Strided {
        extent: [4],
        src_stride: [-1],
        dst_stride: [1],
        src_offset: 3,
        dst_offset: 0,
        broadcast: false,
        element,
    };
    let mut plan = Plan::new()?;
    plan.add(target, &pinned, flip)?;
    plan.add_indexed::<u16, 1>(target, &pinned, Strided::new([1]), &[(4, 0), (5, 2)])?;
    assert!(!plan.explain(options)?.is_empty() && !target.as_ptr().is_null());
    plan.run_with(options)?;
    stream.scope(|queue| queue.run(&plan))?;
    stream.synchronize()?;
    plan.clear();
    plan.run()?;
    drop(plan);
    assert_eq!(result.to_vec()?, [10, 9, 6, 5, 5, 9]);

    let samples = DeviceBuffer::from_slice(gpu, &[Sample(1), Sample(2)])?;
    let Error { kind, driver_code, index, other_index, .. } =
        copy(&mut [Sample(0)], &samples, Whole).unwrap_err();
    assert_eq!(
        (kind, driver_code, index, other_index),
        (ErrorKind::InvalidValue, None, None, None)
    );
    trim();
    Ok(())
}
