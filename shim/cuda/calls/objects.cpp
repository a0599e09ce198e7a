#include "calls/objects.hpp"

#include "calls/lock.hpp"

#include <map>

namespace mock {
namespace {

struct Registry {
    std::map<uint64_t, shared_ptr<Object>> objects;
    // Not a valid address, and wider than 32 bits: a handle that is read through or cut short
    // fails.
    uint64_t last_handle = 0x00c0'da00'0000'0000;
};

} // namespace

void publish(const shared_ptr<Object> &object) {
    Registry &registry = immortal<Registry>();
    if (object->handle == 0)
        object->handle = registry.last_handle += 16;
    registry.objects.emplace(object->handle, object);
}

void withdraw(uint64_t handle) {
    // Taken out before it dies, since its destructor may withdraw others.
    const auto entry = immortal<Registry>().objects.extract(handle);
    if (entry)
        entry.mapped()->tally = {};
}

shared_ptr<Object> object_at(uint64_t handle) {
    const auto &objects = immortal<Registry>().objects;
    const auto found = objects.find(handle);
    return found == objects.end() ? nullptr : found->second;
}

std::vector<shared_ptr<Object>> objects_owned_by(uint64_t context_id) {
    std::vector<shared_ptr<Object>> owned;
    for (const auto &[handle, object] : immortal<Registry>().objects)
        if (object->owner == context_id)
            owned.push_back(object);
    return owned;
}

} // namespace mock
