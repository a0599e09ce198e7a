//! The safe layer, on the mock or on a GPU.

mod support;

use std::{
    panic::{catch_unwind, AssertUnwindSafe},
    thread,
};

use pitchcopy::{ErrorKind::*, *};
use support::*;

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
    assert_eq!(refusal(copy(&mut dst, &src, Strided::new([1; 65]))), NotSupported);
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
    let on_mock = on_mock();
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

#[test]
fn overlap_is_as_memmove_where_allowed() -> Result<()> {
    for kind in 0..3 {
        let mut memory = Memory::new(kind, &ramp(12));
        let both = memory.target();
        let up = Strided { dst_offset: 3, ..Strided::new([9]) };
        assert_eq!(refusal(copy(both, both, up)), Overlap);
        copy(both, both, AllowOverlap(up))?;
        let left =
            Params2d { src_pitch: 3, dst_pitch: 3, src_origin: [1, 0], ..Params2d::new(2, 4) };
        copy(both, both, AllowOverlap(left))?;
        let twice = Strided { dst_stride: [0], ..Strided::new([2]) };
        assert_eq!(refusal(copy(both, both, AllowOverlap(twice))), Overlap);

        let mut expected = ramp(12);
        expected.copy_within(0..9, 3);
        expected.chunks_mut(3).for_each(|row| row.copy_within(1.., 0));
        assert_eq!(memory.to_vec(), expected);
    }
    Ok(())
}

#[test]
fn a_plan_may_exchange_halves_or_shift() -> Result<()> {
    let mut buffer = device_ramp(8);
    let both = Target::from(&mut buffer);
    let mut plan = Plan::allowing_overlap()?;
    plan.add_indexed(both, both, Strided::new([2]), &[(0, 2), (2, 0)])?;
    plan.add(both, both, Strided { dst_offset: 5, src_offset: 4, ..Strided::new([3]) })?;
    plan.run()?;
    assert_eq!(buffer.to_vec()?, [2, 3, 0, 1, 4, 4, 5, 6]);
    Ok(())
}

#[test]
fn twelve_shuffled_axes_agree_with_a_loop() -> Result<()> {
    let mut random = Random(12);
    for kinds in 0..9 {
        let order = random.shuffled(12);
        let shape = Strided {
            src_stride: std::array::from_fn(|axis| 1 << order[axis]),
            ..Strided::new([2; 12])
        };
        let expected: Vec<u32> =
            (0..4096).map(|i| (0..12).map(|axis| (i >> axis & 1) << order[axis]).sum()).collect();
        let (mut dst, mut src) =
            (Memory::new(kinds, &[0; 4096]), Memory::new(kinds / 3, &ramp(4096)));
        if kinds % 2 == 0 {
            copy(dst.target(), src.target(), shape)?;
        } else {
            let mut plan = Plan::new()?;
            let at_run_time = DynStrided::new(&shape.extent, &shape.dst_stride, &shape.src_stride);
            plan.add(dst.target(), src.target(), at_run_time)?;
            plan.run()?;
        }
        assert_eq!(dst.to_vec(), expected);
        assert_eq!(shape.layout().bytes, 4 * 4096);
        assert_eq!(refusal(copy(&mut [0; 4095], src.target(), shape)), OutOfBounds);
    }
    copy(&mut [0], &[1], Strided::new([1; 64]))?;
    assert_eq!(refusal(DynStrided::<u8>::new(&[2, 2], &[1, 2], &[1]).validate()), InvalidValue);
    Ok(())
}

#[test]
fn a_cell_is_refilled_and_read_between_runs() -> Result<()> {
    let (mut staging, mut result) = (PinnedBuffer::new(GPU, 4)?, vec![0; 4]);
    let (staging, result) = (SliceCell::new(&mut staging), SliceCell::new(&mut result));
    let mut device = device_ramp(4);
    let device = Target::from(&mut device);
    let (mut upload, mut download) = (Plan::new()?, Plan::new()?);
    upload.add(device, &staging, Whole)?;
    download.add(&result, device, Whole)?;
    let stream = Stream::new(GPU)?;
    for x in 1..4 {
        staging.borrow_mut()?.fill(x);
        upload.run()?;
        stream.scope(|queue| queue.run(&download))?;
        assert_eq!(*result.borrow_mut()?, [x; 4]);

        device.fill(10 * x)?;
        download.run()?;
        assert_eq!(*result.borrow_mut()?, [10 * x; 4]);
    }
    Ok(())
}

