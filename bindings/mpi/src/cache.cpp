#include "cache.hpp"

#include "contents.hpp"
#include "core/error.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

namespace pitchcopy::mpi {
namespace {

// Recently used types. After a pause, each page that a call touches costs it up to a microsecond,
// and MPI's own lookup and a Layout's vectors touch many. A slot has all that a regular type needs,
// and its own lock.
class RecentTypes {
public:
    // Null if the type is not there, or another thread has its slot.
    const DecodedType *find(MPI_Datatype type, Addressing addressing, Summary &summary) {
        Slot &slot = slot_for(type);
        const std::unique_lock lock(slot, std::try_to_lock);
        if (!lock || slot.type != type || slot.addressing != addressing)
            return nullptr;
        summary = slot.summary;
        return slot.decoded;
    }
    void remember(MPI_Datatype type, Addressing addressing, const DecodedType &decoded,
                  const Summary &summary) {
        Slot &slot = slot_for(type);
        if (const std::unique_lock lock(slot, std::try_to_lock); lock) {
            slot.type = type;
            slot.addressing = addressing;
            slot.decoded = &decoded;
            slot.summary = summary;
        }
    }
    // MPI may give a freed type's handle to the next new one.
    void forget(MPI_Datatype type) {
        Slot &slot = slot_for(type);
        const std::lock_guard lock(slot);
        if (slot.type == type)
            slot.decoded = nullptr;
    }

private:
    struct alignas(64) Slot {
        bool try_lock() { return !in_use.test_and_set(std::memory_order_acquire); }
        void lock() {
            while (!try_lock())
                std::this_thread::yield();
        }
        void unlock() { in_use.clear(std::memory_order_release); }

        std::atomic_flag in_use;
        Addressing addressing;
        MPI_Datatype type;
        const DecodedType *decoded;
        Summary summary;
    };

    Slot &slot_for(MPI_Datatype type) {
        return slots_[std::hash<MPI_Datatype>()(type) % slots_.size()];
    }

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

int delete_attribute(MPI_Datatype type, int, void *attribute, void *) {
    recent_types.forget(type);
    delete static_cast<const DecodedType *>(attribute);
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

const DecodedType &attribute_of(MPI_Datatype type, Addressing addressing) {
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

[[gnu::noinline]] const DecodedType &look_up_and_remember(MPI_Datatype type, Addressing addressing,
                                                          Summary &summary) {
    const DecodedType &decoded = attribute_of(type, addressing);
    summary = summary_of(decoded.layout);
    recent_types.remember(type, addressing, decoded, summary);
    return decoded;
}

} // namespace

[[gnu::hot]] const DecodedType &decoded_type(MPI_Datatype type, Addressing addressing,
                                             Summary &summary) {
    const DecodedType *recent = recent_types.find(type, addressing, summary);
    return recent != nullptr ? *recent : look_up_and_remember(type, addressing, summary);
}

} // namespace pitchcopy::mpi
