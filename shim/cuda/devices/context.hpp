// Devices, their contexts, and each thread's stack of contexts. Call these with the mock's lock
// held.
#pragma once

#include "calls/objects.hpp"
#include "calls/settings.hpp"

#include <map>

namespace mock {

struct Stream;

struct Context : Object {
    using Handle = CUcontext;
    static constexpr const char *noun = "context";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_CONTEXT;

    int device = 0;
    unsigned flags = 0;
    bool primary = false;
    uint64_t retains = 0;
    uint64_t attachments = 0;    // cuCtxDetach undoes these before it destroys the context
    uint64_t id = 0;             // 0 while a primary context is inactive; new each time it starts
    std::vector<uint64_t> peers; // ids of the contexts whose memory this one may touch
    shared_ptr<Stream> legacy_stream;
    std::map<uint64_t, shared_ptr<Stream>> thread_streams;
    CUresult sticky = CUDA_SUCCESS;
    char sticky_reason[refusal_bytes] = "";

    bool has_peer(uint64_t context_id) const;
    void poison(CUresult code, const char *reason);
    void check_health() const;
};

int checked_device(CUdevice device);
int device_attribute(CUdevice_attribute attribute);

// The calling thread's context, for new work: active, and with no sticky error.
shared_ptr<Context> current_context();
// An active context, whatever its health.
shared_ptr<Context> context_or_current(CUcontext handle);
// Null unless the thread has an active context.
shared_ptr<Context> try_current_context();

const std::vector<shared_ptr<Context>> &active_contexts();

} // namespace mock
