#include "core/overlap/boxes.hpp"

#include "core/overlap/cells.hpp"

#include <algorithm>

namespace pitchcopy::overlap {
namespace {

using Boxes = std::span<Box>;

constexpr size_t few_boxes = 12;
constexpr size_t few_pairs = 96;
constexpr size_t pairs_worth_a_frame = 256;
constexpr size_t boxes_to_probe = 16;
constexpr Frame array_frame{unbounded, unbounded, unbounded, unbounded};

uint64_t centre(const Box &box, size_t dimension) {
    const Interval interval = box.bounds[dimension];
    return interval.low + (interval.high - interval.low) / 2;
}

Bounds hull(Boxes boxes) {
    Bounds result = boxes.front().bounds;
    for (const Box &box : boxes)
        for (size_t dimension = 0; dimension < dimensions; ++dimension) {
            result[dimension].low = std::min(result[dimension].low, box.bounds[dimension].low);
            result[dimension].high = std::max(result[dimension].high, box.bounds[dimension].high);
        }
    return result;
}

template <class Predicate>
size_t move_to_front(Boxes boxes, Predicate predicate) {
    return static_cast<size_t>(std::partition(boxes.begin(), boxes.end(), predicate) -
                               boxes.begin());
}

// Cuts across the dimension along which most boxes would fit end to end. Returns the size of the
// first part, which is neither empty nor nearly everything.
size_t halve(Boxes boxes) {
    const size_t probes = std::min(boxes.size(), boxes_to_probe);
    size_t best = 0;
    double best_fit = -1;
    uint64_t cut = 0;
    for (size_t dimension = 0; dimension < dimensions; ++dimension) {
        Interval centres{UINT64_MAX, 0};
        double lengths = 0;
        for (size_t turn = 0; turn < probes; ++turn) {
            const Box &box = probes == boxes.size() ? boxes[turn] : probe(boxes, turn);
            centres = {std::min(centres.low, centre(box, dimension)),
                       std::max(centres.high, centre(box, dimension))};
            lengths += static_cast<double>(box.bounds[dimension].high - box.bounds[dimension].low);
        }
        const double fit = static_cast<double>(centres.high - centres.low) /
                           (lengths + static_cast<double>(probes));
        if (fit > best_fit) {
            best = dimension;
            best_fit = fit;
            cut = centres.low + (centres.high - centres.low) / 2;
        }
    }
    const size_t below =
        move_to_front(boxes, [&](const Box &box) { return centre(box, best) <= cut; });
    if (std::min(below, boxes.size() - below) > boxes.size() / 8)
        return below;
    const size_t half = boxes.size() / 2;
    std::nth_element(boxes.begin(), boxes.begin() + static_cast<ptrdiff_t>(half), boxes.end(),
                     [&](const Box &a, const Box &b) { return centre(a, best) < centre(b, best); });
    return half;
}

class BoxSearch {
public:
    BoxSearch(Search &search, const Frame &frame) : search_(search), frame_(frame) {}

    bool run(Boxes boxes) {
        const size_t written =
            move_to_front(boxes, [](const Box &box) { return box.region.writes; });
        return among(boxes.first(written)) ||
               between(boxes.first(written), boxes.subspan(written), true);
    }

private:
    [[nodiscard]] Boxes touching(Boxes boxes, const Bounds &bounds) const {
        return boxes.first(move_to_front(
            boxes, [&](const Box &box) { return touch(frame_, box.bounds, bounds); }));
    }

    bool compare_with_each(const Box &box, Boxes others) {
        search_.budget.spend(others.size());
        return std::any_of(others.begin(), others.end(), [&](const Box &other) {
            if (!touch(frame_, box.bounds, other.bounds))
                return false;
            return frame_ == array_frame
                       ? conclude(search_, Overlap::found, box.region, other.region)
                       : compare_exactly(search_, box.region, other.region);
        });
    }

    bool among(Boxes boxes) {
        if (boxes.size() <= few_boxes) {
            for (size_t later = 1; later < boxes.size(); ++later)
                if (compare_with_each(boxes[later], boxes.first(later)))
                    return true;
            return false;
        }
        const size_t half = halve(boxes);
        return among(boxes.first(half)) || among(boxes.subspan(half)) ||
               between(boxes.first(half), boxes.subspan(half), true);
    }

    bool between(Boxes a, Boxes b, bool may_reframe) {
        if (a.empty() || b.empty())
            return false;
        const size_t given = a.size() + b.size();
        if (!search_.budget.spend(given))
            return conclude(search_, Overlap::undecided, a.front().region, b.front().region);
        b = touching(b, hull(a));
        if (b.empty())
            return false;
        a = touching(a, hull(b));
        if (a.size() < b.size())
            std::swap(a, b);

        const size_t pairs = a.size() * b.size();
        if (pairs <= few_pairs || b.size() == 1)
            return std::any_of(b.begin(), b.end(),
                               [&](const Box &box) { return compare_with_each(box, a); });
        if (may_reframe && a.size() + b.size() == given && pairs >= pairs_worth_a_frame &&
            frame_ != array_frame)
            return between_in_new_frame(a, b);
        const size_t half = halve(a);
        return between(a.first(half), b, true) || between(a.subspan(half), b, true);
    }

    bool between_in_new_frame(Boxes a, Boxes b) {
        BoxSearch inner(search_, choose_frame(search_, a, b));
        if (inner.frame_ == frame_)
            return between(a, b, false);
        search_.budget.spend(2 * dimensions * (a.size() + b.size()));
        place(search_, inner.frame_, a);
        place(search_, inner.frame_, b);
        const bool over = inner.between(a, b, false);
        place(search_, frame_, a);
        place(search_, frame_, b);
        return over;
    }

    Search &search_;
    Frame frame_;
};

} // namespace

bool search_linear_boxes(Search &search, Boxes boxes) {
    const Frame frame = choose_frame(search, boxes, boxes);
    place(search, frame, boxes);
    if (settle_by_cells(search, frame, boxes))
        return search.clash.overlap != Overlap::none;
    return BoxSearch(search, frame).run(boxes);
}

bool search_array_boxes(Search &search, Boxes boxes) {
    return BoxSearch(search, array_frame).run(boxes);
}

} // namespace pitchcopy::overlap
