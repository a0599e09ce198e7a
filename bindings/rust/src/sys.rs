//! The declarations of `pitchcopy.h`, which documents them.
#![allow(missing_docs, non_camel_case_types)]

use std::ffi::{c_char, c_void};

pub type pc_status = i32;
pub type pc_memory = u32;
pub type pc_stream = usize;
pub type pc_graph = *mut c_void;
pub type pc_graph_node = *mut c_void;
pub type pc_graph_exec = *mut c_void;

pub const PC_VERSION: u32 = 10100;
pub const PC_OK: pc_status = 0;
pub const PC_ERR_INVALID_VALUE: pc_status = 1;
pub const PC_ERR_OUT_OF_BOUNDS: pc_status = 2;
pub const PC_ERR_OVERLAP: pc_status = 3;
pub const PC_ERR_NOT_SUPPORTED: pc_status = 4;
pub const PC_ERR_NO_DRIVER: pc_status = 5;
pub const PC_ERR_NO_DEVICE: pc_status = 6;
pub const PC_ERR_OUT_OF_MEMORY: pc_status = 7;
pub const PC_ERR_DRIVER: pc_status = 8;
pub const PC_ERR_INTERNAL: pc_status = 9;
pub const PC_NO_INDEX: u64 = u64::MAX;
pub const PC_MEMORY_AUTO: pc_memory = 0;
pub const PC_MEMORY_HOST: pc_memory = 1;
pub const PC_MEMORY_DEVICE: pc_memory = 2;
pub const PC_MEMORY_ARRAY: pc_memory = 3;
pub const PC_FLAG_ASYNC: u32 = 1;
pub const PC_FLAG_NO_KERNELS: u32 = 2;
pub const PC_FLAG_DEFERRED: u32 = 4;
pub const PC_SIZE_UNKNOWN: u64 = u64::MAX;
pub const PC_ALLOW_EMPTY: u32 = 1;
pub const PC_ALLOW_BROADCAST: u32 = 2;
pub const PC_ALLOW_OVERLAP: u32 = 4;
pub const PC_MAX_RANK: usize = 8;
pub const PC_MAX_STRIDED_RANK: usize = 64;
pub const PC_INDEX_SKIP_NEGATIVE: u32 = 1;
pub const PC_INDEX_WRAP_NEGATIVE: u32 = 2;
pub const PC_INDEX_DISJOINT: u32 = 4;
pub const PC_INDEX_FROM_ONE: u32 = 8;
pub const PC_PLAN_DISJOINT: u32 = 1;

#[repr(C)]
pub struct pc_plan {
    _opaque: [u8; 0],
}

macro_rules! structs {
    ($($name:ident { $($($field:ident),+: $type:ty;)+ })+) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            $($(pub $field: $type,)+)+
        }
    )+};
}

structs! {
    pc_error {
        status: pc_status;
        driver_code: i32;
        index, other_index: u64;
        reserved: [u64; 3];
        message: [c_char; 464];
    }
    pc_options {
        struct_size, flags: u32;
        stream: pc_stream;
        max_blocks, max_host_threads, backend, reserved: u32;
    }
    pc_memcpy2d_params {
        struct_size, flags: u32;
        element_size, width, height, src_pitch, dst_pitch: u64;
        src_x, src_y, dst_x, dst_y, src_size, dst_size: u64;
        src_memory, dst_memory: pc_memory;
    }
    pc_memcpy3d_params {
        struct_size, flags: u32;
        element_size, width, height, depth, src_pitch, dst_pitch, src_height, dst_height: u64;
        src_x, src_y, src_z, dst_x, dst_y, dst_z, src_size, dst_size: u64;
        src_memory, dst_memory: pc_memory;
    }
    pc_memcpynd_params {
        struct_size, flags: u32;
        element_size, rank: u64;
        extent: [u64; PC_MAX_RANK];
        src_stride, dst_stride: [i64; PC_MAX_RANK];
        src_offset, dst_offset, src_size, dst_size: u64;
        src_memory, dst_memory: pc_memory;
    }
    pc_strided_params {
        struct_size, flags: u32;
        element_size, rank: u64;
        extent: *const u64;
        src_stride, dst_stride: *const i64;
        src_offset, dst_offset, src_size, dst_size: u64;
        src_memory, dst_memory: pc_memory;
    }
    pc_indices {
        values: *const c_void;
        value_size: u32;
        memory: pc_memory;
        stride: i64;
        limit: u64;
    }
    pc_indexed_params {
        struct_size, flags: u32;
        dst, src: pc_indices;
        count: u64;
        device_count: *const c_void;
        device_count_size, reserved: u32;
        rejected: *mut u64;
    }
    pc_layout {
        struct_size, reserved: u32;
        bytes: u64;
        src_begin, src_end, dst_begin, dst_end: i64;
        src_slice_stride, dst_slice_stride: u64;
        text: [c_char; 256];
    }
    pc_device_info {
        struct_size: u32;
        driver_version: i32;
        memory_bytes: u64;
        backend: [c_char; 32];
        name: [c_char; 208];
    }
}

