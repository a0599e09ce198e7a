//! Gathers and scatters: which blocks go where.

use std::{ffi::c_void, marker::PhantomData, mem::size_of, ptr};

use crate::{
    cell::Lock,
    memory::{signed_bytes, Side},
    sys, Element, Error, Result, Source, Strided, Target,
};

/// An integer, or a reference to one, that numbers a block.
pub trait HostIndex {
    /// Its value, saturated.
    fn to_i64(self) -> i64;
}

macro_rules! host_indices {
    ($($type:ty),+) => {$(
        impl HostIndex for $type {
            fn to_i64(self) -> i64 {
                i128::from(self).try_into().unwrap_or(i64::MAX)
            }
        }
    )+};
}

host_indices!(u8, u16, u32, u64, i8, i16, i32, i64);

impl HostIndex for usize {
    fn to_i64(self) -> i64 {
        (self as u64).to_i64()
    }
}

impl HostIndex for isize {
    fn to_i64(self) -> i64 {
        self as i64
    }
}

impl<I: HostIndex + Copy> HostIndex for &I {
    fn to_i64(self) -> i64 {
        (*self).to_i64()
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for i32 {}
    impl Sealed for i64 {}
}

/// `i32` or `i64`: the integers that a device reads as indices.
pub trait DeviceIndex: Element + sealed::Sealed {}

impl DeviceIndex for i32 {}
impl DeviceIndex for i64 {}

/// How a buffer is divided into blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// How many there are.
    pub count: usize,
    /// The elements from one block to the next.
    pub stride: isize,
}

/// What a negative index means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Negative {
    /// It is out of range.
    #[default]
    OutOfRange,
    /// It is padding: its pair is skipped, and not counted as rejected.
    Skip,
    /// It counts from the end: -1 is the last block.
    Wrap,
}

/// Borrowed integers, with their type erased.
#[derive(Clone, Copy, Debug)]
struct Integers<'a> {
    side: Side,
    size: u32,
    lock: Option<&'a Lock>,
}

impl<'a, I> From<Source<'a, I>> for Integers<'a> {
    fn from(source: Source<'a, I>) -> Self {
        Self { side: source.side, size: size_of::<I>() as u32, lock: source.lock }
    }
}

#[derive(Clone, Debug)]
enum Indices<'a> {
    InOrder,
    Owned(Vec<i64>),
    Borrowed(Integers<'a>),
}

impl<'a> Indices<'a> {
    fn len(&self) -> Option<usize> {
        match self {
            Self::InOrder => None,
            Self::Owned(values) => Some(values.len()),
            Self::Borrowed(values) => Some(values.side.len),
        }
    }

    fn lock(&self) -> Option<&'a Lock> {
        match self {
            Self::Borrowed(values) => values.lock,
            _ => None,
        }
    }

    fn raw<T>(&self, blocks: Blocks) -> sys::pc_indices {
        let (values, value_size, memory) = match self {
            Self::InOrder => (ptr::null(), 0, sys::PC_MEMORY_AUTO),
            Self::Owned(values) => (values.as_ptr().cast(), 8, sys::PC_MEMORY_HOST),
            Self::Borrowed(Integers { side, size, .. }) => {
                (side.pointer.cast_const(), *size, side.memory)
            }
        };
        let (stride, limit) = (signed_bytes::<T>(blocks.stride), blocks.count as u64);
        sys::pc_indices { values, value_size, memory, stride, limit }
    }
}

#[derive(Clone, Copy, Debug)]
enum Division {
    /// Dense rows of this many elements, as many as a buffer holds.
    Rows(usize),
    Given {
        dst: Blocks,
        src: Blocks,
    },
}

/// A gather, a scatter or both, for [`copy_indexed`](crate::copy_indexed): block `src[i]` of each
/// source goes to block `dst[i]` of its destination. A side with no indices uses 0, 1, 2, ...
///
/// Indices on the host are checked before anything is written: one out of range, a destination that
/// repeats, and a block that is both read and written are errors.
///
/// Indices on a device are read when the stream reaches the copy. A pair with one out of range is
/// skipped, and counted in [`rejected`](Self::rejected). If a destination repeats, each of its
/// bytes comes from one of its sources. If a buffer is on both sides, the copy needs
/// [`allow_overlap`](Self::allow_overlap) or [`disjoint`](Self::disjoint).
#[derive(Clone, Debug)]
#[must_use]
pub struct Indexed<'a, T> {
    /// Block 0, without the buffers' sizes and kinds.
    block: sys::pc_memcpynd_params,
    division: Division,
    dst: Indices<'a>,
    src: Indices<'a>,
    negative: Negative,
    disjoint: bool,
    device_count: Option<Integers<'a>>,
    rejected: Option<Integers<'a>>,
    element: PhantomData<T>,
}

