//! Which elements a copy moves.

use std::{fmt, marker::PhantomData, ops::Range};

use crate::{
    error::text,
    memory::{bytes, signed_bytes, Side},
    raw::{Axes, Raw},
    sys, Element, Error, Result,
};

/// The fields that the library's three parameter structs share.
macro_rules! common {
    ($params:ident, $dst:ident, $src:ident) => {
        sys::$params {
            flags: sys::PC_ALLOW_EMPTY,
            element_size: bytes::<T>(1),
            src_size: $src.size::<T>(),
            dst_size: $dst.size::<T>(),
            src_memory: $src.memory,
            dst_memory: $dst.memory,
            ..Default::default()
        }
    };
}

pub trait Sealed<T> {
    fn raw(&self, dst: Side, src: Side) -> Result<Raw>;
}

/// [`Whole`], [`Params2d`], [`Params3d`], [`Strided`], [`DynStrided`], or one of them in
/// [`AllowOverlap`].
pub trait Shape<T>: Sealed<T> {}

impl<T, S: Sealed<T>> Shape<T> for S {}

/// Every element, between two buffers of equal length.
#[derive(Clone, Copy, Debug)]
pub struct Whole;

impl<T: Element> Sealed<T> for Whole {
    fn raw(&self, dst: Side, src: Side) -> Result<Raw> {
        if dst.len != src.len {
            return Err(Error::invalid(format!(
                "the destination has {} elements, but the source has {}",
                dst.len, src.len
            )));
        }
        Strided::<T, 1>::new([src.len]).raw(dst, src)
    }
}

/// A shape whose sides may overlap. The result is as if every source element had been read before
/// any was written, as in `memmove`. Writing an element twice is still refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllowOverlap<S>(pub S);

impl<T, S: Shape<T>> Sealed<T> for AllowOverlap<S> {
    fn raw(&self, dst: Side, src: Side) -> Result<Raw> {
        let mut raw = self.0.raw(dst, src)?;
        *raw.flags() |= sys::PC_ALLOW_OVERLAP;
        Ok(raw)
    }
}

/// A rectangle between two pitched buffers. Every field counts elements or rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Params2d<T> {
    /// Width and height.
    pub extent: [usize; 2],
    /// From one source row to the next.
    pub src_pitch: usize,
    /// From one destination row to the next.
    pub dst_pitch: usize,
    /// The x and y of the first element read.
    pub src_origin: [usize; 2],
    /// The x and y of the first element written.
    pub dst_origin: [usize; 2],
    /// Gives the size of an element.
    pub element: PhantomData<T>,
}

impl<T: Element> Params2d<T> {
    /// A rectangle that is dense on both sides.
    pub fn new(width: usize, height: usize) -> Self {
        Self {
            extent: [width, height],
            src_pitch: width,
            dst_pitch: width,
            src_origin: [0; 2],
            dst_origin: [0; 2],
            element: PhantomData,
        }
    }

    fn params(&self, dst: Side, src: Side) -> sys::pc_memcpy2d_params {
        let [width, height] = wide(self.extent);
        let [src_x, src_y] = wide(self.src_origin);
        let [dst_x, dst_y] = wide(self.dst_origin);
        sys::pc_memcpy2d_params {
            width,
            height,
            src_x,
            src_y,
            dst_x,
            dst_y,
            src_pitch: bytes::<T>(self.src_pitch),
            dst_pitch: bytes::<T>(self.dst_pitch),
            ..common!(pc_memcpy2d_params, dst, src)
        }
    }

    fn lower(&self, dst: Side, src: Side) -> Result<Raw> {
        Ok(Raw::Planar(self.params(dst, src)))
    }
}

/// A box between two pitched buffers. Every field counts elements, rows or slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Params3d<T> {
    /// Width, height and depth.
    pub extent: [usize; 3],
    /// From one source row to the next.
    pub src_pitch: usize,
    /// From one destination row to the next.
    pub dst_pitch: usize,
    /// The rows in a whole source slice.
    pub src_height: usize,
    /// The rows in a whole destination slice.
    pub dst_height: usize,
    /// The x, y and z of the first element read.
    pub src_origin: [usize; 3],
    /// The x, y and z of the first element written.
    pub dst_origin: [usize; 3],
    /// Gives the size of an element.
    pub element: PhantomData<T>,
}

