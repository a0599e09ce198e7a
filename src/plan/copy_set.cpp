#include "plan/copy_set.hpp"

#include "core/check.hpp"
#include "plan/reserve_more.hpp"

#include <cinttypes>
#include <list>
#include <set>

namespace pitchcopy {
namespace {

bool has_host_indices(const CopyGroup &group) {
    return group.indexed != nullptr && !group.indexed->on_device;
}

// The regions that one search compares, and the transfers made to stand for some of them.
struct ComparedRegions {
    std::vector<NumberedCopies> numbered;
    std::list<Transfer> stand_ins;
    std::set<uint64_t> counters;

    void add(const Transfer &transfer, uint64_t index, bool writes, bool reads) {
        if (transfer.count != 0)
            numbered.push_back({&transfer, index, writes, reads, true});
    }

    void add_device_parts(const pc_indexing &indexing, uint64_t index) {
        for_each_device_input(indexing, [&](uint64_t address, uint64_t bytes, const char *) {
            add(stand_ins.emplace_back(flat_transfer(address, bytes)), index, false, true);
        });
        // Copies may share a counter, since each only adds to it.
        const uint64_t counter = indexing.rejected_address;
        if (counter != 0 && counters.insert(counter).second)
            add(stand_ins.emplace_back(flat_transfer(counter, sizeof counter)), index, true, false);
    }
};

} // namespace

PlanFlags::PlanFlags(uint32_t flags)
    : promised_disjoint((flags & PC_PLAN_DISJOINT) != 0),
      allow_overlap((flags & PC_ALLOW_OVERLAP) != 0) {
    if (const uint32_t unknown = flags & ~(PC_PLAN_DISJOINT | PC_ALLOW_OVERLAP))
        fail(PC_ERR_NOT_SUPPORTED, "flags has bits 0x%x, which this library does not know",
             unknown);
}

void check_room(uint64_t present, uint64_t more) {
    if (more > max_plan_copies - present)
        fail(PC_ERR_NOT_SUPPORTED,
             "adding %" PRIu64 " to the plan's %" PRIu64 " copies is past the limit of %" PRIu64
             " (2^24)",
             more, present, max_plan_copies);
}

void refuse_clash(const Clash &clash) {
    if (clash.overlap == Overlap::undecided)
        fail(PC_ERR_NOT_SUPPORTED,
             "whether the copies overlap could not be decided within the limit of work; if they "
             "do not, say so with PC_PLAN_DISJOINT");
    Failure refusal = failure(PC_ERR_OVERLAP,
                              "copy %" PRIu64 " overlaps copy %" PRIu64
                              ": one writes a byte that the other reads or writes",
                              clash.index, clash.other_index);
    refusal.error.index = clash.index;
    refusal.error.other_index = clash.other_index;
    fail(refusal);
}

const Backend *CopySet::owner_with(Owners of_sides) const {
    return owner_with(sole_backend(of_sides.src, "the source", of_sides.dst, "the destination"));
}

const Backend *CopySet::owner_with(const Backend *of_copy) const {
    return sole_backend(owner_, "the plan's memory", of_copy, "this copy's");
}

void CopySet::add(const Request &request, const Backend *owner) {
    const uint64_t still = request.copies_onto_themselves;
    const uint64_t moved = request.count - still;
    moving_.reserve(std::min(moved, still + 1), moved);
    if (still != 0)
        in_place_.reserve(std::min(still, moved + 1), still);

    for (uint64_t begin = 0; begin < request.count;) {
        const bool in_place = still != 0 && lands_on_itself(request, begin);
        uint64_t end = still != 0 ? begin + 1 : request.count;
        while (end < request.count && lands_on_itself(request, end) == in_place)
            ++end;
        (in_place ? in_place_ : moving_).append(request, begin, end, size_ + begin);
        begin = end;
    }
    size_ += request.count;
    owner_ = owner;
    needs_ |= overlap_needs(request.overlaps);
}

void CopySet::add(CopyGroup &&group, uint64_t copies, const Backend *owner) {
    moving_.reserve(group.transfers.size(), 0);
    reserve_more(groups_, 1);

    if (!group.onto_itself)
        moving_.append_group(group.transfers);
    needs_ |= group.needs;
    groups_.push_back({std::move(group), size_});
    size_ += copies;
    owner_ = owner;
}

void CopySet::clear() noexcept {
    size_ = 0;
    owner_ = nullptr;
    needs_ = 0;
    moving_.clear();
    in_place_.clear();
    groups_.clear();
}

Clash CopySet::find_clash_among(Regions regions) const {
    // A region copied onto itself counts as read, and no flag lets another copy write it.
    const bool reads = regions != Regions::writes_only;
    ComparedRegions compared;
    compared.numbered.reserve(moving_.transfers().size() + in_place_.transfers().size());
    moving_.number(compared.numbered, true, reads);
    in_place_.number(compared.numbered, false, true);
    for (const auto &[group, index] : groups_) {
        const IndexedParts *indexed = group.indexed.get();
        if (indexed != nullptr && (indexed->on_device || regions == Regions::covers)) {
            compared.add(indexed->dst_cover, index, true, false);
            if (reads)
                compared.add(indexed->src_cover, index, false, true);
            if (indexed->on_device)
                compared.add_device_parts(indexed->indexing, index);
        } else {
            for (const Transfer &transfer : group.transfers)
                compared.add(transfer, index, !group.onto_itself, reads || group.onto_itself);
        }
    }
    return find_clash(compared.numbered);
}

Needs CopySet::check_between_copies() const {
    // A group was checked against itself when it was made.
    const bool one_group = groups_.size() == 1 && in_place_.transfers().empty() &&
                           moving_.transfers().size() == groups_[0].group.transfers.size() &&
                           !groups_[0].group.onto_itself;
    if (flags_.promised_disjoint || one_group)
        return needs_;
    // Covers are far fewer than the blocks that host indices name, and usually settle it.
    if (std::ranges::any_of(groups_, has_host_indices, &NumberedGroup::group) &&
        find_clash_among(Regions::covers).overlap == Overlap::none)
        return needs_;
    Clash clash = find_clash_among(Regions::all);
    if (clash.overlap == Overlap::none)
        return needs_;
    if (flags_.allow_overlap)
        clash = find_clash_among(Regions::writes_only);
    if (clash.overlap != Overlap::none)
        refuse_clash(clash);
    return needs_ | PC_FEATURE_OVERLAP;
}

} // namespace pitchcopy
