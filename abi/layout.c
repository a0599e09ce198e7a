/* Every size, offset and constant of the public headers. Written by abi/refresh. */
#include "layout.h"

GROWING_SIZE(pc_backend, 160);
FIELD(pc_backend, struct_size, 0, 4);
FIELD(pc_backend, abi, 4, 4);
FIELD(pc_backend, name, 8, 8);
FIELD(pc_backend, locate, 16, 8);
FIELD(pc_backend, run, 24, 8);
FIELD(pc_backend, compile, 32, 8);
FIELD(pc_backend, release, 40, 8);
FIELD(pc_backend, explain, 48, 8);
FIELD(pc_backend, graph_add, 56, 8);
FIELD(pc_backend, graph_set, 64, 8);
FIELD(pc_backend, device_count, 72, 8);
FIELD(pc_backend, device_info, 80, 8);
FIELD(pc_backend, alloc, 88, 8);
FIELD(pc_backend, free, 96, 8);
FIELD(pc_backend, stream_create, 104, 8);
FIELD(pc_backend, stream_synchronize, 112, 8);
FIELD(pc_backend, stream_destroy, 120, 8);
FIELD(pc_backend, prepare, 128, 8);
FIELD(pc_backend, trim, 136, 8);
FIELD(pc_backend, describe, 144, 8);
FIELD(pc_backend, features, 152, 8);

SIZE(pc_backend_init_fn, 8);

GROWING_SIZE(pc_device_info, 256);
FIELD(pc_device_info, struct_size, 0, 4);
FIELD(pc_device_info, driver_version, 4, 4);
FIELD(pc_device_info, memory_bytes, 8, 8);
FIELD(pc_device_info, backend, 16, 32);
FIELD(pc_device_info, name, 48, 208);

SIZE(pc_error, 512);
FIELD(pc_error, status, 0, 4);
FIELD(pc_error, driver_code, 4, 4);
FIELD(pc_error, index, 8, 8);
FIELD(pc_error, other_index, 16, 8);
FIELD(pc_error, reserved, 24, 24);
FIELD(pc_error, message, 48, 464);

SIZE(pc_graph, 8);

SIZE(pc_graph_exec, 8);

SIZE(pc_graph_node, 8);

SIZE(pc_index_list, 88);
FIELD(pc_index_list, address, 0, 8);
FIELD(pc_index_list, value_size, 8, 4);
FIELD(pc_index_list, reserved, 12, 4);
FIELD(pc_index_list, stride, 16, 8);
FIELD(pc_index_list, limit, 24, 8);
FIELD(pc_index_list, place, 32, 56);

GROWING_SIZE(pc_indexed_params, 104);
FIELD(pc_indexed_params, struct_size, 0, 4);
FIELD(pc_indexed_params, flags, 4, 4);
FIELD(pc_indexed_params, dst, 8, 32);
FIELD(pc_indexed_params, src, 40, 32);
FIELD(pc_indexed_params, count, 72, 8);
FIELD(pc_indexed_params, device_count, 80, 8);
FIELD(pc_indexed_params, device_count_size, 88, 4);
FIELD(pc_indexed_params, reserved, 92, 4);
FIELD(pc_indexed_params, rejected, 96, 8);

GROWING_SIZE(pc_indexing, 328);
FIELD(pc_indexing, struct_size, 0, 4);
FIELD(pc_indexing, flags, 4, 4);
FIELD(pc_indexing, dst, 8, 88);
FIELD(pc_indexing, src, 96, 88);
FIELD(pc_indexing, count, 184, 8);
FIELD(pc_indexing, count_address, 192, 8);
FIELD(pc_indexing, count_size, 200, 4);
FIELD(pc_indexing, reserved, 204, 4);
FIELD(pc_indexing, rejected_address, 208, 8);
FIELD(pc_indexing, count_place, 216, 56);
FIELD(pc_indexing, rejected_place, 272, 56);

SIZE(pc_indices, 32);
FIELD(pc_indices, values, 0, 8);
FIELD(pc_indices, value_size, 8, 4);
FIELD(pc_indices, memory, 12, 4);
FIELD(pc_indices, stride, 16, 8);
FIELD(pc_indices, limit, 24, 8);

GROWING_SIZE(pc_job, 48);
FIELD(pc_job, struct_size, 0, 4);
FIELD(pc_job, transfer_size, 4, 4);
FIELD(pc_job, transfers, 8, 8);
FIELD(pc_job, count, 16, 8);
FIELD(pc_job, options, 24, 8);
FIELD(pc_job, compiled, 32, 8);
FIELD(pc_job, flags, 40, 8);

SIZE(pc_kind, 4);

GROWING_SIZE(pc_layout, 320);
FIELD(pc_layout, struct_size, 0, 4);
FIELD(pc_layout, reserved, 4, 4);
FIELD(pc_layout, bytes, 8, 8);
FIELD(pc_layout, src_begin, 16, 8);
FIELD(pc_layout, src_end, 24, 8);
FIELD(pc_layout, dst_begin, 32, 8);
FIELD(pc_layout, dst_end, 40, 8);
FIELD(pc_layout, src_slice_stride, 48, 8);
FIELD(pc_layout, dst_slice_stride, 56, 8);
FIELD(pc_layout, text, 64, 256);

