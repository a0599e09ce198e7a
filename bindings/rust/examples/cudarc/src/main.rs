//! Transposes one cudarc slice into another, on a cudarc stream.

use std::error::Error;

use cudarc::driver::{CudaContext, CudaStream, DevicePtr, DevicePtrMut};
use pitchcopy::{Device, Element, Shape, Source, Stream, Strided, Target};

/// Copies between any of cudarc's slices and views, after the work that cudarc has queued on them.
fn copy<T: Element>(
    stream: &CudaStream,
    dst: &mut impl DevicePtrMut<T>,
    src: &impl DevicePtr<T>,
    shape: impl Shape<T>,
) -> Result<(), Box<dyn Error>> {
    stream.context().bind_to_thread()?;
    let device = Device(stream.context().ordinal().try_into()?);
    let (dst_len, src_len) = (dst.len(), src.len());
    // Each call makes the stream wait for the memory's earlier users. Dropping its guard records
    // this use, so both guards are kept until the copy has been queued.
    let (dst_address, _dst_guard) = dst.device_ptr_mut(stream);
    let (src_address, _src_guard) = src.device_ptr(stream);
    // SAFETY: the stream and both slices are borrowed until this function returns, their context is
    // current, and the stream is not capturing.
    let (stream, dst, src) = unsafe {
        (
            Stream::from_raw(stream.cu_stream() as usize, device),
            Target::from_device_address(dst_address, dst_len),
            Source::from_device_address(src_address, src_len),
        )
    };
    Ok(stream.scope(|queue| queue.copy(dst, src, shape))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let context = CudaContext::new(0)?;
    for stream in [context.default_stream(), context.new_stream()?] {
        let matrix = stream.clone_htod(&[1u32, 2, 3, 4, 5, 6])?;
        let mut transposed = stream.alloc_zeros::<u32>(6)?;
        let transpose = Strided { src_stride: [3, 1], ..Strided::new([2, 3]) };
        copy(&stream, &mut transposed, &matrix, transpose)?;
        let result = stream.clone_dtoh(&transposed)?;
        assert_eq!(result, [1, 4, 2, 5, 3, 6]);
        println!("{result:?}");
    }
    Ok(())
}
