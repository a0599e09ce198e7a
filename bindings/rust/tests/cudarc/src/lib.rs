//! The few names of cudarc 0.19 that the example uses, made of pitchcopy's own buffers and streams.

pub mod driver {
    use std::{ffi::c_void, marker::PhantomData, sync::Arc};

    use pitchcopy::{Device, DeviceBuffer, Element, Result, Stream, Target};

    pub struct CudaContext(Device);

    impl CudaContext {
        pub fn new(ordinal: usize) -> Result<Arc<Self>> {
            Ok(Arc::new(Self(Device(ordinal as i32))))
        }

        pub fn ordinal(&self) -> usize {
            self.0 .0 as usize
        }

        pub fn bind_to_thread(&self) -> Result<()> {
            self.0.prepare()
        }

        pub fn default_stream(self: &Arc<Self>) -> Arc<CudaStream> {
            Arc::new(CudaStream(self.clone(), None))
        }

        pub fn new_stream(self: &Arc<Self>) -> Result<Arc<CudaStream>> {
            Ok(Arc::new(CudaStream(self.clone(), Some(Stream::new(self.0)?))))
        }
    }

    pub struct CudaStream(Arc<CudaContext>, Option<Stream>);

    impl CudaStream {
        pub fn context(&self) -> &Arc<CudaContext> {
            &self.0
        }

        pub fn cu_stream(&self) -> *mut c_void {
            self.1.as_ref().map_or(0, Stream::as_raw) as *mut c_void
        }

        pub fn clone_htod<T: Element>(&self, values: &[T]) -> Result<CudaSlice<T>> {
            DeviceBuffer::from_slice(self.0 .0, values).map(CudaSlice)
        }

        pub fn alloc_zeros<T: Element + Default>(&self, len: usize) -> Result<CudaSlice<T>> {
            let mut buffer = DeviceBuffer::new(self.0 .0, len)?;
            Target::from(&mut buffer).fill(T::default())?;
            Ok(CudaSlice(buffer))
        }

        pub fn clone_dtoh<T: Element>(&self, slice: &CudaSlice<T>) -> Result<Vec<T>> {
            slice.0.to_vec()
        }
    }

    pub struct CudaSlice<T>(DeviceBuffer<T>);

    pub struct SyncOnDrop<'a>(PhantomData<&'a ()>);

    #[allow(clippy::len_without_is_empty)]
    pub trait DeviceSlice<T> {
        fn len(&self) -> usize;
    }

    pub trait DevicePtr<T>: DeviceSlice<T> {
        fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
    }

    pub trait DevicePtrMut<T>: DeviceSlice<T> {
        fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
    }

    impl<T: Element> DeviceSlice<T> for CudaSlice<T> {
        fn len(&self) -> usize {
            self.0.len()
        }
    }

    impl<T: Element> DevicePtr<T> for CudaSlice<T> {
        fn device_ptr<'a>(&'a self, _: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
            (self.0.as_ptr() as u64, SyncOnDrop(PhantomData))
        }
    }

    impl<T: Element> DevicePtrMut<T> for CudaSlice<T> {
        fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
            self.device_ptr(stream)
        }
    }
}
