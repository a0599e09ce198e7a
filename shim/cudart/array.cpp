#include "array.hpp"

#include "api.hpp"
#include "context.hpp"
#include "driver.hpp"

namespace mock::runtime {
namespace {

struct ChannelFormat {
    cudaChannelFormatKind kind;
    int bits;
    CUarray_format format;
    unsigned channels = 0;    // 0 for any of 1, 2 and 4
    unsigned block_bytes = 0; // if it is compressed
};

#define FORMAT(kind, bits, format, ...)                                                            \
    { cudaChannelFormatKind##kind, bits, CU_AD_FORMAT_##format, __VA_ARGS__ }
constexpr ChannelFormat channel_formats[] = {
    FORMAT(Unsigned, 8, UNSIGNED_INT8),
    FORMAT(Unsigned, 16, UNSIGNED_INT16),
    FORMAT(Unsigned, 32, UNSIGNED_INT32),
    FORMAT(Signed, 8, SIGNED_INT8),
    FORMAT(Signed, 16, SIGNED_INT16),
    FORMAT(Signed, 32, SIGNED_INT32),
    FORMAT(Float, 16, HALF),
    FORMAT(Float, 32, FLOAT),
    FORMAT(NV12, 8, NV12, 3),
    FORMAT(UnsignedNormalized8X1, 8, UNORM_INT8X1, 1),
    FORMAT(UnsignedNormalized8X2, 8, UNORM_INT8X2, 2),
    FORMAT(UnsignedNormalized8X4, 8, UNORM_INT8X4, 4),
    FORMAT(UnsignedNormalized16X1, 16, UNORM_INT16X1, 1),
    FORMAT(UnsignedNormalized16X2, 16, UNORM_INT16X2, 2),
    FORMAT(UnsignedNormalized16X4, 16, UNORM_INT16X4, 4),
    FORMAT(SignedNormalized8X1, 8, SNORM_INT8X1, 1),
    FORMAT(SignedNormalized8X2, 8, SNORM_INT8X2, 2),
    FORMAT(SignedNormalized8X4, 8, SNORM_INT8X4, 4),
    FORMAT(SignedNormalized16X1, 16, SNORM_INT16X1, 1),
    FORMAT(SignedNormalized16X2, 16, SNORM_INT16X2, 2),
    FORMAT(SignedNormalized16X4, 16, SNORM_INT16X4, 4),
    FORMAT(UnsignedBlockCompressed1, 8, BC1_UNORM, 4, 8),
    FORMAT(UnsignedBlockCompressed1SRGB, 8, BC1_UNORM_SRGB, 4, 8),
    FORMAT(UnsignedBlockCompressed2, 8, BC2_UNORM, 4, 16),
    FORMAT(UnsignedBlockCompressed2SRGB, 8, BC2_UNORM_SRGB, 4, 16),
    FORMAT(UnsignedBlockCompressed3, 8, BC3_UNORM, 4, 16),
    FORMAT(UnsignedBlockCompressed3SRGB, 8, BC3_UNORM_SRGB, 4, 16),
    FORMAT(UnsignedBlockCompressed4, 8, BC4_UNORM, 1, 8),
    FORMAT(SignedBlockCompressed4, 8, BC4_SNORM, 1, 8),
    FORMAT(UnsignedBlockCompressed5, 8, BC5_UNORM, 2, 16),
    FORMAT(SignedBlockCompressed5, 8, BC5_SNORM, 2, 16),
    FORMAT(UnsignedBlockCompressed6H, 16, BC6H_UF16, 3, 16),
    FORMAT(SignedBlockCompressed6H, 16, BC6H_SF16, 3, 16),
    FORMAT(UnsignedBlockCompressed7, 8, BC7_UNORM, 4, 16),
    FORMAT(UnsignedBlockCompressed7SRGB, 8, BC7_UNORM_SRGB, 4, 16),
};
#undef FORMAT

cudaChannelFormatDesc channels_of(const ChannelFormat &format, unsigned count) {
    const auto bits = [&](unsigned channel) { return channel < count ? format.bits : 0; };
    return {bits(0), bits(1), bits(2), bits(3), format.kind};
}

void set_format(CUDA_ARRAY3D_DESCRIPTOR &shape, const cudaChannelFormatDesc &wanted) {
    for (const ChannelFormat &format : channel_formats)
        for (unsigned count = 1; count <= 4; ++count) {
            const cudaChannelFormatDesc made = channels_of(format, count);
            if ((format.channels ? count == format.channels : count != 3) && made.f == wanted.f &&
                made.x == wanted.x && made.y == wanted.y && made.z == wanted.z &&
                made.w == wanted.w) {
                shape.Format = format.format;
                shape.NumChannels = count;
                return;
            }
        }
    fail(cudaErrorInvalidChannelDescriptor, "no format of kind %d has %d, %d, %d and %d bits",
         wanted.f, wanted.x, wanted.y, wanted.z, wanted.w);
}

const ChannelFormat &describe_array(cudaArray_const_t array, CUDA_ARRAY3D_DESCRIPTOR &shape) {
    CU(cuArray3DGetDescriptor, 3020, &shape, array);
    for (const ChannelFormat &format : channel_formats)
        if (format.format == shape.Format)
            return format;
    fail(cudaErrorInvalidChannelDescriptor, "the runtime has no format %#x", shape.Format);
}

} // namespace

ArrayLayout layout_of(cudaArray_const_t array) {
    CUDA_ARRAY3D_DESCRIPTOR shape{};
    const ChannelFormat &format = describe_array(array, shape);
    const size_t block = format.block_bytes ? 4 : 1;
    const size_t unit =
        format.block_bytes ? format.block_bytes : format.bits / 8 * shape.NumChannels;
    return {unit, block, (shape.Width + block - 1) / block * unit};
}

void api::cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                            cudaExtent extent, unsigned flags) {
    need_context();
    required(array) = nullptr;
    CUDA_ARRAY3D_DESCRIPTOR shape{extent.width, extent.height, extent.depth, {}, 0, flags};
    set_format(shape, required(format));
    CU(cuArray3DCreate, 3020, array, &shape);
}

void api::cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                          size_t height, unsigned flags) {
    api::cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

void api::cudaFreeArray(cudaArray_t array) {
    need_context();
    if (array)
        CU(cuArrayDestroy, 2000, array);
}

void api::cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                   const cudaChannelFormatDesc *format, cudaExtent extent,
                                   unsigned levels, unsigned flags) {
    need_context();
    required(mipmap) = nullptr;
    CUDA_ARRAY3D_DESCRIPTOR shape{extent.width, extent.height, extent.depth, {}, 0, flags};
    set_format(shape, required(format));
    CU(cuMipmappedArrayCreate, 5000, mipmap, &shape, levels);
}

void api::cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
    need_context();
    if (mipmap)
        CU(cuMipmappedArrayDestroy, 5000, mipmap);
}

void api::cudaArrayGetInfo(cudaChannelFormatDesc *channels, cudaExtent *extent, unsigned *flags,
                           cudaArray_t array) {
    need_context();
    CUDA_ARRAY3D_DESCRIPTOR shape{};
    const ChannelFormat &format = describe_array(array, shape);
    if (channels)
        *channels = channels_of(format, shape.NumChannels);
    if (extent)
        *extent = {shape.Width, shape.Height, shape.Depth};
    if (flags)
        *flags = shape.Flags;
}

void api::cudaGetChannelDesc(cudaChannelFormatDesc *channels, cudaArray_const_t array) {
    api::cudaArrayGetInfo(&required(channels), nullptr, nullptr, const_cast<cudaArray_t>(array));
}

} // namespace mock::runtime

[[gnu::visibility("default")]] cudaChannelFormatDesc
cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
    return {x, y, z, w, f};
}
