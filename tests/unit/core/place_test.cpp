// Single copies: what is asked of the back ends, what is refused, and who gets the job.
#include "dispatch/registry.hpp"
#include "fake_backend.hpp"

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

constexpr uint32_t plugin_id = 2;
constexpr uint64_t pageable = 1 << 20;

pc_status copy(uint64_t dst, uint64_t src, const pc_memcpy2d_params &params, uint32_t backend = 0,
               pc_stream stream = 0) {
    auto options = sized<pc_options>();
    options.backend = backend;
    options.stream = stream;
    return pc_memcpy2d(at(dst), at(src), &params, &options, &error);
}

pc_status copy(uint64_t dst, uint64_t src, const pc_memcpy3d_params &params) {
    return pc_memcpy3d(at(dst), at(src), &params, nullptr, &error);
}

pc_memcpy2d_params declaring(pc_memory src) {
    pc_memcpy2d_params params = rows(8, 1, 8);
    params.src_memory = src;
    return params;
}

void a_copy_arrives_placed_and_simplified(void **) {
    const uint64_t dst = cuda_fake.allocate(PC_KIND_DEVICE, 4096);
    const uint64_t src = cuda_fake.allocate(PC_KIND_PINNED, 4096);
    pc_memcpy2d_params params = rows(64, 4, 64);
    params.src_y = 2;
    assert_ok(copy(dst, src, params));
    const Transfer &transfer = cuda_fake.transfers.at(0);
    assert_int_equal(transfer.form, PC_FORM_2D);
    assert_int_equal(transfer.rank, 0);
    assert_int_equal(transfer.row_bytes, 256);
    assert_int_equal(transfer.src.address, src + 128);
    assert_int_equal(transfer.src.place.kind, PC_KIND_PINNED);
    assert_int_equal(cuda_fake.locates + plugin_fake.locates, 2);
    assert_false(cuda_fake.cancellable);

    cuda_fake.next_failure = PC_ERR_DRIVER;
    assert_status(copy(dst, src, params), PC_ERR_DRIVER, "the fake says 8");
    assert_int_equal(error.driver_code, 700);
}

void allocations_are_checked_to_the_byte(void **) {
    for (const pc_kind kind : {PC_KIND_DEVICE, PC_KIND_MANAGED, PC_KIND_PINNED}) {
        const uint64_t src = cuda_fake.allocate(kind, 3368);
        assert_ok(copy(pageable, src + 1864, rows(480, 3, 512)));
        assert_status(copy(pageable, src + 1865, rows(480, 3, 512)), PC_ERR_OUT_OF_BOUNDS,
                      "source ends 1 bytes past");
        const pc_memcpynd_params flipped = view(4, {{3, 4, -4}});
        assert_ok(pc_memcpynd(at(pageable), at(src + 8), &flipped, nullptr, &error));
        assert_status(pc_memcpynd(at(pageable), at(src + 7), &flipped, nullptr, &error),
                      PC_ERR_OUT_OF_BOUNDS, "begins 1 bytes before");
    }
    assert_int_equal(cuda_fake.jobs, 6);
}

void a_stated_size_lets_a_region_leave_pinned_memory_alone(void **) {
    const uint64_t device = cuda_fake.allocate(PC_KIND_DEVICE, 4096);
    const uint64_t pinned = cuda_fake.allocate(PC_KIND_PINNED, 1000);
    pc_memcpy2d_params params = rows(2000, 1, 2000);
    params.src_size = 1 << 20;
    assert_ok(copy(device, pinned, params));
    const Place none{};
    assert_memory_equal(&cuda_fake.transfers.at(0).src.place, &none, sizeof none);
    assert_status(copy(pageable, device + 3000, params), PC_ERR_OUT_OF_BOUNDS, "904 bytes past");
}

