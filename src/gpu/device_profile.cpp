#include "gpu/device_profile.hpp"

#include <algorithm>

namespace pitchcopy::gpu {
namespace {

// No attribute describes PCIe, so it is inferred from the GPU's generation: PCIe 5 from Hopper on,
// PCIe 4 for Ampere and Ada, and PCIe 3 before. Cards with a narrow memory bus have 8 lanes of 16.
double pcie_bytes_per_ns(const DeviceAttributes &attributes) {
    const int major = attributes.compute_capability_major;
    const double sixteen_lanes = major >= 9 ? 52 : major == 8 ? 26 : 13;
    const bool small_card = attributes.memory_bus_bits != 0 && attributes.memory_bus_bits <= 128;
    return small_card ? sixteen_lanes / 2 : sixteen_lanes;
}

} // namespace

DeviceProfile profile_from(const DeviceAttributes &attributes) noexcept {
    // Two transfers a clock. Copies reach about nine tenths of the peak.
    const double peak = 2e-6 * attributes.memory_clock_khz * attributes.memory_bus_bits / 8;
    const double memory = std::max(0.9 * peak, 50.0);
    return {static_cast<uint32_t>(std::max(attributes.multiprocessors, 1)),
            static_cast<uint64_t>(attributes.max_pitch), attributes.pageable_memory_access, memory,
            attributes.integrated ? memory / 2 : pcie_bytes_per_ns(attributes)};
}

} // namespace pitchcopy::gpu
