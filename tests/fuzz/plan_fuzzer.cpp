// Sequences of calls on a plan: each status, the indices of a clash, and the bytes.
#include "call.hpp"

using namespace fuzz;

namespace {

class Sequence {
public:
    explicit Sequence(Input &input) : input_(input), world_(World::fresh()) { create(); }
    Sequence(const Sequence &) = delete;
    Sequence &operator=(const Sequence &) = delete;

    // Runs may still be queued when the plan goes.
    ~Sequence() {
        pc_plan_destroy(plan_);
        world_.verify();
    }

    void step() {
        switch (input_.up_to(15)) {
        case 0:
        case 1:
        case 2:
        case 3:
        case 4:
        case 5:
            return add();
        case 6:
        case 7:
        case 8:
            return add_indexed();
        case 9:
        case 10:
        case 11:
            return run();
        case 12:
            return explain();
        case 13:
            pc_plan_clear(plan_);
            return copies_.clear();
        case 14:
            pc_plan_destroy(plan_);
            return create();
        default:
            return world_.replace(world_.buffers[1 + input_.up_to(3)]);
        }
    }

    void run() {
        const Struct options = make_options(input_, world_.stream);
        const Verdict verdict = predict_run(options);
        if (broken_promise_)
            return;
        world_.verify(); // the last run may be on another stream
        Outcome outcome;
        const pc_status status = pc_plan_run(plan_, options.pointer<pc_options>(), outcome.error());
        if (outcome.judge(status, verdict)) {
            fuzz::apply(copies_);
        } else if (status == PC_ERR_OVERLAP) {
            const pc_error &error = *outcome.error();
            REQUIRE(error.other_index < error.index && error.index < copies_.size());
            REQUIRE(stale_ || overlap(std::array{copies_[error.index], copies_[error.other_index]},
                                      allow_overlap_));
        }
    }

private:
    void create() {
        copies_.clear();
        disjoint_ = input_.one_in(8);
        allow_overlap_ = input_.one_in(4);
        const uint32_t flags =
            (disjoint_ ? PC_PLAN_DISJOINT : 0) | (allow_overlap_ ? PC_ALLOW_OVERLAP : 0);
        REQUIRE(pc_plan_create(&plan_, flags, nullptr) == PC_OK);
    }

    pc_status add_call(const Call &call, pc_error *error) {
        void *dst = call.dst.value();
        const void *src = call.src.value();
        const Struct &raw = call.params.raw;
        if (call.params.form == Form::two_d)
            return pc_plan_add2d(plan_, dst, src, raw.pointer<pc_memcpy2d_params>(), error);
        if (call.params.form == Form::three_d)
            return pc_plan_add3d(plan_, dst, src, raw.pointer<pc_memcpy3d_params>(), error);
        return pc_plan_addnd(plan_, dst, src, raw.pointer<pc_memcpynd_params>(), error);
    }

    void add() {
        const Call call = make_call(input_, world_, static_cast<Form>(input_.up_to(2)));
        Effect effect = predict(call, allow_overlap_);
        Outcome outcome;
        if (!effect.unsafe && outcome.judge(add_call(call, outcome.error()), effect.verdict))
            copies_.push_back(std::move(effect));
    }

    // Evenly spaced but for a few, and some swapped.
    std::vector<uint64_t> make_offsets(size_t count) {
        const uint64_t spacing = (1 + input_.up_to(15)) << input_.up_to(7);
        std::vector<uint64_t> offsets(count);
        for (size_t copy = 0; copy < count; ++copy)
            offsets[copy] = copy * spacing;
        for (size_t changes = 0; changes < count && input_.one_in(2); ++changes) {
            uint64_t &offset = offsets[input_.up_to(count - 1)];
            if (input_.one_in(4))
                offset = input_.one_in(4) ? input_.edgy() : input_.up_to(buffer_bytes);
            else
                std::swap(offset, offsets[input_.up_to(count - 1)]);
        }
        return offsets;
    }

    void add_indexed() {
        const Call call = make_call(input_, world_, Form::strided);
        const size_t count = 1 + input_.up_to(input_.one_in(8) ? 40 : 4);
        const std::vector<uint64_t> dst_offsets = make_offsets(count);
        const std::vector<uint64_t> src_offsets = make_offsets(count);
        std::vector<Effect> effects;
        Verdict verdict;
        for (size_t copy = 0; copy < count; ++copy) {
            effects.push_back(predict(call, allow_overlap_, dst_offsets[copy], src_offsets[copy]));
            if (effects.back().unsafe)
                return;
            verdict.include(effects.back().verdict);
        }
        // The bytes of all the copies together must also fit in 63 bits.
        if (const Copy one = read_params(call.params, 0, 0); !one.empty && !one.verdict.refused())
            verdict.must_fail(cell_count(one) * one.cell_bytes * count > INT64_MAX,
                              PC_ERR_INVALID_VALUE);
        Outcome outcome;
        const pc_status status =
            pc_plan_add_indexed(plan_, call.dst.value(), call.src.value(),
                                call.params.raw.pointer<pc_memcpynd_params>(), dst_offsets.data(),
                                src_offsets.data(), count, outcome.error());
        if (outcome.judge(status, verdict))
            std::move(effects.begin(), effects.end(), std::back_inserter(copies_));
    }

    void explain() {
        const Struct options = make_options(input_, world_.stream);
        const Verdict verdict = predict_run(options);
        if (broken_promise_)
            return;
        std::vector<char> text(1 + input_.up_to(255), 'x');
        Outcome outcome;
        if (outcome.judge(pc_plan_explain(plan_, options.pointer<pc_options>(), text.data(),
                                          text.size(), outcome.error()),
                          verdict))
            REQUIRE(std::memchr(text.data(), 0, text.size()) != nullptr);
    }

    Verdict predict_run(const Struct &options) {
        stale_ = false;
        for (const Effect &copy : copies_)
            for (const Footprint *side : {&copy.dst, &copy.src})
                stale_ |= side->buffer != nullptr && side->buffer->generation != side->generation;
        const bool overlaps = overlap(copies_, allow_overlap_);
        broken_promise_ = disjoint_ && overlap(copies_);

        Verdict verdict = read_options(options);
        verdict.must_fail(stale_, PC_ERR_INVALID_VALUE);
        verdict.must_fail(overlaps, PC_ERR_OVERLAP);
        verdict.may_fail(stale_, PC_ERR_OVERLAP); // a freed address may have been given out again
        return verdict;
    }

    Input &input_;
    World &world_;
    pc_plan *plan_ = nullptr;
    std::vector<Effect> copies_;
    bool disjoint_ = false, allow_overlap_ = false;
    bool stale_ = false;
    bool broken_promise_ = false;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input(data, size);
    Sequence sequence(input);
    for (int steps = 0; steps < 24 && input.more(); ++steps)
        sequence.step();
    sequence.run();
    return 0;
}
