#include "backends/host/write_combining.hpp"

#include "backends/host/thresholds.hpp"

#include <cstring>

namespace pitchcopy::host {
namespace {

bool one_run(const RowBlock &block) {
    return adjacent(block.outer.dst, block.inner.count * block.width);
}

void combine_run(const RowBlock &run, const LoopSet &loops) {
    alignas(line_bytes) char buffer[2 * line_bytes + threshold::combining_buffer];
    const size_t slice = run.inner.count * run.width;
    const size_t inners = threshold::combining_buffer / run.width;
    const size_t outers = most(threshold::combining_buffer / slice, 1);
    char *dst = run.dst;
    size_t held = 0;
    for (size_t outer = 0; outer < run.outer.count; outer += outers) {
        for (size_t inner = 0; inner < run.inner.count; inner += inners) {
            RowBlock part = part_of(run, inner, inners, outer, outers);
            part.dst = buffer + held;
            loops.move(part);
            held += part.inner.count * part.outer.count * run.width;
            if (held < 2 * line_bytes)
                continue;
            const size_t sent = held - (held - to_line(dst)) % line_bytes;
            loops.stream({dst, buffer, sent, no_axis, no_axis});
            dst += sent;
            held -= sent;
            std::memcpy(buffer, buffer + sent, held);
        }
    }
    std::memcpy(dst, buffer, held);
}

} // namespace

bool worth_combining(const RowBlock &block) noexcept {
    const size_t rows = block.inner.count * (one_run(block) ? block.outer.count : 1);
    return adjacent(block.inner.dst, block.width) &&
           rows * block.width >= threshold::combined_run &&
           distance(block.inner.src) <= threshold::combined_spread * block.width;
}

void combine_writes(const RowBlock &block, const LoopSet &loops) noexcept {
    const size_t outers = one_run(block) ? block.outer.count : 1;
    for (size_t outer = 0; outer < block.outer.count; outer += outers)
        combine_run(part_of(block, 0, block.inner.count, outer, outers), loops);
}

} // namespace pitchcopy::host
