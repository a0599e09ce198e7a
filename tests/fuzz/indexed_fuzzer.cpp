// pc_memcpy_indexed and pc_plan_add_blocks, with indices on the host or the device: the status, the
// bytes, and the count of rejected pairs. Blocks are rows at a pitch, and may lie anywhere.
#include "call.hpp"

#include <optional>
#include <set>

using namespace fuzz;

namespace {

struct Side {
    std::vector<Pointer> pointers;
    int64_t offset = 0, pitch = 0;
    pc_indices indices{};
    std::vector<int64_t> values;     // none stands for 0, 1, 2, ...
    std::vector<uint8_t> host_bytes; // of the values, unless they are on the device
    bool on_device = false;
};

// Integers that the device reads or writes. They lie in a buffer that blocks may lie in too.
struct Integers {
    uint64_t offset, bytes;
};

class Trial {
public:
    explicit Trial(Input &input)
        : input_(input), world_(World::fresh()), home_(world_.buffers[3]),
          row_bytes_(static_cast<int64_t>(1 + input.up_to(15)) << input.up_to(3)),
          rows_(static_cast<int64_t>(1 + input.up_to(2))), allow_overlap_(input.one_in(3)) {
        params_.struct_size = sizeof params_;
        params_.flags = input.one_in(2) ? input.up_to(15) : 0;
        params_.count = 1 + input.up_to(input.one_in(8) ? 40 : 5);
        const size_t buffers = 1 + input.up_to(3);
        make_side(dst_, buffers, nullptr);
        make_side(src_, buffers, input.one_in(4) ? &dst_ : nullptr);
        params_.dst = dst_.indices;
        params_.src = src_.indices;
        if (input.one_in(4)) {
            const auto count =
                static_cast<int64_t>(input.one_in(4) ? input.edgy() : input.up_to(8));
            params_.device_count_size = sizeof count;
            params_.device_count = put_on_device(&count, sizeof count);
            device_count_ = count;
        }
        if (input.one_in(2)) {
            const uint64_t zero = 0;
            params_.rejected = static_cast<uint64_t *>(put_on_device(&zero, sizeof zero));
        }
    }

    void run() {
        const Struct options = make_options(input_, world_.stream);
        verdict_ = read_options(options);
        const bool wraps = has(PC_INDEX_WRAP_NEGATIVE);
        verdict_.must_fail(wraps && (has(PC_INDEX_SKIP_NEGATIVE) || has(PC_INDEX_FROM_ONE)),
                           PC_ERR_INVALID_VALUE);
        const bool inside = check_bounds();
        read_pairs();
        if (inside)
            check_overlap();
        if (broken_promise_)
            return;

        Outcome outcome;
        if (outcome.judge(call(options.pointer<pc_options>(), outcome.error()), verdict_)) {
            REQUIRE(cuCtxSynchronize() == CUDA_SUCCESS);
            if (sources_race_)
                return;
            fuzz::apply(effects_);
            if (params_.rejected != nullptr)
                std::memcpy(&home_.expected[integers_.back().offset], &rejected_, sizeof rejected_);
        }
        world_.verify();
    }

private:
    bool has(uint32_t flag) const { return (params_.flags & flag) != 0; }
    bool on_device() const { return dst_.on_device || src_.on_device || device_count_; }

    void *put_on_device(const void *bytes, size_t size) {
        const uint64_t offset = buffer_bytes - 512 * (integers_.size() + 1);
        world_.write(home_, offset, bytes, size);
        integers_.push_back({offset, size});
        return reinterpret_cast<void *>(home_.address + offset);
    }

    int64_t make_step(int64_t least) {
        const auto slack = static_cast<int64_t>(input_.up_to(7) << input_.up_to(6));
        const int64_t step = input_.one_in(16) ? slack : least + slack;
        return input_.one_in(6) ? -step : step;
    }

    void make_side(Side &side, size_t buffers, const Side *alike) {
        side.pitch = alike != nullptr ? alike->pitch : make_step(row_bytes_);
        side.indices.stride = alike != nullptr
                                  ? alike->indices.stride
                                  : make_step(std::abs(side.pitch) * (rows_ - 1) + row_bytes_);
        side.indices.limit = alike != nullptr ? alike->indices.limit : (8 + input_.up_to(12)) % 13;
        const auto last = static_cast<int64_t>(std::max<uint64_t>(side.indices.limit, 1) - 1);
        side.offset = std::max<int64_t>(0, -side.pitch * (rows_ - 1)) +
                      std::max<int64_t>(0, -side.indices.stride * last);
        for (size_t buffer = 0; buffer < buffers; ++buffer) {
            Pointer pointer{
                &world_.buffers[(buffer + (&side == &dst_ ? 1 : 3) + input_.up_to(4)) % 5],
                input_.up_to(255) << input_.up_to(7)};
            if (alike != nullptr && !input_.one_in(8))
                pointer = alike->pointers[buffer];
            else if (buffer > 0 && input_.one_in(4))
                pointer = {side.pointers.back().buffer,
                           (side.pointers.back().offset + row_bytes_) % buffer_bytes};
            pointer.buffer->dirty = true;
            side.pointers.push_back(pointer);
        }
        if (!input_.one_in(5))
            make_values(side);
    }

