#include "preload/tally.hpp"

#include <algorithm>
#include <atomic>

#include <pthread.h>

namespace pitchcopy::preload {
namespace {

// A hash table with open addressing. Its pages cost nothing until a report is asked for. Beyond
// `most_shapes` rows, only one is added for each pair of kinds and verdict: fewer than 1,024.
constexpr size_t slot_count = 4096;
constexpr size_t most_shapes = 2048;

constinit TallyRow slots[slot_count]{};
constinit size_t slots_used = 0;
constinit bool tally_closed = false;
constinit pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
constinit std::atomic<bool> cuda_used{false};

[[gnu::constructor]] void start_afresh_after_fork() {
    pthread_atfork(nullptr, nullptr, [] {
        if (slots_used != 0)
            std::fill(std::begin(slots), std::end(slots), TallyRow{});
        slots_used = 0;
        tally_lock = PTHREAD_MUTEX_INITIALIZER;
        cuda_used.store(false);
    });
}

// The row with that key, or the free slot where it belongs.
TallyRow &slot_for(const TallyKey &key) {
    uint64_t hash = (key.dst_kind * 8 + key.src_kind) * 16 + static_cast<uint32_t>(key.verdict);
    for (const uint64_t length : key.extent)
        hash = (hash + length) * 0x9e3779b97f4a7c15;
    size_t index = (hash >> 40) % slot_count;
    while (slots[index].sums.copies != 0 && slots[index].key != key)
        index = (index + 1) % slot_count;
    return slots[index];
}

TallyRow &row_for(TallyKey key) {
    TallyRow *row = &slot_for(key);
    if (row->sums.copies == 0 && slots_used >= most_shapes) {
        key = {{0, 0, other_shapes}, key.dst_kind, key.src_kind, key.verdict};
        row = &slot_for(key);
    }
    if (row->sums.copies == 0) {
        row->key = key;
        ++slots_used;
    }
    return *row;
}

} // namespace

void note_cuda_use() {
    cuda_used.store(true, std::memory_order_relaxed);
}

bool has_used_cuda() {
    return cuda_used.load(std::memory_order_relaxed);
}

void count_copy(const uint64_t (&extent)[3], const OfferAnswer &answer, uint64_t call_ns) {
    const TallyKey key{
        {extent[0], extent[1], extent[2]}, answer.dst_kind, answer.src_kind, answer.verdict};
    const double bytes = static_cast<double>(extent[0]) * static_cast<double>(extent[1]) *
                         static_cast<double>(extent[2]);
    note_cuda_use();
    pthread_mutex_lock(&tally_lock);
    if (!tally_closed)
        row_for(key).sums.add(
            {1, bytes, static_cast<double>(call_ns), answer.driver_ns, answer.own_ns});
    pthread_mutex_unlock(&tally_lock);
}

TallyRows close_tally() {
    pthread_mutex_lock(&tally_lock);
    tally_closed = true;
    pthread_mutex_unlock(&tally_lock);
    return {slots, std::remove_if(std::begin(slots), std::end(slots),
                                  [](const TallyRow &row) { return row.sums.copies == 0; })};
}

} // namespace pitchcopy::preload
