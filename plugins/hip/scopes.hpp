// Changes to the calling thread's HIP state that last for one scope.
#pragma once

#include "runtime.hpp"

namespace pitchcopy::hip {

inline int current_device() {
    int device = 0;
    PC_HIP_CALL(hipGetDevice, &device);
    return device;
}

class OnDevice {
public:
    explicit OnDevice(int device) : before_(current_device()), switched_(device != before_) {
        if (switched_)
            PC_HIP_CALL(hipSetDevice, device);
    }
    OnDevice(const OnDevice &) = delete;
    ~OnDevice() {
        if (switched_)
            undo(runtime().hipSetDevice, before_);
    }

private:
    int before_;
    bool switched_;
};

// Without this, another thread's capture makes HIP refuse to allocate, free or wait.
class RelaxedCapture {
public:
    RelaxedCapture() { PC_HIP_CALL(hipThreadExchangeStreamCaptureMode, &mode_); }
    RelaxedCapture(const RelaxedCapture &) = delete;
    ~RelaxedCapture() { undo(runtime().hipThreadExchangeStreamCaptureMode, &mode_); }

private:
    hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
};

} // namespace pitchcopy::hip
