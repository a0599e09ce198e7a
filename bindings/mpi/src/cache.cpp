#include "cache.hpp"

#include "contents.hpp"
#include "core/error.hpp"

#include <array>
#include <memory>
#include <mutex>

namespace pitchcopy::mpi {
namespace {

// The attributes of recently used types. After a pause, MPI's own lookup takes several microseconds
// of cache and TLB misses. The lock is never held across a call to MPI.
class RecentTypes {
public:
    const DecodedType *find(MPI_Datatype type, Addressing addressing) {
        const std::lock_guard lock(mutex_);
        const Slot &slot = slot_for(type);
        return slot.type == type && slot.addressing == addressing ? slot.decoded : nullptr;
    }
    void remember(MPI_Datatype type, Addressing addressing, const DecodedType *decoded) {
        const std::lock_guard lock(mutex_);
        slot_for(type) = {type, addressing, decoded};
    }
    // MPI may give a freed type's handle to the next new one.
    void forget(const DecodedType *decoded) {
        const std::lock_guard lock(mutex_);
        for (Slot &slot : slots_) {
            if (slot.decoded == decoded)
                slot.decoded = nullptr;
        }
    }

private:
    struct Slot {
        MPI_Datatype type;
        Addressing addressing;
        const DecodedType *decoded;
    };

    Slot &slot_for(MPI_Datatype type) {
        return slots_[std::hash<MPI_Datatype>()(type) % slots_.size()];
    }

    std::mutex mutex_;
    std::array<Slot, 127> slots_{}; // a prime, since handles may be aligned addresses
};

constinit RecentTypes recent_types;

// Outside this span any other MPI call would abort the program.
void require_running_mpi() {
    int initialized = 0, finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        fail(PC_ERR_INVALID_VALUE, "type cannot be read %s",
             finalized ? "after MPI_Finalize" : "before MPI_Init");
}

int delete_attribute(MPI_Datatype, int, void *attribute, void *) {
    const auto *decoded = static_cast<const DecodedType *>(attribute);
    recent_types.forget(decoded);
    delete decoded;
    return MPI_SUCCESS;
}

int create_keyval() {
    int keyval = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, delete_attribute, &keyval, nullptr),
              "MPI_Type_create_keyval");
    return keyval;
}

const DecodedType *find_attribute(MPI_Datatype type, int keyval) {
    void *attribute = nullptr;
    int found = 0;
    check_mpi(MPI_Type_get_attr(type, keyval, &attribute, &found), "MPI_Type_get_attr");
    return found ? static_cast<const DecodedType *>(attribute) : nullptr;
}

[[gnu::noinline]] const DecodedType &attribute_of(MPI_Datatype type, Addressing addressing) {
    require_running_mpi();
    if (type == MPI_DATATYPE_NULL)
        fail(PC_ERR_INVALID_VALUE, "type is MPI_DATATYPE_NULL");
    static const int relative_keyval = create_keyval(), absolute_keyval = create_keyval();
    const int keyval = addressing == Addressing::relative ? relative_keyval : absolute_keyval;
    if (const DecodedType *known = find_attribute(type, keyval))
        return *known;

    auto fresh = std::make_unique<DecodedType>(decode(type, addressing));
    // Setting it a second time would delete the value that another thread is using.
    static constinit std::mutex setting;
    const std::lock_guard lock(setting);
    if (const DecodedType *known = find_attribute(type, keyval))
        return *known;
    check_mpi(MPI_Type_set_attr(type, keyval, fresh.get()), "MPI_Type_set_attr");
    return *fresh.release();
}

} // namespace

[[gnu::hot]] const DecodedType &decoded_type(MPI_Datatype type, Addressing addressing) {
    if (const DecodedType *recent = recent_types.find(type, addressing))
        return *recent;
    const DecodedType &decoded = attribute_of(type, addressing);
    recent_types.remember(type, addressing, &decoded);
    return decoded;
}

} // namespace pitchcopy::mpi
