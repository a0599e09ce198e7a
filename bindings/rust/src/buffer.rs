//! Memory that the library allocates.

use std::{
    mem::{align_of, size_of},
    ops::{Deref, DerefMut},
    ptr::{self, NonNull},
    slice,
};

use crate::{
    error::check, memory::bytes, sys, Device, Element, Error, Result, Source, Target, Whole,
};

#[derive(Debug)]
struct Allocation<T> {
    pointer: *mut T,
    len: usize,
}

// SAFETY: it owns its elements as a `Box` does, and any thread may free them.
unsafe impl<T: Send> Send for Allocation<T> {}
// SAFETY: a shared borrow only reads.
unsafe impl<T: Sync> Sync for Allocation<T> {}

impl<T> Allocation<T> {
    /// Also returns the pitch, in elements.
    fn new(
        device: Device,
        memory: sys::pc_memory,
        width: usize,
        rows: usize,
        padded: bool,
    ) -> Result<(Self, usize)> {
        if width == 0 || rows == 0 {
            let pointer = NonNull::dangling().as_ptr();
            return Ok((Self { pointer, len: 0 }, width));
        }
        let row_bytes = bytes::<T>(width);
        let (mut pointer, mut pitch) = (ptr::null_mut(), row_bytes);
        let pitch_out = if padded { &mut pitch } else { ptr::null_mut() };
        // SAFETY: the outputs are locals.
        check(|error| unsafe {
            sys::pc_alloc(&mut pointer, pitch_out, row_bytes, rows as u64, memory, device.0, error)
        })?;
        // Rounding down keeps the rows inside the allocation, and still at least `width` apart.
        let pitch = pitch as usize / size_of::<T>();
        Ok((Self { pointer: pointer.cast(), len: pitch * rows }, pitch))
    }
}

impl<T> Drop for Allocation<T> {
    fn drop(&mut self) {
        if self.len != 0 {
            // SAFETY: it came from `pc_alloc`, and no borrow of it is left.
            unsafe { sys::pc_free(self.pointer.cast(), ptr::null_mut()) };
        }
    }
}

/// Elements in a device's memory. Dropping it waits for the device's queued work.
#[derive(Debug)]
pub struct DeviceBuffer<T>(Allocation<T>);

impl<T: Element> DeviceBuffer<T> {
    /// Allocates `len` elements of unspecified value.
    pub fn new(device: Device, len: usize) -> Result<Self> {
        Ok(Self(Allocation::new(device, sys::PC_MEMORY_DEVICE, len, 1, false)?.0))
    }

    /// Allocates `rows` padded rows of unspecified value, and returns their pitch in elements too.
    pub fn pitched(device: Device, width: usize, rows: usize) -> Result<(Self, usize)> {
        let (allocation, pitch) =
            Allocation::new(device, sys::PC_MEMORY_DEVICE, width, rows, true)?;
        Ok((Self(allocation), pitch))
    }

    /// Allocates a copy of `elements`.
    pub fn from_slice(device: Device, elements: &[T]) -> Result<Self> {
        let mut buffer = Self::new(device, elements.len())?;
        crate::copy(&mut buffer, elements, Whole)?;
        Ok(buffer)
    }

    /// Copies all elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: any bytes are an `Element`.
        let mut elements = vec![unsafe { std::mem::zeroed() }; self.len()];
        crate::copy(&mut elements, self, Whole)?;
        Ok(elements)
    }

    /// The number of elements, padding included.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device address, which the CPU cannot follow.
    pub fn as_ptr(&self) -> *mut T {
        self.0.pointer
    }
}

impl<'a, T: Element> From<&'a DeviceBuffer<T>> for Source<'a, T> {
    fn from(buffer: &'a DeviceBuffer<T>) -> Self {
        Self::new(buffer.as_ptr(), buffer.len(), sys::PC_MEMORY_DEVICE)
    }
}

impl<'a, T: Element> From<&'a mut DeviceBuffer<T>> for Target<'a, T> {
    fn from(buffer: &'a mut DeviceBuffer<T>) -> Self {
        Self::new(buffer.as_ptr(), buffer.len(), sys::PC_MEMORY_DEVICE)
    }
}

/// A slice of page-locked host memory, which queued copies use without waiting.
#[derive(Debug)]
pub struct PinnedBuffer<T>(Allocation<T>);

impl<T: Element> PinnedBuffer<T> {
    /// Allocates `len` zeroed elements through the driver of `device`.
    pub fn new(device: Device, len: usize) -> Result<Self> {
        let (allocation, _) = Allocation::<T>::new(device, sys::PC_MEMORY_HOST, len, 1, false)?;
        if allocation.pointer as usize % align_of::<T>() != 0 {
            return Err(Error::invalid(format!(
                "pinned memory at {:p} lacks the element's alignment of {}",
                allocation.pointer,
                align_of::<T>()
            )));
        }
        // SAFETY: it is aligned host memory of `len` elements.
        unsafe { allocation.pointer.write_bytes(0, len) };
        Ok(Self(allocation))
    }
}

impl<T> Deref for PinnedBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: `new` initialised the elements, and a copy that writes them borrows `self`.
        unsafe { slice::from_raw_parts(self.0.pointer, self.0.len) }
    }
}

impl<T> DerefMut for PinnedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `new` initialised the elements, and any copy that uses them borrows `self`.
        unsafe { slice::from_raw_parts_mut(self.0.pointer, self.0.len) }
    }
}