impl<T: Element> Params3d<T> {
    /// A box that is dense on both sides.
    pub fn new(width: usize, height: usize, depth: usize) -> Self {
        Self {
            extent: [width, height, depth],
            src_pitch: width,
            dst_pitch: width,
            src_height: height,
            dst_height: height,
            src_origin: [0; 3],
            dst_origin: [0; 3],
            element: PhantomData,
        }
    }

    fn params(&self, dst: Side, src: Side) -> sys::pc_memcpy3d_params {
        let [width, height, depth] = wide(self.extent);
        let [src_x, src_y, src_z] = wide(self.src_origin);
        let [dst_x, dst_y, dst_z] = wide(self.dst_origin);
        sys::pc_memcpy3d_params {
            width,
            height,
            depth,
            src_x,
            src_y,
            src_z,
            dst_x,
            dst_y,
            dst_z,
            src_pitch: bytes::<T>(self.src_pitch),
            dst_pitch: bytes::<T>(self.dst_pitch),
            src_height: self.src_height as u64,
            dst_height: self.dst_height as u64,
            ..common!(pc_memcpy3d_params, dst, src)
        }
    }

    fn lower(&self, dst: Side, src: Side) -> Result<Raw> {
        Ok(Raw::Solid(self.params(dst, src)))
    }
}

/// A view of up to 64 axes, for flips, transposes and fills. Every field counts elements.
///
/// Element `(i, j, ...)` lies at `offset + i * stride[0] + j * stride[1] + ...`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strided<T, const RANK: usize> {
    /// The length of each axis.
    pub extent: [usize; RANK],
    /// The source's step along each axis. A negative one flips.
    pub src_stride: [isize; RANK],
    /// The destination's step along each axis.
    pub dst_stride: [isize; RANK],
    /// Where element `(0, 0, ...)` is read.
    pub src_offset: usize,
    /// Where element `(0, 0, ...)` is written.
    pub dst_offset: usize,
    /// Lets a zero source stride repeat its element.
    pub broadcast: bool,
    /// Gives the size of an element.
    pub element: PhantomData<T>,
}

impl<T: Element, const RANK: usize> Strided<T, RANK> {
    /// A view that is dense on both sides, with the first axis fastest.
    pub fn new(extent: [usize; RANK]) -> Self {
        let mut next = 1isize;
        let dense = extent.map(|length| {
            let stride = next;
            next = next.saturating_mul(length.try_into().unwrap_or(isize::MAX));
            stride
        });
        Self {
            extent,
            src_stride: dense,
            dst_stride: dense,
            src_offset: 0,
            dst_offset: 0,
            broadcast: false,
            element: PhantomData,
        }
    }

    /// With more than 8 axes, the library refuses the result.
    pub(crate) fn params(&self, dst: Side, src: Side) -> sys::pc_memcpynd_params {
        self.borrowed().params(dst, src)
    }

    fn lower(&self, dst: Side, src: Side) -> Result<Raw> {
        self.borrowed().lower(dst, src)
    }

    fn borrowed(&self) -> DynStrided<'_, T> {
        DynStrided {
            src_offset: self.src_offset,
            dst_offset: self.dst_offset,
            broadcast: self.broadcast,
            ..DynStrided::new(&self.extent, &self.dst_stride, &self.src_stride)
        }
    }
}

/// As [`Strided`], for a rank that is not known until the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynStrided<'a, T> {
    /// The length of each axis.
    pub extent: &'a [usize],
    /// The source's step along each axis. A negative one flips.
    pub src_stride: &'a [isize],
    /// The destination's step along each axis.
    pub dst_stride: &'a [isize],
    /// Where element `(0, 0, ...)` is read.
    pub src_offset: usize,
    /// Where element `(0, 0, ...)` is written.
    pub dst_offset: usize,
    /// Lets a zero source stride repeat its element.
    pub broadcast: bool,
    /// Gives the size of an element.
    pub element: PhantomData<T>,
}

