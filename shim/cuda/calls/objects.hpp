// What handles stand for. A handle is never given out twice, so a stale one is always caught. An
// object is shared by the table of handles and by the queued work that uses it. Call these with the
// mock's lock held.
#pragma once

#include "calls/refusal.hpp"
#include "calls/resources.hpp"

#include <memory>
#include <vector>

namespace mock {

using std::shared_ptr;

struct Object {
    Object() = default;
    Object(const Object &) = delete;
    Object &operator=(const Object &) = delete;
    virtual ~Object() = default;

    uint64_t handle = 0;
    uint64_t owner = 0; // the id of the context that takes it along when it ends, or 0
    Tally tally;        // ends with the handle, though queued work may keep the object longer
};

// Gives the object its handle, or the one that it had. It then lives at least until withdrawn.
void publish(const shared_ptr<Object> &object);
void withdraw(uint64_t handle);
shared_ptr<Object> object_at(uint64_t handle);
std::vector<shared_ptr<Object>> objects_owned_by(uint64_t context_id);

template <class Type>
shared_ptr<Type> create(uint64_t owner = 0) {
    auto object = std::make_shared<Type>();
    object->owner = owner;
    publish(object);
    return object;
}

// A Type names its Handle, its `noun`, and the result for an `unknown` handle.
template <class Type>
typename Type::Handle handle_of(const Type &object) {
    return (typename Type::Handle)object.handle; // a pointer, or for physical memory an integer
}

template <class Type>
shared_ptr<Type> try_find(typename Type::Handle handle) {
    return std::dynamic_pointer_cast<Type>(object_at((uint64_t)handle));
}

template <class Type>
shared_ptr<Type> find(typename Type::Handle handle) {
    auto object = try_find<Type>(handle);
    if (!object)
        refuse(Type::unknown, "%#lx is not a live %s", (uint64_t)handle, Type::noun);
    return object;
}

} // namespace mock