/// The arguments of `pc_memcpy_indexed`. They point into the `Indexed` that made them.
pub(crate) struct Call<'a> {
    pub(crate) dsts: Vec<*mut c_void>,
    pub(crate) srcs: Vec<*const c_void>,
    pub(crate) block: sys::pc_memcpynd_params,
    pub(crate) indices: sys::pc_indexed_params,
    pub(crate) locks: Vec<&'a Lock>,
}

impl<'a, T: Element> Indexed<'a, T> {
    /// Blocks that are dense rows of `len` elements, and that fill their buffers.
    pub fn rows(len: usize) -> Self {
        Self::new(Strided::new([len]), Division::Rows(len))
    }

    /// Blocks of any shape of up to 8 axes. `first` describes block 0 of both sides.
    pub fn blocks<const RANK: usize>(first: Strided<T, RANK>, dst: Blocks, src: Blocks) -> Self {
        Self::new(first, Division::Given { dst, src })
    }

    fn new<const RANK: usize>(first: Strided<T, RANK>, division: Division) -> Self {
        Self {
            block: first.params(Side::LONGEST, Side::LONGEST),
            division,
            dst: Indices::InOrder,
            src: Indices::InOrder,
            negative: Negative::default(),
            disjoint: false,
            device_count: None,
            rejected: None,
            element: PhantomData,
        }
    }

    /// The blocks to write. It keeps a copy of the values.
    pub fn dst_indices(self, values: impl IntoIterator<Item = impl HostIndex>) -> Self {
        Self { dst: Indices::Owned(values.into_iter().map(HostIndex::to_i64).collect()), ..self }
    }

    /// The blocks to read. It keeps a copy of the values.
    pub fn src_indices(self, values: impl IntoIterator<Item = impl HostIndex>) -> Self {
        Self { src: Indices::Owned(values.into_iter().map(HostIndex::to_i64).collect()), ..self }
    }

    /// The blocks to write, from borrowed device or host memory.
    pub fn dst_indices_in<I: DeviceIndex>(self, values: impl Into<Source<'a, I>>) -> Self {
        Self { dst: Indices::Borrowed(values.into().into()), ..self }
    }

    /// The blocks to read, from borrowed device or host memory.
    pub fn src_indices_in<I: DeviceIndex>(self, values: impl Into<Source<'a, I>>) -> Self {
        Self { src: Indices::Borrowed(values.into().into()), ..self }
    }

    /// Says what a negative index means.
    pub fn negative(self, negative: Negative) -> Self {
        Self { negative, ..self }
    }

    /// Makes the result as if every block had been read before any was written.
    pub fn allow_overlap(mut self) -> Self {
        self.block.flags |= sys::PC_ALLOW_OVERLAP;
        self
    }

    /// Promises that no block is written twice, or both read and written, and so skips that check.
    /// If one is, its elements get unspecified values.
    pub fn disjoint(self) -> Self {
        Self { disjoint: true, ..self }
    }

    /// Copies only as many pairs as this one integer in device memory says when the stream reaches
    /// the copy. It is clamped to between 0 and the number of indices.
    pub fn device_count<I: DeviceIndex>(self, count: impl Into<Source<'a, I>>) -> Self {
        Self { device_count: Some(count.into().into()), ..self }
    }

    /// Adds 1 to this one counter, in device or pinned memory, for each pair that is skipped for a
    /// device index out of range.
    pub fn rejected(self, counter: impl Into<Target<'a, u64>>) -> Self {
        Self { rejected: Some(Source::from(counter.into()).into()), ..self }
    }

