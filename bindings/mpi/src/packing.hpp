// One pack or unpack, as copies through pitchcopy's public functions. A Packing lasts for one call,
// on one thread, and borrows its datatype's decoded form.
#pragma once

#include "decode.hpp"

#include <mpi.h>
#include <pitchcopy.h>

namespace pitchcopy::mpi {

enum class Direction { pack, unpack };

struct Arguments {
    Direction direction;
    const void *typed;
    int64_t count;
    MPI_Datatype type;
    const void *packed;
    int64_t packed_size;
    int64_t position = 0;
};

class Packing {
public:
    // Checks the arguments, and that the packed buffer has room.
    explicit Packing(const Arguments &arguments);
    Packing(const Packing &) = delete;
    Packing &operator=(const Packing &) = delete;

    int64_t size() const { return summary_.size; }
    void run(const pc_options *options) const;
    void add_to(pc_plan *plan) const;

private:
    struct Pointers {
        void *dst;
        const void *src;
    };

    bool packs() const { return arguments_.direction == Direction::pack; }
    bool is_known_disjoint() const;
    uintptr_t typed_address(int64_t displacement) const;

    void check_arguments() const;
    void check_typed_allocation() const;

    template <class Params>
    Pointers place(Params &params, Offset origin) const;
    void add_strided(pc_plan *plan, const Shape &shape, Offset origin) const;
    void add_indexed(pc_plan *plan, const Group &group) const;
    void add_copies(pc_plan *plan) const;
    void repeat_element(const DecodedType &element);
    void run_as_plan(const pc_options *options) const;

    Arguments arguments_;
    const Layout *layout_ = nullptr; // of all `count` elements
    Layout repeated_;                // holds that, unless `count` is 1
    Summary summary_;                // of `*layout_`
};

} // namespace pitchcopy::mpi
