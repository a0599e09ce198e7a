#include "backends/cuda/exec/launch.hpp"

#include "core/simplify.hpp"
#include "core/split.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

using kernels::Kernel;

void launch_kernel(Kernel kernel, const void *argument, uint64_t tasks, uint32_t shared_bytes,
                   const StreamContext &lane) {
    const uint64_t cap = lane.options.max_blocks != 0 ? lane.options.max_blocks : UINT32_MAX;
    const auto blocks =
        static_cast<unsigned>(std::clamp<uint64_t>(std::min(tasks, cap), 1, INT32_MAX));
    void *parameter = const_cast<void *>(argument);
    cu().cuLaunchKernel(lane.context.module.function(kernel), blocks, 1, 1, kernels::block_threads,
                        1, 1, shared_bytes, lane.stream, &parameter, nullptr);
}

} // namespace

[[gnu::hot, gnu::flatten]] void launch_alone(const Transfer &transfer, const StreamContext &lane) {
    LaunchConfig config = launch_config_for(transfer, lane.context.traits.multiprocessors);
    config.params.tasks = config.tasks;
    uint64_t blocks = config.tasks;
    if (is_host(transfer.dst) || is_host(transfer.src))
        blocks = std::min(blocks, thresholds().link_blocks * lane.context.traits.multiprocessors);
    launch_kernel(config.kernel, &config.params, blocks, config.shared_bytes, lane);
}

Batch::Batch(std::span<const Transfer *const> transfers, Context &context) {
    TableWriter writer(argument_.bytes);
    std::unique_ptr<unsigned char[]> memory;
    for (const Transfer *transfer : transfers) {
        for (uint64_t position = 0; position < total_bytes(*transfer);) {
            Transfer box =
                box_at(*transfer, position, kernels::max_descriptor_bytes, transfer->count);
            simplify(box);
            position += total_bytes(box);
            const LaunchConfig config = launch_config_for(box, context.traits.multiprocessors);
            while (!writer.add(box, config)) {
                const uint64_t capacity = 2 * writer.bytes() + most_record_bytes(box.count);
                auto larger = std::make_unique_for_overwrite<unsigned char[]>(capacity);
                writer.move_to({larger.get(), capacity});
                memory = std::move(larger);
            }
        }
    }
    argument_.head = writer.finish();
    shared_bytes_ = writer.shared_bytes();
    if (memory)
        block_ = context.tables.upload({memory.get(), writer.bytes()});
    // A device that reads pageable memory in place may not have read it yet.
    if (memory && context.traits.reads_pageable)
        block_->finish_upload();
}

void Batch::launch(const StreamContext &lane) const {
    const kernels::TableHead &head = argument_.head;
    if (!block_)
        return launch_kernel(Kernel::batch_inline, &argument_, head.tasks, shared_bytes_, lane);

    const kernels::StoredTable table{head, reinterpret_cast<unsigned char *>(block_->address())};
    const auto start = [&] {
        launch_kernel(Kernel::batch_stored, &table, head.tasks, shared_bytes_, lane);
    };
    block_->await_upload(lane);
    if (lane.capturing) {
        hold_in_graph(lane, block_);
        start();
    } else {
        block_->read_on(lane, start);
    }
}

void PassingBatch::add(const Transfer &transfer) {
    static_assert(most_record_bytes(most_copies) <= sizeof argument_.bytes);
    const LaunchConfig config = launch_config_for(transfer, lane_.context.traits.multiprocessors);
    while (!writer_.add(transfer, config))
        flush();
}

void PassingBatch::flush() {
    if (writer_.empty())
        return;
    argument_.head = writer_.finish();
    launch_kernel(Kernel::batch_inline, &argument_, argument_.head.tasks, writer_.shared_bytes(),
                  lane_);
    writer_ = TableWriter(argument_.bytes);
}

} // namespace pitchcopy::cuda
