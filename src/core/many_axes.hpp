// A strided copy with more than PC_MAX_RANK axes. They are merged, and if too many are left, the
// outer ones become the offsets of one transfer. Needs no driver; one thread uses each object.
#pragma once

#include "core/request.hpp"
#include "core/simplify.hpp"

#include <array>
#include <vector>

namespace pitchcopy {

class ManyAxes {
public:
    // Each offset costs 16 bytes, and stands for at least 256 rows.
    static constexpr uint64_t max_offsets = uint64_t{1} << 26;

    explicit ManyAxes(const pc_strided_params &params);
    ManyAxes(const ManyAxes &) = delete;
    ManyAxes &operator=(const ManyAxes &) = delete;

    // Whether the axes have merged into a plain request, which is then checked like any other.
    // Otherwise the two functions below stand for their namesakes in check.hpp.
    bool fits_one_transfer() const noexcept { return outer_.empty(); }
    Request &request() noexcept { return request_; }

    void check_layout();
    // Leaves the request with one copy for each offset. If it lands on itself, they all do.
    void check_copies(void *dst, const void *src);

    // Hands over the arrays that the request points at.
    std::vector<uint64_t> take_dst_offsets() noexcept { return std::move(dst_offsets_); }
    std::vector<uint64_t> take_src_offsets() noexcept { return std::move(src_offsets_); }

private:
    void make_offsets();
    Transfer with_offsets();

    Request request_;
    std::array<StridedAxis, PC_MAX_STRIDED_RANK> room_;
    std::span<StridedAxis> outer_; // in room_, by ascending destination stride
    bool writes_nest_ = true;      // each destination stride clears all the axes inside it
    std::vector<uint64_t> dst_offsets_, src_offsets_;
};

} // namespace pitchcopy
