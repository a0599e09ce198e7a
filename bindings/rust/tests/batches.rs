//! Lists and indexed copies against plain loops, for every pair of kinds of memory.

mod support;

use pitchcopy::{ErrorKind::*, *};
use support::*;

#[test]
fn lists_agree_with_loops() -> Result<()> {
    let mut random = Random(1);
    let stream = Stream::new(GPU)?;
    for case in 0..36 {
        let sizes: Vec<_> =
            (0..random.below(7)).map(|_| (random.below(9), 1 + random.below(4))).collect();
        let values: Vec<_> = sizes.iter().map(|&(w, h)| random.values((w + 1) * h)).collect();
        let mut srcs: Vec<_> = values.iter().map(|v| Memory::new(case, v)).collect();
        let mut dsts: Vec<_> =
            sizes.iter().map(|&(w, h)| Memory::new(case / 3, &vec![0; w * h])).collect();
        let copies = dsts.iter_mut().zip(&mut srcs).zip(&sizes);
        let copies = copies.map(|((dst, src), &size)| (dst.target(), src.target(), size));
        if case / 9 % 2 == 0 {
            let crop = |(w, h)| Strided { src_stride: [1, w as isize + 1], ..Strided::new([w, h]) };
            stream.scope(|queue| queue.copy_many(copies.map(|(d, s, size)| (d, s, crop(size)))))?;
        } else {
            let crop = |(w, h)| Params2d { src_pitch: w + 1, ..Params2d::new(w, h) };
            copy_many(copies.map(|(d, s, size)| (d, s, crop(size))))?;
        }
        for ((dst, values), &(w, _)) in dsts.iter().zip(&values).zip(&sizes) {
            let expected: Vec<_> =
                values.chunks(w + 1).flat_map(|row| &row[..w]).copied().collect();
            assert_eq!(dst.to_vec(), expected, "case {case}");
        }
    }
    Ok(())
}

#[test]
fn a_list_names_the_copy_at_fault_and_writes_nothing() {
    let (mut a, mut b, src) = (vec![9; 4], vec![9; 3], device_ramp(4));
    let fault = |result: Result<()>| result.map_err(|error| (error.kind, error.index));
    let unequal = copy_many([(&mut a, &src, Whole), (&mut b, &src, Whole)]);
    assert!(unequal.clone().unwrap_err().to_string().starts_with("copy 1: "));
    assert_eq!(fault(unequal), Err((InvalidValue, Some(1))));
    let (line, square) = (Strided::new([4]), Params2d::new(2, 2));
    let short = Err((OutOfBounds, Some(1)));
    assert_eq!(fault(copy_many([(&mut a, &src, line), (&mut b, &src, line)])), short);
    assert_eq!(fault(copy_many([(&mut a, &src, square), (&mut b, &src, square)])), short);
    assert_eq!((a, b), (vec![9; 4], vec![9; 3]));
}

#[test]
fn a_list_may_exchange_two_buffers() -> Result<()> {
    let (mut first, mut second) = (device_ramp(2), DeviceBuffer::from_slice(GPU, &[7, 8])?);
    let (a, b) = (Target::from(&mut first), Target::from(&mut second));
    assert_eq!(refusal(copy_many([(a, b, Whole), (b, a, Whole)])), Overlap);
    copy_many([(a, b, AllowOverlap(Whole)), (b, a, AllowOverlap(Whole))])?;
    assert_eq!([first.to_vec()?, second.to_vec()?], [[7, 8], [0, 1]]);
    Ok(())
}