#[test]
fn a_cell_is_never_copied_and_borrowed_at_once() -> Result<()> {
    let mut elements = [0; 2];
    let cell = SliceCell::new(&mut elements);
    let (rows, src) = (Indexed::rows(1), device_ramp(2));
    let mut plans = [Plan::new()?, Plan::new()?, Plan::new()?];
    plans[0].add(&cell, &src, Whole)?;
    plans[1].add_indexed(&cell, &src, Strided::new([2]), &[(0, 0)])?;
    plans[2].add_blocks([(&cell, &src)], &rows)?;

    let stream = Stream::new(GPU)?;
    for way in 0..7 {
        for borrowed in [true, false] {
            let loan = borrowed.then(|| cell.borrow_mut().unwrap());
            let outcome = stream.scope(|queue| {
                match way {
                    0 => queue.run(&plans[0]),
                    1 => queue.run(&plans[1]),
                    2 => queue.run(&plans[2]),
                    3 => queue.copy(&cell, &src, Whole),
                    4 => queue.copy(Target::from(&cell), Target::from(&cell), Whole),
                    5 => queue.copy_many([(&cell, &src, Whole)]),
                    _ => queue.copy_indexed([(&cell, &src)], &rows),
                }?;
                assert_eq!(refusal(cell.borrow_mut()), InvalidValue);
                Ok(())
            });
            assert_eq!(outcome.is_err(), borrowed, "{way}");
            assert!(loan.map_or(true, |elements| *elements == [0; 2]));
        }
        cell.borrow_mut()?.fill(0);
    }
    let _loan = cell.borrow_mut()?;
    assert_eq!(refusal(copy(&mut [0; 2], &cell, Whole)), InvalidValue);
    assert_eq!(refusal(plans[0].run()), InvalidValue);
    plans[0].clear();
    plans[0].run()
}

#[test]
fn a_deferred_scope_has_landed_when_it_ends() -> Result<()> {
    const LEN: usize = 1 << 18;
    let (src, mut dst) = (ramp(2 * LEN as u32), vec![0; LEN]);
    let mut middle = DeviceBuffer::new(GPU, LEN)?;
    let (middle, last) = (Target::from(&mut middle), Target::from(&mut dst));
    GPU.prepare()?;
    Stream::new(GPU)?.deferred_scope(|queue| {
        queue.copy(middle, &src, Strided { src_stride: [2], ..Strided::new([LEN]) })?;
        queue.copy(last, middle, Whole)
    })?;
    assert!(dst.iter().eq(src.iter().step_by(2)));
    Ok(())
}

#[test]
fn deferred_copies_keep_their_order() -> Result<()> {
    for len in [4, 1 << 18] {
        let (src, mut last) = (device_ramp(len), DeviceBuffer::new(GPU, len as usize)?);
        let (mut first, mut second) = (vec![0; len as usize], vec![0; len as usize]);
        let (first, second) = (Target::from(&mut first), Target::from(&mut second));
        Stream::new(GPU)?.deferred_scope(|queue| {
            queue.copy(first, &src, Whole)?;
            queue.copy(second, first, Whole)?;
            queue.copy(&mut last, second, Whole)
        })?;
        assert_eq!(last.to_vec()?, ramp(len));
    }
    Ok(())
}

#[test]
fn foreign_memory_and_streams_are_borrowed_and_checked() -> Result<()> {
    let (owner, created) = (device_ramp(4), Stream::new(GPU)?);
    let (address, host) = (owner.as_ptr() as u64, ramp(4));
    for raw in [created.as_raw(), 0, 2] {
        let mut dst = PinnedBuffer::<u32>::new(GPU, 4)?;
        // SAFETY: the owners outlive both, and the memory is of the primary context.
        let (stream, src) =
            unsafe { (Stream::from_raw(raw, GPU), Source::from_device_address(address, 4)) };
        stream.scope(|queue| queue.copy(&mut dst, src, Whole))?;
        assert_eq!(*dst, [0, 1, 2, 3]);
    }
    created.synchronize()?;
    // SAFETY: nothing else uses the memory meanwhile, and the last two copies are refused.
    unsafe {
        Target::<u32>::from_device_address(address + 4, 2).fill(9)?;
        assert_eq!(refusal(Target::<u32>::from_device_address(address, 64).fill(7)), OutOfBounds);
        let not_device = Source::from_device_address(host.as_ptr() as u64, 4);
        assert_eq!(refusal(copy(&mut [0u32; 4], not_device, Whole)), InvalidValue);
    }
    assert_eq!(owner.to_vec()?, [0, 9, 9, 3]);
    Ok(())
}
