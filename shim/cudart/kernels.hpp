// The GPU code that nvcc's objects register as they load. No kernel can run, but variables get
// device memory, which lasts until their object unloads or their device is reset. Any thread may
// call.
#pragma once

namespace mock::runtime {

[[noreturn]] void refuse_kernel(const void *function);
void free_variables_on(int device);

} // namespace mock::runtime
