#include "plan.hpp"

#include "call.hpp"

#include <tuple>

namespace pitchcopy::python {
namespace {

constexpr const char *capsule_name = "pitchcopy.plan";

struct Plan {
    std::unique_ptr<pc_plan, decltype(&pc_plan_destroy)> handle{nullptr, pc_plan_destroy};
    PinnedUse pinned;
};

Plan &plan_in(PyObject *capsule) {
    return *static_cast<Plan *>(checked(PyCapsule_GetPointer(capsule, capsule_name)));
}

void destroy_plan(PyObject *capsule) {
    delete static_cast<Plan *>(PyCapsule_GetPointer(capsule, capsule_name));
}

// The library's offsets only ascend, so a flipped first axis is counted from its last index.
std::vector<uint64_t> offsets_of(View &view, PyObject *indices, const char *name) {
    if (length(view.shape) == 0)
        fail(PyExc_ValueError, "%s has no axis to index", name);
    const auto extent = static_cast<long long>(view.extent(0));
    const int64_t stride = view.stride(0);
    int64_t span = 0;
    if (__builtin_mul_overflow(extent > 0 ? extent - 1 : 0, stride, &span))
        fail(PyExc_OverflowError, "strides %R overflow 63 bits", view.strides);
    const uint64_t below = span < 0 ? -static_cast<uint64_t>(span) : 0;
    if (view.size == PC_SIZE_UNKNOWN)
        view.pointer -= below;
    else if (__builtin_sub_overflow(view.offset, below, &view.offset))
        fail(PyExc_ValueError, "%s reaches below the start of its buffer", name);

    std::vector<uint64_t> offsets(length(indices));
    for (size_t i = 0; i < offsets.size(); ++i) {
        const long long index = as_signed(item(indices, static_cast<Py_ssize_t>(i)));
        if (index < -extent || index >= extent)
            fail(PyExc_IndexError, "%s_indices[%zu] is %lld, and %s has length %lld", name, i,
                 index, name, extent);
        offsets[i] = below + (index < 0 ? index + extent : index) * stride;
    }
    return offsets;
}

} // namespace

Reference create_plan(bool disjoint) {
    auto plan = std::make_unique<Plan>();
    pc_plan *handle = nullptr;
    call_library([&](pc_error *error) {
        return pc_plan_create(&handle, disjoint ? PC_PLAN_DISJOINT : 0, error);
    });
    plan->handle.reset(handle);
    Reference capsule = owned(PyCapsule_New(plan.get(), capsule_name, destroy_plan));
    std::ignore = plan.release();
    return capsule;
}

void clear_plan(PyObject *plan) {
    pc_plan_clear(plan_in(plan).handle.get());
    plan_in(plan).pinned = {};
}

void add_to_plan(PyObject *plan, const View &dst, const View &src) {
    pc_plan *handle = plan_in(plan).handle.get();
    const pc_memcpynd_params params = params_for(dst, src);
    call_library([&](pc_error *error) {
        return pc_plan_addnd(handle, dst.base(), src.base(), &params, error);
    });
    plan_in(plan).pinned.add(dst, src);
}

void add_indexed_to_plan(PyObject *plan, const View &dst, const View &src, PyObject *dst_indices,
                         PyObject *src_indices) {
    if (length(dst_indices) != length(src_indices))
        fail(PyExc_ValueError, "there are %zd dst_indices and %zd src_indices", length(dst_indices),
             length(src_indices));
    pc_plan *handle = plan_in(plan).handle.get();
    View lowest_dst = dst, lowest_src = src;
    const std::vector<uint64_t> dst_offsets = offsets_of(lowest_dst, dst_indices, "dst");
    const std::vector<uint64_t> src_offsets = offsets_of(lowest_src, src_indices, "src");
    const pc_memcpynd_params params = params_for(lowest_dst, lowest_src, 1);
    call_library([&](pc_error *error) {
        return pc_plan_add_indexed(handle, lowest_dst.base(), lowest_src.base(), &params,
                                   dst_offsets.data(), src_offsets.data(), dst_offsets.size(),
                                   error);
    });
    plan_in(plan).pinned.add(dst, src);
}

void run_plan(PyObject *plan, Order order, PyObject *arrays) {
    pc_plan *handle = plan_in(plan).handle.get();
    order.run([handle](const pc_options *options,
                       pc_error *error) { return pc_plan_run(handle, options, error); },
              plan_in(plan).pinned, arrays);
}

Reference explain_plan(PyObject *plan, const Order &order) {
    pc_plan *handle = plan_in(plan).handle.get();
    pc_options options = order.library_options();
    options.flags |= PC_FLAG_ASYNC;
    char text[4096];
    call_library([&](pc_error *error) {
        return pc_plan_explain(handle, &options, text, sizeof text, error);
    });
    return owned(PyUnicode_FromString(text));
}

} // namespace pitchcopy::python
