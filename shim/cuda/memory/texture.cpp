// Texture objects. Only a kernel could sample one, so the mock keeps just their descriptors.
#include "calls/api.hpp"
#include "memory/allocation.hpp"
#include "memory/array.hpp"

namespace mock {
namespace {

struct Texture : Object {
    using Handle = CUtexObject;
    static constexpr const char *noun = "texture object";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    CUDA_RESOURCE_DESC resource{};
    CUDA_TEXTURE_DESC sampling{};
};

void check_resource(const CUDA_RESOURCE_DESC &resource) {
    if (resource.resType == CU_RESOURCE_TYPE_ARRAY) {
        find<Array>(resource.res.array.hArray);
        return;
    }
    const bool flat = resource.resType == CU_RESOURCE_TYPE_LINEAR;
    if (!flat && resource.resType != CU_RESOURCE_TYPE_PITCH2D)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model resource %d", resource.resType);
    const uint64_t address = flat ? resource.res.linear.devPtr : resource.res.pitch2D.devPtr;
    if (!allocation_at(address))
        invalid("%#lx is %s", address, describe_unallocated(address));
}

} // namespace

void api::cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *resource,
                            const CUDA_TEXTURE_DESC *sampling,
                            const CUDA_RESOURCE_VIEW_DESC *view) {
    const auto context = current_context();
    required(handle);
    required(sampling);
    check_resource(required(resource));
    if (view)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model resource views");
    const auto texture = create<Texture>(context->id);
    texture->resource = *resource;
    texture->sampling = *sampling;
    *handle = handle_of(*texture);
}

void api::cuTexObjectDestroy(CUtexObject handle) {
    if (handle != 0)
        withdraw(find<Texture>(handle)->handle);
}

void api::cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject handle) {
    required(resource) = find<Texture>(handle)->resource;
}

void api::cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling, CUtexObject handle) {
    required(sampling) = find<Texture>(handle)->sampling;
}

} // namespace mock
