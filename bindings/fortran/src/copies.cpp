// The module's copies and plans.
#include "assignment.hpp"
#include "boundary.hpp"

#include <utility>
#include <vector>

namespace pitchcopy::fortran {
namespace {

pc_options options_for(const pc_stream *stream, const pc_options *given) {
    pc_options options = given != nullptr ? *given : pc_options{};
    options.struct_size = sizeof options;
    if (stream != nullptr) {
        options.stream = *stream;
        options.flags |= PC_FLAG_ASYNC;
    }
    return options;
}

pc_plan *created(pc_plan *plan) {
    if (plan == nullptr)
        fail(PC_ERR_INVALID_VALUE, "the plan has not been created, or has been destroyed");
    return plan;
}

} // namespace

PC_PROCEDURE pc_fortran_copy(const CFI_cdesc_t *dst, const CFI_cdesc_t *src,
                             const pc_stream *stream, const int *flags, const pc_options *options,
                             int *stat, const CFI_cdesc_t *errmsg) {
    reporting("pc_copy", stat, errmsg, [&] {
        const Assignment copy(*dst, *src, value_or(flags, 0));
        const pc_options chosen = options_for(stream, options);
        call(pc_memcpy_strided, copy.dst, copy.src, &copy.params, &chosen);
    });
}

PC_PROCEDURE pc_fortran_plan_create(pc_plan **plan, const int *flags, int *stat,
                                    const CFI_cdesc_t *errmsg) {
    reporting("pc_plan_create", stat, errmsg,
              [&] { call(pc_plan_create, plan, value_or(flags, 0)); });
}

PC_PROCEDURE pc_fortran_plan_add(pc_plan **plan, const CFI_cdesc_t *dst, const CFI_cdesc_t *src,
                                 const int *flags, int *stat, const CFI_cdesc_t *errmsg) {
    reporting("pc_plan_add", stat, errmsg, [&] {
        const Assignment copy(*dst, *src, value_or(flags, 0));
        call(pc_plan_add_strided, created(*plan), copy.dst, copy.src, &copy.params);
    });
}

PC_PROCEDURE pc_fortran_plan_run(pc_plan **plan, const pc_stream *stream, const pc_options *options,
                                 int *stat, const CFI_cdesc_t *errmsg) {
    reporting("pc_plan_run", stat, errmsg, [&] {
        const pc_options chosen = options_for(stream, options);
        call(pc_plan_run, created(*plan), &chosen);
    });
}

PC_PROCEDURE pc_fortran_plan_explain(pc_plan **plan, const CFI_cdesc_t *text,
                                     const pc_stream *stream, const pc_options *options, int *stat,
                                     const CFI_cdesc_t *errmsg) {
    reporting("pc_plan_explain", stat, errmsg, [&] {
        const pc_options chosen = options_for(stream, options);
        std::vector<char> terminated(text->elem_len + 1);
        call(pc_plan_explain, created(*plan), &chosen, terminated.data(), terminated.size());
        assign_text(*text, terminated.data());
    });
}

PC_PROCEDURE pc_fortran_plan_clear(pc_plan **plan) {
    pc_plan_clear(*plan);
}

PC_PROCEDURE pc_fortran_plan_destroy(pc_plan **plan) {
    pc_plan_destroy(std::exchange(*plan, nullptr));
}

} // namespace pitchcopy::fortran
