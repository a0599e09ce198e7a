// The variant for codes that already describe their halos as MPI datatypes.
#include "../regions.hpp"

#include <pitchcopy/mpi.h>

namespace {

// A committed subarray type. A plan no longer needs it once it has been added.
class Subarray {
public:
    Subarray(const pc::View<double, 3> &field, const Region &region) {
        int sizes[3], subsizes[3], starts[3];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sizes[axis] = static_cast<int>(field.extents()[axis]);
            subsizes[axis] = static_cast<int>(region.extents[axis]);
            starts[axis] = static_cast<int>(region.offset[axis]);
        }
        // The rows of device memory are padded to their pitch.
        sizes[2] = static_cast<int>(field.strides()[1] / field.strides()[2]);
        MPI_Type_create_subarray(3, sizes, subsizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Type_size_x(type, &bytes);
    }
    Subarray(const Subarray &) = delete;
    ~Subarray() { MPI_Type_free(&type); }

    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Count bytes = 0;
};

} // namespace

void add_pack(pc::Plan &plan, double *message, const pc::View<double, 3> &field,
              const Region &region) {
    const Subarray cells(field, region);
    MPI_Count position = 0;
    pc_error error;
    if (pc_mpi_plan_add_pack(plan.get(), field.data(), 1, cells.type, message, cells.bytes,
                             &position, &error) != PC_OK)
        throw pc::Error(error);
}

void add_unpack(pc::Plan &plan, const pc::View<double, 3> &field, const Region &region,
                double *message) {
    const Subarray cells(field, region);
    MPI_Count position = 0;
    pc_error error;
    if (pc_mpi_plan_add_unpack(plan.get(), message, cells.bytes, &position, field.data(), 1,
                               cells.type, &error) != PC_OK)
        throw pc::Error(error);
}
