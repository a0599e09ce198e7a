#include "plan/copy_group.hpp"

namespace pitchcopy {

CopyGroup group_of(ManyAxes &copy, void *dst, const void *src, const Placement &placement) {
    copy.check_copies(dst, src);
    Request &request = copy.request();
    CopyGroup group;
    const size_t earlier_uses = placement.uses != nullptr ? placement.uses->size() : 0;
    // To the caller this is one copy, so neither a refusal nor a use is numbered by its offset.
    try {
        const Owners owners = place(request, placement);
        group.owner = sole_backend(owners.src, "the source", owners.dst, "the destination");
    } catch (Failure &refusal) {
        refusal.error.index = PC_NO_INDEX;
        throw;
    }
    if (placement.uses != nullptr) {
        for (AllocationUse &use : std::span(*placement.uses).subspan(earlier_uses))
            use.copy = 0;
    }

    group.dst_offsets = copy.take_dst_offsets();
    group.src_offsets = copy.take_src_offsets();
    Transfer &transfer = group.transfers.emplace_back(request.transfer);
    transfer.count = request.count;
    transfer.dst.offsets = group.dst_offsets.data();
    transfer.src.offsets = group.src_offsets.data();
    group.needs = overlap_needs(request.overlaps);
    group.onto_itself = request.copies_onto_themselves != 0;
    return group;
}

void run_once(const CopyGroup &group, const pc_options &options) {
    run_once(group.owner, {group.transfers.data(), group.onto_itself ? 0 : group.transfers.size()},
             group.needs, options);
}

} // namespace pitchcopy
