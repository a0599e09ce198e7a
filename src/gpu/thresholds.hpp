// Every tuned figure of the CUDA back end, each with its reason. All were measured on an H200 over
// PCIe 5 with pitchcopy-sweep.
#pragma once

#include <cstdint>
#include <optional>

namespace pitchcopy::cuda {

enum class Route { engine, kernel, staged, host };
enum class Method { vectorized, realigned, tile };

// clang-format off
#define PC_THRESHOLDS(X)                                                                           \
    /* Below this many words, one a thread fills the device better than several do. */             \
    X(deep_from_words, 256 << 10)                                                                  \
    /* Misaligned rows this wide are mostly whole 16-byte words, which pay for the shifting. */    \
    X(realigned_from_row, 64)                                                                        \
    /* Wider words than this already run at the speed of memory. */                                \
    X(realigned_to_unit, 4)                                                                          \
    /* Rows this wide use most of each sector even when transposed. */                             \
    X(tile_to_row, 128)                                                                            \
    /* A tile's barrier costs more than it saves on a copy that is all latency. */                 \
    X(tile_from_bytes, 64 << 10)                                                                   \
    /* Enough loads in flight for a block, with room for eight blocks a multiprocessor. */         \
    X(tile_bytes, 16 << 10)                                                                        \
    /* A gap this short shares its 64-byte fetches with the rows beside it. */                     \
    X(tile_gap, 48)                                                                                \
    /* Narrow rows with gaps on both sides go faster by tiles, once they outgrow the cache. */     \
    X(sparse_tile_to_row, 16)                                                                      \
    X(sparse_tile_from_bytes, 8 << 20)                                                             \
    /* Over the link, a part word is a packet of its own, so rows must be wider still. */          \
    X(link_realigned_from_row, 256)                                                                  \
    X(link_tile_to_row, 512)                                                                       \
    X(link_tile_from_line, 2048)                                                                   \
    /* These many blocks a multiprocessor fill the link, and leave room for others' kernels. */    \
    X(link_blocks, 2)                                                                              \
    /* The link model of link_cost.cpp. Its rate, and a kernel's share of time and later start. */ \
    X(link_bytes_per_ns, 52)                                                                       \
    X(kernel_link_percent, 106)                                                                    \
    X(kernel_start_ns, 7000)                                                                       \
    X(engine_to_rows, 512)                                                                         \
    X(engine_to_span, 64 << 20)                                                                    \
    /* What the engine pays for each further call, and for each slice. */                          \
    X(engine_call_ns, 4000)                                                                        \
    X(engine_slice_ns, 12)                                                                         \
    /* A read of its own; and the engine's, of a shared line, a new page, and a new huge page. */  \
    X(request_ps, 1500)                                                                            \
    X(engine_near_read_ps, 2700)                                                                   \
    X(engine_page_ps, 2400)                                                                        \
    X(engine_far_read_ps, 40000)                                                                   \
    /* A write of its own, each byte of it, and how a kernel's compares. Lone bytes share one. */  \
    X(engine_write_ps, 1270)                                                                       \
    X(write_byte_ps, 14)                                                                           \
    X(kernel_write_percent, 130)                                                                   \
    X(kernel_byte_write_ps, 550)                                                                   \
    /* The engine writes adjacent rows apart, so a line that two share is merged by the host. */   \
    X(engine_split_ps, 1500)                                                                       \
    /* What more a write costs where the rows, a multiple of a page apart, share cache sets. */    \
    X(aliased_write_ps, 1700)                                                                      \
    /* Staging: its start, and its bytes' time beside the link's own, which overlap only in part. */\
    X(staging_start_ns, 32000)                                                                     \
    X(staged_up_percent, 150)                                                                      \
    X(staged_down_percent, 210)                                                                    \
    /* A thread's time for a line, and what more for one past the cache, a page, an aliased row. */\
    X(thread_read_ps, 3900)                                                                        \
    X(thread_write_ps, 6300)                                                                       \
    X(thread_cached_lines, 512 << 10)                                                              \
    X(thread_miss_ps, 5000)                                                                        \
    X(thread_page_ps, 2800)                                                                        \
    X(thread_aliased_ps, 7000)                                                                     \
    /* Threads slow down more than the engine on a busy host, so they must beat it well. */        \
    X(staging_margin_percent, 120)                                                                 \
    X(staging_margin_ns, 50000)                                                                    \
    /* Of what the device could move in place while threads pack, since each slows the other. */   \
    X(direct_percent, 90)                                                                          \
    /* Waking sleeping workers, in a virtual machine; a host function's delay adds little more. */ \
    X(late_workers_ns, 180000)                                                                     \
    /* A relay's chunk costs about 5 us in driver calls, which is half the link's time for this. */\
    X(relay_chunk_least, 512 << 10)                                                                \
    /* A call watches its stream for twice an idle one's delay, and until so much has come. */     \
    X(relay_patience_ns, 20000)                                                                    \
    X(relay_awaited_bytes, 2 << 20)                                                                \
    /* The driver's own staging is as quick for a small pageable copy of few rows. */              \
    X(staged_up_from_bytes, 256 << 10)                                                             \
    X(staged_down_from_bytes, 32 << 10)                                                            \
    X(staged_from_rows, 1024)                                                                      \
    X(staged_from_slices, 128)                                                                     \
    X(staged_from_odd_rows, 8)                                                                     \
    /* The engine is slower than a kernel on lines that the host's caches have just held. */       \
    X(kernel_scatters_from_bytes, 256 << 10)                                                       \
    X(kernel_gathers_from_bytes, 256 << 10)                                                        \
    /* Lines that the device has touched cost a thread more than a host copy's do. */              \
    X(staged_weight, 4)                                                                            \
    /* Chunks: enough to overlap the host with the link, yet long beside their driver calls. */    \
    X(chunks_wanted, 4)                                                                            \
    X(chunk_least, 512 << 10)                                                                      \
    X(chunk_most, 4 << 20)                                                                         \
    /* What one thread claims of a chunk at a time: in cache traffic, 5 to 30 us' worth. */        \
    X(pieces_a_thread, 2)                                                                          \
    X(least_piece_traffic, 48 << 10)                                                               \
    X(most_piece_traffic, 256 << 10)                                                               \
    /* A download this large would leave the cache before it was read. */                          \
    X(stream_unpack_from_bytes, 8 << 20)
// clang-format on

struct Thresholds {
#define PC_FIELD(name, value) uint64_t name = (value);
    PC_THRESHOLDS(PC_FIELD)
#undef PC_FIELD
};

inline constinit Thresholds tuned;

inline const Thresholds &thresholds() noexcept {
    return tuned;
}

// For the sweep alone, which is linked statically: the library never changes either.
struct Forced {
    std::optional<Route> route;
    std::optional<Method> method;
};
inline Forced &forced() noexcept {
    static constinit Forced choices;
    return choices;
}
bool set_threshold(const char *name, uint64_t value) noexcept;

} // namespace pitchcopy::cuda