macro_rules! sized_defaults {
    ($($name:ident),+) => {$(
        /// Zeroed, with `struct_size` set.
        impl Default for $name {
            fn default() -> Self {
                // SAFETY: the struct holds integers and raw pointers alone.
                let zeroed = unsafe { std::mem::zeroed() };
                Self { struct_size: std::mem::size_of::<Self>() as u32, ..zeroed }
            }
        }
    )+};
}

sized_defaults!(
    pc_options,
    pc_memcpy2d_params,
    pc_memcpy3d_params,
    pc_memcpynd_params,
    pc_strided_params,
    pc_indexed_params,
    pc_layout,
    pc_device_info
);

extern "C" {
    pub fn pc_version() -> u32;
    pub fn pc_error_string(status: pc_status) -> *const c_char;

    pub fn pc_memcpy2d(
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpy2d_params,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_memcpy3d(
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpy3d_params,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_memcpynd(
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpynd_params,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_memcpy_strided(
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_strided_params,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_memcpy_batch(
        dsts: *const *mut c_void,
        srcs: *const *const c_void,
        sizes: *const usize,
        count: usize,
        plan_flags: u32,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_memcpy_batchnd(
        dsts: *const *mut c_void,
        srcs: *const *const c_void,
        params: *const pc_memcpynd_params,
        count: usize,
        plan_flags: u32,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_memcpy_indexed(
        dsts: *const *mut c_void,
        srcs: *const *const c_void,
        buffers: usize,
        block: *const pc_memcpynd_params,
        indices: *const pc_indexed_params,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;

    pub fn pc_check2d(
        params: *const pc_memcpy2d_params,
        layout: *mut pc_layout,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_check3d(
        params: *const pc_memcpy3d_params,
        layout: *mut pc_layout,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_checknd(
        params: *const pc_memcpynd_params,
        layout: *mut pc_layout,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_check_strided(
        params: *const pc_strided_params,
        layout: *mut pc_layout,
        error: *mut pc_error,
    ) -> pc_status;

    pub fn pc_plan_create(plan: *mut *mut pc_plan, flags: u32, error: *mut pc_error) -> pc_status;
    pub fn pc_plan_clear(plan: *mut pc_plan);
    pub fn pc_plan_destroy(plan: *mut pc_plan);
    pub fn pc_plan_add2d(
        plan: *mut pc_plan,
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpy2d_params,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_add3d(
        plan: *mut pc_plan,
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpy3d_params,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_addnd(
        plan: *mut pc_plan,
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpynd_params,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_add_strided(
        plan: *mut pc_plan,
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_strided_params,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_add_indexed(
        plan: *mut pc_plan,
        dst: *mut c_void,
        src: *const c_void,
        params: *const pc_memcpynd_params,
        dst_offsets: *const u64,
        src_offsets: *const u64,
        count: usize,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_add_blocks(
        plan: *mut pc_plan,
        dsts: *const *mut c_void,
        srcs: *const *const c_void,
        buffers: usize,
        block: *const pc_memcpynd_params,
        indices: *const pc_indexed_params,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_run(
        plan: *mut pc_plan,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_plan_explain(
        plan: *mut pc_plan,
        options: *const pc_options,
        text: *mut c_char,
        capacity: usize,
        error: *mut pc_error,
    ) -> pc_status;

    pub fn pc_graph_add(
        node: *mut pc_graph_node,
        graph: pc_graph,
        dependencies: *const pc_graph_node,
        count: usize,
        plan: *mut pc_plan,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_graph_set(
        exec: pc_graph_exec,
        node: pc_graph_node,
        plan: *mut pc_plan,
        options: *const pc_options,
        error: *mut pc_error,
    ) -> pc_status;

    pub fn pc_device_count(count: *mut i32, error: *mut pc_error) -> pc_status;
    pub fn pc_device_get_info(
        device: i32,
        info: *mut pc_device_info,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_alloc(
        pointer: *mut *mut c_void,
        pitch: *mut u64,
        row_bytes: u64,
        rows: u64,
        memory: pc_memory,
        device: i32,
        error: *mut pc_error,
    ) -> pc_status;
    pub fn pc_free(pointer: *mut c_void, error: *mut pc_error) -> pc_status;
    pub fn pc_stream_create(stream: *mut pc_stream, device: i32, error: *mut pc_error)
        -> pc_status;
    pub fn pc_stream_synchronize(stream: pc_stream, device: i32, error: *mut pc_error)
        -> pc_status;
    pub fn pc_stream_destroy(stream: pc_stream, device: i32, error: *mut pc_error) -> pc_status;
    pub fn pc_prepare(device: i32, error: *mut pc_error) -> pc_status;
    pub fn pc_trim();
    pub fn pc_backend_load(
        path: *const c_char,
        backend: *mut u32,
        error: *mut pc_error,
    ) -> pc_status;
}
