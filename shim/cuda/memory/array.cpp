#include "memory/array.hpp"

#include "calls/api.hpp"
#include "graphs/capture.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

struct Format {
    unsigned first, last; // a run of CUarray_format values
    unsigned channels;    // 0 for any of 1, 2 and 4
    unsigned bytes;       // of a channel if any number is allowed, else of a texel or block
    unsigned block = 1;
};

constexpr Format formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT8, 0, 1},
    {CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT16, 0, 2},
    {CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_UNSIGNED_INT32, 0, 4},
    {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8, 0, 1},
    {CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, 0, 2},
    {CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, 0, 4},
    {CU_AD_FORMAT_HALF, CU_AD_FORMAT_HALF, 0, 2},
    {CU_AD_FORMAT_FLOAT, CU_AD_FORMAT_FLOAT, 0, 4},
    {CU_AD_FORMAT_NV12, CU_AD_FORMAT_NV12, 3, 3},
    {CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_BC1_UNORM_SRGB, 4, 8, 4},
    {CU_AD_FORMAT_BC2_UNORM, CU_AD_FORMAT_BC3_UNORM_SRGB, 4, 16, 4},
    {CU_AD_FORMAT_BC4_UNORM, CU_AD_FORMAT_BC4_SNORM, 1, 8, 4},
    {CU_AD_FORMAT_BC5_UNORM, CU_AD_FORMAT_BC5_SNORM, 2, 16, 4},
    {CU_AD_FORMAT_BC6H_UF16, CU_AD_FORMAT_BC6H_SF16, 3, 16, 4},
    {CU_AD_FORMAT_BC7_UNORM, CU_AD_FORMAT_BC7_UNORM_SRGB, 4, 16, 4},
};

Format format_of(unsigned value) {
    // The normalised formats run 8X1, 8X2, 8X4, 16X1, 16X2, 16X4: unsigned, then signed.
    if (value >= CU_AD_FORMAT_UNORM_INT8X1 && value <= CU_AD_FORMAT_SNORM_INT16X4) {
        const unsigned place = (value - CU_AD_FORMAT_UNORM_INT8X1) % 6;
        const unsigned channels = 1U << place % 3;
        return {value, value, channels, channels * (1 + place / 3)};
    }
    for (const Format &format : formats)
        if (value >= format.first && value <= format.last)
            return format;
    invalid("%#x is not an array format that the mock knows", value);
}

uint64_t texel_bytes(const Format &format, unsigned channels) {
    const bool allowed = format.channels ? channels == format.channels
                                         : channels == 1 || channels == 2 || channels == 4;
    if (!allowed)
        invalid("format %#x cannot have %u channels", format.first, channels);
    return format.channels ? format.bytes : format.bytes * channels;
}

void check_extent(const char *axis, size_t extent, size_t least, CUdevice_attribute limit) {
    const auto most = static_cast<size_t>(device_attribute(limit));
    if (extent < least || extent > most)
        invalid("%s %zu is not from %zu to %zu for this kind of array", axis, extent, least, most);
}

void check_shape(const CUDA_ARRAY3D_DESCRIPTOR &shape) {
    if (shape.Flags & ~(CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP |
                        CUDA_ARRAY3D_TEXTURE_GATHER))
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model array flags %#x", shape.Flags);
    const bool layered = shape.Flags & CUDA_ARRAY3D_LAYERED;
    const bool cubemap = shape.Flags & CUDA_ARRAY3D_CUBEMAP;
    if (cubemap && (shape.Width != shape.Height || (layered ? shape.Depth % 6 : shape.Depth != 6)))
        invalid("%zu x %zu x %zu is not square faces in sixes", shape.Width, shape.Height,
                shape.Depth);
    if (layered || cubemap) {
        check_extent("Width", shape.Width, 1, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH);
        check_extent("Height", shape.Height, 0,
                     CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT);
        check_extent("Depth", shape.Depth, 1, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS);
    } else if (shape.Depth != 0) {
        check_extent("Width", shape.Width, 1, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH);
        check_extent("Height", shape.Height, 1, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT);
        check_extent("Depth", shape.Depth, 1, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH);
    } else {
        check_extent("Width", shape.Width, 1, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH);
        check_extent("Height", shape.Height, 0, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT);
    }
}

