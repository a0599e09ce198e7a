// Plans, and plans as graph nodes.
#include "api/boundary.hpp"

#include "api/indexed.hpp"
#include "core/check.hpp"
#include "core/params.hpp"
#include "plan/plan.hpp"

using namespace pitchcopy;

struct pc_plan : Plan {
    using Plan::Plan;
};

namespace {

// Names in any failure the number that the refused copy would have had.
template <class Body>
pc_status adding(pc_plan *plan, pc_error *error, Body &&body) {
    return entered(error, [&] {
        const uint64_t first = required(plan, "plan")->size();
        try {
            body();
        } catch (const Failure &cause) {
            const pc_error &within = cause.error;
            Failure refusal =
                at_copy(first + (within.index != PC_NO_INDEX ? within.index : 0), cause);
            if (within.other_index != PC_NO_INDEX)
                refusal.error.other_index = first + within.other_index;
            fail(refusal);
        }
    });
}

template <class Params>
pc_status add(pc_plan *plan, void *dst, const void *src, const Params *params, pc_error *error) {
    return adding(plan, error, [&] {
        Request request = describe(input(params, "params"));
        plan->add(request, dst, src);
    });
}

} // namespace

pc_status pc_plan_create(pc_plan **plan, uint32_t flags, pc_error *error) {
    return entered(error, [&] {
        *required(plan, "plan") = nullptr;
        *plan = new pc_plan(flags);
    });
}

void pc_plan_clear(pc_plan *plan) {
    const Uncancellable scope;
    if (plan != nullptr)
        plan->clear();
}

void pc_plan_destroy(pc_plan *plan) {
    const Uncancellable scope;
    delete plan;
}

pc_status pc_plan_add2d(pc_plan *plan, void *dst, const void *src, const pc_memcpy2d_params *params,
                        pc_error *error) {
    return add(plan, dst, src, params, error);
}

pc_status pc_plan_add3d(pc_plan *plan, void *dst, const void *src, const pc_memcpy3d_params *params,
                        pc_error *error) {
    return add(plan, dst, src, params, error);
}

pc_status pc_plan_addnd(pc_plan *plan, void *dst, const void *src, const pc_memcpynd_params *params,
                        pc_error *error) {
    return add(plan, dst, src, params, error);
}

pc_status pc_plan_add_strided(pc_plan *plan, void *dst, const void *src,
                              const pc_strided_params *params, pc_error *error) {
    if (!has_many_axes(params))
        return add(plan, dst, src, params, error);
    return adding(plan, error, [&] {
        ManyAxes many(input(params, "params"));
        plan->add(many, dst, src);
    });
}

pc_status pc_plan_add_indexed(pc_plan *plan, void *dst, const void *src,
                              const pc_memcpynd_params *params, const uint64_t *dst_offsets,
                              const uint64_t *src_offsets, size_t count, pc_error *error) {
    return adding(plan, error, [&] {
        Request request = describe(input(params, "params"));
        check_room(plan->size(), count);
        request.count = count;
        request.empty = request.empty || count == 0;
        if (!request.empty)
            index_copies(request, items(dst_offsets, count, "dst_offsets"),
                         items(src_offsets, count, "src_offsets"));
        plan->add(request, dst, src);
    });
}

pc_status pc_plan_add_blocks(pc_plan *plan, void *const *dsts, const void *const *srcs,
                             size_t buffers, const pc_memcpynd_params *block,
                             const pc_indexed_params *indices, pc_error *error) {
    return adding(plan, error, [&] {
        IndexedCopy copy = read_indexed(dsts, srcs, buffers, block, indices);
        plan->add(copy);
    });
}

pc_status pc_plan_run(pc_plan *plan, const pc_options *options, pc_error *error) {
    return entered(error, [&] { required(plan, "plan")->run(read_options(options)); });
}

pc_status pc_plan_explain(pc_plan *plan, const pc_options *options, char *text, size_t capacity,
                          pc_error *error) {
    return entered(error, [&] {
        required(plan, "plan")->explain(read_options(options), items(text, capacity, "text"));
    });
}

pc_status pc_graph_add(pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies,
                       size_t count, pc_plan *plan, const pc_options *options, pc_error *error) {
    return entered(error, [&] {
        // `node` may be one of the dependencies, so it is written last.
        required(node, "node");
        *node =
            required(plan, "plan")
                ->add_to_graph(required(graph, "graph"), items(dependencies, count, "dependencies"),
                               read_options(options));
    });
}

pc_status pc_graph_set(pc_graph_exec exec, pc_graph_node node, pc_plan *plan,
                       const pc_options *options, pc_error *error) {
    return entered(error, [&] {
        required(plan, "plan")->set_in_graph(exec, required(node, "node"), read_options(options));
    });
}
