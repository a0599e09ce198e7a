#include "boundary.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

extern "C" void pitchcopy_stop_program(const char *message, size_t length);

namespace pitchcopy::fortran {

void assign_text(const CFI_cdesc_t &variable, std::string_view text) {
    char *characters = static_cast<char *>(variable.base_addr);
    const size_t length = text.copy(characters, variable.elem_len);
    std::fill(characters + length, characters + variable.elem_len, ' ');
}

void report_failure(const char *procedure, const pc_error &error, int *stat,
                    const CFI_cdesc_t *errmsg) {
    if (stat == nullptr) {
        char text[sizeof error.message + 64];
        std::snprintf(text, sizeof text, "%s: %s", procedure, error.message);
        return pitchcopy_stop_program(text, std::strlen(text));
    }
    *stat = error.status;
    if (errmsg != nullptr)
        assign_text(*errmsg, error.message);
}

} // namespace pitchcopy::fortran