/// Indices are in a vector, or on the device as `I`. Only those on the device go out of range.
fn indexed_copies_agree_with_loops<I: DeviceIndex + From<i32>>(on_device: bool) -> Result<()> {
    let mut random = Random(2);
    let stream = Stream::new(GPU)?;
    for case in 0..81 {
        let (layers, row) = (1 + random.below(3), 1 + random.below(5));
        let (dst_rows, src_rows) = (1 + random.below(9), 1 + random.below(9));
        let negative = [Negative::OutOfRange, Negative::Skip, Negative::Wrap][case / 9 % 3];
        let mut to: Vec<_> = random.shuffled(dst_rows).into_iter().map(|i| i as i32).collect();
        to.truncate(random.below(dst_rows + 1));
        let mut from: Vec<_> = to.iter().map(|_| random.below(src_rows) as i32).collect();
        let (mut pairs, mut rejections) = (vec![], 0);
        for (&to, from) in to.iter().zip(&mut from) {
            let block = *from as usize;
            match (random.below(4), negative) {
                (0, Negative::Skip) => *from = -1,
                (0, Negative::Wrap) => {
                    *from -= src_rows as i32;
                    pairs.push((to as usize, block));
                }
                (1, _) if on_device => {
                    *from = [src_rows as i32, i32::MAX][random.below(2)];
                    rejections += 1;
                }
                _ => pairs.push((to as usize, block)),
            }
        }

        let before: Vec<_> = (0..layers).map(|_| random.values(dst_rows * row)).collect();
        let values: Vec<_> = (0..layers).map(|_| random.values(src_rows * row)).collect();
        let mut dsts: Vec<_> = before.iter().map(|v| Memory::new(case, v)).collect();
        let mut srcs: Vec<_> = values.iter().map(|v| Memory::new(case / 3, v)).collect();
        let upload = |v: &[i32]| {
            DeviceBuffer::from_slice(GPU, &v.iter().map(|&i| I::from(i)).collect::<Vec<_>>())
        };
        let (device_to, device_from) = (upload(&to)?, upload(&from)?);
        let mut rejected = DeviceBuffer::from_slice(GPU, &[0])?;
        let indexed = Indexed::rows(row).negative(negative);
        let indexed = if on_device {
            indexed.dst_indices_in(&device_to).src_indices_in(&device_from).rejected(&mut rejected)
        } else {
            indexed.dst_indices(&to).src_indices(&from)
        };
        let buffers = dsts.iter_mut().zip(&mut srcs).map(|(dst, src)| (dst.target(), src.target()));
        match case / 27 {
            0 => copy_indexed(buffers, &indexed)?,
            1 => stream.scope(|queue| queue.copy_indexed(buffers, &indexed))?,
            _ => {
                let mut plan = Plan::new()?;
                plan.add_blocks(buffers, &indexed)?;
                drop(indexed);
                plan.run()?;
            }
        }

        assert_eq!(rejected.to_vec()?, [rejections], "case {case}");
        for ((dst, mut expected), values) in dsts.iter().zip(before).zip(&values) {
            for &(to, from) in &pairs {
                expected[to * row..][..row].copy_from_slice(&values[from * row..][..row]);
            }
            assert_eq!(dst.to_vec(), expected, "case {case}");
        }
    }
    Ok(())
}

#[test]
fn host_indices_agree_with_loops() -> Result<()> {
    indexed_copies_agree_with_loops::<i32>(false)
}

#[test]
fn device_indices_agree_with_loops() -> Result<()> {
    indexed_copies_agree_with_loops::<i32>(true)?;
    indexed_copies_agree_with_loops::<i64>(true)
}

#[test]
fn device_indices_and_their_count_are_read_at_each_run() -> Result<()> {
    let (src, mut dst) = (device_ramp(8), device_ramp(3));
    let (mut picks, mut count) =
        (DeviceBuffer::<i64>::new(GPU, 3)?, DeviceBuffer::<i32>::new(GPU, 1)?);
    let (dst, picks, count) =
        (Target::from(&mut dst), Target::from(&mut picks), Target::from(&mut count));
    let mut plan = Plan::new()?;
    plan.add_blocks([(dst, &src)], &Indexed::rows(1).src_indices_in(picks).device_count(count))?;
    for (values, pairs, expected) in [([7, 6, 5], 3, [7, 6, 5]), ([1, 3, 0], 2, [1, 3, 5])] {
        copy(picks, &values, Whole)?;
        count.fill(pairs)?;
        plan.run()?;
        let mut seen = [0; 3];
        copy(&mut seen, dst, Whole)?;
        assert_eq!(seen, expected);
    }
    Ok(())
}

