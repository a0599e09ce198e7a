#include "graphs/memory_nodes.hpp"

#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "graphs/capture.hpp"
#include "graphs/graph.hpp"
#include "streams/queue.hpp"

#include <utility>

namespace mock {
namespace {

const shared_ptr<Usage> &graph_usage(int device) {
    auto &usage = immortal<std::array<shared_ptr<Usage>, max_devices>>()[device];
    if (!usage)
        usage = std::make_shared<Usage>();
    return usage;
}

// By address. Memory counts as used from its first launch until it is trimmed or its nodes go.
std::map<uint64_t, shared_ptr<void>> &graph_charges() {
    return immortal<std::map<uint64_t, shared_ptr<void>>>();
}

struct MemoryWork : Work {
    shared_ptr<GraphMemory> memory;

    explicit MemoryWork(shared_ptr<GraphMemory> held) : memory(std::move(held)) {
        ++memory->holders;
    }
    MemoryWork(const MemoryWork &) = delete;
    MemoryWork &operator=(const MemoryWork &) = delete;
    ~MemoryWork() override {
        if (--memory->holders != 0 || memory->outstanding)
            return;
        try {
            graph_charges().erase(begin());
            remove_allocation(begin());
            retire(*reservation_at(begin()));
        } catch (...) {
            say("the addresses of a graph's memory at %#lx could not be released", begin());
        }
    }

    uint64_t begin() const { return memory->description.begin; }
};

struct GraphAllocate : MemoryWork {
    using MemoryWork::MemoryWork;

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_MEM_ALLOC; }

    bool run() const override {
        const Allocation &description = memory->description;
        remove_allocation(begin());
        auto made = std::make_unique<Allocation>();
        made->kind = Kind::graph;
        made->begin = begin();
        made->size = description.size;
        made->device = description.device;
        made->grants = description.grants;
        made->range = description.range;
        made->storage = std::make_shared<Storage>(PC_MOCK_DEVICE_MEMORY, made->size, made->device);
        add_allocation(std::move(made));
        return true;
    }

    const char *obstacle_to(const Work &replacement) const override {
        const auto &next = static_cast<const MemoryWork &>(replacement);
        return next.memory->description.device == memory->description.device
                   ? nullptr
                   : "an allocation's device cannot change";
    }
};

struct GraphFree : MemoryWork {
    using MemoryWork::MemoryWork;

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_MEM_FREE; }

    bool run() const override {
        remove_allocation(begin());
        return true;
    }
};

shared_ptr<GraphMemory> graph_memory_starting_at(uint64_t address) {
    const GraphMemory *memory = graph_memory_at(address);
    if (!memory || memory->description.begin != address)
        invalid("%#lx is not the start of memory that a graph allocates", address);
    return reservation_at(address)->graph_memory;
}

shared_ptr<GraphFree> take_outstanding(uint64_t address) {
    const auto memory = graph_memory_starting_at(address);
    if (!memory->outstanding)
        invalid("%#lx is %s", address, describe_unallocated(address));
    memory->outstanding = false;
    return std::make_shared<GraphFree>(memory);
}

const GraphMemory &memory_of(CUgraphNode node, CUgraphNodeType type) {
    return *static_cast<const MemoryWork &>(*node_of_type(node, type)->work).memory;
}

} // namespace

GraphMemory *graph_memory_at(uint64_t address) {
    const Reservation *reservation = reservation_at(address);
    GraphMemory *memory = reservation ? reservation->graph_memory.get() : nullptr;
    return memory && address < memory->description.end() ? memory : nullptr;
}

const Allocation *visible_at(uint64_t address) {
    if (const GraphMemory *in_graph = graph_memory_at(address))
        return in_graph->outstanding ? &in_graph->description : nullptr;
    return allocation_at(address);
}

