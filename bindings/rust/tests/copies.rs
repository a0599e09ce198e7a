//! The safe layer, on the mock or on a GPU.

use std::{
    panic::{catch_unwind, AssertUnwindSafe},
    thread,
};

use pitchcopy::{ErrorKind::*, *};

const GPU: Device = Device(0);

fn ramp(len: u32) -> Vec<u32> {
    (0..len).collect()
}

fn device_ramp(len: u32) -> DeviceBuffer<u32> {
    DeviceBuffer::from_slice(GPU, &ramp(len)).unwrap()
}

fn refusal<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind
}

#[test]
fn describes_the_device() -> Result<()> {
    assert_eq!(version() / 10000, 1);
    let info = GPU.info()?;
    assert!(!info.name.is_empty() && info.memory_bytes > 0);
    assert_eq!(refusal(Device(device_count()?).info()), NoDevice);
    GPU.prepare()?;
    trim();
    Ok(())
}

#[test]
fn pitched_rows_of_three_byte_pixels_round_trip() -> Result<()> {
    let pixels: Vec<[u8; 3]> = (0..35).map(|i| [i, i + 1, i + 2]).collect();
    let (mut device, pitch) = DeviceBuffer::pitched(GPU, 7, 5)?;
    assert!(pitch > 7 && device.len() == pitch * 5);
    let dense = Params2d::new(7, 5);
    copy(&mut device, &pixels, Params2d { dst_pitch: pitch, ..dense })?;
    let mut back = vec![[0; 3]; 35];
    copy(&mut back, &device, Params2d { src_pitch: pitch, ..dense })?;
    assert_eq!(back, pixels);
    Ok(())
}

#[test]
fn a_rectangle_lands_at_its_origin_alone() -> Result<()> {
    let mut dst = [99; 12];
    let shape = Params2d {
        src_pitch: 5,
        dst_pitch: 3,
        src_origin: [3, 1],
        dst_origin: [1, 2],
        ..Params2d::new(2, 2)
    };
    copy(&mut dst, &device_ramp(20), shape)?;
    assert_eq!(dst, [99, 99, 99, 99, 99, 99, 99, 8, 9, 99, 13, 14]);
    Ok(())
}

#[test]
fn a_box_lands_at_its_origin_alone() -> Result<()> {
    let shape = Params3d {
        src_pitch: 5,
        src_height: 6,
        src_origin: [1, 2, 3],
        dst_pitch: 7,
        dst_height: 4,
        dst_origin: [3, 1, 2],
        ..Params3d::new(2, 3, 4)
    };
    let mut expected = vec![0; 7 * 4 * 6];
    let mut dst = DeviceBuffer::from_slice(GPU, &expected)?;
    for (x, y, z) in (0..24).map(|i| (i % 2, i / 2 % 3, i / 6)) {
        expected[x + 3 + 7 * (y + 1 + 4 * (z + 2))] = (x + 1 + 5 * (y + 2 + 6 * (z + 3))) as u32;
    }
    copy(&mut dst, &device_ramp(5 * 6 * 7), shape)?;
    assert_eq!(dst.to_vec()?, expected);
    Ok(())
}

#[test]
fn strides_transpose_flip_and_fill() -> Result<()> {
    let src = device_ramp(6);
    let mut dst = DeviceBuffer::new(GPU, 6)?;
    let dense = Strided::new([2, 3]);
    copy(&mut dst, &src, Strided { src_stride: [3, 1], ..dense })?;
    assert_eq!(dst.to_vec()?, [0, 3, 1, 4, 2, 5]);

    let flip = Strided { src_stride: [1, -2], src_offset: 4, ..dense };
    copy_with(&mut dst, &src, flip, Options { no_kernels: true, ..Options::default() })?;
    assert_eq!(dst.to_vec()?, [4, 5, 2, 3, 0, 1]);

    let fill = Strided { src_stride: [0, 0], ..dense };
    assert_eq!(refusal(copy(&mut dst, &[7], fill)), InvalidValue);
    copy(&mut dst, &[7], Strided { broadcast: true, ..fill })?;
    assert_eq!(dst.to_vec()?, [7; 6]);
    Ok(())
}