    void make_values(Side &side) {
        side.indices.value_size = input_.one_in(2) ? 4 : 8;
        for (uint64_t pair = 0; pair < params_.count; ++pair) {
            const uint64_t plain = (pair + (input_.one_in(3) ? input_.up_to(12) : 0)) % 13;
            const uint64_t value = input_.one_in(16)  ? input_.edgy()
                                   : input_.one_in(8) ? ~plain
                                                      : plain;
            side.values.push_back(side.indices.value_size == 4 ? static_cast<int32_t>(value)
                                                               : static_cast<int64_t>(value));
            const auto *bytes = reinterpret_cast<const uint8_t *>(&value);
            side.host_bytes.insert(side.host_bytes.end(), bytes, bytes + side.indices.value_size);
        }
        side.on_device = input_.one_in(2);
        side.indices.values = side.on_device
                                  ? put_on_device(side.host_bytes.data(), side.host_bytes.size())
                                  : side.host_bytes.data();
    }

    Footprint block_of(const Side &side, size_t buffer, int64_t block) const {
        const Pointer &pointer = side.pointers[buffer];
        Footprint footprint{pointer.buffer, 0, {}};
        for (int64_t row = 0; row < rows_; ++row)
            footprint.cells.push_back(static_cast<int64_t>(pointer.offset) + side.offset +
                                      block * side.indices.stride + row * side.pitch);
        return footprint;
    }

    // Every block of a side, as copies that only write it, or only read it.
    std::vector<Effect> cover(const Side &side, bool writes) const {
        std::vector<Effect> effects;
        for (size_t buffer = 0; buffer < side.pointers.size(); ++buffer) {
            for (int64_t block = 0; block < static_cast<int64_t>(side.indices.limit); ++block)
                effects.push_back(touching(block_of(side, buffer, block), row_bytes_, writes));
        }
        return effects;
    }

    static Effect touching(const Footprint &footprint, int64_t cell_bytes, bool writes) {
        Effect effect;
        effect.writes = writes;
        effect.cell_bytes = cell_bytes;
        (writes ? effect.dst : effect.src) = footprint;
        return effect;
    }

    static bool clash(std::vector<Effect> effects, const std::vector<Effect> &more) {
        effects.insert(effects.end(), more.begin(), more.end());
        return overlap(effects);
    }

    bool has_blocks() const { return dst_.indices.limit != 0 && src_.indices.limit != 0; }

    bool check_bounds() {
        bool inside = true;
        for (const Side *side : {&dst_, &src_}) {
            for (const Effect &effect : cover(*side, true))
                for (const int64_t cell : effect.dst.cells)
                    inside &= cell + row_bytes_ <= static_cast<int64_t>(buffer_bytes);
        }
        verdict_.must_fail(!inside && has_blocks(), PC_ERR_OUT_OF_BOUNDS);
        verdict_.may_fail(!inside, PC_ERR_OVERLAP);
        return inside;
    }

    // Counted from 0 and from the front, and perhaps out of range.
    Wide block_at(const Side &side, uint64_t pair) const {
        if (side.values.empty())
            return pair;
        const Wide value = Wide{side.values[pair]} - (has(PC_INDEX_FROM_ONE) ? 1 : 0);
        return value < 0 && has(PC_INDEX_WRAP_NEGATIVE) ? value + side.indices.limit : value;
    }

    void read_pairs() {
        std::set<Wide> named, written;
        for (uint64_t pair = 0; pair < params_.count; ++pair) {
            const Wide to = block_at(dst_, pair), from = block_at(src_, pair);
            const bool skips = has(PC_INDEX_SKIP_NEGATIVE), padding = skips && (to < 0 || from < 0);
            const bool bad_to = to >= dst_.indices.limit || (to < 0 && !skips);
            const bool bad_from = from >= src_.indices.limit || (from < 0 && !skips);
            // Beside anything on the device, a host list is judged by itself.
            if (on_device() || !padding) {
                verdict_.must_fail((bad_to && !dst_.on_device) || (bad_from && !src_.on_device),
                                   PC_ERR_OUT_OF_BOUNDS);
                const bool repeats = to >= 0 && !bad_to && !named.insert(to).second;
                broken_promise_ |= repeats && has(PC_INDEX_DISJOINT);
                verdict_.must_fail(repeats && !dst_.on_device, PC_ERR_OVERLAP);
            }
            if (padding || static_cast<int64_t>(pair) >= device_count_.value_or(INT64_MAX))
                continue;
            if (bad_to || bad_from)
                ++rejected_;
            else if (written.insert(to).second)
                add_pair(static_cast<int64_t>(to), static_cast<int64_t>(from));
            else
                sources_race_ = true;
        }
    }

