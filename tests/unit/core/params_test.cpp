// Parameters: each refusal and its message, their order, layouts, and struct sizes.
#include "fake_backend.hpp"

using namespace pitchcopy::test;

namespace {

constexpr uint64_t half = uint64_t{1} << 62;
pc_layout layout = sized<pc_layout>();

pc_status check(const pc_memcpy2d_params &params) {
    return pc_check2d(&params, &layout, &error);
}

pc_status check(const pc_memcpy3d_params &params) {
    return pc_check3d(&params, &layout, &error);
}

pc_status check(const pc_memcpynd_params &params) {
    return pc_checknd(&params, &layout, &error);
}

template <class Params, class Field, class Value>
Params with(Params params, Field Params::*field, Value value) {
    params.*field = static_cast<Field>(value);
    return params;
}

using P2 = pc_memcpy2d_params;
using P3 = pc_memcpy3d_params;
using PN = pc_memcpynd_params;

void layouts_give_the_bytes_touched(void **) {
    assert_ok(check(rows(480, 3, 512)));
    assert_int_equal(layout.src_end, 1504);
    assert_int_equal(layout.src_slice_stride, 0);
    assert_string_equal(layout.text, "2D[480x3, src_pitch=512, dst_pitch=512]");

    assert_ok(check(with(box(), &P3::dst_z, 1)));
    assert_int_equal(layout.bytes, 2880);
    assert_int_equal(layout.src_end, 3552);
    assert_int_equal(layout.dst_begin, 2048);
    assert_int_equal(layout.dst_end, 2048 + 3552);
    assert_int_equal(layout.dst_slice_stride, 2048);
    assert_string_equal(layout.text, "3D[480x3x2, src_pitch=512, dst_pitch=512, src_h=4, dst_h=4]");

    assert_ok(check(with(view(4, {{3, 4, 4}, {3, 12, -12}}), &PN::src_offset, 4)));
    assert_int_equal(layout.src_begin, -20);
    assert_int_equal(layout.src_end, 16);
    assert_string_equal(layout.text,
                        "ND[3x3, element_size=4, src_stride=(4,-12), dst_stride=(4,12)]");
}

void layouts_of_refused_parameters_saturate(void **) {
    assert_status(check(rows(half, half, half)), PC_ERR_INVALID_VALUE, "overflows");
    assert_int_equal(layout.bytes, UINT64_MAX);
    assert_int_equal(layout.dst_end, INT64_MAX);
    assert_status(check(view(1, {{4, 1, INT64_MIN}})), PC_ERR_INVALID_VALUE, "source overflows");
    assert_int_equal(layout.src_begin, INT64_MIN);
    assert_status(check(with(box(), &P3::depth, 0)), PC_ERR_INVALID_VALUE, "depth is 0");
    assert_int_equal(layout.bytes | layout.src_slice_stride, 0);
    assert_int_equal(layout.src_end, 0);
}

void forgotten_fields_are_named(void **) {
    const P3 good = box();
    assert_status(check(with(good, &P3::element_size, 0)), PC_ERR_INVALID_VALUE, "element_size");
    assert_status(check(with(good, &P3::width, 0)), PC_ERR_INVALID_VALUE, "width is 0");
    assert_status(check(with(good, &P3::height, 0)), PC_ERR_INVALID_VALUE, "height is 0");
    assert_status(check(with(good, &P3::src_pitch, 0)), PC_ERR_INVALID_VALUE, "src_pitch 0");
    assert_status(check(with(good, &P3::dst_height, 0)), PC_ERR_INVALID_VALUE, "dst_height 0");
    assert_status(check(with(good, &P3::dst_size, 0)), PC_ERR_OUT_OF_BOUNDS, "dst_size 0");
    assert_status(check(with(good, &P3::src_memory, 4)), PC_ERR_INVALID_VALUE, "src_memory 4");
    assert_status(check(view(4, {{2, 4, 4}, {0, 8, 8}})), PC_ERR_INVALID_VALUE, "extent[1] is 0");
    assert_status(check(view(4, {{2, 4, 0}})), PC_ERR_INVALID_VALUE, "PC_ALLOW_BROADCAST");
    assert_status(check(view(4, {{2, 0, 4}})), PC_ERR_OVERLAP, "dst_stride[0] is 0");
}

void boxes_fit_to_the_byte(void **) {
    assert_status(check(with(with(rows(120, 2, 512), &P2::element_size, 4), &P2::dst_pitch, 256)),
                  PC_ERR_INVALID_VALUE,
                  "dst_pitch 256 is less than the 480 bytes that a row needs (dst_x 0 + width 120, "
                  "element_size 4)");
    assert_ok(check(with(box(), &P3::src_x, 32)));
    assert_status(check(with(box(), &P3::src_x, 33)), PC_ERR_INVALID_VALUE, "513 bytes");
    assert_ok(check(with(box(), &P3::dst_y, 1)));
    assert_status(check(with(box(), &P3::dst_y, 2)), PC_ERR_INVALID_VALUE, "5 rows");
    assert_ok(check(with(box(), &P3::src_size, 3552)));
    assert_status(check(with(box(), &P3::src_size, 3551)), PC_ERR_OUT_OF_BOUNDS,
                  "src_size 3551 is less than the 3552 bytes");
    assert_status(check(rows(4, 1, -12)), PC_ERR_INVALID_VALUE, "pc_memcpynd");
}

void overflow_is_refused_wherever_it_arises(void **) {
    for (uint64_t P3::*field :
         {&P3::element_size, &P3::width, &P3::height, &P3::depth, &P3::src_x, &P3::src_y,
          &P3::src_z, &P3::dst_z, &P3::dst_pitch, &P3::dst_height}) {
        for (const uint64_t value : {uint64_t{INT64_MAX}, UINT64_MAX})
            assert_status(check(with(box(), field, value)), PC_ERR_INVALID_VALUE, "63");
    }
    assert_ok(check(rows(half - 1, 2, half)));
    assert_status(check(rows(1, 3, half)), PC_ERR_INVALID_VALUE, "source's end overflows");
    assert_ok(check(with(view(1), &PN::dst_offset, INT64_MAX - 1)));
    assert_status(check(with(view(1), &PN::dst_offset, INT64_MAX)), PC_ERR_INVALID_VALUE,
                  "dst_offset");
    const auto vast = static_cast<int64_t>(half);
    assert_status(check(view(1, {{2, 1, vast}, {2, 2, -vast}})), PC_ERR_INVALID_VALUE, "overflows");
}

void views_keep_their_own_rules(void **) {
    assert_status(check(with(view(1), &PN::rank, 9)), PC_ERR_NOT_SUPPORTED, "limit of 8");
    assert_status(check(with(view(1, {{2, 1, 1}}), &PN::rank, 0)), PC_ERR_INVALID_VALUE,
                  "extent[0] is 2");
    assert_status(check(with(view(1), &PN::dst_memory, PC_MEMORY_ARRAY)), PC_ERR_INVALID_VALUE,
                  "dst_memory");
    assert_ok(check(view(4, {{1, 0, 0}, {1, INT64_MIN, INT64_MIN}})));
    const PN flipped = with(view(4, {{3, 4, -4}}), &PN::src_size, 12);
    assert_ok(check(with(flipped, &PN::src_offset, 8)));
    assert_status(check(with(flipped, &PN::src_offset, 7)), PC_ERR_OUT_OF_BOUNDS, "1 bytes below");
    assert_ok(check(with(view(16, {{4, 32, 0}}), &PN::flags, PC_ALLOW_BROADCAST)));
    assert_status(check(with(view(16, {{4, 8, 0}}), &PN::flags, PC_ALLOW_BROADCAST)),
                  PC_ERR_OVERLAP, "4 at stride 8");
}

void an_allowed_empty_copy_asks_no_driver(void **) {
    const P2 empty = with(with(rows(0, 3, 0), &P2::flags, PC_ALLOW_EMPTY), &P2::src_size, 0);
    assert_ok(pc_memcpy2d(nullptr, nullptr, &empty, nullptr, &error));
    assert_int_equal(cuda_fake.locates + cuda_fake.jobs, 0);
    assert_status(check(with(empty, &P2::element_size, 0)), PC_ERR_INVALID_VALUE, "element_size");
}

void refusals_come_in_order(void **) {
    cuda_fake.absence = PC_ERR_NO_DRIVER;
    P2 params = with(with(rows(8, 2, 4), &P2::src_size, 1), &P2::dst_memory, PC_MEMORY_DEVICE);
    const auto copy = [&](uint64_t dst, uint64_t src) {
        return pc_memcpy2d(at(dst), at(src), &params, nullptr, &error);
    };
    assert_status(copy(4097, 4096), PC_ERR_INVALID_VALUE, "src_pitch");
    params.src_pitch = params.dst_pitch = 16;
    assert_status(copy(0, 4096), PC_ERR_INVALID_VALUE, "dst, the destination, is NULL");
    assert_status(copy(4097, 4096), PC_ERR_OUT_OF_BOUNDS, "src_size");
    params.src_size = 24;
    assert_status(copy(UINT64_MAX - 16, 4096), PC_ERR_INVALID_VALUE, "address space");
    assert_status(copy(4097, 4096), PC_ERR_OVERLAP, "both read and written");
    assert_int_equal(cuda_fake.locates, 0);
    assert_status(copy(4104, 4096), PC_ERR_NO_DRIVER, "the fake says");
    assert_int_equal(error.index, PC_NO_INDEX);
    assert_int_equal(error.driver_code, 700);

    const PN below_zero = view(1, {{2, 1, -8192}});
    assert_status(pc_memcpynd(at(64), at(4096), &below_zero, nullptr, &error), PC_ERR_INVALID_VALUE,
                  "address space");
}

template <class Struct>
struct Grown {
    Struct known;
    uint64_t later;
};

void structs_may_be_newer_than_the_library(void **) {
    assert_status(pc_check2d(nullptr, &layout, &error), PC_ERR_INVALID_VALUE, "params is NULL");
    for (const size_t size : {size_t{0}, sizeof(P2) - 8, sizeof(P2) + 1, size_t{1} << 20})
        assert_status(check(with(rows(1, 1, 1), &P2::struct_size, size)), PC_ERR_INVALID_VALUE,
                      "params.struct_size");
    assert_status(check(with(box(), &P3::flags, 8)), PC_ERR_NOT_SUPPORTED, "0x8");

    Grown<P2> params{with(rows(1, 1, 1), &P2::struct_size, sizeof params), 0};
    Grown<pc_layout> output{with(layout, &pc_layout::struct_size, sizeof output), 77};
    assert_ok(pc_check2d(&params.known, &output.known, &error));
    assert_int_equal(output.known.struct_size, sizeof output);
    assert_int_equal(output.later, 77);
    params.later = uint64_t{1} << 56;
    assert_status(check(params.known), PC_ERR_NOT_SUPPORTED, "past the");
    output.known.struct_size = 8;
    assert_status(pc_check2d(&params.known, &output.known, &error), PC_ERR_INVALID_VALUE, "layout");
}

void options_are_checked_before_any_byte_moves(void **) {
    char dst = 0;
    const char src = 1;
    const P2 params = rows(1, 1, 1);
    const auto copy = [&](const pc_options &options) {
        return pc_memcpy2d(&dst, &src, &params, &options, &error);
    };
    const auto plain = sized<pc_options>();
    assert_status(copy({}), PC_ERR_INVALID_VALUE, "options.struct_size 0");
    assert_status(copy(with(plain, &pc_options::flags, 8)), PC_ERR_NOT_SUPPORTED, "options.flags");
    assert_status(copy(with(plain, &pc_options::flags, PC_FLAG_DEFERRED)), PC_ERR_INVALID_VALUE,
                  "without PC_FLAG_ASYNC");
    assert_status(copy(with(plain, &pc_options::reserved, 1)), PC_ERR_NOT_SUPPORTED, "reserved");
    assert_status(copy(with(plain, &pc_options::backend, 2)), PC_ERR_INVALID_VALUE, "backend 2");
    assert_int_equal(dst, 0);
    assert_ok(copy(plain));
    assert_int_equal(dst, 1);
    assert_contains(error.message, "backend 2");
}

void each_status_has_its_own_string(void **) {
    for (pc_status status = 0; status <= PC_ERR_INTERNAL; ++status) {
        for (pc_status other = -1; other < status; ++other)
            assert_string_not_equal(pc_error_string(status), pc_error_string(other));
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        fake_test(layouts_give_the_bytes_touched),
        fake_test(layouts_of_refused_parameters_saturate),
        fake_test(forgotten_fields_are_named),
        fake_test(boxes_fit_to_the_byte),
        fake_test(overflow_is_refused_wherever_it_arises),
        fake_test(views_keep_their_own_rules),
        fake_test(an_allowed_empty_copy_asks_no_driver),
        fake_test(refusals_come_in_order),
        fake_test(structs_may_be_newer_than_the_library),
        fake_test(options_are_checked_before_any_byte_moves),
        fake_test(each_status_has_its_own_string),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