#[test]
fn blocks_may_be_strided() -> Result<()> {
    let mut rows = [0; 6];
    let column = Strided { src_stride: [4], ..Strided::new([3]) };
    let indexed =
        Indexed::blocks(column, Blocks { count: 2, stride: 3 }, Blocks { count: 4, stride: 1 });
    copy_indexed([(&mut rows, &device_ramp(12))], &indexed.src_indices([3usize, 1]))?;
    assert_eq!(rows, [3, 7, 11, 1, 5, 9]);
    Ok(())
}

#[test]
fn blocks_move_within_one_buffer() -> Result<()> {
    let mut cache = device_ramp(6);
    let both = Target::from(&mut cache);
    let shift = Indexed::rows(2).dst_indices(1..3).src_indices(0..2);
    assert_eq!(refusal(copy_indexed([(both, both)], &shift)), Overlap);
    copy_indexed([(both, both)], &shift.allow_overlap())?;

    let last = DeviceBuffer::from_slice(GPU, &[2])?;
    let to_front = Indexed::rows(2).src_indices_in::<i32>(&last);
    assert_eq!(refusal(copy_indexed([(both, both)], &to_front)), Overlap);
    copy_indexed([(both, both)], &to_front.disjoint())?;
    assert_eq!(cache.to_vec()?, [2, 3, 0, 1, 2, 3]);
    Ok(())
}

#[test]
fn bad_indexed_copies_name_the_cause_and_write_nothing() {
    let (mut dst, mut other, src) = (vec![9; 4], vec![9; 6], device_ramp(6));
    let rows = || Indexed::rows(2);
    let too_many = Blocks { count: 3, stride: 2 };
    for (indexed, kind, index, cause) in [
        (rows().src_indices([0, 3]), OutOfBounds, Some(1), "3"),
        (rows().src_indices([-1]), OutOfBounds, Some(0), "-1"),
        (rows().src_indices([u64::MAX]).negative(Negative::Wrap), OutOfBounds, Some(0), ""),
        (rows().dst_indices([1, 1]), Overlap, Some(1), ""),
        (rows().dst_indices([0]).src_indices([0, 1]), InvalidValue, None, "has 1 indices"),
        (rows(), InvalidValue, None, "has 2 blocks"),
        (Indexed::rows(3).src_indices([0]), InvalidValue, None, "not whole rows of 3"),
        (rows().src_indices([0]).device_count(&[1, 1]), InvalidValue, None, "device_count has 2"),
    ] {
        let error = copy_indexed([(&mut dst, &src)], &indexed).unwrap_err();
        assert_eq!((error.kind, error.index), (kind, index), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    let past_the_end = Indexed::blocks(Strided::new([2]), too_many, too_many).src_indices([0]);
    assert_eq!(refusal(copy_indexed([(&mut dst, &src)], &past_the_end)), OutOfBounds);
    let error = copy_indexed([(&mut dst, &src), (&mut other, &src)], &rows()).unwrap_err();
    assert!(error.to_string().contains("destination 1 has 6 elements"), "{error}");
    assert_eq!((dst, other), (vec![9; 4], vec![9; 6]));
}

#[test]
fn empty_indexed_copies_do_nothing() -> Result<()> {
    let (mut dst, src) = ([9; 2], device_ramp(0));
    copy_indexed([(&mut dst, &src)], &Indexed::rows(2).src_indices(0..0))?;
    copy_indexed([(&mut dst, &src)], &Indexed::rows(0).src_indices([0]))?;
    copy_indexed(Vec::<(Target<u32>, Source<u32>)>::new(), &Indexed::rows(2))?;
    assert_eq!(dst, [9; 2]);
    Ok(())
}