GROWING_SIZE(pc_location, 112);
FIELD(pc_location, struct_size, 0, 4);
FIELD(pc_location, texel_bytes, 4, 4);
FIELD(pc_location, place, 8, 56);
FIELD(pc_location, mapped_begin, 64, 8);
FIELD(pc_location, mapped_end, 72, 8);
FIELD(pc_location, array_extent, 80, 24);
FIELD(pc_location, stream, 104, 8);

GROWING_SIZE(pc_memcpy2d_params, 104);
FIELD(pc_memcpy2d_params, struct_size, 0, 4);
FIELD(pc_memcpy2d_params, flags, 4, 4);
FIELD(pc_memcpy2d_params, element_size, 8, 8);
FIELD(pc_memcpy2d_params, width, 16, 8);
FIELD(pc_memcpy2d_params, height, 24, 8);
FIELD(pc_memcpy2d_params, src_pitch, 32, 8);
FIELD(pc_memcpy2d_params, dst_pitch, 40, 8);
FIELD(pc_memcpy2d_params, src_x, 48, 8);
FIELD(pc_memcpy2d_params, src_y, 56, 8);
FIELD(pc_memcpy2d_params, dst_x, 64, 8);
FIELD(pc_memcpy2d_params, dst_y, 72, 8);
FIELD(pc_memcpy2d_params, src_size, 80, 8);
FIELD(pc_memcpy2d_params, dst_size, 88, 8);
FIELD(pc_memcpy2d_params, src_memory, 96, 4);
FIELD(pc_memcpy2d_params, dst_memory, 100, 4);

GROWING_SIZE(pc_memcpy3d_params, 144);
FIELD(pc_memcpy3d_params, struct_size, 0, 4);
FIELD(pc_memcpy3d_params, flags, 4, 4);
FIELD(pc_memcpy3d_params, element_size, 8, 8);
FIELD(pc_memcpy3d_params, width, 16, 8);
FIELD(pc_memcpy3d_params, height, 24, 8);
FIELD(pc_memcpy3d_params, depth, 32, 8);
FIELD(pc_memcpy3d_params, src_pitch, 40, 8);
FIELD(pc_memcpy3d_params, dst_pitch, 48, 8);
FIELD(pc_memcpy3d_params, src_height, 56, 8);
FIELD(pc_memcpy3d_params, dst_height, 64, 8);
FIELD(pc_memcpy3d_params, src_x, 72, 8);
FIELD(pc_memcpy3d_params, src_y, 80, 8);
FIELD(pc_memcpy3d_params, src_z, 88, 8);
FIELD(pc_memcpy3d_params, dst_x, 96, 8);
FIELD(pc_memcpy3d_params, dst_y, 104, 8);
FIELD(pc_memcpy3d_params, dst_z, 112, 8);
FIELD(pc_memcpy3d_params, src_size, 120, 8);
FIELD(pc_memcpy3d_params, dst_size, 128, 8);
FIELD(pc_memcpy3d_params, src_memory, 136, 4);
FIELD(pc_memcpy3d_params, dst_memory, 140, 4);

GROWING_SIZE(pc_memcpynd_params, 256);
FIELD(pc_memcpynd_params, struct_size, 0, 4);
FIELD(pc_memcpynd_params, flags, 4, 4);
FIELD(pc_memcpynd_params, element_size, 8, 8);
FIELD(pc_memcpynd_params, rank, 16, 8);
FIELD(pc_memcpynd_params, extent, 24, 64);
FIELD(pc_memcpynd_params, src_stride, 88, 64);
FIELD(pc_memcpynd_params, dst_stride, 152, 64);
FIELD(pc_memcpynd_params, src_offset, 216, 8);
FIELD(pc_memcpynd_params, dst_offset, 224, 8);
FIELD(pc_memcpynd_params, src_size, 232, 8);
FIELD(pc_memcpynd_params, dst_size, 240, 8);
FIELD(pc_memcpynd_params, src_memory, 248, 4);
FIELD(pc_memcpynd_params, dst_memory, 252, 4);

SIZE(pc_memory, 4);

GROWING_SIZE(pc_options, 32);
FIELD(pc_options, struct_size, 0, 4);
FIELD(pc_options, flags, 4, 4);
FIELD(pc_options, stream, 8, 8);
FIELD(pc_options, max_blocks, 16, 4);
FIELD(pc_options, max_host_threads, 20, 4);
FIELD(pc_options, backend, 24, 4);
FIELD(pc_options, reserved, 28, 4);

SIZE(pc_place, 56);
FIELD(pc_place, kind, 0, 4);
FIELD(pc_place, access, 4, 4);
FIELD(pc_place, device, 8, 4);
FIELD(pc_place, reserved, 12, 4);
FIELD(pc_place, begin, 16, 8);
FIELD(pc_place, end, 24, 8);
FIELD(pc_place, identity, 32, 8);
FIELD(pc_place, words, 40, 16);

