// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_CONSTRUCT_HPP
#define PITCHCOPY_CPP_CONSTRUCT_HPP

#include <pitchcopy/cpp/plan.hpp>

#include <new>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#define PITCHCOPY_ANYWHERE __host__ __device__
#else
#define PITCHCOPY_ANYWHERE
#endif

namespace pitchcopy {
inline namespace v1 {
namespace detail {

// A request's elements, numbered with the last axis fastest.
template <class T, std::size_t Rank>
struct Elements {
    // Has the library make every check of a copy, memory and overlap included.
    Elements(Request request, Memory memory) : params(request.params) {
        request.params.dst_memory = request.params.src_memory = static_cast<pc_memory>(memory);
        call(pc_plan_addnd, Plan().get(), request.dst, request.src, &request.params);
        dst = reinterpret_cast<uintptr_t>(request.dst) + params.dst_offset;
        src = reinterpret_cast<uintptr_t>(request.src) + params.src_offset;
        uint64_t address_bits = dst | src;
        bool onto_itself = dst == src;
        for (std::size_t axis = 0; axis != Rank; ++axis) {
            count *= params.extent[axis];
            if (params.extent[axis] == 1)
                continue;
            address_bits |=
                static_cast<uint64_t>(params.dst_stride[axis] | params.src_stride[axis]);
            onto_itself = onto_itself && params.dst_stride[axis] == params.src_stride[axis];
        }
        if (count != 0 && address_bits % alignof(T) != 0)
            throw Error(PC_ERR_INVALID_VALUE, "an element is not aligned for its type");
        if (count != 0 && onto_itself)
            throw Error(PC_ERR_OVERLAP, "an object cannot be constructed from itself");
    }

    std::array<uintptr_t, 2> firsts() const { return {dst, src}; }
    PITCHCOPY_ANYWHERE void *target(uint64_t number) const {
        return at(dst, params.dst_stride, number);
    }
    PITCHCOPY_ANYWHERE const T &source(uint64_t number) const {
        return *static_cast<const T *>(at(src, params.src_stride, number));
    }
    PITCHCOPY_ANYWHERE void *at(uintptr_t address, const int64_t *strides, uint64_t number) const {
        for (std::size_t axis = Rank; axis-- != 0; number /= params.extent[axis])
            address += number % params.extent[axis] * static_cast<uint64_t>(strides[axis]);
        return reinterpret_cast<void *>(address);
    }

    pc_memcpynd_params params;
    uintptr_t dst = 0, src = 0;
    uint64_t count = 1;
};

template <class T, std::size_t Rank>
void construct_on_host(const Elements<T, Rank> &elements, Options options) {
    // Reading a byte of each side waits for whatever a copy between them would wait for.
    for (const uintptr_t side : elements.firsts()) {
        char byte = 0;
        pitchcopy::copy(scalar(byte), scalar(*reinterpret_cast<char *>(side)), options.blocking());
    }
    uint64_t done = 0;
    try {
        for (; done != elements.count; ++done)
            ::new (elements.target(done)) T(elements.source(done));
    } catch (...) {
        while (done != 0)
            static_cast<T *>(elements.target(--done))->~T();
        throw;
    }
}

#ifdef __CUDACC__

template <class T, std::size_t Rank>
__global__ void construct_kernel(const Elements<T, Rank> elements) {
    const uint64_t threads = uint64_t{gridDim.x} * blockDim.x;
    for (uint64_t number = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; number < elements.count;
         number += threads)
        ::new (elements.target(number)) T(elements.source(number));
}

inline void check_runtime(cudaError_t result) {
    if (result != cudaSuccess) {
        throw Error(PC_ERR_DRIVER, std::string("copy_construct: ") + cudaGetErrorString(result),
                    result);
    }
}

template <class T, std::size_t Rank>
void construct_on_device(Elements<T, Rank> elements, const pc_options &options) {
    if ((options.flags & PC_FLAG_NO_KERNELS) != 0)
        throw Error(PC_ERR_NOT_SUPPORTED, "a copy constructor needs a kernel, and kernels are off");
    for (const uintptr_t side : elements.firsts()) {
        cudaPointerAttributes attributes{};
        check_runtime(cudaPointerGetAttributes(&attributes, reinterpret_cast<void *>(side)));
        if (attributes.devicePointer == nullptr)
            throw Error(PC_ERR_INVALID_VALUE, "the current device cannot reach a view's memory");
    }
    const auto stream =
        options.stream == 0 ? cudaStreamLegacy : reinterpret_cast<cudaStream_t>(options.stream);
    const bool blocking = (options.flags & PC_FLAG_ASYNC) == 0;
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check_runtime(cudaStreamIsCapturing(stream, &capture));
    if (blocking && capture != cudaStreamCaptureStatusNone)
        throw Error(PC_ERR_INVALID_VALUE, "a blocking copy_construct cannot be captured");

    constexpr unsigned threads = 256, most_blocks = 1u << 16;
    const unsigned cap = options.max_blocks != 0 && options.max_blocks < most_blocks
                             ? options.max_blocks
                             : most_blocks;
    const uint64_t wanted = (elements.count + threads - 1) / threads;
    void *arguments[] = {&elements};
    check_runtime(cudaLaunchKernel(construct_kernel<T, Rank>,
                                   wanted < cap ? static_cast<unsigned>(wanted) : cap, threads,
                                   arguments, 0, stream));
    if (blocking)
        check_runtime(cudaStreamSynchronize(stream));
}

#endif

} // namespace detail

// Copy-constructs the elements of `src` in the raw storage `dst`. A trivial copy constructor is a
// copy. Any other runs where both sides are: in a kernel if either is declared to be on a device,
// which needs nvcc, and otherwise in a loop, once the stream has been waited for.
template <class Dst, class Src>
void copy_construct(Dst &&dst, const Src &src, const Options &options = {}) {
    using To = decltype(view(dst));
    using From = decltype(view(src));
    using T = typename To::element_type;
    static_assert(std::is_copy_constructible_v<T>, "the element type has no copy constructor");
    static_assert(To::rank <= PC_MAX_RANK, "copy_construct takes at most 8 axes");
    const detail::Request request = detail::request_for(view(dst), view(src));
    if constexpr (std::is_trivially_copy_constructible_v<T>) {
        detail::run(request, options);
    } else if constexpr (To::memory != Memory::device && From::memory != Memory::device) {
        const detail::Elements<T, To::rank> elements(request, Memory::host);
        if (elements.count != 0)
            detail::construct_on_host(elements, options);
    } else {
        static_assert(To::memory != Memory::host && From::memory != Memory::host,
                      "a non-trivial copy constructor cannot run between host and device memory");
#ifdef __CUDACC__
        const detail::Elements<T, To::rank> elements(request, Memory::device);
        if (elements.count != 0)
            detail::construct_on_device(elements, *options.get());
#else
        static_assert(sizeof(T) == 0,
                      "a non-trivial copy constructor in device memory needs a kernel: use nvcc");
#endif
    }
}

} // namespace v1
} // namespace pitchcopy

#undef PITCHCOPY_ANYWHERE

#endif
