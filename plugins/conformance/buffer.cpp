#include "buffer.hpp"

#include <algorithm>
#include <cstring>

namespace conformance {

const char *name_of(Kind kind) {
    return kind == Kind::pageable ? "pageable" : kind == Kind::pinned ? "pinned" : "device";
}

Bytes random_bytes(size_t size, Random &random) {
    Bytes bytes(size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        const uint64_t word = random();
        std::memcpy(&bytes[at], &word, std::min(sizeof word, size - at));
    }
    return bytes;
}

void expect_equal(const Bytes &got, const Bytes &wanted, const std::string &what) {
    if (got == wanted)
        return;
    const size_t at = std::mismatch(got.begin(), got.end(), wanted.begin()).first - got.begin();
    expect(false, what + ": byte " + std::to_string(at) + " is " + std::to_string(got[at]) +
                      ", not " + std::to_string(wanted[at]));
}

pc_memcpy2d_params flat(size_t size) {
    pc_memcpy2d_params params{};
    params.struct_size = sizeof params;
    params.element_size = params.height = 1;
    params.width = params.src_pitch = params.dst_pitch = size;
    params.src_size = params.dst_size = PC_SIZE_UNKNOWN;
    return params;
}

Buffer::Buffer(Target target, Kind kind, size_t size, Random &random)
    : model(random_bytes(size, random)), target_(target), kind_(kind) {
    if (kind == Kind::pageable) {
        pageable_ = model;
        return;
    }
    void *pointer = nullptr;
    pc_error error{};
    const pc_memory memory = kind == Kind::pinned ? PC_MEMORY_HOST : PC_MEMORY_DEVICE;
    const pc_status status = pc_alloc(&pointer, nullptr, size, 1, memory, target.device, &error);
    if (kind == Kind::pinned)
        skip_if_unsupported(status, error);
    expect_status(status, PC_OK, error, "pc_alloc");
    allocated_.reset(pointer);

    const pc_memcpy2d_params params = flat(size);
    const pc_options options = target.options();
    if (kind == Kind::pinned)
        std::memcpy(pointer, model.data(), size);
    else
        EXPECT_OK(pc_memcpy2d, pointer, model.data(), &params, &options);
}

unsigned char *Buffer::data() {
    return allocated_ ? static_cast<unsigned char *>(allocated_.get()) : pageable_.data();
}

void Buffer::verify(const std::string &what) {
    Bytes held(model.size());
    const pc_memcpy2d_params params = flat(held.size());
    const pc_options options = target_.options();
    if (kind_ == Kind::device)
        EXPECT_OK(pc_memcpy2d, held.data(), data(), &params, &options);
    else
        std::memcpy(held.data(), data(), held.size());
    expect_equal(held, model, what);
}

Stream::Stream(Target target) : target_(target) {
    pc_error error{};
    const pc_status status = pc_stream_create(&handle_, target.device, &error);
    skip_if_unsupported(status, error);
    expect_status(status, PC_OK, error, "pc_stream_create");
}

Plan new_plan() {
    pc_plan *plan = nullptr;
    EXPECT_OK(pc_plan_create, &plan, 0);
    return {plan, pc_plan_destroy};
}

} // namespace conformance
