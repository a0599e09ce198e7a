#include "backends/cuda/backend.hpp"

#include "backends/cuda/exec/compiled_plan.hpp"
#include "backends/cuda/exec/explain.hpp"
#include "backends/cuda/exec/graph.hpp"
#include "backends/cuda/exec/run.hpp"
#include "backends/cuda/memory/locate.hpp"
#include "backends/cuda/resources.hpp"

namespace pitchcopy::cuda {
namespace {

// Every copy passes through these two, so they lie with the other hot code.
[[gnu::hot]] pc_status locate_entry(uint64_t address, pc_memory declared, pc_location *found,
                                    pc_error *error) {
    return guarded(error, [&] { locate(address, declared, *found); });
}

[[gnu::hot]] pc_status run_entry(const pc_job *job, pc_error *error) {
    return guarded(error, [&] { run(*job); });
}

} // namespace

pc_status init(uint32_t abi, const pc_services *, pc_backend *table, pc_error *) {
    if (abi != PC_BACKEND_ABI)
        return PC_ERR_NOT_SUPPORTED;
    table->struct_size = sizeof *table;
    table->abi = abi;
    table->name = "cuda";
    table->locate = locate_entry;
    table->run = run_entry;
    table->compile = [](const pc_job *, void **compiled, pc_error *error) {
        return guarded(error, [&] { *compiled = new PlanCache; });
    };
    table->release = [](void *compiled) { delete static_cast<PlanCache *>(compiled); };
    table->explain = [](const pc_job *job, char *text, size_t capacity, pc_error *error) {
        return guarded(error, [&] { explain(*job, text, capacity); });
    };
    table->graph_add = [](pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies,
                          size_t count, const pc_job *job, pc_error *error) {
        return guarded(error, [&] { *node = add_node(graph, {dependencies, count}, *job); });
    };
    table->graph_set = [](pc_graph_exec exec, pc_graph_node node, const pc_job *job,
                          pc_error *error) {
        return guarded(error, [&] { set_node(exec, node, *job); });
    };
    table->device_count = [](int32_t *count, pc_error *error) {
        return guarded(error, [&] { *count = device_count(); });
    };
    table->device_info = [](int32_t device, pc_device_info *info, pc_error *error) {
        return guarded(error, [&] { device_info(device, *info); });
    };
    table->alloc = [](void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                      pc_memory memory, int32_t device, pc_error *error) {
        return guarded(error, [&] { *pointer = allocate(pitch, row_bytes, rows, memory, device); });
    };
    table->free = [](void *pointer, const pc_place *place, pc_error *error) {
        return guarded(error, [&] { release(pointer, *place); });
    };
    table->stream_create = [](pc_stream *stream, int32_t device, pc_error *error) {
        return guarded(error, [&] { *stream = create_stream(device); });
    };
    table->stream_synchronize = [](pc_stream stream, int32_t device, pc_error *error) {
        return guarded(error, [&] { synchronize_stream(stream, device); });
    };
    table->stream_destroy = [](pc_stream stream, int32_t device, pc_error *error) {
        return guarded(error, [&] { destroy_stream(stream, device); });
    };
    table->prepare = [](int32_t device, pc_error *error) {
        return guarded(error, [&] { prepare(device); });
    };
    table->trim = trim;
    table->describe = describe;
    table->features = PC_FEATURE_INDEXING | PC_FEATURE_OVERLAP | PC_FEATURE_DEFERRED;
    return PC_OK;
}

} // namespace pitchcopy::cuda
