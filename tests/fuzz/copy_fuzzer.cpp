// pc_memcpy2d, pc_memcpy3d and pc_memcpynd with options: the status, and every byte of both
// buffers.
#include "call.hpp"

using namespace fuzz;

namespace {

pc_status copy(const Call &call, const pc_options *options, pc_error *error) {
    void *dst = call.dst.value();
    const void *src = call.src.value();
    const Struct &raw = call.params.raw;
    if (call.params.form == Form::two_d)
        return pc_memcpy2d(dst, src, raw.pointer<pc_memcpy2d_params>(), options, error);
    if (call.params.form == Form::three_d)
        return pc_memcpy3d(dst, src, raw.pointer<pc_memcpy3d_params>(), options, error);
    return pc_memcpynd(dst, src, raw.pointer<pc_memcpynd_params>(), options, error);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input(data, size);
    World &world = World::fresh();
    const Struct options = make_options(input, world.stream);
    const Call call = make_call(input, world, static_cast<Form>(input.up_to(2)));
    Effect effect = predict(call);
    if (effect.unsafe)
        return 0;
    effect.verdict.include(read_options(options));

    Outcome outcome;
    if (outcome.judge(copy(call, options.pointer<pc_options>(), outcome.error()), effect.verdict))
        apply({&effect, 1});
    world.verify();
    return 0;
}
