// Single copies, and checking their parameters.
#include "api/boundary.hpp"

#include "core/check.hpp"
#include "core/params.hpp"
#include "plan/copy_group.hpp"

using namespace pitchcopy;

namespace {

template <class Params>
pc_status copy(void *dst, const void *src, const Params *params, const pc_options *options,
               pc_error *error) {
    return entered(error, [&] {
        Request request = describe(input(params, "params"));
        run_copy(request, dst, src, read_options(options));
    });
}

void write_layout(pc_layout &layout, pc_layout figures) {
    figures.struct_size = layout.struct_size;
    figures.reserved = layout.reserved;
    layout = figures;
}

template <class Params>
void check_params(const Params &params) {
    Request request = describe(params);
    check_layout(request);
}

void check_params(const pc_strided_params &params) {
    if (params.rank <= PC_MAX_RANK)
        return check_params<pc_strided_params>(params);
    ManyAxes many(params);
    if (many.fits_one_transfer())
        check_layout(many.request());
    else
        many.check_layout();
}

template <class Params>
pc_status check(const Params *params, pc_layout *layout, pc_error *error) {
    return entered(error, [&] {
        if (layout != nullptr) {
            const bool readable = params != nullptr && params->struct_size >= sizeof(Params);
            write_layout(sized(layout, "layout"), readable ? measure(*params) : pc_layout{});
        }
        check_params(input(params, "params"));
    });
}

} // namespace

[[gnu::hot]] pc_status pc_memcpy2d(void *dst, const void *src, const pc_memcpy2d_params *params,
                                   const pc_options *options, pc_error *error) {
    return copy(dst, src, params, options, error);
}

[[gnu::hot]] pc_status pc_memcpy3d(void *dst, const void *src, const pc_memcpy3d_params *params,
                                   const pc_options *options, pc_error *error) {
    return copy(dst, src, params, options, error);
}

[[gnu::hot]] pc_status pc_memcpynd(void *dst, const void *src, const pc_memcpynd_params *params,
                                   const pc_options *options, pc_error *error) {
    return copy(dst, src, params, options, error);
}

pc_status pc_memcpy_strided(void *dst, const void *src, const pc_strided_params *params,
                            const pc_options *options, pc_error *error) {
    if (!has_many_axes(params))
        return copy(dst, src, params, options, error);
    return entered(error, [&] {
        ManyAxes many(input(params, "params"));
        const pc_options chosen = read_options(options);
        if (many.fits_one_transfer())
            run_copy(many.request(), dst, src, chosen);
        else
            run_once(group_of(many, dst, src, placement_for(chosen, nullptr)), chosen);
    });
}

pc_status pc_check2d(const pc_memcpy2d_params *params, pc_layout *layout, pc_error *error) {
    return check(params, layout, error);
}

pc_status pc_check3d(const pc_memcpy3d_params *params, pc_layout *layout, pc_error *error) {
    return check(params, layout, error);
}

pc_status pc_checknd(const pc_memcpynd_params *params, pc_layout *layout, pc_error *error) {
    return check(params, layout, error);
}

pc_status pc_check_strided(const pc_strided_params *params, pc_layout *layout, pc_error *error) {
    return check(params, layout, error);
}
