#include "gpu/batch_table.hpp"

#include "core/simplify.hpp"
#include "core/split.hpp"

#include <algorithm>
#include <cstring>

namespace pitchcopy::gpu {

void TableBuilder::add(const Transfer &transfer) {
    const uint64_t bytes = total_bytes(transfer);
    if (bytes <= kernels::max_descriptor_bytes)
        return add_record(transfer);
    for (uint64_t position = 0; position < bytes;) {
        Transfer part =
            sub_transfer_at(transfer, position, kernels::max_descriptor_bytes, transfer.count);
        simplify(part);
        position += total_bytes(part);
        add_record(part);
    }
}

void TableBuilder::add_record(const Transfer &transfer) {
    LaunchConfig config = launch_config_for(transfer, inputs_.device->multiprocessors);
    kernels::CopyDescriptor &desc = config.params.desc;
    if (desc.has_offsets)
        desc.offsets_at = store_offsets(transfer);

    directory_.push_back({tasks_, bytes_.size() - begin_});
    const bool tiled = desc.body == kernels::Body::tile;
    const size_t axes_bytes = desc.rank * sizeof(kernels::Axis);
    unsigned char *record = append(kernels::record_bytes(desc.rank, tiled));
    std::memcpy(record, &desc, sizeof desc);
    std::memcpy(record + sizeof desc, config.params.axes, axes_bytes);
    if (tiled)
        std::memcpy(record + sizeof desc + axes_bytes, &config.params.tile, sizeof(kernels::Tile));

    tasks_ += config.params.tasks;
    shared_bytes_ = std::max(shared_bytes_, config.shared_bytes);
    if (const uint64_t bytes = total_bytes(transfer); bytes > largest_) {
        largest_ = bytes;
        main_body_ = desc.body;
    }
}

uint32_t TableBuilder::store_offsets(const Transfer &transfer) {
    StoredOffsets &last = last_offsets_;
    if (last.dst == transfer.dst.offsets && last.src == transfer.src.offsets &&
        last.count == transfer.count)
        return last.at;
    last = {transfer.dst.offsets, transfer.src.offsets, transfer.count,
            static_cast<uint32_t>((bytes_.size() - begin_) / sizeof(kernels::Offsets))};
    unsigned char *stored = append(transfer.count * sizeof(kernels::Offsets));
    // A local copy, which the compiler need not read again after each store.
    const StoredOffsets given = last;
    for (uint64_t copy = 0; copy < given.count; ++copy) {
        const kernels::Offsets offsets{given.dst[copy], given.src[copy]};
        std::memcpy(stored + copy * sizeof offsets, &offsets, sizeof offsets);
    }
    return last.at;
}

unsigned char *TableBuilder::append(uint64_t bytes) {
    bytes_.resize(bytes_.size() + bytes);
    return bytes_.data() + bytes_.size() - bytes;
}

TableLaunch TableBuilder::finish() {
    using kernels::Kernel;
    const kernels::TableHead head{tasks_, directory_.size(), bytes_.size() - begin_, 0, 0};
    const auto *entries = reinterpret_cast<const unsigned char *>(directory_.data());
    bytes_.insert(bytes_.end(), entries, entries + directory_.size() * sizeof(kernels::Entry));

    TableLaunch launch{{}, head, begin_, bytes_.size() - begin_, main_body_};
    const bool small = launch.is_inline();
    // A table may mix copies within the device with copies over PCIe, so has no cap for PCIe's
    // sake.
    launch.shape = launch_shape(small ? Kernel::batch_inline : Kernel::batch_stored,
                                small ? Kernel::batch_inline_wide : Kernel::batch_stored_wide,
                                tasks_, shared_bytes_, false, inputs_);
    return launch;
}

} // namespace pitchcopy::gpu
