//! The two sides of a copy.

use std::{ffi::c_void, marker::PhantomData, mem::size_of};

use crate::{cell::Lock, sys, Result, Strided};

/// A type that can be copied as bytes.
///
/// # Safety
///
/// Every pattern of bytes must be a valid value, and the type must have no padding.
pub unsafe trait Element: Copy + Send + Sync + 'static {}

macro_rules! elements {
    ($($type:ty),+) => {$(
        // SAFETY: any bits are a number.
        unsafe impl Element for $type {}
    )+};
}

elements!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);

// SAFETY: an array adds no padding to its elements.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

/// It saturates, to a value that the library refuses as an overflow.
pub(crate) fn bytes<T>(elements: usize) -> u64 {
    elements.saturating_mul(size_of::<T>()) as u64
}

/// As [`bytes`], for a stride.
pub(crate) fn signed_bytes<T>(elements: isize) -> i64 {
    elements.saturating_mul(size_of::<T>() as isize) as i64
}

/// A buffer with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub(crate) pointer: *mut c_void,
    pub(crate) len: usize,
    pub(crate) memory: sys::pc_memory,
}

impl Side {
    /// Stands in for a buffer when a shape is checked alone.
    pub(crate) const LONGEST: Self =
        Self { pointer: std::ptr::null_mut(), len: usize::MAX, memory: sys::PC_MEMORY_AUTO };

    /// In bytes. Never `PC_SIZE_UNKNOWN`, which would switch the library's bounds check off.
    pub(crate) fn size<T>(self) -> u64 {
        bytes::<T>(self.len).min(i64::MAX as u64)
    }
}

/// Memory that copies may read: made from a shared borrow of a slice, array, vector or buffer,
/// or from a [`Target`].
#[derive(Clone, Copy, Debug)]
pub struct Source<'a, T> {
    pub(crate) side: Side,
    /// Set if the memory is a `SliceCell`'s.
    pub(crate) lock: Option<&'a Lock>,
    borrow: PhantomData<&'a [T]>,
}

/// Memory that copies may write: made from an exclusive borrow of a slice, array, vector or buffer.
///
/// Like a `&Cell`, it is `Copy` and stays on its thread, so one buffer can serve many of a plan's
/// copies, or both sides of one.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a, T> {
    pub(crate) side: Side,
    /// Set if the memory is a `SliceCell`'s.
    pub(crate) lock: Option<&'a Lock>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T: Element> Source<'_, T> {
    /// Takes host or device memory from elsewhere.
    ///
    /// # Safety
    ///
    /// For the lifetime chosen, `len` elements from `pointer` must stay readable, and no reference
    /// or other thread may write them.
    pub unsafe fn from_raw_parts(pointer: *const T, len: usize) -> Self {
        Self::new(pointer, len, sys::PC_MEMORY_AUTO)
    }

    /// Takes device memory by the address that the driver gave it, a `CUdeviceptr`. A copy refuses
    /// it if it is not device memory, or if it leaves its allocation.
    ///
    /// # Safety
    ///
    /// As for [`from_raw_parts`](Self::from_raw_parts). Work that writes the memory must have
    /// ended, or be ordered before the copy on the copy's stream.
    pub unsafe fn from_device_address(address: u64, len: usize) -> Self {
        Self::new(address as *const T, len, sys::PC_MEMORY_DEVICE)
    }

    pub(crate) fn new(pointer: *const T, len: usize, memory: sys::pc_memory) -> Self {
        let pointer = pointer.cast_mut().cast();
        Self { side: Side { pointer, len, memory }, lock: None, borrow: PhantomData }
    }
}

impl<T: Element> Target<'_, T> {
    /// Takes host or device memory from elsewhere.
    ///
    /// # Safety
    ///
    /// For the lifetime chosen, `len` elements from `pointer` must stay readable and writable, and
    /// no reference or other thread may touch them.
    pub unsafe fn from_raw_parts(pointer: *mut T, len: usize) -> Self {
        Self::new(pointer, len, sys::PC_MEMORY_AUTO)
    }

    /// Takes device memory by the address that the driver gave it, a `CUdeviceptr`. A copy refuses
    /// it if it is not device memory, or if it leaves its allocation.
    ///
    /// # Safety
    ///
    /// As for [`from_raw_parts`](Self::from_raw_parts). Work that uses the memory must have ended,
    /// or be ordered before the copy on the copy's stream.
    pub unsafe fn from_device_address(address: u64, len: usize) -> Self {
        Self::new(address as *mut T, len, sys::PC_MEMORY_DEVICE)
    }

    /// Sets every element, with a blocking copy.
    pub fn fill(self, value: T) -> Result<()> {
        let repeat = Strided { src_stride: [0], broadcast: true, ..Strided::new([self.side.len]) };
        crate::copy(self, &[value], repeat)
    }

    /// The first element, for kernels and message passing between a plan's runs.
    pub fn as_ptr(self) -> *mut T {
        self.side.pointer.cast()
    }

    pub(crate) fn new(pointer: *mut T, len: usize, memory: sys::pc_memory) -> Self {
        Self { side: Source::new(pointer, len, memory).side, lock: None, borrow: PhantomData }
    }
}

impl<'a, T: Element> From<Target<'a, T>> for Source<'a, T> {
    fn from(target: Target<'a, T>) -> Self {
        Self { side: target.side, lock: target.lock, borrow: PhantomData }
    }
}

macro_rules! host_memory {
    ($($type:ty $(where $n:ident)?),+) => {$(
        impl<'a, T: Element $(, const $n: usize)?> From<&'a $type> for Source<'a, T> {
            fn from(elements: &'a $type) -> Self {
                Self::new(elements.as_ptr(), elements.len(), sys::PC_MEMORY_HOST)
            }
        }

        impl<'a, T: Element $(, const $n: usize)?> From<&'a mut $type> for Target<'a, T> {
            fn from(elements: &'a mut $type) -> Self {
                let len = elements.len();
                Self::new(elements.as_mut_ptr(), len, sys::PC_MEMORY_HOST)
            }
        }
    )+};
}

host_memory!([T], [T; N] where N, Vec<T>, crate::PinnedBuffer<T>);
