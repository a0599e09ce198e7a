// Copies and plans put the right bytes in the right place, and touch no others.
#include <cstring>
#include <future>

#include "shape.hpp"

namespace conformance {
namespace {

constexpr Form forms[] = {Form::two_d, Form::three_d, Form::strided};
constexpr Kind kinds[] = {Kind::pageable, Kind::pinned, Kind::device};

struct End {
    Target target;
    Kind kind;
};

struct Pair {
    Pair(End to, End from, size_t size, uint64_t seed)
        : random(seed), dst(to.target, to.kind, size, random),
          src(from.target, from.kind, size, random) {}

    Random random;
    Buffer dst, src;
};

void single_copies(End to, End from, Form form, uint64_t seed) {
    Pair pair(to, from, shape_room, seed);
    for (int round = 0; round < 16; ++round) {
        const Shape shape = random_shape(form, pair.random);
        shape.copy(pair.dst, pair.src, to.target.options(round % 4 ? 0 : PC_FLAG_NO_KERNELS));
        pair.dst.verify(shape.text());
    }
    pair.src.verify("the source");
}

void on_a_stream(End to, End from, uint32_t flags) {
    Pair pair(to, from, shape_room, 4 + flags);
    const Stream stream(to.target);
    for (int round = 0; round < 9; ++round) {
        const Shape shape = random_shape(forms[round % 3], pair.random);
        shape.copy(pair.dst, pair.src, stream.options(flags));
        if (flags & PC_FLAG_ASYNC)
            stream.synchronize();
        pair.dst.verify(shape.text());
    }
}

// A plan is run again after each addition, so that stale compiled state shows.
void growing_plan(End to, End from) {
    constexpr size_t copies = 6;
    Pair pair(to, from, copies * shape_room, 6);
    const Plan plan = new_plan();
    const pc_options options = to.target.options();
    for (size_t i = 0; i < copies; ++i) {
        const Shape shape = random_shape(forms[i % 3], pair.random)
                                .moved(i * shape_room, (copies - 1 - i) * shape_room);
        shape.add_to(plan.get(), pair.dst, pair.src);
        shape.apply(pair.dst.model.data(), pair.src.model.data());
        EXPECT_OK(pc_plan_run, plan.get(), &options);
        pair.dst.verify("a plan of " + std::to_string(i + 1) + ", the last with " + shape.text());
    }
}

void indexed_plan(End to, End from) {
    const uint64_t dst_offsets[] = {2 * shape_room + 3, 0, shape_room};
    const uint64_t src_offsets[] = {5, shape_room + 16, 5};
    Pair pair(to, from, 3 * shape_room + 3, 7);
    const Plan plan = new_plan();
    const pc_options options = to.target.options();
    for (const Form form : forms) {
        const Shape shape = random_shape(form, pair.random);
        pc_plan_clear(plan.get());
        EXPECT_OK(pc_plan_add_indexed, plan.get(), pair.dst.data(), pair.src.data(), &shape.params,
                  dst_offsets, src_offsets, std::size(dst_offsets));
        for (size_t i = 0; i < std::size(dst_offsets); ++i)
            shape.moved(dst_offsets[i], src_offsets[i])
                .apply(pair.dst.model.data(), pair.src.model.data());
        EXPECT_OK(pc_plan_run, plan.get(), &options);
        pair.dst.verify(shape.text());
    }
}

// Large enough for a back end to stage it in several parts, or share it among threads.
void large_copy(End to, End from) {
    constexpr size_t width = 4001, rows = 2300, dst_pitch = 4096, src_pitch = 4010;
    Pair pair(to, from, rows * dst_pitch, 8);
    pc_memcpy2d_params params = flat(width);
    params.height = rows;
    params.dst_pitch = dst_pitch;
    params.src_pitch = src_pitch;
    const pc_options options = to.target.options();
    EXPECT_OK(pc_memcpy2d, pair.dst.data(), pair.src.data(), &params, &options);
    for (size_t row = 0; row < rows; ++row)
        std::memcpy(&pair.dst.model[row * dst_pitch], &pair.src.model[row * src_pitch], width);
    pair.dst.verify("2300 rows of 4001 bytes");
}

void check_direction(Report &report, const std::string &name, End to, End from) {
    report.check(name + ": 2D", [&] { single_copies(to, from, Form::two_d, 1); });
    report.check(name + ": 3D", [&] { single_copies(to, from, Form::three_d, 2); });
    report.check(name + ": strided", [&] { single_copies(to, from, Form::strided, 3); });
    report.check(name + ": blocking on a stream", [&] { on_a_stream(to, from, 0); });
    report.check(name + ": async", [&] { on_a_stream(to, from, PC_FLAG_ASYNC); });
    report.check(name + ": plan", [&] { growing_plan(to, from); });
    report.check(name + ": indexed plan", [&] { indexed_plan(to, from); });
}

void from_several_threads(Target target) {
    std::vector<std::future<void>> threads(4);
    for (uint64_t seed = 0; seed < threads.size(); ++seed)
        threads[seed] = std::async(std::launch::async, [=] {
            const End device{target, Kind::device}, host{target, Kind::pageable};
            single_copies(device, host, forms[seed % 3], seed);
            single_copies(device, device, forms[seed % 3], seed);
        });
    for (std::future<void> &thread : threads)
        thread.get();
}

} // namespace

void check_copies(Report &report, Target target) {
    for (const Kind from : kinds)
        for (const Kind to : kinds) {
            const std::string name = std::string(name_of(from)) + " to " + name_of(to);
            check_direction(report, name, {target, to}, {target, from});
            if (from == Kind::device || to == Kind::device)
                report.check(name + ": large", [&] { large_copy({target, to}, {target, from}); });
        }
    report.check("several threads at once", [&] { from_several_threads(target); });
}

void check_two_devices(Report &report, Target first, Target second) {
    check_direction(report, "first device to last", {second, Kind::device}, {first, Kind::device});
    check_direction(report, "last device to first", {first, Kind::device}, {second, Kind::device});
}

} // namespace conformance
