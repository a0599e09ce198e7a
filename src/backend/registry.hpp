// The back ends of this process: host, CUDA, then plugins. It only grows, and reads take no lock.
#pragma once

#include "backend/backend.hpp"

#include <span>

namespace pitchcopy {

inline constexpr uint32_t max_backends = 32;

// Indexed by id. The first call starts the built-in ones and those of PITCHCOPY_BACKENDS.
std::span<const Backend> backends();

inline const Backend &host_backend() {
    return backends()[0];
}

inline const Backend &cuda_backend() {
    return backends()[1];
}

inline std::span<const Backend> gpu_backends() {
    return backends().subspan(1);
}

// The one that pc_options.backend names; null for 0.
const Backend *named_backend(uint32_t id);

// For one that is there already, these return it.
const Backend &add_backend(pc_backend_init_fn init, const char *origin);
const Backend &load_backend(const char *path);

// The text of pc_backend_describe.
void describe_backends(std::span<char> buffer);

} // namespace pitchcopy