impl<'a, T: Element> DynStrided<'a, T> {
    /// A view that starts at the first element of both sides.
    pub fn new(extent: &'a [usize], dst_stride: &'a [isize], src_stride: &'a [isize]) -> Self {
        Self {
            extent,
            src_stride,
            dst_stride,
            src_offset: 0,
            dst_offset: 0,
            broadcast: false,
            element: PhantomData,
        }
    }

    fn params(&self, dst: Side, src: Side) -> sys::pc_memcpynd_params {
        let mut raw = sys::pc_memcpynd_params {
            rank: self.extent.len() as u64,
            src_offset: bytes::<T>(self.src_offset),
            dst_offset: bytes::<T>(self.dst_offset),
            ..common!(pc_memcpynd_params, dst, src)
        };
        if self.broadcast {
            raw.flags |= sys::PC_ALLOW_BROADCAST;
        }
        for axis in 0..self.extent.len().min(sys::PC_MAX_RANK) {
            raw.extent[axis] = self.extent[axis] as u64;
            raw.src_stride[axis] = signed_bytes::<T>(self.src_stride[axis]);
            raw.dst_stride[axis] = signed_bytes::<T>(self.dst_stride[axis]);
        }
        raw
    }

    fn lower(&self, dst: Side, src: Side) -> Result<Raw> {
        let (rank, to, from) = (self.extent.len(), self.dst_stride.len(), self.src_stride.len());
        if to != rank || from != rank {
            return Err(Error::invalid(format!(
                "{rank} extents have {to} destination strides and {from} source strides"
            )));
        }
        let params = self.params(dst, src);
        if rank <= sys::PC_MAX_RANK {
            return Ok(Raw::Strided(params));
        }
        let in_bytes = |strides: &[isize]| strides.iter().copied().map(signed_bytes::<T>).collect();
        let axes = Axes {
            extent: self.extent.iter().map(|&length| length as u64).collect(),
            src_stride: in_bytes(self.src_stride),
            dst_stride: in_bytes(self.dst_stride),
        };
        Ok(Raw::HighRank(params, axes))
    }
}

fn wide<const N: usize>(values: [usize; N]) -> [u64; N] {
    values.map(|value| value as u64)
}

/// What a shape comes to in bytes. Figures saturate, and an empty region gives zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// How many are copied.
    pub bytes: u64,
    /// The range, from the source's start, that holds every byte read.
    pub src_bytes: Range<i64>,
    /// The range, from the destination's start, that holds every byte written.
    pub dst_bytes: Range<i64>,
    /// From one source slice to the next in 3D; otherwise 0.
    pub src_slice_stride: u64,
    /// From one destination slice to the next in 3D; otherwise 0.
    pub dst_slice_stride: u64,
}

impl From<sys::pc_layout> for Layout {
    fn from(raw: sys::pc_layout) -> Self {
        Self {
            bytes: raw.bytes,
            src_bytes: raw.src_begin..raw.src_end,
            dst_bytes: raw.dst_begin..raw.dst_end,
            src_slice_stride: raw.src_slice_stride,
            dst_slice_stride: raw.dst_slice_stride,
        }
    }
}

macro_rules! shape {
    ($shape:ty $(, const $rank:ident)?) => {
        impl<T: Element $(, const $rank: usize)?> $shape {
            /// Makes the checks that need no buffer and no driver.
            pub fn validate(&self) -> Result<()> {
                self.measure().1
            }

            /// Measures the shape in bytes, even if it is not valid.
            pub fn layout(&self) -> Layout {
                self.measure().0.into()
            }

            fn measure(&self) -> (sys::pc_layout, Result<()>) {
                match self.lower(Side::LONGEST, Side::LONGEST) {
                    Ok(raw) => raw.measure(),
                    Err(error) => (sys::pc_layout::default(), Err(error)),
                }
            }
        }

        impl<T: Element $(, const $rank: usize)?> Sealed<T> for $shape {
            fn raw(&self, dst: Side, src: Side) -> Result<Raw> {
                self.lower(dst, src)
            }
        }

        /// The library's own summary, in bytes.
        impl<T: Element $(, const $rank: usize)?> fmt::Display for $shape {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&text(&self.measure().0.text))
            }
        }
    };
}

shape!(Params2d<T>);
shape!(Params3d<T>);
shape!(Strided<T, RANK>, const RANK);
shape!(DynStrided<'_, T>);
