// Compiled once for each instruction set, which PITCHCOPY_ISA names. Everything in this folder
// lives in a namespace of that name, and uses no inline function that other code might share.
// The loops hold no state, so any thread may call them.
#include "backends/host/isa/interleave.hpp"
#include "backends/host/isa/move.hpp"
#include "backends/host/isa/permute.hpp"
#include "backends/host/isa/stream.hpp"
#include "backends/host/isa/transpose.hpp"
#include "backends/host/loop_set.hpp"

#define PITCHCOPY_DEFINE_LOOPS(isa)                                                                \
    constinit const LoopSet isa##_loops {                                                          \
#isa, isa::move_block, isa::stream_block, isa::interleave_block, isa::transpose_squares,   \
            isa::permute_tile                                                                      \
    }
#define PITCHCOPY_LOOPS(isa) PITCHCOPY_DEFINE_LOOPS(isa)

namespace pitchcopy::host {

PITCHCOPY_LOOPS(PITCHCOPY_ISA);

} // namespace pitchcopy::host
