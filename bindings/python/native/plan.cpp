#include "plan.hpp"

#include "call.hpp"
#include "indexed.hpp"

#include <tuple>

namespace pitchcopy::python {
namespace {

constexpr const char *capsule_name = "pitchcopy.plan";

using PlanHandle = std::unique_ptr<pc_plan, decltype(&pc_plan_destroy)>;

struct Plan {
    PlanHandle handle{nullptr, pc_plan_destroy};
    uint32_t flags = 0;
    MemoryUse use;
    PairNumbers numbers;

    uint32_t copy_flags() const { return flags & PC_ALLOW_OVERLAP; }
    // Its order starts from what the plan holds already.
    Reader reader() const { return Reader(Order({}, use), Given::views); }
};

Plan &plan_in(PyObject *capsule) {
    return *static_cast<Plan *>(checked(PyCapsule_GetPointer(capsule, capsule_name)));
}

void destroy_plan(PyObject *capsule) {
    delete static_cast<Plan *>(PyCapsule_GetPointer(capsule, capsule_name));
}

PlanHandle new_handle(uint32_t flags) {
    pc_plan *handle = nullptr;
    call_library([&](pc_error *error) { return pc_plan_create(&handle, flags, error); });
    return {handle, pc_plan_destroy};
}

// The library undoes one refused add, not several. So several are tried on a spare plan first.
template <class Add>
void add_all_or_none(Plan &plan, size_t adds, Add add) {
    if (adds > 1) {
        const PlanHandle spare = new_handle(plan.flags);
        call_library([&](pc_error *error) {
            const pc_status status = add(spare.get(), error);
            error->index = error->other_index = PC_NO_INDEX;
            return status;
        });
    }
    call_library([&](pc_error *error) {
        return plan.numbers.renumber(add(plan.handle.get(), error), error);
    });
}

// `pieces` holds as many for each of the `pairs`.
void add_pieces(Plan &plan, const Pieces &pieces, size_t pairs) {
    add_all_or_none(plan, pieces.size(), [&](pc_plan *handle, pc_error *error) {
        pc_status status = PC_OK;
        for (size_t i = 0; i < pieces.size() && status == PC_OK; ++i)
            status =
                pc_plan_addnd(handle, pieces.dsts[i], pieces.srcs[i], &pieces.params[i], error);
        return status;
    });
    for (size_t pair = 0; pair < pairs; ++pair)
        plan.numbers.add_pair(pieces.size() / pairs);
}

// The blocks of an array along its first axis, as offsets from the one at the lowest address: the
// library's offsets only ascend.
class BlockOffsets {
public:
    // Leaves `array` as that lowest block, with the bounds of the whole.
    BlockOffsets(Array &array, const char *name) {
        if (array.rank == 0)
            fail(PyExc_ValueError, "%s has no axis to index", name);
        blocks = array.extent[0];
        stride_ = array.stride[0];
        int64_t span = 0;
        if (__builtin_mul_overflow(blocks > 0 ? blocks - 1 : 0, stride_, &span))
            fail(PyExc_OverflowError, "the strides of %s overflow 63 bits", name);
        below_ = span < 0 ? -static_cast<uint64_t>(span) : 0;
        const uint64_t size = array.size;
        array.drop_first_axis();
        array.address -= below_;
        array.size = size;
    }

    void add(int64_t index) {
        values.push_back(below_ + (index < 0 ? index + blocks : index) * stride_);
    }