GROWING_SIZE(pc_services, 24);
FIELD(pc_services, struct_size, 0, 4);
FIELD(pc_services, library_version, 4, 4);
FIELD(pc_services, host_copy, 8, 8);
FIELD(pc_services, log, 16, 8);

SIZE(pc_side, 160);
FIELD(pc_side, address, 0, 8);
FIELD(pc_side, stride, 8, 64);
FIELD(pc_side, offsets, 72, 8);
FIELD(pc_side, origin, 80, 24);
FIELD(pc_side, place, 104, 56);

SIZE(pc_status, 4);

SIZE(pc_stream, 8);

GROWING_SIZE(pc_strided_params, 88);
FIELD(pc_strided_params, struct_size, 0, 4);
FIELD(pc_strided_params, flags, 4, 4);
FIELD(pc_strided_params, element_size, 8, 8);
FIELD(pc_strided_params, rank, 16, 8);
FIELD(pc_strided_params, extent, 24, 8);
FIELD(pc_strided_params, src_stride, 32, 8);
FIELD(pc_strided_params, dst_stride, 40, 8);
FIELD(pc_strided_params, src_offset, 48, 8);
FIELD(pc_strided_params, dst_offset, 56, 8);
FIELD(pc_strided_params, src_size, 64, 8);
FIELD(pc_strided_params, dst_size, 72, 8);
FIELD(pc_strided_params, src_memory, 80, 4);
FIELD(pc_strided_params, dst_memory, 84, 4);

GROWING_SIZE(pc_transfer, 416);
FIELD(pc_transfer, form, 0, 4);
FIELD(pc_transfer, rank, 4, 4);
FIELD(pc_transfer, row_bytes, 8, 8);
FIELD(pc_transfer, extent, 16, 64);
FIELD(pc_transfer, count, 80, 8);
FIELD(pc_transfer, dst, 88, 160);
FIELD(pc_transfer, src, 248, 160);
FIELD(pc_transfer, indexing, 408, 8);

CONSTANT(PC_ACCESS_READ, 1u);
CONSTANT(PC_ACCESS_WRITE, 2u);
CONSTANT(PC_ALLOW_BROADCAST, 2u);
CONSTANT(PC_ALLOW_EMPTY, 1u);
CONSTANT(PC_ALLOW_OVERLAP, 4u);
CONSTANT(PC_BACKEND_ABI, 1u);
CONSTANT(PC_BACKEND_MIN_SIZE, 32u);
CONSTANT(PC_ERR_DRIVER, 8u);
CONSTANT(PC_ERR_INTERNAL, 9u);
CONSTANT(PC_ERR_INVALID_VALUE, 1u);
CONSTANT(PC_ERR_NOT_SUPPORTED, 4u);
CONSTANT(PC_ERR_NO_DEVICE, 6u);
CONSTANT(PC_ERR_NO_DRIVER, 5u);
CONSTANT(PC_ERR_OUT_OF_BOUNDS, 2u);
CONSTANT(PC_ERR_OUT_OF_MEMORY, 7u);
CONSTANT(PC_ERR_OVERLAP, 3u);
CONSTANT(PC_FEATURE_DEFERRED, 4u);
CONSTANT(PC_FEATURE_INDEXING, 1u);
CONSTANT(PC_FEATURE_OVERLAP, 2u);
CONSTANT(PC_FLAG_ASYNC, 1u);
CONSTANT(PC_FLAG_DEFERRED, 4u);
CONSTANT(PC_FLAG_NO_KERNELS, 2u);
CONSTANT(PC_FORM_2D, 1u);
CONSTANT(PC_FORM_3D, 2u);
CONSTANT(PC_FORM_ND, 3u);
CONSTANT(PC_INDEX_DISJOINT, 4u);
CONSTANT(PC_INDEX_FROM_ONE, 8u);
CONSTANT(PC_INDEX_SKIP_NEGATIVE, 1u);
CONSTANT(PC_INDEX_WRAP_NEGATIVE, 2u);
CONSTANT(PC_JOB_OVERLAPS, 1u);
CONSTANT(PC_KIND_ARRAY, 4u);
CONSTANT(PC_KIND_DEVICE, 2u);
CONSTANT(PC_KIND_MANAGED, 3u);
CONSTANT(PC_KIND_PAGEABLE, 0u);
CONSTANT(PC_KIND_PINNED, 1u);
CONSTANT(PC_KIND_UNMAPPED, 5u);
CONSTANT(PC_MAX_RANK, 8u);
CONSTANT(PC_MAX_STRIDED_RANK, 64u);
CONSTANT(PC_MEMORY_ARRAY, 3u);
CONSTANT(PC_MEMORY_AUTO, 0u);
CONSTANT(PC_MEMORY_DEVICE, 2u);
CONSTANT(PC_MEMORY_HOST, 1u);
CONSTANT(PC_NO_INDEX, 18446744073709551615u);
CONSTANT(PC_OK, 0u);
CONSTANT(PC_PLAN_DISJOINT, 1u);
CONSTANT(PC_SIZE_UNKNOWN, 18446744073709551615u);
CONSTANT(PC_VERSION / 10000, 1u);
