#include "backends/cuda/exec/downloaded_indices.hpp"

#include <utility>

namespace pitchcopy::cuda {
namespace {

bool is_in_device_memory(const pc_index_list &list) {
    return list.address != 0 && list.place.kind != PC_KIND_PAGEABLE;
}

size_t bytes_to_download(const pc_index_list &list, uint64_t count) {
    return is_in_device_memory(list) ? count * list.value_size : 0;
}

Transfer flat_download(void *to, uint64_t from, const Place &place, uint64_t bytes) {
    Transfer transfer{};
    transfer.form = PC_FORM_ND;
    transfer.row_bytes = bytes;
    transfer.count = 1;
    transfer.dst.address = reinterpret_cast<uint64_t>(to);
    transfer.src.address = from;
    transfer.src.place = place;
    return transfer;
}

const void *values_on_host(const pc_index_list &list, const std::vector<unsigned char> &copy) {
    return is_in_device_memory(list) ? copy.data() : reinterpret_cast<const void *>(list.address);
}

} // namespace

DownloadedIndices::DownloadedIndices(std::span<const Transfer> buffers)
    : buffers_(buffers), dst_values_(bytes_to_download(indexing().dst, indexing().count)),
      src_values_(bytes_to_download(indexing().src, indexing().count)), resolved_(indexing()),
      copies_(buffers.begin(), buffers.end()) {}

void DownloadedIndices::add_downloads(std::vector<Transfer> &transfers) {
    const pc_indexing &from = indexing();
    const auto add = [&](void *to, uint64_t address, const Place &place, uint64_t bytes) {
        if (address != 0 && bytes != 0)
            transfers.push_back(flat_download(to, address, place, bytes));
    };
    add(dst_values_.data(), from.dst.address, from.dst.place, dst_values_.size());
    add(src_values_.data(), from.src.address, from.src.place, src_values_.size());
    add(&count_bytes_, from.count_address, from.count_place, from.count_size);
    add(&rejected_, from.rejected_address, from.rejected_place, sizeof rejected_);
}

std::span<const Transfer> DownloadedIndices::resolve() noexcept {
    const pc_indexing &from = indexing();
    resolved_.resolve(values_on_host(from.dst, dst_values_), values_on_host(from.src, src_values_),
                      from.count_address != 0 ? index_value(&count_bytes_, from.count_size, 0)
                                              : static_cast<int64_t>(from.count));
    rejected_ += resolved_.rejected;
    if (resolved_.dst_offsets.empty())
        return {};
    for (Transfer &copy : copies_) {
        copy.indexing = nullptr;
        copy.count = resolved_.dst_offsets.size();
        copy.dst.offsets = resolved_.dst_offsets.data();
        copy.src.offsets = resolved_.src_offsets.data();
    }
    return copies_;
}

void DownloadedIndices::add_counter_upload(std::vector<Transfer> &transfers) {
    const pc_indexing &from = indexing();
    if (from.rejected_address == 0)
        return;
    Transfer &upload = transfers.emplace_back(
        flat_download(&rejected_, from.rejected_address, from.rejected_place, sizeof rejected_));
    std::swap(upload.dst, upload.src);
}

} // namespace pitchcopy::cuda