#[test]
fn one_buffer_can_be_both_sides() -> Result<()> {
    let mut buffer = device_ramp(8);
    let both = Target::from(&mut buffer);
    let half = Params2d { src_pitch: 4, dst_pitch: 4, ..Params2d::new(2, 2) };
    assert_eq!(refusal(copy(both, both, Params2d { dst_origin: [1, 0], ..half })), Overlap);
    copy(both, both, Params2d { dst_origin: [2, 0], ..half })?;
    assert_eq!(buffer.to_vec()?, [0, 1, 0, 1, 4, 5, 4, 5]);
    Ok(())
}

#[test]
fn shapes_measure_and_print_themselves() {
    let planar = Params2d::<f32> { src_pitch: 128, dst_pitch: 256, ..Params2d::new(120, 100) };
    assert_eq!(planar.validate(), Ok(()));
    assert_eq!(planar.to_string(), "2D[480x100, src_pitch=512, dst_pitch=1024]");
    let layout = planar.layout();
    assert_eq!(layout.bytes, 48_000);
    assert_eq!(layout.src_bytes, 0..99 * 512 + 480);
    assert_eq!(layout.dst_bytes, 0..99 * 1024 + 480);

    let solid = Params3d::<f32> { src_pitch: 128, src_height: 128, ..Params3d::new(120, 100, 10) };
    assert_eq!(
        solid.to_string(),
        "3D[480x100x10, src_pitch=512, dst_pitch=480, src_h=128, dst_h=100]"
    );
    assert_eq!(solid.layout().src_slice_stride, 512 * 128);
    assert_eq!(solid.layout().dst_slice_stride, 48_000);
    assert_eq!(refusal(Params3d { dst_height: 99, ..solid }.validate()), InvalidValue);

    let narrow = Params2d { dst_pitch: 64, ..planar };
    let error: Box<dyn std::error::Error + Send + Sync> = narrow.validate().unwrap_err().into();
    assert!(error.to_string().contains("dst_pitch 256"), "{error}");
    assert_eq!(narrow.layout().bytes, 48_000);
}

#[test]
fn refusals_write_nothing() -> Result<()> {
    let mut dst = [99; 8];
    let src = device_ramp(8);
    let shape = Params2d::new(4, 2);
    assert_eq!(refusal(copy(&mut dst[..7], &src, shape)), OutOfBounds);
    assert_eq!(refusal(copy(&mut dst[..0], &src, shape)), OutOfBounds);
    assert_eq!(refusal(copy(&mut dst, &device_ramp(7), shape)), OutOfBounds);
    assert_eq!(refusal(copy(&mut dst, &device_ramp(0), shape)), OutOfBounds);
    assert_eq!(refusal(copy(&mut dst, &device_ramp(7), Whole)), InvalidValue);
    let backwards = Strided { dst_stride: [-1], ..Strided::new([4]) };
    assert_eq!(refusal(copy(&mut dst[4..], &src, backwards)), OutOfBounds);
    assert_eq!(refusal(backwards.validate()), OutOfBounds);
    assert_eq!(refusal(copy(&mut dst, &src, Strided::new([1; 9]))), NotSupported);
    assert_eq!(dst, [99; 8]);
    Ok(())
}

#[test]
fn counts_that_would_wrap_as_bytes_are_refused() {
    let wraps = 1 << 62;
    let (mut dst, src) = ([99; 8], ramp(8));
    let rows = Params2d { dst_pitch: wraps + 4, ..Params2d::new(4, 2) };
    assert_eq!(refusal(copy(&mut dst, &src, rows)), InvalidValue);
    let line = Strided::new([2]);
    for shape in [
        Strided { dst_offset: wraps, ..line },
        Strided { dst_stride: [wraps as isize + 1], ..line },
    ] {
        assert_eq!(refusal(copy(&mut dst, &src, shape)), InvalidValue);
    }
    assert_eq!(dst, [99; 8]);
    assert_eq!(refusal(PinnedBuffer::<u32>::new(GPU, wraps + 1)), InvalidValue);
    assert_eq!(refusal(DeviceBuffer::<[u8; 0]>::new(GPU, 1)), InvalidValue);
    assert_eq!(refusal(DeviceBuffer::<u8>::new(GPU, 1 << 45)), OutOfMemory);
}

#[test]
fn empty_copies_do_nothing() -> Result<()> {
    let mut empty = PinnedBuffer::new(GPU, 0)?;
    copy(&mut empty, &device_ramp(0), Whole)?;
    let mut dst = [99; 2];
    copy(&mut dst, &empty, Params2d::new(0, 5))?;
    copy(&mut dst, &empty, Params3d::new(5, 5, 0))?;
    assert_eq!(dst, [99; 2]);
    Plan::new()?.run()
}