    int64_t blocks = 0;
    std::vector<uint64_t> values;

private:
    int64_t stride_ = 0;
    uint64_t below_ = 0;
};

Order order_of(const Plan &plan, PyObject *leaders, const Options &options) {
    Reader reader(Order(options, plan.use));
    Array array;
    for (Py_ssize_t i = 0; i < length(leaders); ++i)
        reader.read(item(leaders, i), {"an array of the plan"}, Access::read, array);
    return reader.order();
}

} // namespace

Reference create_plan(bool disjoint, bool allow_overlap) {
    auto plan = std::make_unique<Plan>();
    plan->flags = (disjoint ? PC_PLAN_DISJOINT : 0) | (allow_overlap ? PC_ALLOW_OVERLAP : 0);
    plan->handle = new_handle(plan->flags);
    Reference capsule = owned(PyCapsule_New(plan.get(), capsule_name, destroy_plan));
    std::ignore = plan.release();
    return capsule;
}

void clear_plan(PyObject *plan) {
    Plan &self = plan_in(plan);
    pc_plan_clear(self.handle.get());
    self.use = {};
    self.numbers = {};
}

uint64_t add_to_plan(PyObject *plan, PyObject *dst, PyObject *src) {
    Plan &self = plan_in(plan);
    Reader reader = self.reader();
    Array to, from;
    reader.read(dst, {"dst"}, Access::write, to);
    reader.read(src, {"src"}, Access::read, from);
    check_pair(to, {"dst"}, from, {"src"});
    if (to.element.has_gaps) {
        Pieces pieces;
        pieces.add(to, from, self.copy_flags());
        add_pieces(self, pieces, 1);
    } else {
        const StridedCopy copy(to, from, self.copy_flags());
        add_all_or_none(self, 1, [&](pc_plan *handle, pc_error *error) {
            return pc_plan_add_strided(handle, copy.dst_pointer, copy.src_pointer, &copy.params,
                                       error);
        });
        self.numbers.add_simple_pairs(1);
    }
    self.use = reader.order().use();
    return 1;
}

uint64_t add_indexed_to_plan(PyObject *plan, PyObject *dst, PyObject *src, PyObject *dst_indices,
                             PyObject *src_indices, bool skip_negative) {
    Plan &self = plan_in(plan);
    Reader reader = self.reader();
    Array to, from;
    reader.read(dst, {"dst"}, Access::write, to);
    reader.read(src, {"src"}, Access::read, from);
    if (to.rank != 0 && from.rank != 0)
        check_pair(to, {"dst"}, from, {"src"}, 1);
    BlockOffsets dst_offsets(to, "dst"), src_offsets(from, "src");
    const Indices dst_list(reader, dst_indices, "dst_indices");
    const Indices src_list(reader, src_indices, "src_indices");
    const uint64_t given = count_pairs(dst_list, dst_offsets.blocks, src_list, src_offsets.blocks);
    check_piece_count(given);
    dst_list.check_range(dst_offsets.blocks, "dst", skip_negative);
    src_list.check_range(src_offsets.blocks, "src", skip_negative);
    for (uint64_t i = 0; i < given; ++i) {
        if (skip_negative && (dst_list.at(i) < 0 || src_list.at(i) < 0))
            continue;
        dst_offsets.add(dst_list.at(i));
        src_offsets.add(src_list.at(i));
    }

    const size_t count = dst_offsets.values.size();
    Pieces pieces;
    pieces.add(to, from, self.copy_flags());
    if (pieces.size() == 1) {
        add_all_or_none(self, 1, [&](pc_plan *handle, pc_error *error) {
            return pc_plan_add_indexed(handle, pieces.dsts[0], pieces.srcs[0], pieces.params.data(),
                                       dst_offsets.values.data(), src_offsets.values.data(), count,
                                       error);
        });
        self.numbers.add_simple_pairs(count);
    } else {
        const uint64_t lowest_dst = to.address, lowest_src = from.address;
        pieces.clear();
        for (size_t i = 0; i < count; ++i) {
            to.address = lowest_dst + dst_offsets.values[i];
            from.address = lowest_src + src_offsets.values[i];
            pieces.add(to, from, self.copy_flags());
        }
        add_pieces(self, pieces, count);
    }
    self.use = reader.order().use();
    return count;
}

uint64_t add_blocks_to_plan(PyObject *plan, PyObject *request) {
    Plan &self = plan_in(plan);
    Reader reader = self.reader();
    const IndexedCopy copy(reader, request);
    add_all_or_none(self, copy.groups(),
                    [&](pc_plan *handle, pc_error *error) { return copy.add_to(handle, error); });
    const uint64_t count = copy.groups() * copy.count();
    self.numbers.add_simple_pairs(count);
    self.use = reader.order().use();
    return count;
}

void run_plan(PyObject *plan, PyObject *leaders, const Options &options, PyObject *keepers) {
    const Plan &self = plan_in(plan);
    const auto body = [&](const pc_options *chosen, pc_error *error) {
        return self.numbers.renumber(pc_plan_run(self.handle.get(), chosen, error), error);
    };
    order_of(self, leaders, options).run(body, [keepers] { return retained(keepers); });
}

Reference explain_plan(PyObject *plan, PyObject *leaders, const Options &options) {
    const Plan &self = plan_in(plan);
    pc_options chosen = order_of(self, leaders, options).library_options();
    if (!options.blocking)
        chosen.flags |= PC_FLAG_ASYNC | (options.deferred ? PC_FLAG_DEFERRED : 0);
    char text[4096];
    call_library([&](pc_error *error) {
        return self.numbers.renumber(
            pc_plan_explain(self.handle.get(), &chosen, text, sizeof text, error), error);
    });
    return owned(PyUnicode_FromString(text));
}

} // namespace pitchcopy::python