shared_ptr<Array> new_array(const CUDA_ARRAY3D_DESCRIPTOR *descriptor) {
    const auto context = current_context();
    check_capture_safety();
    check_shape(required(descriptor));
    const Format format = format_of(descriptor->Format);
    const auto blocks = [&](uint64_t extent) {
        return round_up(std::max<uint64_t>(extent, 1), format.block) / format.block;
    };

    auto array = std::make_shared<Array>();
    array->owner = context->id;
    array->context = handle_of(*context);
    array->descriptor = *descriptor;
    array->texel = texel_bytes(format, descriptor->NumChannels);
    array->row_bytes = blocks(descriptor->Width) * array->texel;
    array->rows = blocks(descriptor->Height);
    array->slices = std::max<uint64_t>(descriptor->Depth, 1);
    array->storage = std::make_unique<Storage>(
        PC_MOCK_ARRAYS, array->row_bytes * array->rows * array->slices, context->device);
    array->tally = std::move(array->storage->tally);
    publish(array);
    return array;
}

void destroy_array(const Array &array) {
    check_capture_safety();
    await_queued_work(*find<Context>(array.context));
    withdraw(array.handle);
}

struct Mipmap : Object {
    using Handle = CUmipmappedArray;
    static constexpr const char *noun = "mipmapped array";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_HANDLE;

    std::vector<shared_ptr<Array>> levels;
};

} // namespace

void api::cuArray3DCreate_v2(CUarray *handle, const CUDA_ARRAY3D_DESCRIPTOR *descriptor) {
    current_context();
    required(handle);
    *handle = handle_of(*new_array(descriptor));
}

void api::cuArrayCreate_v2(CUarray *handle, const CUDA_ARRAY_DESCRIPTOR *descriptor) {
    const CUDA_ARRAY_DESCRIPTOR &flat = required(descriptor);
    const CUDA_ARRAY3D_DESCRIPTOR shape{flat.Width,  flat.Height,      0,
                                        flat.Format, flat.NumChannels, 0};
    api::cuArray3DCreate_v2(handle, &shape);
}

void api::cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *descriptor, CUarray handle) {
    required(descriptor) = find<Array>(handle)->descriptor;
}

void api::cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *descriptor, CUarray handle) {
    CUDA_ARRAY3D_DESCRIPTOR shape{};
    api::cuArray3DGetDescriptor_v2(&shape, handle);
    if (shape.Depth != 0)
        invalid("the array has depth %zu, so only a 3D descriptor fits it", shape.Depth);
    required(descriptor) = {shape.Width, shape.Height, shape.Format, shape.NumChannels};
}

void api::cuArrayDestroy(CUarray handle) {
    const auto array = find<Array>(handle);
    if (array->is_level)
        invalid("a level goes with its mipmapped array");
    destroy_array(*array);
}

void api::cuMipmappedArrayCreate(CUmipmappedArray *handle,
                                 const CUDA_ARRAY3D_DESCRIPTOR *descriptor, unsigned levels) {
    const auto mipmap = std::make_shared<Mipmap>();
    mipmap->owner = current_context()->id;
    required(handle);
    CUDA_ARRAY3D_DESCRIPTOR shape = required(descriptor);
    const bool layers = shape.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
    const auto halve = [](size_t &extent) { return extent > 1 && (extent /= 2) != 0; };
    try {
        // The count is clamped to the levels that there can be.
        for (bool smaller = true; smaller && mipmap->levels.size() < std::max(levels, 1U);) {
            mipmap->levels.push_back(new_array(&shape));
            mipmap->levels.back()->is_level = true;
            smaller = halve(shape.Width);
            smaller |= halve(shape.Height);
            smaller |= !layers && halve(shape.Depth);
        }
    } catch (...) {
        for (const auto &level : mipmap->levels)
            withdraw(level->handle);
        throw;
    }
    publish(mipmap);
    *handle = handle_of(*mipmap);
}

void api::cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray handle, unsigned level) {
    const auto mipmap = find<Mipmap>(handle);
    if (level >= mipmap->levels.size())
        invalid("level %u is past the last of %zu", level, mipmap->levels.size());
    required(array) = handle_of(*mipmap->levels[level]);
}

void api::cuMipmappedArrayDestroy(CUmipmappedArray handle) {
    const auto mipmap = find<Mipmap>(handle);
    for (const auto &level : mipmap->levels)
        destroy_array(*level);
    withdraw(mipmap->handle);
}

} // namespace mock
