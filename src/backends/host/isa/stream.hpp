// Copies rows of a cache line or more with streaming (non-temporal) stores.
#pragma once

#include "backends/host/isa/each_row.hpp"
#include "backends/host/isa/vector.hpp"

namespace pitchcopy::host::PITCHCOPY_ISA {

// Writes the partial cache lines at the ends of rows. An ordinary store would have to read its line
// first, so a row's tail is held back: if the next row continues it, the two make one whole line.
class LineJoiner {
public:
    void join(Row row, size_t head) {
        if (head != 0 && row.dst == end_.dst) {
            char both[2 * line_bytes];
            move_bytes<line_bytes>(both, end_.src - line_bytes);
            move_bytes<line_bytes>(both + line_bytes, row.src);
            stream_line(row.dst - tail_, both + head);
            return;
        }
        flush();
        if (head != 0)
            std::memcpy(row.dst, row.src, head);
    }

    void hold(Row end, size_t tail) {
        end_ = end;
        tail_ = tail;
    }

    void flush() const {
        if (tail_ != 0)
            std::memcpy(end_.dst - tail_, end_.src - tail_, tail_);
    }

private:
    Row end_{};
    size_t tail_ = 0;
};

inline void stream_block(const RowBlock &block) {
    const size_t width = block.width, lead = least(width, threshold::prefetch_bytes);
    const bool gaps = !adjacent(block.inner.dst, width);
    LineJoiner joiner;
    each_row_ahead(block, lead_for(width), [&](Row row, Row later) {
        if (gaps && to_line(later.dst) != 0)
            prefetch_destination(later.dst);
        if (gaps && to_line(later.dst + width) != 0)
            prefetch_destination(later.dst + width - 1);
        size_t at = to_line(row.dst);
        joiner.join(row, at);
        for (; at + lead + line_bytes <= width; at += line_bytes) {
            prefetch_source(row.src + at + lead);
            stream_line(row.dst + at, row.src + at);
        }
        size_t fetched = 0;
        for (; at + line_bytes <= width; at += line_bytes, fetched += line_bytes) {
            prefetch_source(later.src + fetched);
            stream_line(row.dst + at, row.src + at);
        }
        prefetch_source(later.src + least(fetched, lead - 1));
        prefetch_source(later.src + lead - 1);
        joiner.hold({row.dst + width, row.src + width}, width - at);
    });
    joiner.flush();
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
