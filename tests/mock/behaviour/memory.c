#include "behaviour.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t below(size_t limit) {
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (seed >> 33) % limit;
}

static size_t resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file)
        abort();
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void fresh_memory_is_poison_and_costs_nothing(NO_STATE) {
    use_device(0);
    const size_t before = resident_bytes();
    const CUdeviceptr huge = device_memory(9 * GIB);
    MUST(cuMemsetD8, huge + 8 * GIB, 1, 1);
    assert_int_equal(byte_at(huge + 8 * GIB), 1);
    assert_int_equal(byte_at(huge), PC_MOCK_POISON);
    assert_int_equal(byte_at(huge + 9 * GIB - 1), PC_MOCK_POISON);
    assert_true(resident_bytes() < before + 64 * MIB);
    assert_int_equal(byte_at(device_memory(1)), PC_MOCK_POISON);
    assert_int_equal(*pinned_memory(1), PC_MOCK_POISON);
}

static bool cpu_can_read(CUdeviceptr address) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const bool readable = write(ends[1], (const void *)address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static void the_cpu_reaches_only_live_host_memory(NO_STATE) {
    use_device(0);
    CUdeviceptr managed = 0;
    CUdeviceptr pooled = 0;
    unsigned char *pinned = pinned_memory(1);
    MUST(cuMemAllocManaged, &managed, 1, CU_MEM_ATTACH_GLOBAL);
    MUST(cuMemAllocAsync, &pooled, 1, NULL);
    assert_true(cpu_can_read(managed) && cpu_can_read(address_of(pinned)));
    assert_false(cpu_can_read(device_memory(1)) || cpu_can_read(pooled));
    MUST(cuMemFreeHost, pinned);
    assert_false(cpu_can_read(address_of(pinned)));
}

static void the_cpu_reaches_a_host_mapping_only_with_access(NO_STATE) {
    use_device(0);
    const CUmemLocation node = {HOST_NUMA, 0};
    const CUmemAccessDesc access = {node, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range = 0;
    MUST(cuMemAddressReserve, &range, 2 * MIB, 0, 0, 0);
    map_granule_at(range, node);
    set_access(range, 2 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    MUST(cuMemsetD8, range, 5, 2);
    assert_false(cpu_can_read(range));
    MUST(cuMemSetAccess, range, 2 * MIB, &access, 1);
    unsigned char *bytes = (unsigned char *)range;
    bytes[1] += 1;
    assert_true(bytes[0] == 5 && bytes[2] == PC_MOCK_POISON && byte_at(range + 1) == 6);
    MUST(cuMemUnmap, range, 2 * MIB);
    assert_false(cpu_can_read(range));
    assert_int_equal(LIVE(PINNED_MEMORY), 0);
}

static void bytes_pass_through_arrays_of_one_row(NO_STATE) {
    use_device(0);
    CUarray first = new_array(CU_AD_FORMAT_UNSIGNED_INT8, 1, 8, 0, 0);
    CUarray second = new_array(CU_AD_FORMAT_UNSIGNED_INT8, 1, 8, 0, 0);
    const CUdeviceptr device = device_memory(4);
    char back[4] = "";
    MUST(cuMemcpyHtoA, first, 1, "abc", 4);
    MUST(cuMemcpyAtoA, second, 4, first, 1, 4);
    MUST(cuMemcpyAtoD, device, second, 4, 4);
    MUST(cuMemcpyDtoA, first, 3, device, 4);
    MUST(cuMemcpyAtoH, back, first, 3, 4);
    assert_string_equal(back, "abc");
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpyAtoH, back, first, 5, 4);
}

static void sync_memops_makes_a_blocking_fill_wait(NO_STATE) {
    use_device(0);
    const download bytes = queue_download(NULL);
    const unsigned on = 1;
    MUST(cuMemsetD8, bytes.device, 8, 1);
    assert_int_equal(*bytes.host, 0);
    MUST(cuPointerSetAttribute, &on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, bytes.device);
    MUST(cuMemsetD8, bytes.device, 9, 1);
    assert_int_equal(*bytes.host, 7);
}

static void freed_addresses_are_not_reused_at_once(NO_STATE) {
    use_device(0);
    const CUdeviceptr freed = device_memory(VOLUME);
    MUST(cuMemFree, freed);
    const CUDA_MEMCPY3D copy = volume_copy(device_memory(VOLUME), freed);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D, &copy);
    assert_refusal("freed");
}

static void a_pool_free_is_ordered_with_its_stream_alone(NO_STATE) {
    use_device(0);
    CUstream owner = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr pooled = 0;
    MUST(cuMemAllocAsync, &pooled, 1, owner);
    MUST(cuMemsetD8Async, pooled, 1, 1, owner);
    MUST(cuMemsetD8Async, pooled, 2, 1, other);
    MUST(cuMemFreeAsync, pooled, owner);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFreeAsync, pooled, owner);
    MUST(cuStreamSynchronize, owner);
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize, other);
}

