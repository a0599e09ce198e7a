// The calls on streams and events whose arguments are not the driver's.
#include "api.hpp"
#include "context.hpp"
#include "driver.hpp"

#include <memory>
#include <tuple>

namespace mock::runtime {
namespace {

struct Callback {
    cudaStreamCallback_t function;
    void *data;
};

void call_back(CUstream stream, CUresult status, void *data) {
    const std::unique_ptr<Callback> callback(static_cast<Callback *>(data));
    callback->function(stream, static_cast<cudaError_t>(status), callback->data);
}

} // namespace

void api::cudaStreamCreate(cudaStream_t *stream) {
    need_context();
    CU(cuStreamCreate, 2000, stream, CU_STREAM_DEFAULT);
}

void api::cudaEventCreate(cudaEvent_t *event) {
    need_context();
    CU(cuEventCreate, 2000, event, CU_EVENT_DEFAULT);
}

void api::cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data,
                                unsigned flags) {
    need_context();
    auto callback = std::make_unique<Callback>(Callback{&required(function), data});
    CU(cuStreamAddCallback, 5000, stream, call_back, callback.get(), flags);
    std::ignore = callback.release();
}

} // namespace mock::runtime
