#include "gpu/thresholds.hpp"

#include <string_view>

namespace pitchcopy::gpu {

bool set_threshold(const char *name, uint64_t value) noexcept {
#define PC_SET(field, initial)                                                                     \
    if (std::string_view(name) == #field) {                                                        \
        tuned.field = value;                                                                       \
        return true;                                                                               \
    }
    PC_THRESHOLDS(PC_SET)
#undef PC_SET
    return false;
}

} // namespace pitchcopy::gpu
