#include "indexed.hpp"

#include <algorithm>
#include <cstring>

namespace pitchcopy::python {
namespace {

// Models have few kinds of layer. Looking no further back keeps the time linear for any input.
constexpr size_t groups_searched = 8;

void read_layer(Reader &reader, PyObject *given, const Name &name, Access access, Array &array,
                uint64_t &blocks) {
    reader.read(name.index < 0 ? given : item(given, name.index), name, access, array);
    if (array.rank == 0)
        fail(PyExc_ValueError, "%s has no axis to index", name.text().c_str());
    const auto own = static_cast<size_t>(array.extent[0]);
    if (name.index > 0 && own != blocks)
        fail(PyExc_ValueError, "%s has length %zu and %s[0] has length %zu", name.text().c_str(),
             own, name.argument, static_cast<size_t>(blocks));
    blocks = own;
}

// Leaves block 0, with the bounds of the whole array, which the library checks every block against.
int64_t take_block_stride(Array &array) {
    const int64_t stride = array.stride[0];
    const uint64_t below = array.below, size = array.size;
    array.drop_first_axis();
    array.below = below;
    array.size = size;
    return stride;
}

void read_single_integer(Reader &reader, PyObject *given, const char *name, Access access,
                         Array &array) {
    reader.read(given, {name}, access, array);
    if (!std::all_of(array.extent, array.extent + array.rank, [](int64_t n) { return n == 1; }))
        fail(PyExc_ValueError, "%s has shape %R, and must hold one element", name,
             array.shape().get());
}

} // namespace

IndexedCopy::IndexedCopy(Reader &reader, PyObject *request) {
    const bool skip_negative = is_true(item(request, 4)), disjoint = is_true(item(request, 8));
    const uint32_t overlap = is_true(item(request, 7)) ? PC_ALLOW_OVERLAP : 0;
    plan_flags_ = overlap | (disjoint ? PC_PLAN_DISJOINT : 0);
    common_.struct_size = sizeof common_;
    common_.flags = (skip_negative ? PC_INDEX_SKIP_NEGATIVE : PC_INDEX_WRAP_NEGATIVE) |
                    (disjoint ? PC_INDEX_DISJOINT : 0);
    PyObject *dsts = reader.array_or_tuple(item(request, 0), "dst");
    read_layers(reader, dsts, reader.array_or_tuple(item(request, 1), "src"), overlap);

    const Indices &dst = dst_indices_.emplace(reader, item(request, 2), "dst_indices");
    const Indices &src = src_indices_.emplace(reader, item(request, 3), "src_indices");
    if (groups_.empty())
        return;
    common_.count = count_pairs(dst, common_.dst.limit, src, common_.src.limit);
    dst.check_range(common_.dst.limit, "dst", skip_negative);
    src.check_range(common_.src.limit, "src", skip_negative);
    read_count(reader, item(request, 5));
    read_rejected(reader, item(request, 6));

    for (LayerGroup &group : groups_) {
        const auto side = [](const Indices &values, const pc_indices &layout, uint64_t limit) {
            pc_indices indices = values.for_library();
            indices.stride = layout.stride;
            indices.limit = limit;
            return indices;
        };
        const pc_indices to = side(dst, group.indices.dst, common_.dst.limit);
        const pc_indices from = side(src, group.indices.src, common_.src.limit);
        group.indices = common_;
        group.indices.dst = to;
        group.indices.src = from;
        // A bad pair is counted once, not by each group.
        common_.rejected = nullptr;
    }
}

void IndexedCopy::read_layers(Reader &reader, PyObject *dsts, PyObject *srcs, uint32_t flags) {
    const bool many_dsts = PyTuple_CheckExact(dsts), many_srcs = PyTuple_CheckExact(srcs);
    const Py_ssize_t layers = many_dsts ? length(dsts) : 1;
    if (const Py_ssize_t src_layers = many_srcs ? length(srcs) : 1; layers != src_layers)
        fail(PyExc_ValueError, "dst has %zd arrays and src has %zd", layers, src_layers);
    Array dst, src;
    Pieces pieces;
    for (Py_ssize_t layer = 0; layer < layers; ++layer) {
        const Name dst_name{"dst", many_dsts ? layer : -1}, src_name{"src", many_srcs ? layer : -1};
        read_layer(reader, dsts, dst_name, Access::write, dst, common_.dst.limit);
        read_layer(reader, srcs, src_name, Access::read, src, common_.src.limit);
        check_pair(dst, dst_name, src, src_name, 1);
        const int64_t dst_stride = take_block_stride(dst), src_stride = take_block_stride(src);
        pieces.clear();
        pieces.add(dst, src, flags);
        add_layer(pieces, dst_stride, src_stride, layers);
    }
}

void IndexedCopy::add_layer(const Pieces &pieces, int64_t dst_stride, int64_t src_stride,
                            size_t layers) {
    for (size_t i = 0; i < pieces.size(); ++i) {
        const auto fits = [&](const LayerGroup &group) {
            return group.indices.dst.stride == dst_stride &&
                   group.indices.src.stride == src_stride &&
                   std::memcmp(&group.block, &pieces.params[i], sizeof group.block) == 0;
        };
        const auto oldest =
            groups_.end() - static_cast<ptrdiff_t>(std::min(groups_.size(), groups_searched));
        auto group = std::find_if(oldest, groups_.end(), fits);
        if (group == groups_.end()) {
            group = groups_.insert(groups_.end(), {pieces.params[i], {}, {}, {}});
            group->indices.dst.stride = dst_stride;
            group->indices.src.stride = src_stride;
        }
        if (groups_.size() == 1) {
            group->dsts.reserve(layers);
            group->srcs.reserve(layers);
        }
        group->dsts.push_back(pieces.dsts[i]);
        group->srcs.push_back(pieces.srcs[i]);
    }
}

void IndexedCopy::read_count(Reader &reader, PyObject *count) {
    if (count == Py_None)
        return;
    Array array;
    read_single_integer(reader, count, "count", Access::read, array);
    if (array.placement.memory != PC_MEMORY_DEVICE)
        fail(PyExc_ValueError, "count is on the host: pass that many indices instead");
    if (integer_kind(array.element) != 'i' || array.element.size < 4)
        fail(PyExc_TypeError, "count holds %S, not int32 or int64", array.element.name());
    common_.device_count = reinterpret_cast<void *>(array.address);
    common_.device_count_size = static_cast<uint32_t>(array.element.size);
}

void IndexedCopy::read_rejected(Reader &reader, PyObject *rejected) {
    if (rejected == Py_None)
        return;
    Array array;
    read_single_integer(reader, rejected, "rejected", Access::write, array);
    if (integer_kind(array.element) == 0 || array.element.size != sizeof *common_.rejected)
        fail(PyExc_TypeError, "rejected holds %S, not int64 or uint64", array.element.name());
    if (!array.writable)
        fail(PyExc_ValueError, "rejected is read-only");
    common_.rejected = reinterpret_cast<uint64_t *>(array.address);
}

pc_status IndexedCopy::add_to(pc_plan *plan, pc_error *error) const noexcept {
    for (const LayerGroup &group : groups_) {
        if (const pc_status status =
                pc_plan_add_blocks(plan, group.dsts.data(), group.srcs.data(), group.dsts.size(),
                                   &group.block, &group.indices, error))
            return status;
    }
    return PC_OK;
}

pc_status IndexedCopy::run(const pc_options *options, pc_error *error) const noexcept {
    if (groups_.size() == 1) {
        const LayerGroup &group = groups_[0];
        return pc_memcpy_indexed(group.dsts.data(), group.srcs.data(), group.dsts.size(),
                                 &group.block, &group.indices, options, error);
    }
    // One plan, so that a refusal of any group comes before the first byte is written.
    pc_plan *plan = nullptr;
    pc_status status = pc_plan_create(&plan, plan_flags_, error);
    if (status == PC_OK)
        status = add_to(plan, error);
    if (status == PC_OK)
        status = pc_plan_run(plan, options, error);
    pc_plan_destroy(plan);
    // The plan numbers each group's pairs after those of the group before.
    for (uint64_t *index : {&error->index, &error->other_index}) {
        if (status != PC_OK && *index != PC_NO_INDEX && count() != 0)
            *index %= count();
    }
    return status;
}

} // namespace pitchcopy::python
