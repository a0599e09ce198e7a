// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_PLAN_HPP
#define PITCHCOPY_CPP_PLAN_HPP

#include <pitchcopy/cpp/indexed.hpp>

#include <vector>

namespace pitchcopy {
inline namespace v1 {

// Many copies that run together, in no order, any number of times. It keeps their addresses, not
// their memory.
class Plan {
public:
    // `flags` may hold PC_PLAN_DISJOINT and PC_ALLOW_OVERLAP.
    explicit Plan(uint32_t flags = 0) { detail::call(pc_plan_create, &handle_, flags); }
    Plan(Plan &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Plan &operator=(Plan other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Plan() { pc_plan_destroy(handle_); }

    template <class Dst, class Src>
    void add(Dst &&dst, Src &&src) {
        add_request(detail::bytewise_request_for(lasting(std::forward<Dst>(dst)),
                                                 lasting(std::forward<Src>(src))));
    }

    // Adds what copy_indexed would copy. Host indices are read now, and device indices at each run.
    template <class Dst, class Src>
    void add_blocks(Dst &&dst, Src &&src, const Indices &dst_indices, const Indices &src_indices,
                    const Indexing &indexing = {}) {
        require_lasting<Dst>();
        require_lasting<Src>();
        const detail::IndexedRequest request(dst, src, dst_indices, src_indices, indexing);
        detail::call(pc_plan_add_blocks, handle_, request.dsts.data(), request.srcs.data(),
                     request.dsts.size(), &request.block, &request.indices);
    }

    // Adds a copy of src.slice(0, j) to dst.slice(0, i) for each pair of indices.
    template <class Dst, class Src>
    void add_indexed(Dst &&dst, Src &&src, const std::vector<std::size_t> &dst_indices,
                     const std::vector<std::size_t> &src_indices) {
        if (dst_indices.size() != src_indices.size()) {
            throw Error(PC_ERR_INVALID_VALUE,
                        "there are " + std::to_string(dst_indices.size()) + " dst_indices and " +
                            std::to_string(src_indices.size()) + " src_indices");
        }
        if (dst_indices.empty())
            return;
        std::vector<uint64_t> dst_offsets, src_offsets;
        const detail::Request request = detail::bytewise_request_for(
            lowest_slice(lasting(std::forward<Dst>(dst)), dst_indices, dst_offsets),
            lowest_slice(lasting(std::forward<Src>(src)), src_indices, src_offsets));
        detail::call(pc_plan_add_indexed, handle_, request.dst, request.src, &request.params,
                     dst_offsets.data(), src_offsets.data(), dst_offsets.size());
    }

    void run(const Options &options = {}) const {
        detail::call(pc_plan_run, handle_, options.get());
    }

    // Which route a run would take, and why.
    std::string explain(const Options &options = {}) const {
        char text[4096];
        detail::call(pc_plan_explain, handle_, options.get(), text, sizeof text);
        return text;
    }

    void clear() noexcept { pc_plan_clear(handle_); }
    // For pc_graph_add and the rest of the C interface.
    pc_plan *get() const noexcept { return handle_; }

private:
    template <class Source>
    static void require_lasting() {
        static_assert(std::is_reference_v<Source> || std::is_trivially_destructible_v<Source>,
                      "a plan would outlive this temporary's memory");
    }

    template <class Source>
    static auto lasting(Source &&source) {
        require_lasting<Source>();
        return view(source);
    }

    void add_request(const detail::Request &request) {
        detail::call(pc_plan_addnd, handle_, request.dst, request.src, &request.params);
    }

    template <std::size_t Rank>
    void add_request(const detail::ManyAxesRequest<Rank> &request) {
        const pc_strided_params params = request.strided();
        detail::call(pc_plan_add_strided, handle_, request.dst, request.src, &params);
    }

    // The library's offsets only ascend, so a flipped axis is counted from its last index.
    template <class Viewed>
    static auto lowest_slice(const Viewed &whole, const std::vector<std::size_t> &indices,
                             std::vector<uint64_t> &offsets) {
        const auto lowest = whole.slice(0, whole.strides()[0] < 0 ? whole.extents()[0] - 1 : 0);
        offsets.reserve(indices.size());
        for (const std::size_t index : indices) {
            offsets.push_back(static_cast<uint64_t>(whole.slice(0, index).offset()) -
                              static_cast<uint64_t>(lowest.offset()));
        }
        return lowest;
    }

    pc_plan *handle_ = nullptr;
};

} // namespace v1
} // namespace pitchcopy

#endif
