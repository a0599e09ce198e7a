// Allocation, the bounds that `locate` gives the library, and the smaller entries.
#include "buffer.hpp"

namespace conformance {
namespace {

// Odd, so that a range rounded up to the driver's granule shows.
constexpr size_t size = 1001;

void bounds_are_exact(Target target, Kind kind) {
    Random random(21);
    Buffer dst(target, kind, size, random), src(target, Kind::pageable, size + 1, random);
    const pc_options options = target.options();
    for (const size_t start : {size_t{0}, size - 1}) {
        pc_error error{};
        const pc_memcpy2d_params params = flat(size + 1 - start);
        expect_status(pc_memcpy2d(dst.data() + start, src.data(), &params, &options, &error),
                      PC_ERR_OUT_OF_BOUNDS, error, "a copy that ends one byte past the allocation");
    }
    const pc_memcpy2d_params last = flat(1);
    EXPECT_OK(pc_memcpy2d, dst.data() + size - 1, src.data(), &last, &options);
    dst.model.back() = src.model.front();
    dst.verify("after two refusals and a copy to the last byte");
}

void kind_is_known(Target target, Kind kind, pc_memory right, pc_memory wrong) {
    Random random(22);
    Buffer dst(target, kind, size, random), src(target, Kind::pageable, size, random);
    const pc_options options = target.options();
    pc_memcpy2d_params params = flat(size);
    pc_error error{};
    params.dst_memory = wrong;
    expect_status(pc_memcpy2d(dst.data(), src.data(), &params, &options, &error),
                  PC_ERR_INVALID_VALUE, error, "a copy with the wrong dst_memory");
    params.dst_memory = right;
    EXPECT_OK(pc_memcpy2d, dst.data(), src.data(), &params, &options);
}

void freed_memory_is_refused(Target target) {
    Random random(23);
    Buffer src(target, Kind::pageable, size, random);
    const Plan plan = new_plan();
    const pc_memcpy2d_params params = flat(size);
    const pc_options options = target.options();
    {
        Buffer dst(target, Kind::device, size, random);
        EXPECT_OK(pc_plan_add2d, plan.get(), dst.data(), src.data(), &params);
        EXPECT_OK(pc_plan_run, plan.get(), &options);
    }
    pc_error error{};
    expect_status(pc_plan_run(plan.get(), &options, &error), PC_ERR_INVALID_VALUE, error,
                  "a plan whose destination was freed");
}

void pitched_allocation(Target target) {
    constexpr size_t rows = 7;
    void *pointer = nullptr;
    uint64_t pitch = 0;
    EXPECT_OK(pc_alloc, &pointer, &pitch, size, rows, PC_MEMORY_DEVICE, target.device);
    std::unique_ptr<void, Freer> owner(pointer);
    expect(pitch >= size, "pitch " + std::to_string(pitch) + " is less than a row");

    Random random(24);
    const Bytes sent = random_bytes(pitch * rows, random);
    Bytes back(sent.size());
    const pc_memcpy2d_params params = flat(sent.size());
    const pc_options options = target.options();
    EXPECT_OK(pc_memcpy2d, pointer, sent.data(), &params, &options);
    EXPECT_OK(pc_memcpy2d, back.data(), pointer, &params, &options);
    expect_equal(back, sent, "pitch * rows bytes, there and back");
    EXPECT_OK(pc_free, owner.release());
}

void impossible_allocation(Target target) {
    void *pointer = nullptr;
    pc_error error{};
    expect_status(pc_alloc(&pointer, nullptr, uint64_t{1} << 30, uint64_t{1} << 30,
                           PC_MEMORY_DEVICE, target.device, &error),
                  PC_ERR_OUT_OF_MEMORY, error, "allocating 2^60 bytes");
}

void explanation_fits(Target target) {
    Random random(25);
    Buffer dst(target, Kind::device, size, random), src(target, Kind::device, size, random);
    const Plan plan = new_plan();
    const pc_memcpy2d_params params = flat(size);
    const pc_options options = target.options();
    EXPECT_OK(pc_plan_add2d, plan.get(), dst.data(), src.data(), &params);
    for (const size_t capacity : {1, 5, 400}) {
        std::string text(1024, '#');
        EXPECT_OK(pc_plan_explain, plan.get(), &options, text.data(), capacity);
        expect(text.find('\0') < capacity, "the text does not end within its capacity");
        expect(text.find_first_not_of('#', capacity) == std::string::npos,
               "bytes past the capacity were written");
        expect(capacity == 1 || text[0] != '\0', "the text is empty");
    }
    dst.verify("after explaining alone");
}

void prepare_and_trim(Target target) {
    EXPECT_OK(pc_prepare, target.device);
    Random random(26);
    Buffer buffer(target, Kind::device, size, random);
    pc_trim();
    buffer.verify("after pc_trim");
}

} // namespace

void check_resources(Report &report, Target target) {
    report.check("device bounds are exact", [&] { bounds_are_exact(target, Kind::device); });
    report.check("pinned bounds are exact", [&] { bounds_are_exact(target, Kind::pinned); });
    report.check("device memory is known as such",
                 [&] { kind_is_known(target, Kind::device, PC_MEMORY_DEVICE, PC_MEMORY_HOST); });
    report.check("pinned memory is known as such",
                 [&] { kind_is_known(target, Kind::pinned, PC_MEMORY_HOST, PC_MEMORY_DEVICE); });
    report.check("freed memory is refused", [&] { freed_memory_is_refused(target); });
    report.check("pitched allocation", [&] { pitched_allocation(target); });
    report.check("an impossible allocation", [&] { impossible_allocation(target); });
    report.check("an explanation fits its buffer", [&] { explanation_fits(target); });
    report.check("prepare and trim", [&] { prepare_and_trim(target); });
}

} // namespace conformance