static void a_captured_allocation_has_bytes_only_while_its_graph_runs(NO_STATE) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const CUdeviceptr earlier = device_memory(1);
    CUdeviceptr captured = 0;
    CUgraph graph = NULL;
    unsigned type = 0;
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    MUST(cuMemAllocAsync, &captured, 2, stream);
    assert_true(captured != 0 && !cpu_can_read(captured));
    GIVES(CUDA_ERROR_INVALID_VALUE, cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
          captured);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemsetD8Async, captured, 9, 3, stream);
    MUST(cuMemsetD8Async, captured, 9, 2, stream);
    MUST(cuMemcpyAsync, earlier, captured + 1, 1, stream);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFreeAsync, earlier, stream);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFreeAsync, captured + 1, stream);
    MUST(cuMemFreeAsync, captured, stream);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemFreeAsync, captured, stream);
    MUST(cuStreamEndCapture, stream, &graph);
    CUgraphExec executable = instantiate(graph);
    for (int replay = 0; replay < 2; ++replay) {
        MUST(cuMemsetD8Async, earlier, 0, 1, stream);
        MUST(cuGraphLaunch, executable, stream);
        MUST(cuStreamSynchronize, stream);
        assert_int_equal(byte_at(earlier), 9);
        assert_int_equal(LIVE(DEVICE_MEMORY), 1);
    }
    MUST(cuMemsetD8Async, captured, 1, 1, stream);
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize, stream);
}

static CUDA_MEMCPY3D random_copy(size_t most) {
    CUDA_MEMCPY3D copy = volume_copy(0, 0);
    copy.WidthInBytes = 1 + below(most);
    copy.Height = 1 + below(4);
    copy.Depth = 1 + below(3);
    copy.srcXInBytes = below(3), copy.srcY = below(2), copy.srcZ = below(2);
    copy.dstXInBytes = below(3), copy.dstY = below(2), copy.dstZ = below(2);
    copy.srcPitch = copy.srcXInBytes + copy.WidthInBytes + below(2) * below(most);
    copy.dstPitch = copy.dstXInBytes + copy.WidthInBytes + below(2) * below(most);
    copy.srcHeight = copy.srcY + copy.Height + below(2);
    copy.dstHeight = copy.dstY + copy.Height + below(2);
    return copy;
}

#define OFFSET(copy, side, x, y, z)                                                                \
    ((((copy).side##Z + (z)) * (copy).side##Height + (copy).side##Y + (y)) * (copy).side##Pitch +  \
     (copy).side##XInBytes + (x))
#define FOR_EACH_BYTE(copy)                                                                        \
    for (size_t z = 0; z < (copy).Depth; ++z)                                                      \
        for (size_t y = 0; y < (copy).Height; ++y)                                                 \
            for (size_t x = 0; x < (copy).WidthInBytes; ++x)

static void copies_equal_a_plain_loop(NO_STATE) {
    enum { SIZE = 1 << 19 };
    static unsigned char pageable[2][SIZE], source[SIZE], wanted[SIZE], got[SIZE];
    use_device(0);
    CUdeviceptr memory[2][4];
    for (int side = 0; side < 2; ++side) {
        CUdeviceptr range = 0;
        MUST(cuMemAddressReserve, &range, 4 * MIB, 0, 0, 0);
        map_granule(range, 0);
        map_granule(range + 2 * MIB, 0);
        set_access(range, 4 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
        memory[side][0] = address_of(pageable[side]);
        memory[side][1] = address_of(pinned_memory(SIZE));
        memory[side][2] = device_memory(SIZE);
        memory[side][3] = range + 2 * MIB - 101;
    }
    for (size_t i = 0; i < SIZE; ++i)
        source[i] = below(256);
    for (int trial = 0; trial < 320; ++trial) {
        CUDA_MEMCPY3D copy = random_copy(below(2) ? 10000 : 40);
        copy.srcDevice = memory[0][trial % 4];
        copy.dstDevice = memory[1][trial / 4 % 4];
        memset(wanted, 0, SIZE);
        MUST(cuMemcpy, copy.srcDevice, address_of(source), SIZE);
        MUST(cuMemcpy, copy.dstDevice, address_of(wanted), SIZE);
        assert_int_equal(below(2) ? TRY(cuMemcpy3D, &copy) : TRY(cuMemcpy3DAsync, &copy, NULL), 0);
        MUST(cuMemcpy, address_of(got), copy.dstDevice, SIZE);
        FOR_EACH_BYTE(copy) {
            wanted[OFFSET(copy, dst, x, y, z)] = source[OFFSET(copy, src, x, y, z)];
        }
        assert_int_equal(memcmp(got, wanted, SIZE), 0);
    }
}

static void fills_write_their_rows_alone(NO_STATE) {
    use_device(0);
    const CUdeviceptr device = device_memory(16);
    const uint16_t wanted[8] = {0x1234, 0x1234, 0x1234, 0x0101, 0x1234, 0x1234, 0x1234, 0x0101};
    uint16_t got[8];
    MUST(cuMemsetD32, device, 0x01010101, 4);
    MUST(cuMemsetD2D16, device, 8, 0x1234, 3, 2);
    MUST(cuMemcpyDtoH, got, device, sizeof got);
    assert_memory_equal(got, wanted, sizeof got);
}

static void arrays_keep_texels_in_place(NO_STATE) {
    use_device(0);
    uint16_t texels[2][3][4];
    for (uint16_t i = 0; i < 24; ++i)
        texels[i / 12][i / 4 % 3][i % 4] = i;
    CUarray array = new_array(CU_AD_FORMAT_UNSIGNED_INT8, 2, 4, 3, 2);
    const CUDA_MEMCPY3D in = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                              .srcHost = texels,
                              .srcPitch = 8,
                              .srcHeight = 3,
                              .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                              .dstArray = array,
                              .WidthInBytes = 8,
                              .Height = 3,
                              .Depth = 2};
    MUST(cuMemcpy3D, &in);
    uint16_t got = 0;
    CUDA_MEMCPY3D out = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                         .srcArray = array,
                         .srcXInBytes = 2,
                         .srcY = 2,
                         .srcZ = 1,
                         .dstMemoryType = CU_MEMORYTYPE_HOST,
                         .dstHost = &got,
                         .WidthInBytes = 2,
                         .Height = 1,
                         .Depth = 1};
    MUST(cuMemcpy3D, &out);
    assert_int_equal(got, texels[1][2][1]);

    MUST(pc_mock_configure, "STRICT", "1");
    MUST(cuMemcpy3D, &out);
    out.srcXInBytes = 1;
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D, &out);
    assert_refusal("part of a texel of 2 bytes");
    MUST(cuArrayDestroy, array);
    GIVES(CUDA_ERROR_INVALID_HANDLE, cuMemcpy3D, &in);
}

static void a_malformed_batch_copies_nothing(NO_STATE) {
#if CUDA_VERSION >= 13000
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const download bytes = prepare_download();
    CUDA_MEMCPY3D_BATCH_OP copies[2] = {
        {.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = bytes.device}}},
         .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER,
                 {.ptr = {.ptr = address_of(bytes.host), .rowLength = 2}}},
         .extent = {1, 2, 1},
         .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}};
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpy3DBatchAsync, 2, copies, 0, stream);
    MUST(cuStreamSynchronize, stream);
    assert_int_equal(*bytes.host, 0);
    MUST(cuMemcpy3DBatchAsync, 1, copies, 0, stream);
    MUST(cuStreamSynchronize, stream);
    assert_true(bytes.host[0] == 7 && bytes.host[1] == PC_MOCK_POISON && bytes.host[2] == 7);
