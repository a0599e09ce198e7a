#include "cuda/thresholds.hpp"

#include <string_view>

namespace pitchcopy::cuda {
namespace {

constinit Thresholds table;
constinit Forced choices;

} // namespace

const Thresholds &thresholds() noexcept {
    return table;
}

Forced &forced() noexcept {
    return choices;
}

bool set_threshold(const char *name, uint64_t value) noexcept {
#define PC_SET(field, initial)                                                                     \
    if (std::string_view(name) == #field) {                                                        \
        table.field = value;                                                                       \
        return true;                                                                               \
    }
    PC_THRESHOLDS(PC_SET)
#undef PC_SET
    return false;
}

} // namespace pitchcopy::cuda
