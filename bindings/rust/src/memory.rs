//! The two sides of a copy.

use std::{ffi::c_void, marker::PhantomData, mem::size_of};

use crate::sys;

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

/// A buffer with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub(crate) pointer: *mut c_void,
    pub(crate) len: usize,
    pub(crate) memory: sys::pc_memory,
}

/// Memory that copies may read: made from a shared borrow of a slice, array, vector or buffer,
/// or from a [`Target`].
#[derive(Clone, Copy, Debug)]
pub struct Source<'a, T> {
    pub(crate) side: Side,
    borrow: PhantomData<&'a [T]>,
}

/// Memory that copies may write: made from an exclusive borrow of a slice, array, vector or buffer.
///
/// Like a `&Cell`, it is `Copy` and stays on its thread, so one buffer can serve many of a plan's
/// copies, or both sides of one.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a, T> {
    pub(crate) side: Side,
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

    pub(crate) fn new(pointer: *const T, len: usize, memory: sys::pc_memory) -> Self {
        let pointer = pointer.cast_mut().cast();
        Self { side: Side { pointer, len, memory }, borrow: PhantomData }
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

    /// The first element, for kernels and message passing between a plan's runs.
    pub fn as_ptr(self) -> *mut T {
        self.side.pointer.cast()
    }

    pub(crate) fn new(pointer: *mut T, len: usize, memory: sys::pc_memory) -> Self {
        Self { side: Source::new(pointer, len, memory).side, borrow: PhantomData }
    }
}

impl<'a, T: Element> From<Target<'a, T>> for Source<'a, T> {
    fn from(target: Target<'a, T>) -> Self {
        Self { side: target.side, borrow: PhantomData }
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
