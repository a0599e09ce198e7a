// Calls for profilers, debuggers and schedulers of kernels. With no GPU code to act on, they check
// their arguments and keep their settings.
#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "devices/context.hpp"
#include "memory/pages.hpp"

#include <cstring>

namespace mock {

// As on a GPU with no profiler attached.
void api::cuProfilerStart() {
    current_context();
}

void api::cuProfilerStop() {
    current_context();
}

#if CUDA_VERSION >= 12040
namespace {

// The setting's bytes: a bool, or a path with its terminator.
std::vector<char> &core_dump_setting(CUcoredumpSettings setting) {
    if (setting < CU_COREDUMP_ENABLE_ON_EXCEPTION || setting > CU_COREDUMP_PIPE)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model core dump setting %d", setting);
    const char initial = setting == CU_COREDUMP_TRIGGER_HOST ? 1 : 0;
    return immortal<std::map<CUcoredumpSettings, std::vector<char>>>()
        .try_emplace(setting, 1, initial)
        .first->second;
}

CUdevResource multiprocessors(unsigned count) {
    CUdevResource resource{};
    if (count != 0)
        resource.type = CU_DEV_RESOURCE_TYPE_SM;
    resource.sm.smCount = count;
    return resource;
}

} // namespace

void api::cuCoredumpSetAttributeGlobal(CUcoredumpSettings setting, void *value, size_t *size) {
    std::vector<char> &kept = core_dump_setting(setting);
    const char *bytes = &required(static_cast<const char *>(value));
    const bool path = setting == CU_COREDUMP_FILE || setting == CU_COREDUMP_PIPE;
    if (!path && required(size) != sizeof(bool))
        invalid("core dump setting %d is a bool, not %zu bytes", setting, *size);
    kept.assign(bytes, bytes + (path ? strnlen(bytes, required(size)) : sizeof(bool)));
    if (path)
        kept.push_back('\0');
}

void api::cuCoredumpGetAttributeGlobal(CUcoredumpSettings setting, void *value, size_t *size) {
    const std::vector<char> &kept = core_dump_setting(setting);
    if (value && required(size) < kept.size())
        invalid("core dump setting %d needs %zu bytes, not %zu", setting, kept.size(), *size);
    if (value)
        std::memcpy(value, kept.data(), kept.size());
    required(size) = kept.size();
}

void api::cuDeviceGetDevResource(CUdevice device, CUdevResource *resource, CUdevResourceType type) {
    checked_device(device);
    if (type != CU_DEV_RESOURCE_TYPE_SM)
        refuse(CUDA_ERROR_INVALID_RESOURCE_TYPE, "%d is not CU_DEV_RESOURCE_TYPE_SM", type);
    required(resource) =
        multiprocessors(device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
}

void api::cuDevSmResourceSplitByCount(CUdevResource *groups, unsigned *count,
                                      const CUdevResource *whole, CUdevResource *rest,
                                      unsigned flags, unsigned least) {
    constexpr unsigned group_alignment = 8; // of compute capability 9.0
    if (flags != 0)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model flags of a split");
    if (required(whole).type != CU_DEV_RESOURCE_TYPE_SM)
        refuse(CUDA_ERROR_INVALID_RESOURCE_TYPE, "only multiprocessors can be split");
    const unsigned total = whole->sm.smCount;
    if (least > total)
        refuse(CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION, "%u is more than all %u", least, total);
    const auto each = static_cast<unsigned>(round_up(std::max(least, 1U), group_alignment));
    required(count) = groups ? std::min(required(count), total / each) : total / each;
    for (unsigned i = 0; groups && i < *count; ++i)
        groups[i] = multiprocessors(each);
    if (rest)
        *rest = multiprocessors(total - *count * each);
}
#endif

} // namespace mock
