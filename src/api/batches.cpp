// Lists and indexed copies: many copies in one call.
#include "api/boundary.hpp"

#include "api/indexed.hpp"
#include "plan/list.hpp"

#include <cinttypes>

using namespace pitchcopy;

namespace {

ListPointers read_list(void *const *dsts, const void *const *srcs, size_t count) {
    if (count > max_plan_copies)
        fail(PC_ERR_NOT_SUPPORTED, "count %zu is past the limit of %" PRIu64 " (2^24)", count,
             max_plan_copies);
    return {items(dsts, count, "dsts").data(), items(srcs, count, "srcs").data(), count};
}

// The caller's structs may be larger than this library's, so the first one gives the step.
const pc_memcpynd_params &params_at(const pc_memcpynd_params *first, size_t position) {
    const uint32_t step = first->struct_size;
    const auto *params = reinterpret_cast<const pc_memcpynd_params *>(
        reinterpret_cast<const char *>(first) + position * step);
    if (params->struct_size != step)
        fail(PC_ERR_INVALID_VALUE, "params.struct_size %u differs from the first copy's, %u",
             params->struct_size, step);
    return input(params, "params");
}

} // namespace

pc_status pc_memcpy_batch(void *const *dsts, const void *const *srcs, const size_t *sizes,
                          size_t count, uint32_t plan_flags, const pc_options *options,
                          pc_error *error) {
    return entered(error, [&] {
        const ListPointers list = read_list(dsts, srcs, count);
        items(sizes, count, "sizes");
        const PlanFlags flags(plan_flags);
        run_flat_list(list, sizes, flags, read_options(options));
    });
}

pc_status pc_memcpy_batchnd(void *const *dsts, const void *const *srcs,
                            const pc_memcpynd_params *params, size_t count, uint32_t plan_flags,
                            const pc_options *options, pc_error *error) {
    return entered(error, [&] {
        const ListPointers list = read_list(dsts, srcs, count);
        items(params, count, "params");
        const PlanFlags flags(plan_flags);
        run_strided_list(
            list, [&](size_t position) -> auto & { return params_at(params, position); }, flags,
            read_options(options));
    });
}

pc_status pc_memcpy_indexed(void *const *dsts, const void *const *srcs, size_t buffers,
                            const pc_memcpynd_params *block, const pc_indexed_params *indices,
                            const pc_options *options, pc_error *error) {
    return entered(error, [&] {
        IndexedCopy copy = read_indexed(dsts, srcs, buffers, block, indices);
        const pc_options chosen = read_options(options);
        run_once(group_of(copy, placement_for(chosen, nullptr)), chosen);
    });
}
