// The benchmarks' own parts: a wrong copy or a missed target must not pass.
#include "harness/catalog.hpp"
#include "harness/contenders.hpp"
#include "harness/target.hpp"
#include "sweep/limit.hpp"
#include "sweep/random_shape.hpp"

#include <csetjmp>
#include <cstdarg>
#include <set>

extern "C" {
#include <cmocka.h>
}

using namespace pitchcopy::bench;

namespace {

void wrong_copies_are_caught(void **) {
    const auto straying = [](int64_t offset) {
        return [offset](const Job &job) {
            return Prepared{[job, offset, copy = single_copy(job)] {
                copy.run();
                copy_flat(job.dst + offset, job.src, 1, job.direction, job.gpu->stream());
            }};
        };
    };
    const auto idle = [](const Job &) { return Prepared{[] {}}; };
    const Gpu gpu(0);
    Rig rig(gpu);
    const Workload workload = workload_of("padded", {Shape{10, 3, 1, 10, 3, 16, 3, 0, 0}});
    rig.load(workload);
    for (const Direction &direction : all_directions) {
        const std::vector<Result> results = measure(rig, direction,
                                                    {{"right", single_copy},
                                                     {"idle", idle},
                                                     {"in a gap", straying(10)},
                                                     {"before", straying(-1)},
                                                     {"after", straying(42)},
                                                     dense_contender()},
                                                    {0});
        assert_true(results.front().time() && results.back().time());
        const char *wrong_bytes[] = {"byte 0 ", "byte 10 ", "byte -1 ", "byte 42 "};
        for (size_t i = 0; i < std::size(wrong_bytes); ++i) {
            assert_false(results[i + 1].time().has_value());
            assert_true(results[i + 1].problem.find(wrong_bytes[i]) != std::string::npos);
        }
    }
}

void verdicts_follow_the_figures(void **) {
    const auto judge = [](Bound bound, std::vector<Figure> figures) {
        return verdict({"t", bound, 2, std::move(figures)});
    };
    assert_true(judge(Bound::at_most, {{"a", 1}, {"b", 2}}) == "met     t <= 2: b 2, a 1\n");
    assert_true(judge(Bound::at_most, {{"a", 1}, {"b", 2.5}}).starts_with("MISSED"));
    assert_true(judge(Bound::at_least, {{"a", 1}, {"b", 3}}).starts_with("MISSED"));
    assert_true(judge(Bound::at_least, {{"a", 3}, {"b", {}}}).starts_with("partial"));
    assert_true(judge(Bound::at_least, {{"a", {}}}).empty());
    assert_float_equal(geometric_mean({{"a", 2}, {"b", 8}}).value_or(0), 4, 1e-6);
    assert_false(geometric_mean({{"a", 2}, {"b", {}}}).has_value());
}

void the_baseline_is_the_quickest_driver_call(void **) {
    const auto result = [](const char *name, double us, Outcome outcome = Outcome::ok) {
        return Result{name, "", outcome, "", us};
    };
    std::vector<Result> results = {result("pitchcopy", 1), result("driver", 9),
                                   result("driver_2d", 7), result("dense", 2)};
    assert_float_equal(best_driver_time(results).value_or(0), 7, 0);
    results.push_back(result("driver_flat", 0, Outcome::failed));
    assert_false(best_driver_time(results).has_value());
}

void full_workloads_have_their_stated_sizes(void **) {
    const uint64_t copies[] = {26, 26, 256, 2048, 4096};
    const uint64_t bytes[] = {3170368, 3170368, 38535168, 134217728, 16777216};
    const std::vector<Workload> batches = named_batches(Scale::full);
    assert_int_equal(batches.size(), std::size(copies));
    for (size_t i = 0; i < batches.size(); ++i) {
        assert_int_equal(batches[i].shapes.size(), copies[i]);
        assert_int_equal(batches[i].bytes, bytes[i]);
    }
    const std::vector<Workload> shapes = named_shapes(Scale::full);
    assert_int_equal(shapes.size(), 16);
    assert_int_equal(shapes[1].src_span, GiB - 4096 + 16);
    assert_int_equal(shapes.back().bytes, 256 * MiB);
}

void random_shapes_keep_to_their_ranges(void **) {
    const ShapeRanges ranges;
    std::set<uint64_t> misalignments;
    size_t packs = 0, unpacks = 0, volumes = 0;
    for (uint64_t i = 0; i < 1000; ++i) {
        const Shape shape = random_shape(7, i, ranges);
        const Workload workload = workload_of("", {shape});
        assert_in_range(shape.width, ranges.min_row, ranges.max_row);
        assert_in_range(workload.bytes, ranges.min_bytes / 4, ranges.max_bytes);
        assert_true(std::max(workload.src_span, workload.dst_span) <= ranges.max_span + 512);
        misalignments.insert(shape.src_offset % 16);
        packs += shape.dst_pitch == shape.width;
        unpacks += shape.src_pitch == shape.width;
        volumes += shape.depth > 1;
    }
    assert_int_equal(misalignments.size(), 16);
    for (const size_t count : {packs, unpacks, volumes})
        assert_in_range(count, 250, 500);
}

void sectors_equal_a_count_of_each_byte(void **) {
    std::vector<Workload> workloads = named_views(Scale::reduced);
    for (uint64_t i = 0; i < 200; ++i)
        workloads.push_back(workload_of("", {random_shape(3, i, {1, 100, 8, 2000, 64 * KiB})}));
    for (const Workload &workload : workloads) {
        const View &view = workload.views.front();
        std::set<uint64_t> sectors;
        for (uint64_t element = 0; element < view.elements(); ++element) {
            uint64_t at = view.src_offset, rest = element;
            for (const Axis &axis : view.axes) {
                at += rest % axis.extent * static_cast<uint64_t>(axis.src_stride);
                rest /= axis.extent;
            }
            for (uint64_t byte = 0; byte < view.element_size; ++byte)
                sectors.insert((at + byte) / sector_bytes);
        }
        assert_int_equal(sectors_touched(view, view.src_offset, &Axis::src_stride), sectors.size());
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(wrong_copies_are_caught),
        cmocka_unit_test(verdicts_follow_the_figures),
        cmocka_unit_test(the_baseline_is_the_quickest_driver_call),
        cmocka_unit_test(full_workloads_have_their_stated_sizes),
        cmocka_unit_test(random_shapes_keep_to_their_ranges),
        cmocka_unit_test(sectors_equal_a_count_of_each_byte),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
