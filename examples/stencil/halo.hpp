// Exchanges a block's faces, edges and corners with its 26 neighbours.
#pragma once

#include <mpi.h>
#include <pitchcopy.hpp>

#include <vector>

namespace pc = pitchcopy;

class Halo {
public:
    // `field` is a block with a ghost layer one cell thick; `grid` is periodic and Cartesian.
    Halo(const pc::View<double, 3> &field, MPI_Comm grid);

    // The ghosts are filled for whatever is queued on `stream` next.
    void exchange(const pc::Stream &stream);

private:
    struct Message {
        int to, from;
        std::size_t offset;
        int count;
    };

    MPI_Comm grid_;
    std::vector<Message> messages_;
    pc::PinnedBuffer<double> outgoing_, incoming_;
    pc::Plan pack_, unpack_;
};