shared_ptr<Work> allocation_node(CUDA_MEM_ALLOC_NODE_PARAMS &stated) {
    const CUmemPoolProps &properties = stated.poolProps;
    if (stated.bytesize == 0 || properties.allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties.handleTypes != CU_MEM_HANDLE_TYPE_NONE)
        invalid("a graph allocates at least a byte, of pinned memory that cannot be exported");
    const Location device = checked_location(properties.location);
    if (device == the_host)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "a graph cannot allocate on the host");
    if (stated.bytesize > settings().memory)
        refuse(CUDA_ERROR_OUT_OF_MEMORY, "%zu bytes are more than the device has", stated.bytesize);

    const auto memory = std::make_shared<GraphMemory>();
    Allocation &description = memory->description;
    description.kind = Kind::graph;
    description.size = stated.bytesize;
    description.device = device;
    description.grants = std::make_shared<Grants>();
    if (stated.accessDescCount != 0)
        grant(*description.grants, device, stated.accessDescs, stated.accessDescCount);
    (*description.grants)[device] = read_write;
    memory->properties = properties;
    memory->access.assign(stated.accessDescs, stated.accessDescs + stated.accessDescCount);

    Reservation &reservation = reserve(round_up(stated.bytesize, pool_block), granule);
    reservation.state = Reservation::in_graph;
    reservation.graph_memory = memory;
    description.range = reservation.range;
    description.id = next_allocation_id();
    stated.dptr = description.begin = reservation.range->begin();
    return std::make_shared<GraphAllocate>(memory);
}

shared_ptr<Work> free_node(uint64_t address) {
    const auto memory = graph_memory_starting_at(address);
    if (std::exchange(memory->has_free_node, true))
        invalid("%#lx already has a node that frees it", address);
    return std::make_shared<GraphFree>(memory);
}

void launch_memory_nodes(const Program &program, bool auto_free) {
    std::map<GraphMemory *, bool> after;
    for (const auto &step : program.steps) {
        const bool allocates = step->type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
        if (!allocates && step->type() != CU_GRAPH_NODE_TYPE_MEM_FREE)
            continue;
        GraphMemory *memory = static_cast<const MemoryWork &>(*step).memory.get();
        bool &outstanding = after.emplace(memory, memory->outstanding).first->second;
        if (allocates && outstanding && !auto_free)
            invalid("the graph allocates %#lx, which an earlier launch left allocated",
                    memory->description.begin);
        if (!allocates && !outstanding)
            invalid("the graph frees %#lx, which is not allocated", memory->description.begin);
        outstanding = allocates;
    }
    for (const auto &[memory, outstanding] : after) {
        memory->outstanding = outstanding;
        const Allocation &description = memory->description;
        if (auto &charged = graph_charges()[description.begin]; !charged)
            charged = charge(graph_usage(description.device), description.range->size());
    }
}

void free_graph_memory(uint64_t address, const shared_ptr<Stream> &stream) {
    submit(stream, take_outstanding(address));
}

void free_graph_memory_now(uint64_t address) {
    check_capture_safety();
    const auto work = take_outstanding(address);
    for (const auto &context : std::vector(active_contexts()))
        if (work->memory->description.access_from(*context) != no_access)
            await_queued_work(*context);
    work->run();
}

void api::cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *stated) {
    const GraphMemory &memory = memory_of(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC);
    required(stated) = {memory.properties, memory.access.data(), memory.access.size(),
                        memory.description.size, memory.description.begin};
}

void api::cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr *address) {
    required(address) = memory_of(node, CU_GRAPH_NODE_TYPE_MEM_FREE).description.begin;
}

void api::cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                       void *value) {
    const Usage &usage = *graph_usage(checked_device(device));
    const uint64_t values[] = {usage.current, usage.high, usage.current, usage.reserved_high};
    if (static_cast<unsigned>(attribute) >= std::size(values))
        invalid("%d is not an attribute of graphs' memory", attribute);
    required(static_cast<uint64_t *>(value)) = values[attribute];
}

void api::cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                       void *value) {
    Usage &usage = *graph_usage(checked_device(device));
    const bool used = attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH;
    if ((!used && attribute != CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH) ||
        required(static_cast<const uint64_t *>(value)) != 0)
        invalid("only a high watermark can be set, and only to 0");
    (used ? usage.high : usage.reserved_high) = usage.current;
}

void api::cuDeviceGraphMemTrim(CUdevice device) {
    checked_device(device);
    std::erase_if(graph_charges(), [&](const auto &entry) {
        const GraphMemory &memory = *graph_memory_at(entry.first);
        return memory.description.device == device && !memory.outstanding;
    });
}

} // namespace mock
