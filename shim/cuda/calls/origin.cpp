#include "calls/origin.hpp"

#include <cstdint>
#include <dlfcn.h>
#include <link.h>
#include <string_view>
#include <unwind.h>

namespace mock {
namespace {

struct CodeRange {
    uintptr_t begin = 0, size = 0;

    bool holds(uintptr_t address) const { return address - begin < size; }
};

struct StackWalk {
    CodeRange mock, library;
    uintptr_t caller = 0, entry = 0;
};

int note_code(dl_phdr_info *object, size_t /*size*/, void *state) {
    StackWalk &walk = *static_cast<StackWalk *>(state);
    const std::string_view path = object->dlpi_name;
    const bool is_library = path.substr(path.rfind('/') + 1).starts_with("libpitchcopy.so");
    for (int i = 0; i < object->dlpi_phnum; ++i) {
        const auto &segment = object->dlpi_phdr[i];
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        const CodeRange code{object->dlpi_addr + segment.p_vaddr, segment.p_memsz};
        if (code.holds(reinterpret_cast<uintptr_t>(&note_code)))
            walk.mock = code;
        else if (is_library)
            walk.library = code;
    }
    return 0;
}

// Goes up through the mock's frames, then through the library's, and stops at any other.
_Unwind_Reason_Code visit_frame(_Unwind_Context *frame, void *state) {
    StackWalk &walk = *static_cast<StackWalk *>(state);
    const uintptr_t address = _Unwind_GetIP(frame);
    if (walk.caller == 0 && !walk.mock.holds(address))
        walk.caller = address;
    if (walk.library.holds(address))
        walk.entry = address;
    else if (walk.entry != 0 || !walk.mock.holds(address))
        return _URC_END_OF_STACK;
    return _URC_NO_REASON;
}

StackWalk walk_stack() {
    StackWalk walk;
    dl_iterate_phdr(note_code, &walk);
    _Unwind_Backtrace(visit_frame, &walk);
    return walk;
}

} // namespace

const void *caller_address() {
    return reinterpret_cast<const void *>(walk_stack().caller);
}

const void *library_entry() {
    return reinterpret_cast<const void *>(walk_stack().entry);
}

bool belongs_to_program(const void *entry) {
    Dl_info place{};
    if (!entry || dladdr(entry, &place) == 0)
        return true;
    const std::string_view function = place.dli_sname ? place.dli_sname : "";
    return function == "pc_alloc" || function == "pc_stream_create";
}

} // namespace mock
