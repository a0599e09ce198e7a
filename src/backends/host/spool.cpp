#include "backends/host/spool.hpp"

#include "backends/host/thresholds.hpp"

#include <cstring>

namespace pitchcopy::host {
namespace {

bool one_run(const Block &block) {
    return adjacent(block.outer.dst, block.inner.count * block.width);
}

void spool_run(const Block &run, const LoopSet &loops) {
    alignas(line_bytes) char buffer[2 * line_bytes + threshold::spool_bytes];
    const size_t slice = run.inner.count * run.width;
    const size_t inners = threshold::spool_bytes / run.width;
    const size_t outers = most(threshold::spool_bytes / slice, 1);
    char *dst = run.dst;
    size_t held = 0;
    for (size_t outer = 0; outer < run.outer.count; outer += outers) {
        for (size_t inner = 0; inner < run.inner.count; inner += inners) {
            Block part = part_of(run, inner, inners, outer, outers);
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

bool worth_spooling(const Block &block) noexcept {
    const size_t rows = block.inner.count * (one_run(block) ? block.outer.count : 1);
    return adjacent(block.inner.dst, block.width) && rows * block.width >= threshold::spooled_run &&
           distance(block.inner.src) <= threshold::spooled_spread * block.width;
}

void spool(const Block &block, const LoopSet &loops) noexcept {
    const size_t outers = one_run(block) ? block.outer.count : 1;
    for (size_t outer = 0; outer < block.outer.count; outer += outers)
        spool_run(part_of(block, 0, block.inner.count, outer, outers), loops);
}

} // namespace pitchcopy::host
