// The transfers that one indexed copy, or one copy of many axes, comes to. They were checked
// against each other when the group was made. It owns all that they point at, and may be moved.
#pragma once

#include "core/many_axes.hpp"
#include "dispatch/dispatch.hpp"
#include "dispatch/place.hpp"

#include <memory>
#include <vector>

namespace pitchcopy {

// What only an indexed copy has.
struct IndexedParts {
    std::vector<uint64_t> dst_pointers, src_pointers;
    Transfer dst_cover, src_cover; // see core/cover.hpp; a copy for each buffer, at its pointer

    bool on_device; // whether the transfers point at `indexing`
    pc_indexing indexing;
    std::vector<int64_t> dst_host_values,
        src_host_values; // where `indexing` has a list on the host
};

struct CopyGroup {
    std::vector<Transfer> transfers;
    std::vector<uint64_t> dst_offsets, src_offsets; // shared by all the transfers
    std::unique_ptr<IndexedParts> indexed;
    const Backend *owner = nullptr; // null if all its memory is pageable
    Needs needs = 0;
    bool onto_itself = false; // the transfers would change nothing, and are not run
};

// The copy does not fit one transfer.
CopyGroup group_of(ManyAxes &copy, void *dst, const void *src, const Placement &placement);

void run_once(const CopyGroup &group, const pc_options &options);

// Calls `visit(address, bytes, name)` for the indices and the count that lie in device memory.
template <class Visit>
void for_each_device_input(const pc_indexing &indexing, Visit visit) {
    for (const pc_index_list *list : {&indexing.dst, &indexing.src}) {
        if (list->address != 0 && list->place.kind != PC_KIND_PAGEABLE)
            visit(list->address, indexing.count * list->value_size,
                  list == &indexing.dst ? "indices.dst.values" : "indices.src.values");
    }
    if (indexing.count_address != 0)
        visit(indexing.count_address, indexing.count_size, "indices.device_count");
}

// Adjacent bytes, as both sides of a transfer.
inline Transfer flat_transfer(uint64_t address, uint64_t bytes) {
    Transfer transfer{};
    transfer.form = PC_FORM_ND;
    transfer.row_bytes = bytes;
    transfer.count = 1;
    transfer.dst.address = transfer.src.address = address;
    return transfer;
}

} // namespace pitchcopy
