// Overlap between a plan's copies.
#include "core/huge_pages.hpp"
#include "core/overlap/boxes.hpp"
#include "core/overlap/sweep.hpp"

#include <algorithm>

namespace pitchcopy {
namespace {

using namespace overlap;

constexpr Interval nothing{UINT64_MAX, 0};

Interval join(Interval a, Interval b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

// The address range of each of a side's copies.
template <class Visit>
void for_each_range(const Transfer &transfer, const Side &side, Visit visit) {
    const Interval range = range_of(transfer, side);
    if (side.offsets == nullptr) {
        visit(range);
        return;
    }
    for (const uint64_t offset : std::span(side.offsets, transfer.count))
        visit(Interval{range.low + offset, range.high + offset});
}

// The ranges that hold all the writes and all the reads, found in one pass with no allocation.
struct Survey {
    Interval written = nothing, read = nothing;
    bool writes_ascend = true;
    bool writes_arrays = false;
    uint64_t copies = 0;
};

Survey survey_of(std::span<const NumberedCopies> copies) {
    Survey survey;
    for (const NumberedCopies &numbered : copies) {
        const Transfer &transfer = *numbered.transfer;
        survey.copies += transfer.count;
        if (numbered.reads && !is_array(transfer.src))
            for_each_range(transfer, transfer.src,
                           [&](Interval range) { survey.read = join(survey.read, range); });
        if (!numbered.writes)
            continue;
        if (is_array(transfer.dst))
            survey.writes_arrays = true;
        else
            for_each_range(transfer, transfer.dst, [&](Interval range) {
                survey.writes_ascend &= range.low > survey.written.high;
                survey.written = join(survey.written, range);
            });
    }
    return survey;
}

// Gives each shape an index in `shapes`. A small hash cache lets most equal shapes share one.
class ShapeNumbers {
public:
    explicit ShapeNumbers(std::vector<Shape> &shapes) : shapes_(shapes) {}

    uint32_t operator()(const Shape &shape) {
        uint32_t &recent = recent_[(shape.last * 31 + shape.row_bytes) * 0x9e3779b97f4a7c15U >> 56];
        if (recent >= shapes_.size() || shapes_[recent] != shape) {
            recent = static_cast<uint32_t>(shapes_.size());
            shapes_.push_back(shape);
        }
        return recent;
    }

private:
    std::vector<Shape> &shapes_;
    std::array<uint32_t, 256> recent_{};
};

Region region_of(uint64_t address, uint32_t shape, uint64_t index, bool writes) {
    return {address, shape, static_cast<uint32_t>(index) & INT32_MAX, writes};
}

bool search_linear_memory(Search &search, std::span<const NumberedCopies> copies,
                          const Survey &survey) {
    const bool reads_matter = meet(survey.written, survey.read);
    if (survey.writes_ascend && !reads_matter)
        return false;

    if (survey.copies > max_compared_copies) {
        search.clash.overlap = Overlap::undecided;
        return true;
    }
    const auto entries = make_scratch<Entry>(survey.copies * (reads_matter ? 2 : 1));
    size_t count = 0;
    ShapeNumbers number_of(search.shapes);
    const auto collect = [&](const NumberedCopies &numbered, const Side &side, bool writes) {
        if (is_array(side))
            return;
        const uint32_t shape = number_of(shape_of(*numbered.transfer, side));
        uint64_t index = numbered.first_index;
        for_each_range(*numbered.transfer, side, [&](Interval range) {
            if (meet(range, survey.written))
                entries[count++] = {range, region_of(range.low, shape, index, writes)};
            index += numbered.one_number ? 0 : 1;
        });
    };
    for (const NumberedCopies &numbered : copies) {
        if (numbered.writes)
            collect(numbered, numbered.transfer->dst, true);
        if (reads_matter && numbered.reads)
            collect(numbered, numbered.transfer->src, false);
    }
    return sweep(search, {entries.get(), count});
}

void search_arrays(Search &search, std::span<const NumberedCopies> copies) {
    std::vector<Box> boxes;
    const auto collect = [&](const NumberedCopies &numbered, const Side &side, bool writes) {
        const Transfer &transfer = *numbered.transfer;
        if (is_array(side))
            boxes.push_back({{Interval{side.address, side.address}, array_range(transfer, side, 0),
                              array_range(transfer, side, 1), array_range(transfer, side, 2)},
                             region_of(side.address, 0, numbered.first_index, writes)});
    };
    for (const NumberedCopies &numbered : copies) {
        if (numbered.writes)
            collect(numbered, numbered.transfer->dst, true);
        if (numbered.reads)
            collect(numbered, numbered.transfer->src, false);
    }
    search_array_boxes(search, boxes);
}

} // namespace

Clash find_clash(std::span<const NumberedCopies> copies) {
    const Survey survey = survey_of(copies);
    Search search{{}, Budget(2 * survey.copies)};
    if (!search_linear_memory(search, copies, survey) && survey.writes_arrays)
        search_arrays(search, copies);
    return search.clash;
}

} // namespace pitchcopy
