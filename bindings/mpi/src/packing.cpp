#include "packing.hpp"

#include "cache.hpp"
#include "core/error.hpp"

#include <cinttypes>
#include <memory>
#include <span>

namespace pitchcopy::mpi {
namespace {

// The library's numbers for copies mean nothing to our caller.
[[noreturn, gnu::cold]] void refuse_copy(const pc_error &error) {
    Failure refusal = prefixed({error}, "copying from in (src) to out (dst)");
    refusal.error.index = refusal.error.other_index = PC_NO_INDEX;
    fail(refusal);
}

// Calls the library, and throws its failure.
template <class Function, class... Parameters>
void call(Function function, Parameters... parameters) {
    if (pc_error error; function(parameters..., &error) != PC_OK)
        refuse_copy(error);
}

using OwnedPlan = std::unique_ptr<pc_plan, decltype(&pc_plan_destroy)>;

OwnedPlan create_plan(uint32_t flags) {
    pc_plan *plan = nullptr;
    call(pc_plan_create, &plan, flags);
    return {plan, pc_plan_destroy};
}

void *to_pointer(uintptr_t address) {
    return reinterpret_cast<void *>(address);
}

// Fills what pc_memcpynd_params and pc_strided_params have in common.
template <class Params>
Params params_for(int64_t block_bytes, size_t rank, const Arguments &arguments) {
    const bool packs = arguments.direction == Direction::pack;
    Params params{};
    params.struct_size = sizeof params;
    params.flags = PC_ALLOW_BROADCAST;
    params.element_size = block_bytes;
    params.rank = rank;
    (packs ? params.src_size : params.dst_size) = PC_SIZE_UNKNOWN;
    (packs ? params.dst_size : params.src_size) = arguments.packed_size;
    (packs ? params.dst_offset : params.src_offset) = arguments.position;
    return params;
}

void write_axes(std::span<const Axis> axes, bool packs, uint64_t *extent, int64_t *dst_stride,
                int64_t *src_stride) {
    for (const Axis &axis : axes) {
        *extent++ = axis.extent;
        *dst_stride++ = packs ? axis.stride.packed : axis.stride.typed;
        *src_stride++ = packs ? axis.stride.typed : axis.stride.packed;
    }
}

} // namespace

[[gnu::hot]] Packing::Packing(const Arguments &arguments)
    : arguments_(arguments), layout_(&repeated_) {
    check_arguments();
    // With no elements, a NULL buffer is just that, and not MPI_BOTTOM.
    const bool absolute = arguments.typed == MPI_BOTTOM && arguments.count != 0;
    const DecodedType &element = decoded_type(
        arguments.type, absolute ? Addressing::absolute : Addressing::relative, summary_);

    const int64_t needed = checked_product(summary_.size, arguments.count);
    if (const int64_t room = arguments.packed_size - arguments.position; needed > room)
        fail(PC_ERR_OUT_OF_BOUNDS,
             "%s_size %" PRId64 " is %" PRId64 " bytes short: count %" PRId64
             " of a type of %" PRId64 " bytes needs %" PRId64 " from position %" PRId64,
             packs() ? "out" : "in", arguments.packed_size, needed - room, arguments.count,
             summary_.size, needed, arguments.position);
    if (needed != 0 && arguments.packed == nullptr)
        fail(PC_ERR_INVALID_VALUE, "%s, the packed buffer, is NULL", packs() ? "out" : "in");

    if (arguments.count == 1)
        layout_ = &element.layout;
    else
        repeat_element(element);
    if (needed != 0 && !absolute)
        check_typed_allocation();
}

[[gnu::noinline]] void Packing::repeat_element(const DecodedType &element) {
    if (arguments_.count != 0)
        repeated_ = element.layout;
    repeat(repeated_, arguments_.count, element.extent);
    summary_ = summary_of(repeated_);
}

[[gnu::hot]] void Packing::check_arguments() const {
    const char *size_name = packs() ? "out_size" : "in_size";
    if (arguments_.count < 0)
        fail(PC_ERR_INVALID_VALUE, "count %" PRId64 " is negative", arguments_.count);
    if (arguments_.packed_size < 0)
        fail(PC_ERR_INVALID_VALUE, "%s %" PRId64 " is negative", size_name, arguments_.packed_size);
    if (arguments_.position < 0)
        fail(PC_ERR_INVALID_VALUE, "position %" PRId64 " is negative", arguments_.position);
    if (arguments_.position > arguments_.packed_size)
        fail(PC_ERR_OUT_OF_BOUNDS, "position %" PRId64 " is past %s %" PRId64, arguments_.position,
             size_name, arguments_.packed_size);
}

// The library finds a side's allocation from its pointer. Copies pass it the type's lowest byte,
// since MPI lets the buffer's own address lie outside the allocation. If that byte has strayed from
// a GPU's allocation, it would pass for pageable memory. So this checks the way from the buffer's
// address to that byte, by a copy onto itself, which is checked and moves nothing.
[[gnu::hot]] void Packing::check_typed_allocation() const {
    const auto [begin, end] = summary_.range;
    // A buffer that is walked downward may be named by the address just past it.
    const int64_t from = end <= 0 ? -1 : 0;
    if (begin == from)
        return;
    pc_memcpynd_params params{};
    params.struct_size = sizeof params;
    params.element_size = 1;
    if (begin > from) {
        params.src_offset = params.dst_offset = begin - from;
    } else { // an offset cannot be negative
        params.rank = 1;
        params.extent[0] = 2;
        params.src_stride[0] = params.dst_stride[0] = begin - from;
    }
    params.src_size = params.dst_size = PC_SIZE_UNKNOWN;
    void *buffer = to_pointer(typed_address(from));
    if (pc_memcpynd(buffer, buffer, &params, nullptr, nullptr) == PC_ERR_OUT_OF_BOUNDS)
        fail(PC_ERR_OUT_OF_BOUNDS,
             "type begins at byte %" PRId64 " from %s, outside the allocation that holds %s (%p)",
             begin, packs() ? "in" : "out", packs() ? "in" : "out", arguments_.typed);
}

uintptr_t Packing::typed_address(int64_t displacement) const {
    return reinterpret_cast<uintptr_t>(arguments_.typed) + static_cast<uintptr_t>(displacement);
}

// If so, the library need not search the copies for overlap.
bool Packing::is_known_disjoint() const {
    const uintptr_t packed = reinterpret_cast<uintptr_t>(arguments_.packed) + arguments_.position;
    const bool buffers_apart = typed_address(summary_.range.end) <= packed ||
                               packed + size() <= typed_address(summary_.range.begin);
    return buffers_apart && (packs() || layout_->known_disjoint);
}

// Completes `params` for a shape at one origin, and returns its pointers.
template <class Params>
Packing::Pointers Packing::place(Params &params, Offset origin) const {
    const int64_t base = arguments_.typed == MPI_BOTTOM ? origin.typed : summary_.range.begin;
    (packs() ? params.src_offset : params.dst_offset) = origin.typed - base;
    (packs() ? params.dst_offset : params.src_offset) += origin.packed;
    void *typed = to_pointer(typed_address(base)), *packed = const_cast<void *>(arguments_.packed);
    return packs() ? Pointers{packed, typed} : Pointers{typed, packed};
}

void Packing::add_strided(pc_plan *plan, const Shape &shape, Offset origin) const {
    uint64_t extent[PC_MAX_STRIDED_RANK];
    int64_t dst_stride[PC_MAX_STRIDED_RANK], src_stride[PC_MAX_STRIDED_RANK];
    write_axes(shape.axes, packs(), extent, dst_stride, src_stride);
    auto params = params_for<pc_strided_params>(shape.block_bytes, shape.axes.size(), arguments_);
    params.extent = extent;
    params.dst_stride = dst_stride;
    params.src_stride = src_stride;
    const auto [dst, src] = place(params, origin);
    call(pc_plan_add_strided, plan, dst, src, &params);
}

void Packing::add_indexed(pc_plan *plan, const Group &group) const {
    auto params = params_for<pc_memcpynd_params>(group.shape.block_bytes, group.shape.axes.size(),
                                                 arguments_);
    write_axes(group.shape.axes, packs(), params.extent, params.dst_stride, params.src_stride);
    const int64_t base = summary_.range.begin;
    const size_t count = group.origins.size();
    std::vector<uint64_t> typed_offsets(count), packed_offsets(count);
    for (size_t index = 0; index < count; ++index) {
        typed_offsets[index] = group.origins[index].typed - base;
        packed_offsets[index] = group.origins[index].packed;
    }
    void *typed = to_pointer(typed_address(base)), *packed = const_cast<void *>(arguments_.packed);
    if (packs())
        call(pc_plan_add_indexed, plan, packed, typed, &params, packed_offsets.data(),
             typed_offsets.data(), count);
    else
        call(pc_plan_add_indexed, plan, typed, packed, &params, typed_offsets.data(),
             packed_offsets.data(), count);
}

void Packing::add_copies(pc_plan *plan) const {
    for (const Group &group : layout_->groups) {
        if (group.origins.size() > 1 && group.shape.axes.size() <= PC_MAX_RANK &&
            arguments_.typed != MPI_BOTTOM) {
            add_indexed(plan, group);
            continue;
        }
        for (const Offset origin : group.origins)
            add_strided(plan, group.shape, origin);
    }
}

[[gnu::hot]] void Packing::run(const pc_options *options) const {
    if (summary_.block_bytes == 0)
        return run_as_plan(options);
    auto params = params_for<pc_memcpynd_params>(summary_.block_bytes, summary_.rank, arguments_);
    write_axes({summary_.axes.data(), summary_.rank}, packs(), params.extent, params.dst_stride,
               params.src_stride);
    const auto [dst, src] = place(params, summary_.origin);
    call(pc_memcpynd, dst, src, &params, options);
}

[[gnu::noinline]] void Packing::run_as_plan(const pc_options *options) const {
    if (size() == 0)
        return;
    const OwnedPlan plan = create_plan(is_known_disjoint() ? PC_PLAN_DISJOINT : 0);
    add_copies(plan.get());
    call(pc_plan_run, plan.get(), options);
}

void Packing::add_to(pc_plan *plan) const {
    // A plan cannot give copies back, so several are first tried on one that is thrown away.
    if (!is_one_copy(*layout_))
        add_copies(create_plan(0).get());
    add_copies(plan);
}

} // namespace pitchcopy::mpi
