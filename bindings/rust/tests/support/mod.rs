//! What the test programs share.
#![allow(dead_code)]

use std::{
    ffi::{c_char, c_void, CStr},
    ptr,
};

use pitchcopy::*;

pub const GPU: Device = Device(0);

pub fn ramp(len: u32) -> Vec<u32> {
    (0..len).collect()
}

pub fn device_ramp(len: u32) -> DeviceBuffer<u32> {
    DeviceBuffer::from_slice(GPU, &ramp(len)).unwrap()
}

pub fn refusal<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind
}

pub fn on_mock() -> bool {
    GPU.info().unwrap().name.contains("mock")
}

/// A function of the driver, or of the mock.
///
/// # Safety
///
/// `F` must be its type, as a function pointer.
pub unsafe fn driver_function<F: Copy>(name: &CStr) -> F {
    extern "C" {
        fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    const RTLD_NOW: i32 = 2;
    // SAFETY: both strings are terminated; the type is the caller's promise.
    unsafe {
        let address = dlsym(dlopen(c"libcuda.so.1".as_ptr(), RTLD_NOW), name.as_ptr());
        assert_ne!(address, ptr::null_mut(), "{name:?}");
        std::mem::transmute_copy(&address)
    }
}

/// A seeded linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn shuffled(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..len).collect();
        (1..len).for_each(|i| order.swap(i, self.below(i + 1)));
        order
    }

    pub fn values(&mut self, len: usize) -> Vec<u32> {
        (0..len).map(|_| self.below(1 << 30) as u32).collect()
    }
}

/// Elements in one of the three kinds of memory.
pub enum Memory {
    Pageable(Vec<u32>),
    Pinned(PinnedBuffer<u32>),
    Device(DeviceBuffer<u32>),
}

impl Memory {
    pub fn new(kind: usize, values: &[u32]) -> Self {
        let mut memory = match kind % 3 {
            0 => Self::Pageable(vec![0; values.len()]),
            1 => Self::Pinned(PinnedBuffer::new(GPU, values.len()).unwrap()),
            _ => Self::Device(DeviceBuffer::new(GPU, values.len()).unwrap()),
        };
        copy(memory.target(), values, Whole).unwrap();
        memory
    }

    pub fn target(&mut self) -> Target<'_, u32> {
        match self {
            Self::Pageable(elements) => elements.into(),
            Self::Pinned(elements) => elements.into(),
            Self::Device(elements) => elements.into(),
        }
    }

    pub fn to_vec(&self) -> Vec<u32> {
        match self {
            Self::Pageable(elements) => elements.clone(),
            Self::Pinned(elements) => elements.to_vec(),
            Self::Device(elements) => elements.to_vec().unwrap(),
        }
    }
}
