// Every tuned figure of the host's copies, with its reason. Constants, for any thread.
#pragma once

#include <cstddef>

namespace pitchcopy::host::threshold {

constexpr size_t kib = 1024, mib = 1024 * kib;

// ---- How many threads ----

// Promised: a smaller copy wakes no thread, however scattered it is.
constexpr size_t threaded_bytes = 64 * kib;
// Waking a sleeper costs the caller about 5 us, and it may come too late to help. That is a tenth
// of the time that one thread takes over this much traffic in its own cache.
constexpr size_t threaded_traffic = 2 * mib;
// About 5 us of work: below that, a thread's joining and leaving cost as much as it saves.
constexpr size_t traffic_per_thread = 192 * kib;
// Memory is saturated by this many. A caller's cap may ask for more.
constexpr unsigned default_threads = 16;

// ---- Sharing a job, by weight: its bytes, and these many more for each row and each transfer ----

constexpr size_t row_weight = 8, transfer_weight = 256;
// So that the last piece, or a late worker, costs a small part of the whole.
constexpr size_t pieces_per_thread = 4;
// A piece costs about 0.2 us to claim, cut and start prefetching; the largest takes about 30 us.
constexpr size_t least_piece = 16 * kib, most_piece = 256 * kib;

// ---- Streaming stores ----

// A job streams once its two sides would fill most of the last-level cache. The bounds are for
// caches that are unknown, or reported whole though other machines' guests share them.
constexpr size_t cache_per_streamed_byte = 3;
constexpr size_t least_streamed_job = 4 * mib, most_cached_job = 48 * mib;
// The fence after streaming waits for memory once, which is as long as this many bytes take.
constexpr size_t streamed_transfer = 2 * kib;
// In a narrower row, the part lines at the ends cost more than the whole lines between them save.
constexpr size_t streamed_row = 256;
// Narrower rows that are adjacent in the destination are gathered in a buffer, which stays in the
// L1 cache, and streamed from there. That pays if the run is long, and a good part of the
// traffic: the source's stride is at most so many times the row.
constexpr size_t combining_buffer = 8 * kib, combined_run = 1 * kib, combined_spread = 4;

// ---- Loops ----

// From here the C library uses the CPU's string move, which does not read the lines that it fills.
constexpr size_t library_row = 2 * kib;
// Fewer lines than this are over before a prefetch could land.
constexpr size_t prefetched_bytes = 8 * kib;
// Memory's latency times one core's bandwidth, twice over.
constexpr size_t prefetch_bytes = 4 * kib;
// Narrow rows far apart: enough to keep every miss buffer and page walker busy.
constexpr size_t prefetch_rows = 40, narrow_prefetch_bytes = 8 * kib;
// Their destination is prefetched to L2 that far ahead, but for writing only this many rows ahead.
constexpr size_t claimed_rows = 4;
// Indexed copies start anywhere, so the hardware cannot foresee them.
constexpr size_t prefetch_copies = 8;
// Making a shuffle's table costs as much as moving this many rows singly.
constexpr size_t shuffled_rows = 128;
// A shorter run is filled faster row by row; a longer pattern would leave the L1 cache.
constexpr size_t filled_run = 256, fill_pattern = 8 * kib;
// An inner axis shorter than this costs more in looping than in moving. It is exchanged with a long
// axis, if that has at most `short_cell` rows beneath it and steps by at most `short_stride`.
constexpr size_t short_axis = 8, long_axis = 16, short_cell = 64, short_stride = 128;
// What a strip of the long axis spans: both sides stay in the L1 cache between passes.
constexpr size_t strip_bytes = 8 * kib;
// A transpose's tile takes a third to a half of the L1 cache, and has runs of about four lines.
constexpr size_t tile_bytes = 16 * kib, tile_run = 256;

// ---- Permutations ----

// Working out a tile and its tables takes about as long as a smaller transfer does without them,
// and a tile of fewer bytes is mostly overhead.
constexpr size_t permuted_bytes = 32 * kib, permuted_copy = 1 * kib;
// Wider rows are long runs already.
constexpr size_t permuted_row = 256;
// With fewer pixels in a plane, the loops that interleave channels are mostly overhead.
constexpr size_t interleaved_pixels = 64;
// A tile's buffer stays in the L1 cache, and within a small thread's stack.
constexpr size_t permute_buffer = 24 * kib;
// A run is a stretch of contiguous bytes. A weight is the length wanted of the destination's runs,
// in sixteenths of the source's. A permutation tries a tile with long source runs and one with long
// destination runs. The third weight shapes a piece: the share of a copy that one thread claims.
constexpr unsigned long_src_weight = 4, long_dst_weight = 48, piece_dst_weight = 64;
// In bytes. If a tile's destination runs are shorter than two cache lines, it spends more on
// completing the lines that the previous tile began than on writing whole ones.
constexpr unsigned least_dst_run = 128;
// Starting a destination run costs this many times as much as starting a source run, since the
// cache lines at its ends are only partly written, and so must be read first.
constexpr double dst_start_cost = 3;
// Each piece works out its tiles afresh, and starts with nothing prefetched. So the largest pieces
// are larger still, as long as there are this many.
constexpr size_t most_permuted_piece = 1 * mib, permuted_pieces = 128;
// Sixteenths of the next tile's source that are prefetched in each half of a tile's work. They add
// up to more than a whole, since misaligned runs touch more lines than they fill.
constexpr size_t prefetch_while_gathering = 10, prefetch_while_writing = 12;

} // namespace pitchcopy::host::threshold
