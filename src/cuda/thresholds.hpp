// Every tuned figure of the CUDA back end, each with its reason. All were measured on an H100 over
// PCIe 5 with pitchcopy-sweep.
#pragma once

#include <cstdint>
#include <optional>

namespace pitchcopy::cuda {

enum class Route { engine, kernel, staged, host };
enum class Method { words, shifted, tile };

// clang-format off
#define PC_THRESHOLDS(X)                                                                           \
    /* Below this many words, one a thread fills the device better than several do. */             \
    X(deep_from_words, 256 << 10)                                                                  \
    /* Misaligned rows this wide are mostly whole 16-byte words, which pay for the shifting. */    \
    X(shifted_from_row, 48)                                                                        \
    /* Wider words than this already run at the speed of memory. */                                \
    X(shifted_to_unit, 4)                                                                          \
    /* Rows this wide use most of each sector even when transposed. */                             \
    X(tile_to_row, 128)                                                                            \
    /* A tile's barrier costs more than it saves on a copy that is all latency. */                 \
    X(tile_from_bytes, 64 << 10)                                                                   \
    /* Enough loads in flight for a block, with room for eight blocks a multiprocessor. */         \
    X(tile_bytes, 16 << 10)                                                                        \
    /* A gap this short shares its 64-byte fetches with the rows beside it. */                     \
    X(tile_gap, 48)                                                                                \
    /* Over the link: what a kernel costs beyond the engine to start, and each further call. */    \
    X(kernel_start_ns, 3000)                                                                       \
    X(engine_call_ns, 4000)                                                                        \
    /* The link's rate for each, in bytes a microsecond. */                                        \
    X(engine_rate, 55000)                                                                          \
    X(kernel_rate, 51000)                                                                          \
    /* The least that a row costs the engine, and a separate piece of host memory a kernel. */     \
    X(engine_row_ps, 2700)                                                                         \
    X(kernel_request_ps, 1500)                                                                     \
    /* The driver's own staging is as quick for a small pageable copy of few rows. */              \
    X(staged_from_bytes, 32 << 10)                                                                 \
    X(staged_from_rows, 256)                                                                       \
    /* Host threads gather this many narrow, separate rows faster than the link asks for them. */  \
    X(sparse_from_rows, 128 << 10)                                                                 \
    X(sparse_to_row, 32)                                                                           \
    X(sparse_from_threads, 8)                                                                      \
    /* Chunks: enough to overlap the host with the link, yet long beside their driver calls. */    \
    X(chunks_wanted, 8)                                                                            \
    X(chunk_least, 256 << 10)                                                                      \
    X(chunk_most, 2 << 20)                                                                         \
    /* The cache traffic that one thread claims at a time: some microseconds' worth. */            \
    X(piece_traffic, 64 << 10)                                                                     \
    /* A download this large would leave the cache before it was read. */                          \
    X(stream_unpack_from_bytes, 8 << 20)                                                           \
    /* An upload this large cycles through the ring, whose lines are then no longer cached. */     \
    X(stream_pack_from_bytes, uint64_t{1} << 62)
// clang-format on

struct Thresholds {
#define PC_FIELD(name, value) uint64_t name = (value);
    PC_THRESHOLDS(PC_FIELD)
#undef PC_FIELD
};

const Thresholds &thresholds() noexcept;

// For the sweep alone, which is linked statically: the library never changes either.
struct Forced {
    std::optional<Route> route;
    std::optional<Method> method;
};
Forced &forced() noexcept;
bool set_threshold(const char *name, uint64_t value) noexcept;

} // namespace pitchcopy::cuda
