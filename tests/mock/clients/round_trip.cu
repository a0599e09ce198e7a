// An ordinary nvcc program: 2D and 3D round trips, variables, and with any argument a kernel.
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#define CHECK(condition)                                                                           \
    if (!(condition)) {                                                                            \
        std::fprintf(stderr, "%s: %s\n", #condition, cudaGetErrorString(cudaGetLastError()));      \
        std::exit(EXIT_FAILURE);                                                                   \
    }
#define OK(call) CHECK((call) == cudaSuccess)

__constant__ int weights[4];
__managed__ int total;

__global__ void scale(float *values) {
    values[threadIdx.x] *= weights[0] + total;
}

int main(int argc, char **) {
    constexpr size_t width = 37, height = 5, depth = 3, row = width * sizeof(float);
    std::vector<float> image(width * height * depth), back(image.size());
    std::iota(image.begin(), image.end(), 1.0F);

    cudaPitchedPtr volume{};
    OK(cudaMalloc3D(&volume, {row, height, depth}));
    OK(cudaMemcpy2D(volume.ptr, volume.pitch, image.data(), row, row, height * depth,
                    cudaMemcpyHostToDevice));
    OK(cudaMemcpy2D(back.data(), row, volume.ptr, volume.pitch, row, height * depth,
                    cudaMemcpyDeviceToHost));
    CHECK(back == image);

    // On through the corner of a larger array, and home.
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms in{}, out{};
    OK(cudaMalloc3DArray(&in.dstArray, &format, {width + 3, height + 2, depth + 1}));
    in.srcPtr = volume;
    out.srcArray = in.dstArray;
    out.dstPtr = {back.data(), row, width, height};
    in.dstPos = out.srcPos = {3, 2, 1};
    in.extent = out.extent = {width, height, depth};
    in.kind = out.kind = cudaMemcpyDefault;
    back.assign(back.size(), 0);
    OK(cudaMemcpy3D(&in));
    OK(cudaMemcpy3D(&out));
    CHECK(back == image);

    int weight = 7;
    total = 0;
    OK(cudaMemcpyToSymbol(weights, &weight, sizeof weight, 8));
    OK(cudaMemcpyFromSymbol(&total, weights, sizeof weight, 8));
    CHECK(total == weight);

    if (argc > 1) {
        scale<<<1, width>>>(static_cast<float *>(volume.ptr));
        OK(cudaPeekAtLastError());
    }
    OK(cudaFreeArray(in.dstArray));
    OK(cudaFree(volume.ptr));
    std::puts("the round trips are exact");
}
