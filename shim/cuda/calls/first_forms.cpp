// The first forms of functions whose later form takes the same arguments.
#include "calls/api.hpp"

namespace mock {

void api::cuCtxDestroy(CUcontext handle) {
    api::cuCtxDestroy_v2(handle);
}

void api::cuCtxPushCurrent(CUcontext handle) {
    api::cuCtxPushCurrent_v2(handle);
}

void api::cuCtxPopCurrent(CUcontext *handle) {
    api::cuCtxPopCurrent_v2(handle);
}

void api::cuStreamDestroy(CUstream handle) {
    api::cuStreamDestroy_v2(handle);
}

void api::cuEventDestroy(CUevent handle) {
    api::cuEventDestroy_v2(handle);
}

void api::cuMemHostRegister(void *address, size_t size, unsigned flags) {
    api::cuMemHostRegister_v2(address, size, flags);
}

void api::cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
    api::cuIpcOpenMemHandle_v2(address, handle, flags);
}

} // namespace mock
