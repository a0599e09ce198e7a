#include "backends/cuda/driver/stream_context.hpp"

#include <tuple>

namespace pitchcopy::cuda {

unsigned long long StreamContext::stream_id() const {
    unsigned long long id = 0;
    cu().cuStreamGetId(stream, &id);
    return id;
}

[[gnu::hot]] bool is_capturing(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = cu().cuStreamIsCapturing.attempt(stream, &status);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
        fail(PC_ERR_INVALID_VALUE, "the legacy default stream cannot be used while a blocking "
                                   "stream is capturing: name a non-blocking stream");
    }
    cu().cuStreamIsCapturing.check(result);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void hold_in_graph(const StreamContext &target, std::shared_ptr<const void> object) {
    using Holder = std::shared_ptr<const void>;
    const Driver &driver = cu();
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = nullptr;
    driver.cuStreamGetCaptureInfo_v2(target.stream, &status, nullptr, &graph, nullptr, nullptr);

    auto holder = std::make_unique<Holder>(std::move(object));
    CUuserObject user_object = nullptr;
    driver.cuUserObjectCreate(
        &user_object, holder.get(), [](void *held) { delete static_cast<Holder *>(held); }, 1,
        CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    std::ignore = holder.release();
    const CUresult result =
        driver.cuGraphRetainUserObject.attempt(graph, user_object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (result != CUDA_SUCCESS)
        driver.cuUserObjectRelease.attempt(user_object, 1);
    driver.cuGraphRetainUserObject.check(result);
}

void add_host_node(const StreamContext &target, std::function<void()> task) {
    using Task = std::function<void()>;
    auto owned = std::make_unique<Task>(std::move(task));
    Task *argument = owned.get();
    hold_in_graph(target, std::move(owned));
    cu().cuLaunchHostFunc(
        target.stream, [](void *held) { (*static_cast<Task *>(held))(); }, argument);
}

} // namespace pitchcopy::cuda
