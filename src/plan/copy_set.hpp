// Numbered copies that run together, and the check that they keep clear of each other: the part
// that a plan and a list share. Changing it needs exclusive use; any thread may call the rest.
#pragma once

#include "plan/copy_group.hpp"
#include "plan/copy_list.hpp"

namespace pitchcopy {

// The flags of pc_plan_create.
struct PlanFlags {
    explicit PlanFlags(uint32_t flags); // refuses unknown ones

    bool promised_disjoint, allow_overlap;
};

inline constexpr uint64_t max_plan_copies = uint64_t{1} << 24;

// Refuses `more` copies beside `present` ones, if that passes the limit.
void check_room(uint64_t present, uint64_t more);

// A clash between two numbered copies.
[[noreturn, gnu::cold]] void refuse_clash(const Clash &clash);

class CopySet {
public:
    explicit CopySet(PlanFlags flags) : flags_(flags) {}

    // The number that the next copy will get.
    uint64_t size() const noexcept { return size_; }
    bool allows_overlap() const noexcept { return flags_.allow_overlap; }
    const Backend *owner() const noexcept { return owner_; } // null while all memory is pageable
    std::span<const Transfer> transfers() const noexcept { return moving_.transfers(); }

    // What `owner` would become with a copy whose memory is these back ends'.
    const Backend *owner_with(Owners of_sides) const;
    const Backend *owner_with(const Backend *of_copy) const;

    // Each may move the transfers, but if it fails no copy has changed.
    void reserve(uint64_t more_copies) { moving_.reserve(more_copies, more_copies); }
    void add(const Request &request, const Backend *owner);
    void add(CopyGroup &&group, uint64_t copies, const Backend *owner);
    void add_empty(uint64_t copies) noexcept { size_ += copies; }
    void clear() noexcept;

    // Refuses copies that overlap where they may not. Returns what their job needs of a back end.
    Needs check_between_copies() const;

private:
    struct NumberedGroup {
        CopyGroup group;
        uint64_t index;
    };

    // Which regions a search for clashes takes in.
    enum class Regions {
        covers,      // all, with every block that an indexed copy could touch: few, and a superset
        all,         // all, with the blocks that host indices do name
        writes_only, // no source, but still regions in place, and device indices and counts
    };

    Clash find_clash_among(Regions regions) const;

    PlanFlags flags_;
    uint64_t size_ = 0;
    const Backend *owner_ = nullptr;
    Needs needs_ = 0; // of the copies one by one
    CopyList moving_;
    CopyList in_place_; // copied onto themselves: never run, but no other copy may write them
    std::vector<NumberedGroup> groups_;
};

} // namespace pitchcopy