    /// `None` if there is nothing to copy.
    pub(crate) fn call(
        &self,
        buffers: impl IntoIterator<Item = (impl Into<Target<'a, T>>, impl Into<Source<'a, T>>)>,
    ) -> Result<Option<Call<'a>>> {
        let (dsts, srcs): (Vec<_>, Vec<_>) =
            buffers.into_iter().map(|(dst, src)| (Source::from(dst.into()), src.into())).unzip();
        if dsts.is_empty() {
            return Ok(None);
        }
        let (dst, src) = (common_side("destination", &dsts)?, common_side("source", &srcs)?);
        let (dst_blocks, src_blocks) = match self.division {
            Division::Given { dst, src } => (dst, src),
            Division::Rows(0) => return Ok(None),
            Division::Rows(len) => (rows("destination", dst, len)?, rows("source", src, len)?),
        };
        let indices = sys::pc_indexed_params {
            flags: self.flags(),
            dst: self.dst.raw::<T>(dst_blocks),
            src: self.src.raw::<T>(src_blocks),
            count: self.count(dst_blocks, src_blocks)? as u64,
            device_count: single("device_count", self.device_count)?,
            device_count_size: self.device_count.map_or(0, |count| count.size),
            rejected: single("rejected", self.rejected)?.cast(),
            ..Default::default()
        };
        let block = sys::pc_memcpynd_params {
            dst_size: dst.size::<T>(),
            src_size: src.size::<T>(),
            dst_memory: dst.memory,
            src_memory: src.memory,
            ..self.block
        };
        let scalars = [self.device_count, self.rejected].into_iter().flatten();
        let locks = (dsts.iter().chain(&srcs).map(|buffer| buffer.lock))
            .chain([self.dst.lock(), self.src.lock()])
            .chain(scalars.map(|scalar| scalar.lock));
        Ok(Some(Call {
            dsts: dsts.iter().map(|dst| dst.side.pointer).collect(),
            srcs: srcs.iter().map(|src| src.side.pointer.cast_const()).collect(),
            block,
            indices,
            locks: locks.flatten().collect(),
        }))
    }

    fn flags(&self) -> u32 {
        let negative = match self.negative {
            Negative::OutOfRange => 0,
            Negative::Skip => sys::PC_INDEX_SKIP_NEGATIVE,
            Negative::Wrap => sys::PC_INDEX_WRAP_NEGATIVE,
        };
        negative | if self.disjoint { sys::PC_INDEX_DISJOINT } else { 0 }
    }

    fn count(&self, dst: Blocks, src: Blocks) -> Result<usize> {
        let (to, from, unit) = match (self.dst.len(), self.src.len()) {
            (Some(count), None) | (None, Some(count)) => return Ok(count),
            (Some(to), Some(from)) => (to, from, "indices"),
            (None, None) => (dst.count, src.count, "blocks"),
        };
        if to != from {
            let message = format!("the destination has {to} {unit}, but the source has {from}");
            return Err(Error::invalid(message));
        }
        Ok(to)
    }
}

/// The length and kind of memory that all the buffers of one side share.
fn common_side<T>(name: &str, buffers: &[Source<'_, T>]) -> Result<Side> {
    let mut common = buffers[0].side;
    for (number, Source { side, .. }) in buffers.iter().enumerate() {
        if side.len != common.len {
            return Err(Error::invalid(format!(
                "{name} {number} has {} elements, but {name} 0 has {}",
                side.len, common.len
            )));
        }
        if side.memory != common.memory {
            common.memory = sys::PC_MEMORY_AUTO;
        }
    }
    Ok(common)
}

fn rows(name: &str, side: Side, len: usize) -> Result<Blocks> {
    if side.len % len != 0 {
        let message = format!("the {name}'s {} elements are not whole rows of {len}", side.len);
        return Err(Error::invalid(message));
    }
    Ok(Blocks { count: side.len / len, stride: len.try_into().unwrap_or(isize::MAX) })
}

/// The address of an optional argument that is one integer, or null.
fn single(name: &str, value: Option<Integers<'_>>) -> Result<*mut c_void> {
    match value.map(|value| value.side) {
        None => Ok(ptr::null_mut()),
        Some(Side { pointer, len: 1, .. }) => Ok(pointer),
        Some(Side { len, .. }) => Err(Error::invalid(format!("{name} has {len} elements, not 1"))),
    }
}
