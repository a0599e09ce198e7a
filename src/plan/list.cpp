#include "plan/list.hpp"

#include "core/check.hpp"
#include "core/huge_pages.hpp"
#include "core/params.hpp"

#include <cstring>

namespace pitchcopy {
namespace {

// Room for up to this many transfers is taken at once; pages that are not needed are never touched.
constexpr size_t transfers_reserved = size_t{1} << 18;

bool same_place(const Place &one, const Place &other) {
    return std::memcmp(&one, &other, sizeof one) == 0;
}

Request flat_request(uint64_t bytes) {
    pc_memcpynd_params params{};
    params.element_size = bytes;
    params.src_size = params.dst_size = PC_SIZE_UNKNOWN;
    return describe(params);
}

// Calls `body(position)` until it returns false, and names the position in any refusal.
template <class Body>
bool for_each_listed(size_t count, Body body) {
    size_t position = 0;
    try {
        while (position < count && body(position))
            ++position;
    } catch (const Failure &cause) {
        throw at_copy(position, cause);
    }
    return position == count;
}

// Flat copies on their way to a job. Neighbours that adjoin on both sides become one run, and
// neighbouring runs of one size and pair of places share a transfer.
class FlatList {
public:
    FlatList(size_t count, PlanFlags flags, const Placement &placement)
        : flags_(flags), placement_(placement) {
        copies_.reserve(flags.promised_disjoint ? 0 : count);
        transfers_.reserve(std::min(count, transfers_reserved));
        dst_offsets_.reserve(count);
        src_offsets_.reserve(count);
    }

    // Takes the common copy, which is plainly right. For any other it changes nothing.
    bool try_add(const FlatCopy &copy, pc_memory dst_memory, pc_memory src_memory) {
        const auto &[dst, src, bytes, index] = copy;
        if (dst == 0 || src == 0 || !fits_63_bits(dst | src | bytes) ||
            (dst < src + bytes && src < dst + bytes))
            return false;
        const Located *from = plainly_placed({src, src + bytes}, source, src_memory);
        const Located *to = plainly_placed({dst, dst + bytes}, destination, dst_memory);
        if (from == nullptr || to == nullptr)
            return false;
        store(copy, {to->owner, from->owner}, to->location.place, from->location.place);
        return true;
    }

    // The request has passed check_copies, and has rank 0.
    void add(Request &request, uint64_t index) {
        const Transfer &flat = request.transfer;
        const FlatCopy copy{flat.dst.address, flat.src.address, flat.row_bytes, index};
        // A request's memory is placed by its pointers, which need not be its first bytes.
        if (copy.dst == request.dst.pointer && copy.src == request.src.pointer &&
            try_add(copy, request.dst.memory, request.src.memory))
            return;
        const Owners owners = place(request, placement_);
        needs_ |= overlap_needs(request.overlaps);
        store(copy, owners, flat.dst.place, flat.src.place);
    }

    void run(const pc_options &options) {
        const FlatClashes clashes = find_flat_clashes(copies_);
        if (clashes.written_twice.overlap != Overlap::none)
            refuse_clash(clashes.written_twice);
        if (clashes.read_and_written.overlap != Overlap::none) {
            if (!flags_.allow_overlap)
                refuse_clash(clashes.read_and_written);
            needs_ |= PC_FEATURE_OVERLAP;
        }
        end_run();
        run_once(owner_, transfers_, needs_, options);
    }

private:
    struct Run {
        uint64_t dst, src, bytes;
        Place dst_place, src_place;
    };

    // Null unless the range is of its declared kind, and is pageable or lies in one mapping that
    // grants the access.
    const Located *plainly_placed(AddressRange range, const Role &role, pc_memory declared) const {
        const Located &found =
            placement_.cache->find(range.begin, role, declared, placement_.context);
        const Place &place = found.location.place;
        const bool plain = is_as_declared(place.kind, declared) &&
                           (found.owner == nullptr || (mapping_of(found.location).holds(range) &&
                                                       (place.access & role.access) != 0));
        return plain ? &found : nullptr;
    }

    void store(const FlatCopy &copy, Owners owners, const Place &to, const Place &from) {
        owner_ = sole_backend(owner_, "the earlier copies' memory",
                              sole_backend(owners.src, "the source", owners.dst, "the destination"),
                              "this copy's");
        total_bytes_ += copy.bytes;
        if (!fits_63_bits(total_bytes_))
            fail(PC_ERR_INVALID_VALUE, "the sum of the sizes overflows 63 bits");
        if (!flags_.promised_disjoint)
            copies_.push_back(copy);
        if (copy.dst == copy.src)
            return;
        if (copy.dst == run_.dst + run_.bytes && copy.src == run_.src + run_.bytes &&
            same_place(to, run_.dst_place) && same_place(from, run_.src_place)) {
            run_.bytes += copy.bytes;
            return;
        }
        end_run();
        run_ = {copy.dst, copy.src, copy.bytes, to, from};
    }