    void add_pair(int64_t to, int64_t from) {
        for (size_t buffer = 0; buffer < dst_.pointers.size(); ++buffer) {
            Effect effect = touching(block_of(dst_, buffer, to), row_bytes_, true);
            effect.src = block_of(src_, buffer, from);
            effects_.push_back(effect);
        }
    }

    void check_overlap() {
        verdict_.must_fail(rows_ > 1 && std::abs(dst_.pitch) < row_bytes_, PC_ERR_OVERLAP);
        if (!has_blocks())
            return;
        const std::vector<Effect> writes = cover(dst_, true), reads = cover(src_, false);
        verdict_.must_fail(overlap(writes), PC_ERR_OVERLAP);
        const bool unguarded = !allow_overlap_ && !has(PC_INDEX_DISJOINT);
        std::vector<Effect> moving = effects_;
        for (Effect &effect : moving)
            effect.writes =
                effect.dst.buffer != effect.src.buffer || effect.dst.cells != effect.src.cells;
        broken_promise_ |= has(PC_INDEX_DISJOINT) && overlap(effects_);
        if (!on_device()) {
            // A block onto itself is sure to be let through only if it is so in every buffer.
            verdict_.must_fail(unguarded && overlap(moving), PC_ERR_OVERLAP);
            verdict_.may_fail(unguarded && dst_.pointers.size() > 1 && overlap(effects_),
                              PC_ERR_OVERLAP);
            return;
        }
        verdict_.must_fail(unguarded && clash(writes, reads), PC_ERR_OVERLAP);
        for (const Integers &integers : integers_) {
            const Footprint bytes{&home_, 0, {static_cast<int64_t>(integers.offset)}};
            const auto size = static_cast<int64_t>(integers.bytes);
            const bool is_counter = params_.rejected != nullptr && &integers == &integers_.back();
            verdict_.must_fail(clash(writes, {touching(bytes, size, false)}) ||
                                   (is_counter && clash(reads, {touching(bytes, size, true)})),
                               PC_ERR_OVERLAP);
        }
    }

    // The least that any of the side's buffers has. Only the driver's memory can do without it.
    uint64_t stated_size(const Side &side) {
        uint64_t size = buffer_bytes;
        bool needed = false;
        for (const Pointer &pointer : side.pointers) {
            size = std::min(size, buffer_bytes - pointer.offset);
            needed |= pointer.buffer->kind == Kind::pageable;
        }
        return needed || input_.one_in(2) ? size : PC_SIZE_UNKNOWN;
    }

    pc_status call(const pc_options *options, pc_error *error) {
        pc_memcpynd_params block{};
        block.struct_size = sizeof block;
        block.flags = PC_ALLOW_BROADCAST | (allow_overlap_ ? PC_ALLOW_OVERLAP : 0);
        block.element_size = static_cast<uint64_t>(row_bytes_);
        block.rank = 1;
        block.extent[0] = static_cast<uint64_t>(rows_);
        block.dst_stride[0] = dst_.pitch;
        block.src_stride[0] = src_.pitch;
        block.dst_offset = static_cast<uint64_t>(dst_.offset);
        block.src_offset = static_cast<uint64_t>(src_.offset);
        block.dst_size = stated_size(dst_);
        block.src_size = stated_size(src_);
        std::vector<void *> dsts;
        std::vector<const void *> srcs;
        for (size_t buffer = 0; buffer < dst_.pointers.size(); ++buffer) {
            dsts.push_back(dst_.pointers[buffer].value());
            srcs.push_back(src_.pointers[buffer].value());
        }
        if (!input_.one_in(3))
            return pc_memcpy_indexed(dsts.data(), srcs.data(), dsts.size(), &block, &params_,
                                     options, error);
        pc_plan *plan = nullptr;
        REQUIRE(pc_plan_create(&plan, 0, nullptr) == PC_OK);
        pc_status status = pc_plan_add_blocks(plan, dsts.data(), srcs.data(), dsts.size(), &block,
                                              &params_, error);
        if (status == PC_OK)
            status = pc_plan_run(plan, options, error);
        pc_plan_destroy(plan);
        return status;
    }

    Input &input_;
    World &world_;
    Buffer &home_; // of the integers
    const int64_t row_bytes_, rows_;
    const bool allow_overlap_;
    pc_indexed_params params_{};
    Side dst_, src_;
    std::optional<int64_t> device_count_;
    std::vector<Integers> integers_; // the counter, if there is one, is last

    Verdict verdict_;
    std::vector<Effect> effects_;
    uint64_t rejected_ = 0;
    bool sources_race_ = false; // a destination repeats on the device
    bool broken_promise_ = false;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input(data, size);
    Trial(input).run();
    return 0;
}
