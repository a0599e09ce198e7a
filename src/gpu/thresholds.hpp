// Every tuned figure that the schedule uses, each with its reason. They were measured on an H200
// over PCIe 5 with pitchcopy-sweep; what differs by device is in DeviceProfile. The library only
// reads them, so any thread may.
#pragma once

#include "gpu/kernels/descriptors.hpp"

#include <cstdint>
#include <optional>

namespace pitchcopy::gpu {

enum class Route {
    engine, // the driver's own copy, which runs on the GPU's copy engines (DMA)
    kernel, // one of our kernels; it reads or writes pinned memory in place (zero-copy)
    staged, // host threads pack rows into pinned chunks, or unpack them, while others cross PCIe
    host,   // host threads alone
};

// clang-format off
#define PC_THRESHOLDS(X)                                                                           \
    /* ---- Choosing a kernel (launch_config.cpp) ---- */                                          \
    /* Below this many words, one word for each thread fills the GPU better than several do. */    \
    X(deep_from_words, 256 << 10)                                                                  \
    /* Misaligned rows this wide are mostly whole 16-byte words, which pays for realigning. */     \
    X(realigned_from_row, 64)                                                                      \
    /* Rows aligned to wider words than this already run at the speed of memory. */                \
    X(realigned_to_unit, 4)                                                                        \
    /* Rows this wide use most of each 32-byte sector even when transposed, so need no tile. */    \
    X(tile_to_row, 128)                                                                            \
    /* A smaller copy is all latency, and a tile's barrier would cost more than it saves. */       \
    X(tile_from_bytes, 64 << 10)                                                                   \
    /* Enough loads in flight for a block, with room for eight blocks on a multiprocessor. */      \
    X(tile_bytes, 16 << 10)                                                                        \
    /* A gap this short is fetched with the rows beside it anyway, 64 bytes at a time. */          \
    X(tile_gap, 48)                                                                                \
    /* Narrow rows with gaps on both sides go faster by tiles, once they outgrow the L2 cache. */  \
    X(sparse_tile_to_row, 16)                                                                      \
    X(sparse_tile_from_bytes, 8 << 20)                                                             \
    /* A smaller permutation is over before the permute kernel's tables have repaid their cost. */ \
    X(permute_from_bytes, 512 << 10)                                                               \
    /* It also takes rows wider than tile_to_row, up to this, if aligned to just 2 or 4. */        \
    X(permute_to_odd_row, 512)                                                                     \
    /* In an aligned transpose of two axes this long, the tile kernel is as quick. */              \
    X(permute_to_extent, 256)                                                                      \
    /* Elements of 1 and 2 bytes need a larger tile than tile_bytes to make long runs. */          \
    X(permute_narrow_tile_bytes, 24 << 10)                                                         \
    /* The length of misaligned destination runs, in sixteenths of the source's. */                \
    X(permute_odd_weight, 32)                                                                      \
    X(permute_odd_byte_weight, 64)                                                                 \
    /* A source run this long shares few of its cache lines with other tiles. */                   \
    X(permute_long_run, 512)                                                                       \
    /* Over PCIe each partial word is a packet of its own, so rows must be wider still. */         \
    X(pcie_realigned_from_row, 256)                                                                \
    X(pcie_tile_to_row, 512)                                                                       \
    X(pcie_tile_from_line, 2048)                                                                   \
    /* This many blocks for each multiprocessor fill PCIe, and leave room for other kernels. */    \
    X(pcie_blocks, 2)                                                                              \
                                                                                                   \
    /* ---- Pinned memory: the copy engine against a zero-copy kernel (cost_model.cpp) ---- */     \
    /* The PCIe rate at which the packet costs below were measured. They scale with the rate. */   \
    X(measured_pcie_bytes_per_ns, 52)                                                              \
    /* A kernel's time as a share of the engine's for the same traffic, and its later start. */    \
    X(kernel_pcie_percent, 106)                                                                    \
    X(kernel_start_ns, 7000)                                                                       \
    /* Fewer rows than this, within this span, cannot make up for that later start. */             \
    X(engine_to_rows, 512)                                                                         \
    X(engine_to_span, 64 << 20)                                                                    \
    /* What the engine pays for each call after the first, and for each slice of a 3D copy. */     \
    X(engine_call_ns, 4000)                                                                        \
    X(engine_slice_ns, 12)                                                                         \
    /* One PCIe read request. */                                                                   \
    X(request_ps, 1500)                                                                            \
    /* The engine's read of a row that shares a cache line with the last one. */                   \
    X(engine_near_read_ps, 2700)                                                                   \
    /* What more the engine pays for a row in a new page, and in a new huge page. */               \
    X(engine_page_ps, 2400)                                                                        \
    X(engine_far_read_ps, 40000)                                                                   \
    /* One PCIe write by the engine, each byte of it, and a kernel's write as a share of that. */  \
    X(engine_write_ps, 1270)                                                                       \
    X(write_byte_ps, 14)                                                                           \
    X(kernel_write_percent, 130)                                                                   \
    /* A kernel's single bytes that lie close together share a packet. */                          \
    X(kernel_byte_write_ps, 550)                                                                   \
    /* The engine writes adjacent rows apart, so the host must merge a line that two share. */     \
    X(engine_split_ps, 1500)                                                                       \
    /* What more a write costs if rows are a multiple of a page apart, and so share cache sets. */ \
    X(aliased_write_ps, 1700)                                                                      \
                                                                                                   \
    /* ---- What staging costs (cost_model.cpp) ---- */                                            \
    X(staging_start_ns, 32000)                                                                     \
    /* Waking sleeping workers, in a virtual machine. They are assumed to be asleep. */            \
    X(worker_wake_ns, 150000)                                                                      \
    /* The packed bytes' time on PCIe as a share of a dense copy's: packing hides only some. */    \
    X(staged_up_percent, 150)                                                                      \
    X(staged_down_percent, 210)                                                                    \
    /* A thread's time to read, or to write, one cache line. */                                    \
    X(thread_read_ps, 3900)                                                                        \
    X(thread_write_ps, 6300)                                                                       \
    /* What more it takes for each line past this many, which no longer fit in the cache. */       \
    X(thread_cached_lines, 512 << 10)                                                              \
    X(thread_miss_ps, 5000)                                                                        \
    /* What more it takes for a row in a new page, and for one that shares a cache set. */         \
    X(thread_page_ps, 2800)                                                                        \
    X(thread_aliased_ps, 7000)                                                                     \
    /* A busy host slows threads more than the engine, so staging must win by a margin. */         \
    X(staging_margin_percent, 120)                                                                 \
    X(staging_margin_ns, 50000)                                                                    \
                                                                                                   \
    /* With no kernels, going through the host costs about as much as this many driver calls. */   \
    X(through_host_from_calls, 64)                                                                 \
                                                                                                   \
    /* ---- Pageable memory: the driver's own staging against ours (route.cpp) ---- */             \
    /* Below these sizes the driver's own pageable copy is as quick as staging it ourselves. */    \
    /* Our upload wins only once it is long enough for several host threads to pack it. */         \
    X(staged_up_from_bytes, 1 << 20)                                                               \
    X(staged_down_from_bytes, 32 << 10)                                                            \
    /* Even then the driver is slow on staged_from_rows or more rows that are each narrower */     \
    /* than staged_to_row bytes, and on staged_from_slices or more slices of a 3D copy. */         \
    X(staged_from_rows, 1024)                                                                      \
    X(staged_to_row, 128)                                                                          \
    X(staged_from_slices, 128)                                                                     \
    /* It copies row by row unless width and pitch are multiples of 16. */                         \
    X(staged_from_odd_rows, 8)                                                                     \
                                                                                                   \
    /* ---- Chunks and threads of a staged copy (staging_plan.cpp, packing.cpp) ---- */            \
    /* From this size a kernel moves the chunks: the engine is slow on freshly written lines. */   \
    X(kernel_chunks_from_bytes, 256 << 10)                                                         \
    /* Enough chunks to overlap packing with PCIe, yet each long beside its driver calls. */       \
    X(chunks_wanted, 4)                                                                            \
    X(chunk_least, 512 << 10)                                                                      \
    /* A deferred copy's caller queues every chunk before it returns, so those are fewer. */       \
    X(deferred_chunk_least, 2 << 20)                                                               \
    /* In bytes of cache lines touched: with less, the caller is done before a worker wakes. */    \
    X(workers_from_traffic, 2 << 20)                                                               \
    /* The same limit for a download. It is lower because the workers wake while the first */      \
    /* chunk crosses PCIe, when the caller would be waiting anyway. */                             \
    X(download_workers_from_traffic, 1152 << 10)                                                   \
    X(traffic_per_worker, 48 << 10)                                                                \
    /* PCIe is saturated by this many. A caller's cap may ask for more. */                         \
    X(default_threads, 16)                                                                         \
    /* A thread claims a piece of a chunk at a time: 5 to 30 us' worth of cache lines. */          \
    X(pieces_a_thread, 2)                                                                          \
    X(least_piece_traffic, 48 << 10)                                                               \
    X(most_piece_traffic, 256 << 10)                                                               \
    /* Below these sizes, an upload is packed with streaming (non-temporal) stores, since the */   \
    /* GPU is slow to read data that is still in the cache of the CPU core that wrote it. */       \
    /* Above them, writing the data out to main memory costs more than it saves. The first */      \
    /* limit applies when a kernel reads the staging buffer. The second applies when the */        \
    /* copy engine does, and is higher because the engine is slower still on cached data. */       \
    X(stream_pack_to_bytes, 1 << 20)                                                               \
    X(engine_stream_pack_to_bytes, 48 << 20)                                                       \
    /* A download this large would leave the cache before it was read, so bypasses it. */          \
    X(stream_unpack_from_bytes, 8 << 20)                                                           \
    /* From this size a download checks whether its pages exist yet, at a few system calls. */     \
    X(prefault_from_bytes, 2 << 20)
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

// No option of the library sets these. They are for the benchmark pitchcopy-sweep alone, which is
// linked statically and times each choice against the others.
struct Forced {
    std::optional<Route> route;
    std::optional<kernels::Body> body;
};
inline Forced &forced() noexcept {
    static constinit Forced choices;
    return choices;
}
bool set_threshold(const char *name, uint64_t value) noexcept;

} // namespace pitchcopy::gpu
