// What pitchcopy.hpp and compat.h do under nvcc. It needs a GPU.
#include <pitchcopy/compat.h>

#if __has_include(<cuda/std/mdspan>)
#include <cuda/std/mdspan>
#endif
#include <string>

#include "counted.hpp"

namespace {

TEST(a_kernel_copy_constructs_each_device_element_once) {
    const pc::Stream stream;
    expect_one_copy_each_in_every_rank<pc::Memory::device>({});
    expect_one_copy_each_in_every_rank<pc::Memory::device>(stream);
    expect_one_copy_each_in_every_rank<pc::Memory::device>(pc::Options(stream).max_blocks(1));
}

TEST(a_kernel_is_launched_only_within_bounds) {
    pc::DeviceBuffer<Counted> dst({8}), src({8});
    const pc::View<Counted, 1, pc::Memory::device> past(dst.data() + 1, PC_SIZE_UNKNOWN, {8});
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, pc::copy_construct(past, src));
    EXPECT_THROWS(PC_ERR_NOT_SUPPORTED, pc::copy_construct(dst, src, pc::Options().no_kernels()));
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

TEST(a_host_only_type_needs_no_kernel) {
    const std::string src[] = {std::string(100, 'x')};
    pc::PinnedBuffer<std::string> dst({1});
    pc::copy_construct(dst, src);
    EXPECT(*dst.data() == src[0] && dst.data()->data() != src[0].data());
    dst.data()->~basic_string();
}

TEST(the_toolkits_mdspan) {
#if CUDART_VERSION >= 13000
    using Shape = cuda::std::dextents<int, 2>;
    const std::vector<int> src = counting(6);
    std::vector<int> back(6);
    pc::DeviceBuffer<int> device({6});
    pc::copy(cuda::std::mdspan<int, Shape, cuda::std::layout_left>(device.data(), 2, 3),
             cuda::std::mdspan<const int, Shape>(src.data(), 2, 3));
    pc::copy(back, device);
    EXPECT((back == std::vector<int>{0, 3, 1, 4, 2, 5}));
#else
    skip_unless(false, "this needs Toolkit 13");
#endif
}

TEST(compat_answers_as_the_runtime_does) {
    const struct {
        size_t pitch, width, height;
    } cases[] = {{64, 48, 4}, {64, 0, 4}, {64, 48, 0}, {32, 48, 4}, {64, 48, 5}};
    const std::vector<int> src = counting(1024);
    pc::DeviceBuffer<int> device({64});
    for (const auto &shape : cases) {
        note("pitch %zu, %zu x %zu", shape.pitch, shape.width, shape.height);
        const auto outcome = [&](auto copy) {
            std::vector<int> back(64);
            pc::fill(device, -1);
            const cudaError_t result = copy(device.data(), shape.pitch, src.data(), 100,
                                            shape.width, shape.height, cudaMemcpyHostToDevice);
            pc::copy(back, device);
            back.push_back(result);
            return back;
        };
        const std::vector<int> ours = outcome(pc_cudaMemcpy2D), theirs = outcome(cudaMemcpy2D);
        EXPECT_BYTES(ours.data(), theirs.data(), ours.size() * sizeof(int));
    }
}

} // namespace

int main() {
    driver_start();
    if (on_mock())
        skip_program("the CUDA runtime does not start on the mock");
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_copy_constructs_each_device_element_once),
        cmocka_unit_test(a_kernel_is_launched_only_within_bounds),
        cmocka_unit_test(a_host_only_type_needs_no_kernel),
        cmocka_unit_test(the_toolkits_mdspan),
        cmocka_unit_test(compat_answers_as_the_runtime_does),
    };
    return RUN_TESTS(tests);
}
