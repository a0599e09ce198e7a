#include "gpu/batch_table.hpp"

#include <algorithm>
#include <cstring>

namespace pitchcopy::cuda {

using kernels::Entry;

bool TableWriter::add(const Transfer &transfer, const LaunchConfig &config) noexcept {
    const kernels::KernelParams &params = config.params;
    const bool tiled = params.desc.body == kernels::Body::tile;
    const uint64_t offsets_at = kernels::offsets_in_record(params.desc.rank, tiled);
    const uint64_t copies = params.desc.indexed ? transfer.count : 0;
    const uint64_t record_bytes = offsets_at + copies * sizeof(kernels::Offsets);
    if (bytes() + record_bytes + sizeof(Entry) > memory_.size())
        return false;

    unsigned char *record = memory_.data() + head_.directory;
    const size_t axes_bytes = params.desc.rank * sizeof(kernels::Axis);
    std::memset(record, 0, offsets_at);
    std::memcpy(record, &params.desc, sizeof params.desc);
    std::memcpy(record + sizeof params.desc, params.axes, axes_bytes);
    if (tiled)
        std::memcpy(record + sizeof params.desc + axes_bytes, &params.tile, sizeof params.tile);
    for (uint64_t copy = 0; copy < copies; ++copy) {
        const kernels::Offsets offsets{transfer.dst.offsets[copy], transfer.src.offsets[copy]};
        std::memcpy(record + offsets_at + copy * sizeof offsets, &offsets, sizeof offsets);
    }

    const Entry entry{head_.tasks, head_.directory};
    ++head_.entries;
    std::memcpy(memory_.last(directory_bytes()).data(), &entry, sizeof entry);
    head_.tasks += params.tasks;
    head_.directory += record_bytes;
    shared_bytes_ = std::max(shared_bytes_, config.shared_bytes);
    return true;
}

void TableWriter::move_to(std::span<unsigned char> memory) noexcept {
    std::copy_n(memory_.begin(), head_.directory, memory.begin());
    std::copy_n(memory_.last(directory_bytes()).begin(), directory_bytes(),
                memory.last(directory_bytes()).begin());
    memory_ = memory;
}

kernels::TableHead TableWriter::finish() noexcept {
    unsigned char *directory = memory_.data() + head_.directory;
    std::memmove(directory, memory_.last(directory_bytes()).data(), directory_bytes());
    for (uint64_t low = 0; low < head_.entries / 2; ++low) {
        unsigned char *entry = directory + low * sizeof(Entry);
        std::swap_ranges(entry, entry + sizeof(Entry),
                         directory + (head_.entries - 1 - low) * sizeof(Entry));
    }
    return head_;
}

} // namespace pitchcopy::cuda
