// An indexed copy between two arrays, or between two lists of layers. It lives for one call.
#pragma once

#include "indices.hpp"
#include "params.hpp"

namespace pitchcopy::python {

// Layers of one layout, which the library takes in one call.
struct LayerGroup {
    pc_memcpynd_params block;
    pc_indexed_params indices;
    std::vector<void *> dsts;
    std::vector<const void *> srcs;
};

class IndexedCopy {
public:
    // `request` is an `IndexedRequest` of _native.pyi.
    IndexedCopy(Reader &reader, PyObject *request);

    uint64_t count() const { return common_.count; }
    size_t groups() const { return groups_.size(); }
    // These need no GIL. A failed add may leave some of the groups in the plan.
    pc_status add_to(pc_plan *plan, pc_error *error) const noexcept;
    pc_status run(const pc_options *options, pc_error *error) const noexcept;

private:
    void read_layers(Reader &reader, PyObject *dsts, PyObject *srcs, uint32_t flags);
    void add_layer(const Pieces &pieces, int64_t dst_stride, int64_t src_stride, size_t layers);
    void read_count(Reader &reader, PyObject *count);
    void read_rejected(Reader &reader, PyObject *rejected);

    uint32_t plan_flags_ = 0;
    pc_indexed_params common_{};
    std::vector<LayerGroup> groups_;
    std::optional<Indices> dst_indices_, src_indices_;
};

} // namespace pitchcopy::python
