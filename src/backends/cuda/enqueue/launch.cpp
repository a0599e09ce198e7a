#include "backends/cuda/enqueue/launch.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

// Every kernel takes one struct by value.
[[gnu::hot]] void launch_kernel(const gpu::LaunchShape &shape, const void *argument,
                                const StreamContext &target) {
    void *parameter = const_cast<void *>(argument);
    cu().cuLaunchKernel(target.context.module.function(shape.kernel), shape.blocks, 1, 1,
                        shape.threads, 1, 1, shape.shared_bytes, target.stream, &parameter,
                        nullptr);
}

} // namespace

[[gnu::hot]] void launch(const gpu::SingleLaunch &single, const StreamContext &target) {
    launch_kernel(single.shape, single.argument(), target);
}

void launch(const gpu::TableLaunch &table, const Tables &tables, uint64_t dst_base,
            uint64_t src_base, const StreamContext &target) {
    kernels::TableHead head = table.head;
    head.dst_base = dst_base;
    head.src_base = src_base;
    if (table.is_inline()) {
        kernels::InlineTable argument{head, {}};
        std::copy_n(tables.on_host.begin() + static_cast<ptrdiff_t>(table.begin), table.bytes,
                    argument.bytes);
        launch_kernel(table.shape, &argument, target);
    } else {
        const kernels::StoredTable argument{
            head, reinterpret_cast<const unsigned char *>(tables.on_device + table.begin)};
        launch_kernel(table.shape, &argument, target);
    }
}

void launch(const gpu::IndexedLaunch &indexed, const Tables &tables, const StreamContext &target) {
    if (!indexed.dst_in_tables && !indexed.src_in_tables)
        return launch_kernel(indexed.shape, &indexed.params, target);
    kernels::ManyBuffers argument = indexed.params;
    argument.copy.dst.values += indexed.dst_in_tables ? tables.on_device : 0;
    argument.copy.src.values += indexed.src_in_tables ? tables.on_device : 0;
    launch_kernel(indexed.shape, &argument, target);
}

} // namespace pitchcopy::cuda
