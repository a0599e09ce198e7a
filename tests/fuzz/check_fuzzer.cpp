// pc_check2d, pc_check3d and pc_checknd: the status and the layout.
#include "model.hpp"

using namespace fuzz;

namespace {

pc_memory make_memory(Input &input) {
    return input.one_in(64) ? input.edgy() : input.up_to(input.one_in(4) ? PC_MEMORY_ARRAY : 0);
}

pc_status check(const Params &params, pc_layout *layout, pc_error *error) {
    if (params.form == Form::two_d)
        return pc_check2d(params.raw.pointer<pc_memcpy2d_params>(), layout, error);
    if (params.form == Form::three_d)
        return pc_check3d(params.raw.pointer<pc_memcpy3d_params>(), layout, error);
    return pc_checknd(params.raw.pointer<pc_memcpynd_params>(), layout, error);
}

void compare_side(const Copy &copy, const View &view, int64_t begin, int64_t end,
                  uint64_t slice_stride) {
    if (view.memory == PC_MEMORY_ARRAY)
        return;
    const Range range = copy.empty ? Range{0, 0} : range_of(copy, view);
    REQUIRE(begin == range.begin);
    REQUIRE(end == range.end);
    REQUIRE(slice_stride == view.slice_stride || view.slice_stride > INT64_MAX);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input(data, size);
    const auto form = static_cast<Form>(input.up_to(2));
    const pc_memory dst_memory = make_memory(input);
    const Params params = make_params(input, form, dst_memory, make_memory(input));
    const Copy copy = read_params(params);

    constexpr uint64_t later_field = 0x0123456789abcdef;
    struct {
        pc_layout known;
        uint64_t unknown;
    } newer{{}, later_field};
    pc_layout &layout = newer.known;
    layout.struct_size = input.one_in(2) ? sizeof newer : sizeof layout;

    Outcome outcome;
    const pc_status status = check(params, &layout, outcome.error());
    if (outcome.judge(status, copy.verdict)) {
        REQUIRE(layout.bytes == times(copy.cell_bytes, cell_count(copy)));
        compare_side(copy, copy.dst, layout.dst_begin, layout.dst_end, layout.dst_slice_stride);
        compare_side(copy, copy.src, layout.src_begin, layout.src_end, layout.src_slice_stride);
    }
    REQUIRE(std::memchr(layout.text, 0, sizeof layout.text) != nullptr);
    REQUIRE(newer.unknown == later_field);
    if (input.one_in(8))
        REQUIRE(check(params, nullptr, nullptr) == status);
    return 0;
}