#[test]
fn a_scope_waits_however_it_ends() -> Result<()> {
    let stream = Stream::new(GPU)?;
    let src = device_ramp(4);
    for ending in ["value", "error", "panic"] {
        let mut dst = PinnedBuffer::new(GPU, 4)?;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            stream.scope(|queue| {
                queue.copy(&mut dst, &src, Whole)?;
                match ending {
                    "value" => Ok(()),
                    "error" => Params2d::<[u8; 0]>::new(1, 1).validate(),
                    _ => panic!("planted"),
                }
            })
        }));
        assert_eq!(ending, outcome.map_or("panic", |result| result.map_or("error", |()| "value")));
        assert_eq!(*dst, [0, 1, 2, 3], "{ending}");
    }
    Ok(())
}

#[test]
fn a_queued_run_outlives_its_plan() -> Result<()> {
    let (src, mut middle) = (device_ramp(4), DeviceBuffer::new(GPU, 4)?);
    let mut dst = PinnedBuffer::new(GPU, 4)?;
    let on_mock = GPU.info()?.name.contains("mock");
    let (middle, last) = (Target::from(&mut middle), Target::from(&mut dst));
    Stream::new(GPU)?.scope(|queue| {
        queue.copy(middle, &src, Whole)?;
        let mut plan = Plan::new()?;
        plan.add(last, middle, Whole)?;
        queue.run(&plan)?;
        drop(plan);
        // SAFETY: the mock runs nothing until it is waited for.
        assert!(!on_mock || unsafe { *last.as_ptr().add(3) } == 0);
        Ok(())
    })?;
    assert_eq!(*dst, [0, 1, 2, 3]);
    Ok(())
}

#[test]
fn a_plan_runs_again_on_new_values() -> Result<()> {
    let (mut src, mut dst) = (device_ramp(8), [0; 8]);
    let (src, dst) = (Target::from(&mut src), Target::from(&mut dst));
    let mut plan = Plan::new()?;
    plan.add(dst, src, Params2d { src_pitch: 4, ..Params2d::new(1, 2) })?;
    plan.add(dst, src, Params3d { dst_origin: [0, 0, 2], ..Params3d::new(1, 1, 2) })?;
    plan.add_indexed(dst, src, Strided::new([2]), &[(4, 6), (6, 2)])?;
    assert!(!plan.explain(Options::default())?.is_empty());
    for base in [10, 20] {
        copy(src, &[0, 1, 2, 3, 4, 5, 6, 7].map(|i| base + i), Whole)?;
        plan.run()?;
        let mut seen = [0; 8];
        copy(&mut seen, dst, Whole)?;
        assert_eq!(seen, [0, 4, 0, 1, 6, 7, 2, 3].map(|i| base + i));
    }
    Ok(())
}

#[test]
fn a_plan_names_the_copies_at_fault() -> Result<()> {
    let (src, mut dst) = (device_ramp(8), [99; 8]);
    let target = Target::from(&mut dst);
    let mut plan = Plan::new()?;
    let pair = Strided::new([2]);
    let error = plan.add_indexed(target, &src, pair, &[(0, 0), (7, 0)]).unwrap_err();
    assert_eq!((error.kind, error.index), (OutOfBounds, Some(1)));
    plan.add_indexed(target, &src, pair, &[(0, 0), (4, 0), (1, 0)])?;
    let error = plan.run().unwrap_err();
    assert_eq!((error.kind, error.index, error.other_index), (Overlap, Some(2), Some(0)));
    plan.clear();
    plan.run()?;
    drop(plan);
    assert_eq!(dst, [99; 8]);
    Ok(())
}

#[test]
fn threads_share_a_stream_and_a_source() -> Result<()> {
    let (stream, src) = (&Stream::new(GPU)?, &device_ramp(64));
    let mut dst = PinnedBuffer::new(GPU, 64)?;
    thread::scope(|threads| {
        for (row, part) in dst.chunks_mut(8).enumerate() {
            let shape = Params2d { src_origin: [0, row], ..Params2d::new(8, 1) };
            threads.spawn(move || stream.scope(|queue| queue.copy(part, src, shape)).unwrap());
        }
    });
    assert_eq!(*dst, ramp(64));
    Ok(())
}
