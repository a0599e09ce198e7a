// The exported functions, and the boundary that no exception crosses.
#pragma GCC visibility push(default)
#include <pitchcopy/mpi.h>
#pragma GCC visibility pop

#include "core/error.hpp"
#include "packing.hpp"

namespace pitchcopy::mpi {
namespace {

// Calls `use` with the checked Packing, and advances `position` if that returns.
template <class Position, class Use>
pc_status advance(Arguments arguments, Position *position, pc_error *error, Use use) noexcept {
    return guarded(error, [&] {
        if (position == nullptr)
            fail(PC_ERR_INVALID_VALUE, "position is NULL");
        arguments.position = *position;
        const Packing packing(arguments);
        use(packing);
        // The packed buffer has room, and its size has the same type.
        *position += static_cast<Position>(packing.size());
    });
}

template <class Position>
pc_status run_now(const Arguments &arguments, Position *position, const pc_options *options,
                  pc_error *error) noexcept {
    return advance(arguments, position, error,
                   [options](const Packing &packing) { packing.run(options); });
}

pc_status add_to_plan(const Arguments &arguments, MPI_Count *position, pc_plan *plan,
                      pc_error *error) noexcept {
    return advance(arguments, position, error, [plan](const Packing &packing) {
        if (plan == nullptr)
            fail(PC_ERR_INVALID_VALUE, "plan is NULL");
        packing.add_to(plan);
    });
}

} // namespace
} // namespace pitchcopy::mpi

using pitchcopy::mpi::add_to_plan;
using pitchcopy::mpi::Direction;
using pitchcopy::mpi::run_now;

[[gnu::hot, gnu::flatten]] pc_status pc_mpi_pack(const void *in, int count, MPI_Datatype type,
                                                 void *out, int out_size, int *position,
                                                 const pc_options *options, pc_error *error) {
    return run_now({Direction::pack, in, count, type, out, out_size}, position, options, error);
}

[[gnu::hot, gnu::flatten]] pc_status pc_mpi_unpack(const void *in, int in_size, int *position,
                                                   void *out, int count, MPI_Datatype type,
                                                   const pc_options *options, pc_error *error) {
    return run_now({Direction::unpack, out, count, type, in, in_size}, position, options, error);
}

[[gnu::hot, gnu::flatten]] pc_status pc_mpi_pack_c(const void *in, MPI_Count count,
                                                   MPI_Datatype type, void *out, MPI_Count out_size,
                                                   MPI_Count *position, const pc_options *options,
                                                   pc_error *error) {
    return run_now({Direction::pack, in, count, type, out, out_size}, position, options, error);
}

[[gnu::hot, gnu::flatten]] pc_status pc_mpi_unpack_c(const void *in, MPI_Count in_size,
                                                     MPI_Count *position, void *out,
                                                     MPI_Count count, MPI_Datatype type,
                                                     const pc_options *options, pc_error *error) {
    return run_now({Direction::unpack, out, count, type, in, in_size}, position, options, error);
}

pc_status pc_mpi_plan_add_pack(pc_plan *plan, const void *in, MPI_Count count, MPI_Datatype type,
                               void *out, MPI_Count out_size, MPI_Count *position,
                               pc_error *error) {
    return add_to_plan({Direction::pack, in, count, type, out, out_size}, position, plan, error);
}

pc_status pc_mpi_plan_add_unpack(pc_plan *plan, const void *in, MPI_Count in_size,
                                 MPI_Count *position, void *out, MPI_Count count, MPI_Datatype type,
                                 pc_error *error) {
    return add_to_plan({Direction::unpack, out, count, type, in, in_size}, position, plan, error);
}
