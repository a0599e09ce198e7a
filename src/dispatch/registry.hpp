// The back ends of this process: host, CUDA, then plugins. The registry owns them until the process
// ends. It only grows; any thread may read it without a lock, even while another loads a plugin.
#pragma once

#include "dispatch/backend.hpp"

#include <span>

namespace pitchcopy {

inline constexpr uint32_t max_backends = 32;

// Indexed by id. The first call starts the built-in ones and those of PITCHCOPY_BACKENDS.
std::span<const Backend> backends();

inline const Backend &host_backend() {
    return backends()[host_id];
}

inline const Backend &cuda_backend() {
    return backends()[cuda_id];
}

inline std::span<const Backend> gpu_backends() {
    return backends().subspan(cuda_id);
}

const Backend &loaded_backend(uint32_t id);

// The one that pc_options.backend names; null for 0.
inline const Backend *named_backend(uint32_t id) {
    return id != 0 ? &loaded_backend(id) : nullptr;
}

// For one that is there already, these return it.
const Backend &add_backend(pc_backend_init_fn init, const char *origin);
const Backend &load_backend(const char *path);

// The text of pc_backend_describe.
void describe_backends(std::span<char> buffer);

} // namespace pitchcopy