void declared_kinds_and_access_must_be_true(void **) {
    const uint64_t device = cuda_fake.allocate(PC_KIND_DEVICE, 64);
    const uint64_t managed = cuda_fake.allocate(PC_KIND_MANAGED, 64);
    const uint64_t read_only = cuda_fake.allocate(PC_KIND_PINNED, 64, PC_ACCESS_READ);
    assert_status(copy(managed, device, declaring(PC_MEMORY_HOST)), PC_ERR_INVALID_VALUE,
                  "is device memory");
    assert_status(copy(device, read_only, declaring(PC_MEMORY_DEVICE)), PC_ERR_INVALID_VALUE,
                  "is pinned memory");
    assert_ok(copy(device, managed, declaring(PC_MEMORY_HOST)));
    assert_ok(copy(device, managed, declaring(PC_MEMORY_DEVICE)));
    assert_ok(copy(device, read_only, declaring(PC_MEMORY_HOST)));
    assert_status(copy(read_only, device, rows(8, 1, 8)), PC_ERR_INVALID_VALUE, "read-only");
}

void unclaimed_memory_is_judged_by_all_the_answers(void **) {
    char bytes[16] = {1};
    const auto src = reinterpret_cast<uintptr_t>(bytes);
    cuda_fake.absence = PC_ERR_NO_DRIVER;
    assert_status(copy(src + 8, src, declaring(PC_MEMORY_DEVICE)), PC_ERR_INVALID_VALUE, "freed");
    plugin_fake.absence = PC_ERR_NO_DRIVER;
    assert_status(copy(src + 8, src, declaring(PC_MEMORY_DEVICE)), PC_ERR_NO_DRIVER, "fake");
    assert_ok(copy(src + 8, src, declaring(PC_MEMORY_AUTO)));
    assert_int_equal(bytes[8], 1);

    plugin_fake.absence = PC_OK;
    cuda_fake.lost = true;
    pc_memcpy2d_params params = declaring(PC_MEMORY_AUTO);
    params.dst_memory = PC_MEMORY_HOST;
    assert_status(copy(src + 8, src, params), PC_ERR_NO_DRIVER, "fake");
    assert_ok(copy(src + 8, plugin_fake.allocate(PC_KIND_DEVICE, 8), params));
    params.src_memory = PC_MEMORY_HOST;
    assert_ok(copy(src + 8, src, params));

    cuda_fake.absence = PC_ERR_DRIVER;
    assert_status(copy(src + 8, src, declaring(PC_MEMORY_DEVICE)), PC_ERR_DRIVER, "fake");
}

void each_mapping_touched_is_checked(void **) {
    const uint64_t range = cuda_fake.reserve(".ww.wrnw", 1000);
    assert_ok(copy(range + 1000, pageable, rows(2000, 1, 2000)));
    assert_status(copy(range + 1000, pageable, rows(2001, 1, 2001)), PC_ERR_OUT_OF_BOUNDS,
                  "byte 3000 of its reserved range");
    assert_ok(copy(range + 1000, pageable, rows(1000, 3, 3000)));
    assert_status(copy(range + 1000, pageable, rows(1, 3, 3500)), PC_ERR_OUT_OF_BOUNDS, "past");
    assert_status(copy(range + 4999, pageable, rows(2, 1, 2)), PC_ERR_INVALID_VALUE, "read-only");
    assert_ok(copy(pageable, range + 4999, rows(2, 1, 2)));
    assert_int_equal(cuda_fake.transfers.at(0).src.place.access, PC_ACCESS_READ);
    assert_status(copy(pageable, range + 5999, rows(2, 1, 2)), PC_ERR_INVALID_VALUE, "access");

    pc_memcpy2d_params params = rows(10, 1, 1000);
    assert_status(copy(range, pageable, params), PC_ERR_OUT_OF_BOUNDS, "not mapped");
    params.dst_y = 1;
    assert_ok(copy(range, pageable, params));
    assert_int_equal(cuda_fake.transfers.at(0).dst.place.kind, PC_KIND_DEVICE);

    cuda_fake.holding(range + 2000).place.device = 1;
    assert_status(copy(range + 1999, pageable, rows(2, 1, 2)), PC_ERR_NOT_SUPPORTED, "device 1");
}

