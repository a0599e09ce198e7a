// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_MANY_HPP
#define PITCHCOPY_CPP_MANY_HPP

#include <pitchcopy/cpp/copy.hpp>

#include <iterator>
#include <vector>

namespace pitchcopy {
inline namespace v1 {
namespace detail {

// Calls `visit(dst, src)` for each pair of items, and names the position in what it throws.
template <class Dsts, class Srcs, class Visit>
void for_each_pair(Dsts &dsts, const Srcs &srcs, const char *item, Visit visit) {
    if (std::size(dsts) != std::size(srcs)) {
        throw Error(PC_ERR_INVALID_VALUE, "there are " + std::to_string(std::size(dsts)) +
                                              " destinations and " +
                                              std::to_string(std::size(srcs)) + " sources");
    }
    auto src = std::begin(srcs);
    uint64_t position = 0;
    for (auto &&dst : dsts) {
        try {
            visit(view(dst), view(*src));
        } catch (const Error &cause) {
            throw Error(cause, item, position);
        }
        ++src;
        ++position;
    }
}

} // namespace detail

// Copies each of `srcs` to its partner in `dsts`, in one call and in no order. Both are containers
// of anything that view() takes, of rank 8 at most. `plan_flags` is 0 or PC_PLAN_DISJOINT.
template <class Dsts, class Srcs>
void copy_many(Dsts &&dsts, const Srcs &srcs, const Options &options = {},
               uint32_t plan_flags = 0) {
    std::vector<void *> to;
    std::vector<const void *> from;
    std::vector<pc_memcpynd_params> params;
    to.reserve(std::size(dsts));
    from.reserve(std::size(dsts));
    params.reserve(std::size(dsts));
    detail::for_each_pair(dsts, srcs, "copy", [&](const auto &dst, const auto &src) {
        static_assert(std::decay_t<decltype(dst)>::rank <= PC_MAX_RANK,
                      "a list's views have at most 8 axes");
        const detail::Request request = detail::bytewise_request_for(dst, src);
        to.push_back(request.dst);
        from.push_back(request.src);
        params.push_back(request.params);
    });
    detail::call(pc_memcpy_batchnd, to.data(), from.data(), params.data(), params.size(),
                 plan_flags | options.overlap_flag(), options.get());
}

} // namespace v1
} // namespace pitchcopy

#endif
