// pc_memcpy_batch and pc_memcpy_batchnd: the status, the copies that a refusal names, and the
// bytes.
#include "call.hpp"

using namespace fuzz;

namespace {

// A flat copy, which may begin where the one before it ended.
Call make_flat_call(Input &input, World &world, const Call *previous) {
    const auto pointer = [&](Pointer Call::*side) {
        if (previous != nullptr && (previous->*side).buffer != nullptr && input.one_in(2)) {
            const uint64_t bytes = previous->params.raw.fields<pc_memcpynd_params>().extent[0];
            return Pointer{(previous->*side).buffer,
                           ((previous->*side).offset + bytes) % buffer_bytes};
        }
        Buffer &buffer = world.buffers[input.up_to(4)];
        buffer.dirty = true;
        return Pointer{input.one_in(128) ? nullptr : &buffer, input.up_to(255) << input.up_to(7)};
    };
    pc_memcpynd_params flat{};
    flat.struct_size = sizeof flat;
    flat.flags = PC_ALLOW_EMPTY;
    flat.element_size = flat.rank = 1;
    flat.extent[0] = input.one_in(64) ? input.edgy() : input.up_to(15) << input.up_to(6);
    flat.src_stride[0] = flat.dst_stride[0] = 1;
    flat.src_size = flat.dst_size = PC_SIZE_UNKNOWN;
    const auto *bytes = reinterpret_cast<const uint8_t *>(&flat);
    const Pointer dst = pointer(&Call::dst);
    return {dst, pointer(&Call::src), {Form::strided, {{bytes, bytes + sizeof flat}}}};
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input(data, size);
    World &world = World::fresh();
    const Struct options = make_options(input, world.stream);
    const bool strided = input.one_in(2), disjoint = input.one_in(8), allowed = input.one_in(3);

    std::vector<Call> calls;
    std::vector<Effect> effects;
    std::vector<void *> dsts;
    std::vector<const void *> srcs;
    std::vector<size_t> sizes;
    std::vector<pc_memcpynd_params> params;
    Verdict verdict = read_options(options);
    for (uint64_t tries = input.up_to(input.one_in(4) ? 40 : 5); tries > 0; --tries) {
        const Call call =
            strided && input.one_in(2)
                ? make_call(input, world, Form::strided)
                : make_flat_call(input, world, calls.empty() ? nullptr : &calls.back());
        Effect effect = predict(call, allowed);
        // Most bad copies are left out, or few lists would ever run.
        if (effect.unsafe || call.params.raw.bytes.size() != sizeof(pc_memcpynd_params) ||
            (effect.verdict.refused() && !input.one_in(8)))
            continue;
        verdict.include(effect.verdict);
        calls.push_back(call);
        effects.push_back(std::move(effect));
        dsts.push_back(call.dst.value());
        srcs.push_back(call.src.value());
        params.push_back(call.params.raw.fields<pc_memcpynd_params>());
        sizes.push_back(params.back().extent[0]);
    }
    if (!verdict.refused()) {
        if (disjoint && overlap(effects))
            return 0;
        verdict.must_fail(overlap(effects, allowed), PC_ERR_OVERLAP);
    }

    const uint32_t flags = (disjoint ? PC_PLAN_DISJOINT : 0) | (allowed ? PC_ALLOW_OVERLAP : 0);
    const auto *chosen = options.pointer<pc_options>();
    Outcome outcome;
    const pc_status status = strided
                                 ? pc_memcpy_batchnd(dsts.data(), srcs.data(), params.data(),
                                                     dsts.size(), flags, chosen, outcome.error())
                                 : pc_memcpy_batch(dsts.data(), srcs.data(), sizes.data(),
                                                   dsts.size(), flags, chosen, outcome.error());
    const pc_error &error = *outcome.error();
    if (outcome.judge(status, verdict)) {
        fuzz::apply(effects);
    } else if (error.other_index != PC_NO_INDEX) {
        REQUIRE(error.other_index < error.index && error.index < effects.size());
        REQUIRE(overlap(std::array{effects[error.index], effects[error.other_index]}, allowed));
    } else if (!read_options(options).allows(status)) {
        REQUIRE(error.index < effects.size() && effects[error.index].verdict.allows(status));
    }
    world.verify();
    return 0;
}
