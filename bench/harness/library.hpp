// Calling pitchcopy with failures thrown.
#pragma once

#include "harness/library_build.hpp"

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

inline Plan new_plan(const LibraryBuild &build = linked_build) {
    pc_plan *plan = nullptr;
    call(build.pc_plan_create, &plan, 0u);
    return {plan, build.pc_plan_destroy};
}

inline std::string explain(const Plan &plan, const pc_options &options,
                           const LibraryBuild &build = linked_build) {
    char text[1024];
    call(build.pc_plan_explain, plan.get(), &options, text, sizeof text);
    std::string lines = text;
    lines.erase(lines.find_last_not_of('\n') + 1);
    return lines;
}

} // namespace pitchcopy::bench
