#include "core/owned_transfers.hpp"

#include <cstring>

namespace pitchcopy {

OwnedTransfers::OwnedTransfers(std::span<const Transfer> transfers)
    : transfers_(transfers.begin(), transfers.end()) {
    for (size_t number = 0; number < transfers.size(); ++number) {
        const Transfer &given = transfers[number];
        const Transfer *previous = number > 0 ? &transfers[number - 1] : nullptr;
        Transfer &owned = transfers_[number];
        for (Side Transfer::*side : {&Transfer::dst, &Transfer::src}) {
            const uint64_t *offsets = (given.*side).offsets;
            if (offsets == nullptr)
                continue;
            const bool shared = previous != nullptr && (previous->*side).offsets == offsets &&
                                previous->count == given.count;
            (owned.*side).offsets = shared ? (transfers_[number - 1].*side).offsets
                                           : keep(offsets, given.count * sizeof *offsets);
        }
        if (given.indexing == nullptr)
            continue;
        if (previous == nullptr || previous->indexing != given.indexing) {
            pc_indexing &indexing = indexings_.emplace_back(*given.indexing);
            for (pc_index_list *list : {&indexing.dst, &indexing.src}) {
                if (list->address != 0 && list->place.kind == PC_KIND_PAGEABLE) {
                    list->address =
                        reinterpret_cast<uint64_t>(keep(reinterpret_cast<void *>(list->address),
                                                        indexing.count * list->value_size));
                }
            }
        }
        owned.indexing = &indexings_.back();
    }
}

const uint64_t *OwnedTransfers::keep(const void *words, uint64_t bytes) {
    std::vector<uint64_t> &array = arrays_.emplace_back((bytes + 7) / 8);
    std::memcpy(array.data(), words, bytes);
    return array.data();
}

} // namespace pitchcopy
