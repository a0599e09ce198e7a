// Calling pitchcopy with failures thrown.
#pragma once

#include <pitchcopy.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace pitchcopy::bench {

// Supplies the last argument, the pc_error.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    pc_error error;
    if (const pc_status status = function(arguments..., &error))
        throw std::runtime_error(std::string(pc_error_string(status)) + ": " + error.message);
}

using Plan = std::shared_ptr<pc_plan>;

inline Plan new_plan() {
    pc_plan *plan = nullptr;
    call(pc_plan_create, &plan, 0u);
    return {plan, pc_plan_destroy};
}

inline std::string explain(const Plan &plan, const pc_options &options) {
    char text[1024];
    call(pc_plan_explain, plan.get(), &options, text, sizeof text);
    std::string lines = text;
    lines.erase(lines.find_last_not_of('\n') + 1);
    return lines;
}

} // namespace pitchcopy::bench
