#include "core/overlap/cells.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::overlap {
namespace {

constexpr int64_t visits_per_box = 48;
constexpr int64_t visits_per_link = 4;
constexpr int64_t visits_per_exact_test = 24;

// One dimension of the grid: a circle of cells, each about as long as a box.
class GridAxis {
public:
    GridAxis(std::span<const Box> boxes, size_t dimension, uint64_t modulus) : modulus_(modulus) {
        uint64_t mean = 0;
        for (size_t turn = 0; turn < sample_size; ++turn) {
            const Interval projection = probe(boxes, turn).bounds[dimension];
            mean += (projection.high - projection.low + sample_size) / sample_size;
        }
        shift_ = std::min(static_cast<int>(std::bit_width(mean)), 63);
    }

    [[nodiscard]] uint64_t cells() const { return ((modulus_ - 1) >> shift_) + 1; }
    void coarsen() { ++shift_; }

    // Cells past the last stand for the first ones again.
    [[nodiscard]] Interval cells_under(Interval projection) const {
        return {projection.low >> shift_, projection.high < modulus_
                                              ? projection.high >> shift_
                                              : cells() + ((projection.high - modulus_) >> shift_)};
    }
    [[nodiscard]] uint64_t wrap(uint64_t cell) const {
        return cell < cells() ? cell : cell - cells();
    }

private:
    uint64_t modulus_;
    int shift_;
};

class CellSweep {
public:
    CellSweep(Search &search, const Frame &frame, std::span<const Box> boxes)
        : search_(search), frame_(frame), boxes_(boxes), outer_(boxes, 1, frame[1]),
          inner_(boxes, 2, frame[2]), visits_left_(visits_per_box * std::ssize(boxes)) {
        while (outer_.cells() > boxes.size() / inner_.cells())
            (outer_.cells() > inner_.cells() ? outer_ : inner_).coarsen();
        cells_.resize(outer_.cells() * inner_.cells());
        links_.reserve(2 * boxes.size());
        links_.emplace_back();
    }

    bool run() {
        for (uint32_t box = 0; box < boxes_.size(); ++box) {
            const Interval outer = outer_.cells_under(boxes_[box].bounds[1]);
            const Interval inner = inner_.cells_under(boxes_[box].bounds[2]);
            for (uint64_t row = outer.low; row <= outer.high; ++row)
                for (uint64_t column = inner.low; column <= inner.high; ++column) {
                    if (enter(box, cells_[outer_.wrap(row) * inner_.cells() + inner_.wrap(column)]))
                        return true;
                    if (visits_left_ < 0)
                        return false;
                }
        }
        return true;
    }

private:
    // Lists are chained by position in `links_`, and 0 ends them.
    struct Link {
        uint32_t box = 0, next = 0;
    };
    struct Cell {
        uint32_t reads = 0, writes = 0;
    };

    bool enter(uint32_t number, Cell &cell) {
        const Box &box = boxes_[number];
        const bool writes = box.region.writes != 0;
        if (compare(box, cell.writes) || (writes && compare(box, cell.reads)))
            return true;
        uint32_t &list = writes ? cell.writes : cell.reads;
        const Link link{number, list};
        if (unused_ == 0) {
            list = static_cast<uint32_t>(links_.size());
            links_.push_back(link);
        } else {
            list = std::exchange(unused_, links_[unused_].next);
            links_[list] = link;
        }
        visits_left_ -= visits_per_link;
        return false;
    }

    bool compare(const Box &box, uint32_t &list) {
        for (uint32_t *slot = &list; *slot != 0 && visits_left_ >= 0; --visits_left_) {
            Link &link = links_[*slot];
            const Box &other = boxes_[link.box];
            if (other.bounds[0].high < box.bounds[0].low) {
                const uint32_t closed = std::exchange(*slot, link.next);
                link.next = std::exchange(unused_, closed);
                continue;
            }
            if (touch(frame_, box.bounds, other.bounds)) {
                visits_left_ -= visits_per_exact_test;
                if (compare_exactly(search_, box.region, other.region))
                    return true;
            }
            slot = &link.next;
        }
        return false;
    }

    Search &search_;
    const Frame &frame_;
    std::span<const Box> boxes_;
    GridAxis outer_, inner_;
    int64_t visits_left_;
    std::vector<Cell> cells_;
    std::vector<Link> links_;
    uint32_t unused_ = 0;
};

} // namespace

bool settle_by_cells(Search &search, const Frame &frame, std::span<const Box> boxes) {
    return CellSweep(search, frame, boxes).run();
}

} // namespace pitchcopy::overlap