void arrays_are_checked_by_texel_and_box(void **) {
    const uint64_t array = cuda_fake.make_array(4, 121, 4, 3);
    pc_memcpy3d_params fits = box();
    fits.dst_memory = PC_MEMORY_ARRAY;
    fits.dst_pitch = fits.dst_height = fits.dst_size = 0;
    fits.dst_x = 4;
    fits.dst_y = fits.dst_z = 1;
    assert_ok(copy(array, pageable, fits));
    const Transfer transfer = cuda_fake.transfers.at(0);
    assert_int_equal(transfer.rank, 2);
    assert_int_equal(transfer.dst.address, array);
    assert_int_equal(transfer.dst.origin[0], 4);
    assert_int_equal(transfer.src.stride[1], 2048);

    for (const auto field :
         {&pc_memcpy3d_params::dst_x, &pc_memcpy3d_params::dst_y, &pc_memcpy3d_params::dst_z}) {
        pc_memcpy3d_params params = fits;
        params.*field *= 2;
        assert_status(copy(array, pageable, params), PC_ERR_OUT_OF_BOUNDS, "array has");
    }
    assert_status(copy(pageable * 2, pageable, fits), PC_ERR_INVALID_VALUE, "no array");
    assert_ok(copy(plugin_fake.make_array(4, 121, 4, 3), plugin_fake.allocate(PC_KIND_DEVICE, 4096),
                   fits));
    fits.dst_x = 2;
    assert_status(copy(array, pageable, fits), PC_ERR_INVALID_VALUE, "whole texels");
}

void overlap_in_an_array_is_by_box(void **) {
    const uint64_t array = cuda_fake.make_array(1, 64, 64, 1);
    pc_memcpy2d_params params = rows(8, 8, 0);
    params.src_memory = params.dst_memory = PC_MEMORY_ARRAY;
    assert_ok(copy(array, array, params));
    assert_int_equal(cuda_fake.jobs, 0);
    params.dst_x = params.src_y = 7;
    assert_status(copy(array, array, params), PC_ERR_OVERLAP, "one array");
    assert_ok(copy(cuda_fake.make_array(1, 64, 64, 1), array, params));
    params.src_y = 8;
    assert_ok(copy(array, array, params));
    assert_int_equal(cuda_fake.jobs, 2);
}

void a_copy_onto_itself_is_checked_then_dropped(void **) {
    const uint64_t device = cuda_fake.allocate(PC_KIND_DEVICE, 1504);
    assert_ok(copy(device, device, rows(480, 3, 512)));
    assert_status(copy(device, device, rows(480, 4, 512)), PC_ERR_OUT_OF_BOUNDS, "past");
    assert_int_equal(cuda_fake.jobs, 0);
}

void the_memory_or_the_options_pick_the_back_end(void **) {
    const uint64_t device = cuda_fake.allocate(PC_KIND_DEVICE, 64);
    const uint64_t pinned = cuda_fake.allocate(PC_KIND_PINNED, 64);
    const uint64_t foreign = plugin_fake.allocate(PC_KIND_PINNED, 64);
    const pc_memcpy2d_params params = rows(8, 1, 8);
    assert_ok(copy(pageable, pageable + 8, params, 0, 77));
    assert_int_equal(cuda_fake.options.stream, 77);
    assert_ok(copy(pageable, pinned, params));
    assert_int_equal(cuda_fake.jobs, 2);
    assert_ok(copy(pageable, foreign, params));
    assert_ok(copy(pageable, pageable + 8, params, plugin_id));
    assert_ok(copy(foreign, pinned, params, plugin_id));
    assert_int_equal(plugin_fake.jobs, 3);
    assert_int_equal(plugin_fake.transfers.at(0).src.place.kind, PC_KIND_PAGEABLE);
    assert_status(copy(foreign, device, params), PC_ERR_NOT_SUPPORTED, "span back ends");
    assert_status(copy(pageable, device, params, plugin_id), PC_ERR_NOT_SUPPORTED,
                  "options.backend");
}

} // namespace

int main() {
    add_backend(plugin_init, "the fake plugin");
    const CMUnitTest tests[] = {
        fake_test(a_copy_arrives_placed_and_simplified),
        fake_test(allocations_are_checked_to_the_byte),
        fake_test(a_stated_size_lets_a_region_leave_pinned_memory_alone),
        fake_test(declared_kinds_and_access_must_be_true),
        fake_test(unclaimed_memory_is_judged_by_all_the_answers),
        fake_test(each_mapping_touched_is_checked),
        fake_test(arrays_are_checked_by_texel_and_box),
        fake_test(overlap_in_an_array_is_by_box),
        fake_test(a_copy_onto_itself_is_checked_then_dropped),
        fake_test(the_memory_or_the_options_pick_the_back_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
