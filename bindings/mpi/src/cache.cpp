#include "cache.hpp"

#include "contents.hpp"
#include "core/error.hpp"

#include <memory>
#include <mutex>

namespace pitchcopy::mpi {
namespace {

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
    delete static_cast<DecodedType *>(attribute);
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

} // namespace

const DecodedType &decoded_type(MPI_Datatype type, Addressing addressing) {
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

} // namespace pitchcopy::mpi
