#include "calls/api.hpp"
#include "graphs/graph.hpp"
#include "streams/callbacks.hpp"

#include <climits>

namespace mock {
namespace {

// The program, graphs, executable graphs and queued launches all share this.
struct Payload {
    uint64_t handle = 0;
    shared_ptr<const HostCall> destructor;

    ~Payload() {
        withdraw(handle);
        try {
            post_destructor(destructor);
        } catch (const std::bad_alloc &) {
            say("the host is out of memory, so a user object's destructor was not called");
        }
    }
};

struct UserObject : Object {
    using Handle = CUuserObject;
    static constexpr const char *noun = "user object";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    std::weak_ptr<void> payload;
    Share programs_share;
};

void check_count(unsigned count) {
    if (count == 0 || count > INT_MAX)
        invalid("a count of %u references is not from 1 to %d", count, INT_MAX);
}

void check_holds(const Share &share, unsigned count) {
    check_count(count);
    if (count > share.count)
        invalid("%u references are more than the %lu held", count, share.count);
}

void retain(Share &share, const UserObject &object, unsigned count) {
    share.payload = object.payload.lock();
    share.count += count;
}

void release(Share &share, unsigned count) {
    check_holds(share, count);
    share.count -= count;
    if (share.count == 0)
        share.payload.reset();
}

} // namespace

void api::cuUserObjectCreate(CUuserObject *handle, void *data, CUhostFn destroy, unsigned count,
                             unsigned flags) {
    required(handle);
    check_count(count);
    if (flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
        invalid("flags is %u, not CU_USER_OBJECT_NO_DESTRUCTOR_SYNC", flags);
    const auto destructor = host_call(destroy, data);
    const auto object = create<UserObject>();
    const auto payload = std::make_shared<Payload>();
    payload->handle = object->handle;
    payload->destructor = destructor;
    object->payload = payload;
    object->tally = Tally(PC_MOCK_USER_OBJECTS);
    retain(object->programs_share, *object, count);
    *handle = handle_of(*object);
}

void api::cuUserObjectRetain(CUuserObject handle, unsigned count) {
    const auto object = find<UserObject>(handle);
    check_count(count);
    retain(object->programs_share, *object, count);
}

void api::cuUserObjectRelease(CUuserObject handle, unsigned count) {
    const auto object = find<UserObject>(handle);
    release(object->programs_share, count);
}

void api::cuGraphRetainUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count,
                                  unsigned flags) {
    const auto graph = find<Graph>(graph_handle);
    const auto object = find<UserObject>(handle);
    allow_flags(flags, CU_GRAPH_USER_OBJECT_MOVE);
    check_count(count);
    const bool move = flags == CU_GRAPH_USER_OBJECT_MOVE;
    if (move)
        check_holds(object->programs_share, count);
    retain(graph->shares[handle], *object, count);
    if (move)
        release(object->programs_share, count);
}

void api::cuGraphReleaseUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count) {
    const auto graph = find<Graph>(graph_handle);
    const auto share = graph->shares.find(handle);
    if (share == graph->shares.end())
        invalid("the graph holds no reference to that user object");
    release(share->second, count);
    if (share->second.count == 0)
        graph->shares.erase(share);
}

} // namespace mock