    void end_run() {
        if (run_.bytes == 0)
            return;
        Transfer *last = transfers_.empty() ? nullptr : &transfers_.back();
        if (last == nullptr || last->row_bytes != run_.bytes ||
            !same_place(last->dst.place, run_.dst_place) ||
            !same_place(last->src.place, run_.src_place)) {
            Transfer &fresh = transfers_.emplace_back();
            fresh.form = PC_FORM_ND;
            fresh.row_bytes = run_.bytes;
            fresh.count = 1;
            fresh.dst.address = run_.dst;
            fresh.src.address = run_.src;
            fresh.dst.place = run_.dst_place;
            fresh.src.place = run_.src_place;
            return;
        }
        // The offsets have room for every copy, so they never move.
        if (last->count++ == 1) {
            last->dst.offsets = &dst_offsets_.emplace_back(0);
            last->src.offsets = &src_offsets_.emplace_back(0);
        }
        dst_offsets_.push_back(run_.dst - last->dst.address);
        src_offsets_.push_back(run_.src - last->src.address);
    }

    PlanFlags flags_;
    Placement placement_;
    const Backend *owner_ = nullptr;
    Needs needs_ = 0;
    uint64_t total_bytes_ = 0;
    LargeVector<FlatCopy> copies_; // as given, for the check of overlap
    Run run_{};                    // the latest, which is in no transfer yet
    LargeVector<Transfer> transfers_;
    LargeVector<uint64_t> dst_offsets_, src_offsets_;
};

// Calls `body(request, position)` for each copy, checked unless it is empty, until that returns
// false. Neighbours often have the same parameters, whose layout is then worked out once.
template <class Body>
bool for_each_request(const ListPointers &list, const ParamsAt &params_at, PlanFlags flags,
                      Body body) {
    const pc_memcpynd_params *described = nullptr;
    Request request{};
    return for_each_listed(list.count, [&](size_t position) {
        const pc_memcpynd_params &params = params_at(position);
        if (described == nullptr || std::memcmp(&params, described, sizeof params) != 0) {
            described = &params;
            request = describe(params);
            request.allow_overlap |= flags.allow_overlap;
            if (!request.empty)
                check_copies(request, list.dsts[position], list.srcs[position]);
        } else if (!request.empty) {
            check_at_other_pointers(request, list.dsts[position], list.srcs[position]);
        }
        return body(request, position);
    });
}

// False, with nothing done, if some copy is not flat, or overlaps itself by a flag of its own.
bool run_if_flat(const ListPointers &list, const ParamsAt &params_at, PlanFlags flags,
                 const Placement &placement, const pc_options &options) {
    FlatList flat(list.count, flags, placement);
    const bool all_flat =
        for_each_request(list, params_at, flags, [&](Request &request, size_t index) {
            if (request.empty)
                return true;
            if (request.transfer.rank != 0 || (request.overlaps && !flags.allow_overlap))
                return false;
            flat.add(request, index);
            return true;
        });
    if (all_flat)
        flat.run(options);
    return all_flat;
}

} // namespace

void run_flat_list(const ListPointers &list, const size_t *sizes, PlanFlags flags,
                   const pc_options &options) {
    LocationCache cache;
    FlatList flat(list.count, flags, placement_for(options, &cache));
    for_each_listed(list.count, [&](size_t index) {
        const FlatCopy copy{reinterpret_cast<uintptr_t>(list.dsts[index]),
                            reinterpret_cast<uintptr_t>(list.srcs[index]), sizes[index], index};
        if (copy.bytes == 0 || flat.try_add(copy, PC_MEMORY_AUTO, PC_MEMORY_AUTO))
            return true;
        if (!fits_63_bits(copy.bytes))
            fail(PC_ERR_INVALID_VALUE, "sizes[%zu] %zu overflows 63 bits", index, sizes[index]);
        Request request = flat_request(copy.bytes);
        request.allow_overlap = flags.allow_overlap;
        check_copies(request, list.dsts[index], list.srcs[index]);
        flat.add(request, index);
        return true;
    });
    flat.run(options);
}

void run_strided_list(const ListPointers &list, const ParamsAt &params_at, PlanFlags flags,
                      const pc_options &options) {
    LocationCache cache;
    const Placement placement = placement_for(options, &cache);
    if (run_if_flat(list, params_at, flags, placement, options))
        return;
    CopySet copies(flags);
    copies.reserve(std::min(list.count, transfers_reserved));
    for_each_request(list, params_at, flags, [&](Request &request, size_t) {
        if (request.empty)
            copies.add_empty(1);
        else
            copies.add(request, copies.owner_with(place(request, placement)));
        return true;
    });
    run_once(copies.owner(), copies.transfers(), copies.check_between_copies(), options);
}

} // namespace pitchcopy
