#include "arguments.hpp"

#include <array>
#include <numeric>
#include <tuple>

namespace fuzz {
namespace {

// As a caller of another version, or a careless one, might pass it.
template <class Fields>
Struct to_struct(Input &input, Fields fields) {
    fields.struct_size = sizeof fields;
    if (input.one_in(32))
        fields.flags |= 1U << input.up_to(31);
    if (input.one_in(32)) {
        if (input.one_in(8))
            return {};
        fields.struct_size =
            input.one_in(4) ? input.up_to(sizeof fields + 64) : sizeof fields + 8 * input.up_to(8);
    }
    Struct result{std::vector<uint8_t>(std::max<size_t>(fields.struct_size, sizeof(uint32_t)))};
    std::memcpy(result.bytes.data(), &fields, std::min(sizeof fields, result.bytes.size()));
    if (result.bytes.size() > sizeof fields && input.one_in(2))
        result.bytes[sizeof fields + input.up_to(result.bytes.size() - sizeof fields - 1)] = 1;
    return result;
}

// Changes some of the 64-bit fields, which lie between the flags and the kinds of memory.
template <class Fields>
Struct damaged(Input &input, Fields fields, pc_memory dst_memory, pc_memory src_memory) {
    std::array<uint64_t, sizeof fields / sizeof(uint64_t)> words;
    std::memcpy(words.data(), &fields, sizeof fields);
    for (int wounds = 0; wounds < 6 && input.one_in(3); ++wounds) {
        uint64_t &word = words[1 + input.up_to(words.size() - 3)];
        word = input.one_in(2) ? input.edgy() : word + input.up_to(4) - 2;
    }
    std::memcpy(&fields, words.data(), sizeof fields);
    fields.flags =
        input.one_in(4) ? input.up_to(PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST) : fields.flags;
    fields.flags |= input.one_in(4) ? PC_ALLOW_OVERLAP : 0;
    fields.dst_memory = dst_memory;
    fields.src_memory = src_memory;
    return to_struct(input, fields);
}

uint64_t make_element_size(Input &input) {
    return input.one_in(4) ? 1 + input.up_to(32) : uint64_t{1} << input.up_to(4);
}

uint64_t make_extent(Input &input, uint64_t usual_most) {
    if (input.one_in(64))
        return input.edgy();
    return 1 + input.up_to(input.one_in(8) ? 16 * usual_most : usual_most - 1);
}

uint64_t make_padding(Input &input) {
    if (input.one_in(64))
        return input.edgy();
    return input.one_in(2) ? input.up_to(16) << input.up_to(4) : 0;
}

uint64_t make_size(Input &input, uint64_t end) {
    return input.one_in(2) ? end + make_padding(input) : PC_SIZE_UNKNOWN;
}

struct PitchedSide {
    uint64_t x, y, z, pitch, height, size;
};

PitchedSide make_pitched_side(Input &input, const pc_memcpy3d_params &box, bool has_slices) {
    PitchedSide side{input.up_to(4), input.up_to(3), has_slices ? input.up_to(2) : 0, 0, 0, 0};
    const uint64_t row_end = (side.x + box.width) * box.element_size;
    side.pitch = row_end + make_padding(input);
    side.height = side.y + box.height + input.up_to(2);
    const uint64_t last_row = (side.z + box.depth - 1) * side.height + side.y + box.height - 1;
    side.size = make_size(input, last_row * side.pitch + row_end);
    return side;
}

template <class Fields>
Fields make_pitched(Input &input) {
    constexpr bool has_slices = std::is_same_v<Fields, pc_memcpy3d_params>;
    pc_memcpy3d_params box{};
    Fields fields{};
    fields.element_size = box.element_size = make_element_size(input);
    fields.width = box.width = make_extent(input, 16);
    fields.height = box.height = make_extent(input, 6);
    box.depth = has_slices ? make_extent(input, 3) : 1;
    const PitchedSide dst = make_pitched_side(input, box, has_slices);
    const PitchedSide src = input.one_in(4) ? dst : make_pitched_side(input, box, has_slices);
    std::tie(fields.dst_x, fields.dst_y, fields.dst_pitch, fields.dst_size) =
        std::tie(dst.x, dst.y, dst.pitch, dst.size);
    std::tie(fields.src_x, fields.src_y, fields.src_pitch, fields.src_size) =
        std::tie(src.x, src.y, src.pitch, src.size);
    if constexpr (has_slices)
        std::tie(fields.depth, fields.dst_z, fields.dst_height, fields.src_z, fields.src_height) =
            std::tie(box.depth, dst.z, dst.height, src.z, src.height);
    return fields;
}

// Nests the axes in any order, with flips and gaps; now and then a stride is arbitrary.
void make_strided_side(Input &input, const pc_memcpynd_params &fields, int64_t *strides,
                       uint64_t &offset, uint64_t &size) {
    std::array<uint64_t, PC_MAX_RANK> order;
    std::iota(order.begin(), order.end(), 0);
    uint64_t covered = fields.element_size;
    offset = make_padding(input);
    const uint64_t begin = offset;
    for (uint64_t next = 0; next < fields.rank; ++next) {
        std::swap(order[next], order[next + input.up_to(fields.rank - 1 - next)]);
        const uint64_t axis = order[next];
        const uint64_t step = input.one_in(16) ? input.up_to(31) * input.up_to(15)
                                               : covered + make_padding(input) % 64;
        const uint64_t span = step * (fields.extent[axis] - 1);
        const bool flipped = input.one_in(4);
        strides[axis] = static_cast<int64_t>(flipped ? 0 - step : step);
        offset += flipped && !input.one_in(8) ? span : 0;
        covered += span;
    }
    size = make_size(input, begin + covered);
}

pc_memcpynd_params make_strided(Input &input) {
    pc_memcpynd_params fields{};
    fields.element_size = make_element_size(input);
    fields.rank = input.up_to(input.one_in(4) ? PC_MAX_RANK : 3);
    for (uint64_t axis = 0; axis < fields.rank; ++axis)
        fields.extent[axis] = make_extent(input, fields.rank > 3 ? 2 : 12 / fields.rank);
    make_strided_side(input, fields, fields.dst_stride, fields.dst_offset, fields.dst_size);
    make_strided_side(input, fields, fields.src_stride, fields.src_offset, fields.src_size);
    if (input.one_in(4)) {
        std::copy_n(fields.dst_stride, PC_MAX_RANK, fields.src_stride);
        fields.src_offset = fields.dst_offset;
        fields.src_size = fields.dst_size;
    }
    while (input.one_in(8)) {
        fields.flags = PC_ALLOW_BROADCAST;
        fields.src_stride[input.up_to(PC_MAX_RANK - 1)] = 0;
    }
    return fields;
}

} // namespace

Params make_params(Input &input, Form form, pc_memory dst_memory, pc_memory src_memory) {
    if (form == Form::two_d)
        return {form,
                damaged(input, make_pitched<pc_memcpy2d_params>(input), dst_memory, src_memory)};
    if (form == Form::three_d)
        return {form,
                damaged(input, make_pitched<pc_memcpy3d_params>(input), dst_memory, src_memory)};
    return {form, damaged(input, make_strided(input), dst_memory, src_memory)};
}

Struct make_options(Input &input, pc_stream own_stream) {
    if (!input.one_in(2))
        return {};
    pc_options options{};
    options.flags = input.up_to(PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS);
    options.flags |= input.one_in(8) ? PC_FLAG_DEFERRED : 0;
    options.stream = input.one_in(2) ? own_stream : input.up_to(2);
    options.max_blocks = input.one_in(4) ? input.edgy() : 0;
    options.max_host_threads = input.one_in(4) ? input.edgy() : 0;
    options.backend = input.one_in(64) ? UINT32_MAX - input.up_to(UINT32_MAX - 100) : 0;
    options.reserved = input.one_in(64) ? input.edgy() : 0;
    return to_struct(input, options);
}

} // namespace fuzz
