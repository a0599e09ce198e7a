// The order of work on a stream, and what an async call is done with when it returns.
#include <cstring>

#include "shape.hpp"

namespace conformance {
namespace {

constexpr size_t buffer_size = 1 << 18;

void copy_all(Buffer &dst, Buffer &src, const pc_options &options) {
    const pc_memcpy2d_params params = flat(buffer_size);
    EXPECT_OK(pc_memcpy2d, dst.data(), src.data(), &params, &options);
    dst.model = src.model;
}

void chain_keeps_its_order(Target target) {
    Random random(11);
    std::vector<Buffer> chain;
    for (const Kind kind : {Kind::pinned, Kind::device, Kind::device, Kind::pinned, Kind::pinned,
                            Kind::device, Kind::pinned, Kind::pageable})
        chain.emplace_back(target, kind, buffer_size, random);
    const Stream stream(target);
    for (size_t i = 1; i < chain.size(); ++i)
        copy_all(chain[i], chain[i - 1], stream.options(PC_FLAG_ASYNC));
    stream.synchronize();
    chain.back().verify("the end of the chain");
}

void pageable_sides_are_finished(Target target) {
    Random random(12);
    Buffer src(target, Kind::pageable, buffer_size, random),
        dst(target, Kind::pageable, buffer_size, random);
    Buffer device(target, Kind::device, buffer_size, random);
    const Stream stream(target);
    copy_all(device, src, stream.options(PC_FLAG_ASYNC));
    std::memset(src.data(), 0, buffer_size);
    copy_all(dst, device, stream.options(PC_FLAG_ASYNC));
    dst.verify("with the source overwritten and no wait for the stream");
}

void queued_run_outlives_its_plan(Target target) {
    Random random(13);
    Buffer dst(target, Kind::device, 2 * shape_room, random);
    Buffer src(target, Kind::device, shape_room, random);
    const Stream stream(target);
    const pc_options options = stream.options(PC_FLAG_ASYNC);
    Plan plan = new_plan();
    for (const size_t offset : {size_t{0}, shape_room}) {
        const Shape shape = random_shape(Form::three_d, random).moved(offset, 0);
        shape.add_to(plan.get(), dst, src);
        shape.apply(dst.model.data(), src.model.data());
    }
    EXPECT_OK(pc_plan_run, plan.get(), &options);
    plan.reset();
    stream.synchronize();
    dst.verify("after the plan was destroyed");
}

void free_waits(Target target) {
    Random random(14);
    Buffer dst(target, Kind::pinned, buffer_size, random);
    const Stream stream(target);
    {
        Buffer src(target, Kind::device, buffer_size, random);
        copy_all(dst, src, stream.options(PC_FLAG_ASYNC));
    }
    dst.verify("after the source was freed");
}

} // namespace

void check_streams(Report &report, Target target) {
    report.check("a stream keeps its order", [&] { chain_keeps_its_order(target); });
    report.check("async is done with a pageable side",
                 [&] { pageable_sides_are_finished(target); });
    report.check("a queued run outlives its plan", [&] { queued_run_outlives_its_plan(target); });
    report.check("freeing waits for queued work", [&] { free_waits(target); });
}

} // namespace conformance
