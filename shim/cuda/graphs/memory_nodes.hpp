// Memory that graphs allocate and free. Its addresses are fixed when the node is made, and have
// bytes behind them only from when that node runs until they are freed. Call these with the mock's
// lock held.
#pragma once

#include "memory/allocation.hpp"
#include "streams/stream.hpp"

namespace mock {

struct GraphMemory {
    Allocation description; // never has storage
    CUmemPoolProps properties{};
    std::vector<CUmemAccessDesc> access;
    bool has_free_node = false;
    // In the order of the program's calls, which the streams follow later: a launch has allocated
    // it, and nothing has freed it since.
    bool outstanding = false;
    unsigned holders = 0; // nodes and queued work. With none, and not outstanding, it is retired.
};

// Null for an address that no graph allocates.
GraphMemory *graph_memory_at(uint64_t address);
// For queries: any allocation, and a graph's from the launch that allocates it until it is freed.
const Allocation *visible_at(uint64_t address);

// Sets `stated.dptr`.
shared_ptr<Work> allocation_node(CUDA_MEM_ALLOC_NODE_PARAMS &stated);
shared_ptr<Work> free_node(uint64_t address);

// Refuses to allocate again what is outstanding, unless the graph frees on launch.
void launch_memory_nodes(const Program &program, bool auto_free);

void free_graph_memory(uint64_t address, const shared_ptr<Stream> &stream);
void free_graph_memory_now(uint64_t address);

} // namespace mock
