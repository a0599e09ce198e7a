#include "call.hpp"

#include <map>

namespace fuzz {
namespace {

Pointer make_pointer(Input &input, Buffer &buffer, Form form) {
    if (input.one_in(128) || (buffer.kind == Kind::array && form == Form::strided))
        return {nullptr, 0};
    buffer.dirty = true;
    if (buffer.kind == Kind::array)
        return {&buffer, 0};
    const uint64_t offset = input.up_to(255) << input.up_to(7);
    return {&buffer, input.one_in(8) ? buffer_bytes - 1 - offset : offset};
}

// No driver can tell an array's handle from a pointer, so that much is always declared truly.
pc_memory make_memory(Input &input, const Pointer &pointer) {
    if (pointer.buffer != nullptr && pointer.buffer->kind == Kind::array)
        return PC_MEMORY_ARRAY;
    if (pointer.buffer == nullptr || input.one_in(32))
        return input.one_in(8) ? PC_MEMORY_ARRAY + 1 + input.up_to(9)
                               : input.up_to(PC_MEMORY_DEVICE);
    if (!input.one_in(2))
        return PC_MEMORY_AUTO;
    return pointer.buffer->kind >= Kind::device ? PC_MEMORY_DEVICE : PC_MEMORY_HOST;
}

bool inside(const Copy &copy, const View &view) {
    if (view.memory == PC_MEMORY_ARRAY)
        return view.origin[0] + copy.cell_bytes <= array_extent[0] &&
               view.origin[1] + copy.extent[0] <= array_extent[1] &&
               view.origin[2] + copy.extent[1] <= array_extent[2];
    const Range range = range_of(copy, view);
    return range.begin >= 0 && range.end <= buffer_bytes;
}

// Moves the view to be measured from its buffer's start, and checks it against that buffer.
Verdict place(const Copy &copy, View &view, const Pointer &pointer, bool &unsafe) {
    Verdict verdict;
    const Kind kind = pointer.buffer->kind;
    view.offset += pointer.offset;
    if (kind == Kind::array) {
        view.stride = {array_extent[0], Wide{array_extent[0]} * array_extent[1]};
        view.offset = view.origin[0] + times(view.origin[1], view.stride[0]) +
                      times(view.origin[2], view.stride[1]);
        verdict.must_fail(view.origin[0] % texel_bytes != 0 || copy.cell_bytes % texel_bytes != 0,
                          PC_ERR_INVALID_VALUE);
    }
    verdict.must_fail(view.memory == PC_MEMORY_HOST && kind == Kind::device, PC_ERR_INVALID_VALUE);
    verdict.must_fail(view.memory == PC_MEMORY_DEVICE && kind < Kind::device, PC_ERR_INVALID_VALUE);
    if (!inside(copy, view)) {
        const bool trusted =
            kind == Kind::pageable || (kind == Kind::pinned && view.size != PC_SIZE_UNKNOWN);
        unsafe |= trusted;
        verdict.must_fail(!trusted, PC_ERR_OUT_OF_BOUNDS);
        verdict.may_fail(range_of(copy, view).begin + pointer.buffer->address < 0,
                         PC_ERR_INVALID_VALUE);
    }
    return verdict;
}

} // namespace

Call make_call(Input &input, World &world, Form form) {
    const auto make_buffer = [&] { return &world.buffers[input.up_to(world.buffers.size() - 1)]; };
    Buffer *buffer = make_buffer();
    const Pointer dst = make_pointer(input, *buffer, form);
    const Pointer src = input.one_in(16)
                            ? dst
                            : make_pointer(input, input.one_in(4) ? *buffer : *make_buffer(), form);
    const pc_memory dst_memory = make_memory(input, dst);
    return {dst, src, make_params(input, form, dst_memory, make_memory(input, src))};
}

Effect predict(const Call &call, bool allow_overlap, uint64_t dst_shift, uint64_t src_shift) {
    Copy copy = read_params(call.params, dst_shift, src_shift);
    Effect effect;
    Verdict &verdict = effect.verdict = copy.verdict;
    verdict.must_fail(!copy.empty && (call.dst.buffer == nullptr || call.src.buffer == nullptr),
                      PC_ERR_INVALID_VALUE);
    if (copy.empty || verdict.refused())
        return effect;

    Verdict placed = place(copy, copy.dst, call.dst, effect.unsafe);
    placed.include(place(copy, copy.src, call.src, effect.unsafe));
    if (!inside(copy, copy.dst) || !inside(copy, copy.src)) {
        // Overlap is judged first, by address, and a stray region may meet anything.
        verdict.may_fail(true, PC_ERR_OVERLAP);
        verdict.may_fail(cell_count(copy) > most_listed, PC_ERR_NOT_SUPPORTED);
        verdict.include(placed);
        return effect;
    }

    effect.cell_bytes = static_cast<int64_t>(copy.cell_bytes);
    effect.dst = {call.dst.buffer, call.dst.buffer->generation, list_cells(copy, copy.dst)};
    effect.src = {call.src.buffer, call.src.buffer->generation, list_cells(copy, copy.src)};
    effect.writes = effect.dst.buffer != effect.src.buffer || effect.dst.cells != effect.src.cells;
    effect.allow_overlap = allow_overlap || copy.allow_overlap;
    verdict.must_fail(overlap({&effect, 1}), PC_ERR_OVERLAP);
    if (!verdict.refused())
        verdict.include(placed);
    return effect;
}

void apply(std::span<const Effect> effects) {
    std::map<const Buffer *, std::vector<uint8_t>> before;
    for (const Effect &effect : effects) {
        if (effect.writes)
            before.try_emplace(effect.src.buffer, effect.src.buffer->expected);
    }
    for (const Effect &effect : effects) {
        for (size_t cell = 0; effect.writes && cell < effect.dst.cells.size(); ++cell) {
            effect.dst.buffer->dirty = true;
            std::memcpy(&effect.dst.buffer->expected[effect.dst.cells[cell]],
                        &before[effect.src.buffer][effect.src.cells[cell]], effect.cell_bytes);
        }
    }
}

bool overlap(std::span<const Effect> effects, bool allow_overlap) {
    std::map<const Buffer *, std::vector<uint8_t>> written;
    const auto is_written = [&](const Effect &effect, const Footprint &side, bool mark) {
        std::vector<uint8_t> &marks = written[side.buffer];
        if (mark)
            marks.resize(buffer_bytes);
        return !marks.empty() &&
               std::any_of(side.cells.begin(), side.cells.end(), [&](int64_t cell) {
                   const bool found = std::memchr(&marks[cell], 1, effect.cell_bytes) != nullptr;
                   if (mark)
                       std::memset(&marks[cell], 1, effect.cell_bytes);
                   return found;
               });
    };
    const auto reads_what_is_written = [&](const Effect &effect) {
        if (effect.writes && allow_overlap)
            return false;
        const bool hide_own_writes = effect.writes && effect.allow_overlap;
        for (size_t cell = 0; hide_own_writes && cell < effect.dst.cells.size(); ++cell)
            std::memset(&written[effect.dst.buffer][effect.dst.cells[cell]], 0, effect.cell_bytes);
        const bool found = is_written(effect, effect.src, false);
        if (hide_own_writes)
            is_written(effect, effect.dst, true);
        return found;
    };
    return std::any_of(effects.begin(), effects.end(),
                       [&](const Effect &effect) {
                           return effect.writes && is_written(effect, effect.dst, true);
                       }) ||
           std::any_of(effects.begin(), effects.end(), reads_what_is_written);
}

} // namespace fuzz
