// Gathers checked pairs of arrays into one call of the library. It lives for that call.
#pragma once

#include "params.hpp"

namespace pitchcopy::python {

class CopyList {
public:
    // `plan_flags` are those of pc_memcpy_batch.
    CopyList(size_t pairs, uint32_t plan_flags);

    void add(const Array &dst, const Array &src);
    // Needs no GIL.
    pc_status run(const pc_options *options, pc_error *error) const noexcept;

private:
    void describe_flat_copies();

    uint32_t plan_flags_;
    // While every pair is flat, `sizes_` stands in for the pieces' parameters. The library checks
    // such a list several times faster.
    bool all_flat_ = true;
    std::vector<size_t> sizes_;
    Pieces pieces_;
    PairNumbers numbers_;
};

} // namespace pitchcopy::python