#else
    skip();
#endif
}

static void strict_mode_refuses_lucky_strides(NO_STATE) {
    MUST(pc_mock_configure, "STRICT", "1");
    use_device(0);
    const CUDA_MEMCPY3D valid = volume_copy(device_memory(VOLUME), device_memory(VOLUME));
    MUST(cuMemcpy3D, &valid);
    CUDA_MEMCPY3D copy = valid;
    copy.srcDevice += VOLUME - PITCH;
    copy.srcPitch = -(size_t)PITCH;
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D, &copy);
    assert_refusal("source: pitch -512 is negative");
    copy = valid;
    copy.dstHeight = 0;
    GIVES(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D, &copy);
    assert_refusal("destination: slice height is 0 for 4 slices");
}

static void strict_overlap_is_exact(NO_STATE) {
    enum { SIZE = 1024, TRIALS = 2000 };
    MUST(pc_mock_configure, "STRICT", "1");
    use_device(0);
    const CUdeviceptr device = device_memory(SIZE);
    int overlaps = 0;
    for (int trial = 0; trial < TRIALS; ++trial) {
        CUDA_MEMCPY3D copy = random_copy(6);
        const size_t src = below(40);
        const size_t dst = below(40);
        bool read[SIZE] = {false};
        bool overlap = false;
        FOR_EACH_BYTE(copy) {
            read[src + OFFSET(copy, src, x, y, z)] = true;
        }
        FOR_EACH_BYTE(copy) {
            overlap |= read[dst + OFFSET(copy, dst, x, y, z)];
        }
        copy.srcDevice = device + src;
        copy.dstDevice = device + dst;
        GIVES(overlap ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS, cuMemcpy3D, &copy);
        overlaps += overlap;
    }
    assert_in_range(overlaps, TRIALS / 10, TRIALS * 9 / 10);
}

GROUP(memory, T(fresh_memory_is_poison_and_costs_nothing), T(the_cpu_reaches_only_live_host_memory),
      T(the_cpu_reaches_a_host_mapping_only_with_access), T(bytes_pass_through_arrays_of_one_row),
      T(sync_memops_makes_a_blocking_fill_wait), T(freed_addresses_are_not_reused_at_once),
      T(a_pool_free_is_ordered_with_its_stream_alone),
      T(a_captured_allocation_has_bytes_only_while_its_graph_runs), T(copies_equal_a_plain_loop),
      T(fills_write_their_rows_alone), T(arrays_keep_texels_in_place),
      T(a_malformed_batch_copies_nothing), T(strict_mode_refuses_lucky_strides),
      T(strict_overlap_is_exact));
