#include "harness/contenders.hpp"
#include "harness/graph.hpp"
#include "harness/library.hpp"

namespace pitchcopy::bench {
namespace {

pc_options options_for(const Job &job) {
    pc_options options = {};
    options.struct_size = sizeof options;
    options.flags = job.flags;
    options.stream = reinterpret_cast<pc_stream>(job.gpu->stream());
    return options;
}

template <class Params>
Params params_for(const Job &job) {
    Params params = {};
    params.struct_size = sizeof params;
    params.src_size = job.workload->src_span;
    params.dst_size = job.workload->dst_span;
    params.src_memory = declared(job.direction.src);
    params.dst_memory = declared(job.direction.dst);
    return params;
}

// For pointers that have been moved by the shape's offsets.
template <class Params>
Params pitched_params(const Job &job, const Shape &shape) {
    auto params = params_for<Params>(job);
    params.element_size = 1;
    params.width = shape.width;
    params.height = shape.height;
    params.src_pitch = shape.src_pitch;
    params.dst_pitch = shape.dst_pitch;
    params.src_size -= shape.src_offset;
    params.dst_size -= shape.dst_offset;
    return params;
}

pc_memcpynd_params strided_params(const Job &job, const View &view) {
    auto params = params_for<pc_memcpynd_params>(job);
    params.element_size = view.element_size;
    params.src_offset = view.src_offset;
    params.dst_offset = view.dst_offset;
    for (const Axis &axis : view.axes) {
        params.extent[params.rank] = axis.extent;
        params.src_stride[params.rank] = axis.src_stride;
        params.dst_stride[params.rank] = axis.dst_stride;
        ++params.rank;
    }
    return params;
}

std::function<void()> copy_call(const Job &job, const pc_options &options) {
    if (job.workload->shapes.empty())
        return [job, options, params = strided_params(job, job.workload->views.front())] {
            call(job.build->pc_memcpynd, job.dst, job.src, &params, &options);
        };
    const Shape &shape = job.workload->shapes.front();
    std::byte *dst = job.dst + shape.dst_offset;
    const std::byte *src = job.src + shape.src_offset;
    const LibraryBuild *build = job.build;
    if (shape.depth == 1)
        return [build, dst, src, options, params = pitched_params<pc_memcpy2d_params>(job, shape)] {
            call(build->pc_memcpy2d, dst, src, &params, &options);
        };
    auto params = pitched_params<pc_memcpy3d_params>(job, shape);
    params.depth = shape.depth;
    params.src_height = shape.src_height;
    params.dst_height = shape.dst_height;
    return [build, dst, src, options, params] {
        call(build->pc_memcpy3d, dst, src, &params, &options);
    };
}

// Adds a job's copies to a plan, as one indexed copy if they differ only in their offsets.
class Filler {
public:
    explicit Filler(const Job &job) : job_(job) {
        const std::vector<View> &views = job.workload->views;
        const auto is_like_first = [&](const View &view) {
            return view.element_size == views.front().element_size &&
                   view.axes == views.front().axes;
        };
        if (views.size() > 1 && std::all_of(views.begin(), views.end(), is_like_first)) {
            params_ = {strided_params(job, {views.front().element_size, views.front().axes})};
            for (const View &view : views) {
                dst_offsets_.push_back(view.dst_offset);
                src_offsets_.push_back(view.src_offset);
            }
        } else {
            for (const View &view : views)
                params_.push_back(strided_params(job, view));
        }
    }

    void fill(const Plan &plan) const {
        if (dst_offsets_.empty())
            for (const pc_memcpynd_params &params : params_)
                call(job_.build->pc_plan_addnd, plan.get(), job_.dst, job_.src, &params);
        else
            call(job_.build->pc_plan_add_indexed, plan.get(), job_.dst, job_.src, params_.data(),
                 dst_offsets_.data(), src_offsets_.data(), dst_offsets_.size());
    }

private:
    Job job_;
    std::vector<pc_memcpynd_params> params_;
    std::vector<uint64_t> dst_offsets_, src_offsets_;
};

Plan plan_of(const Job &job) {
    Plan plan = new_plan(*job.build);
    Filler(job).fill(plan);
    return plan;
}

} // namespace

Prepared single_copy(const Job &job) {
    return single_copy_with_threads(job, 0);
}

Prepared single_copy_with_threads(const Job &job, uint32_t max_host_threads) {
    pc_options options = options_for(job);
    options.max_host_threads = max_host_threads;
    return {copy_call(job, options), explain(plan_of(job), options, *job.build)};
}

Prepared plan_rerun(const Job &job) {
    const Plan plan = plan_of(job);
    const pc_options options = options_for(job);
    return {[build = job.build, plan, options] { call(build->pc_plan_run, plan.get(), &options); },
            explain(plan, options, *job.build)};
}

Prepared plan_refill(const Job &job) {
    return {[build = job.build, plan = new_plan(*job.build), filler = Filler(job),
             options = options_for(job)] {
        build->pc_plan_clear(plan.get());
        filler.fill(plan);
        call(build->pc_plan_run, plan.get(), &options);
    }};
}

Prepared plan_graph(const Job &job) {
    return graph_launcher(job, [&](CUgraph graph) {
        pc_graph_node node = nullptr;
        call(job.build->pc_graph_add, &node, graph, nullptr, size_t{0}, plan_of(job).get(),
             nullptr);
    });
}

} // namespace pitchcopy::bench
