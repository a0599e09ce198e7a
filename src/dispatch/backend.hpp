// A back end as the library holds it: its id and its checked table of functions, with helpers that
// call an entry and throw what it reports. The registry owns each Backend, which never changes or
// goes away, so any thread may use one.
#pragma once

#include "core/error.hpp"

#include <pitchcopy/backend.h>

namespace pitchcopy {

constexpr uint32_t host_id = 0, cuda_id = 1;

struct Backend {
    uint32_t id;
    pc_backend_init_fn init;
    pc_backend table;
};

// Runs `init` and checks the table that it fills. `origin` names it in messages.
pc_backend negotiate_table(pc_backend_init_fn init, const char *origin);

inline void make_blank(pc_error &error) {
    error = {};
    error.index = PC_NO_INDEX;
    error.other_index = PC_NO_INDEX;
}

// A plugin is promised a blank error. The built-in back ends write all of one when they fail.
inline pc_error *error_for(const Backend &backend, pc_error &room) {
    if (backend.id > cuda_id)
        make_blank(room);
    return &room;
}

// What a back end reported, made safe to hand to the caller.
[[gnu::cold]] Failure failure_of(const Backend &backend, pc_status status, const pc_error &error);

inline bool means_absent(pc_status status) {
    return status == PC_ERR_NO_DRIVER || status == PC_ERR_NO_DEVICE;
}

// Calls an entry whose last parameter is the error, and throws what it reports.
template <class Entry, class... Arguments>
[[gnu::always_inline]] inline void call(const Backend &backend, Entry pc_backend::*entry,
                                        const char *entry_name, Arguments... arguments) {
    if (backend.table.*entry == nullptr)
        fail(PC_ERR_NOT_SUPPORTED, "the %s back end has no %s entry", backend.table.name,
             entry_name);
    pc_error error;
    if (const pc_status status = (backend.table.*entry)(arguments..., error_for(backend, error));
        status != PC_OK)
        throw failure_of(backend, status, error);
}

} // namespace pitchcopy
