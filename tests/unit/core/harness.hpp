// CMocka, assertions on a refusal, and parameters that pass.
#pragma once

#include <pitchcopy/backend.h>

#include <cstring>
#include <initializer_list>

#include <csetjmp>
#include <cstdarg>
extern "C" {
#include <cmocka.h>
}
// The standard streams and the library both have a function of this name.
#undef fail

#define assert_contains(text, part) pitchcopy::test::check_text(text, part, __FILE__, __LINE__)
// The call is given &error.
#define assert_status(call, expected, part)                                                        \
    pitchcopy::test::check_status(call, expected, part, __FILE__, __LINE__)
#define assert_ok(call) assert_status(call, PC_OK, "")

namespace pitchcopy::test {

inline pc_error error;

inline void check_text(const char *text, const char *part, const char *file, int line) {
    if (std::strstr(text, part) == nullptr) {
        print_error("\"%s\" lacks \"%s\"\n", text, part);
        _fail(file, line);
    }
}

inline void check_status(pc_status status, pc_status expected, const char *part, const char *file,
                         int line) {
    if (status != expected || (status != PC_OK && error.status != status)) {
        print_error("status %d, not %d: %s\n", status, expected, error.message);
        _fail(file, line);
    }
    check_text(error.message, part, file, line);
    // So that the next refusal cannot pass on what this one wrote.
    error.status = PC_OK;
}

template <class Struct>
Struct sized() noexcept {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

template <class Params>
Params unbounded(uint64_t element_size) {
    auto params = sized<Params>();
    params.element_size = element_size;
    params.src_size = params.dst_size = PC_SIZE_UNKNOWN;
    return params;
}

inline pc_memcpy2d_params rows(uint64_t width, uint64_t height, uint64_t pitch) {
    auto params = unbounded<pc_memcpy2d_params>(1);
    params.width = width;
    params.height = height;
    params.src_pitch = params.dst_pitch = pitch;
    return params;
}

// 480 x 3 x 2 bytes, at pitch 512 in slices of 4 rows.
inline pc_memcpy3d_params box() {
    auto params = unbounded<pc_memcpy3d_params>(1);
    params.width = 480;
    params.height = 3;
    params.depth = 2;
    params.src_pitch = params.dst_pitch = 512;
    params.src_height = params.dst_height = 4;
    return params;
}

struct Axis {
    uint64_t extent;
    int64_t dst, src;
};

inline void add_axis(pc_memcpynd_params &params, const Axis &axis) {
    params.extent[params.rank] = axis.extent;
    params.dst_stride[params.rank] = axis.dst;
    params.src_stride[params.rank++] = axis.src;
}

inline pc_memcpynd_params view(uint64_t element_size, std::initializer_list<Axis> axes = {}) {
    auto params = unbounded<pc_memcpynd_params>(element_size);
    for (const Axis &axis : axes)
        add_axis(params, axis);
    return params;
}

inline void *at(uint64_t address) {
    return reinterpret_cast<void *>(address);
}

} // namespace pitchcopy::test
