// One side's indices of an indexed copy. Host indices are copied here, so that no other thread can
// change them once they are checked. Device indices stay where they are, kept by the Reader.
#pragma once

#include "reader.hpp"

namespace pitchcopy::python {

class Indices {
public:
    // `given` is None, a sequence of integers, or an array of them with one axis.
    Indices(Reader &reader, PyObject *given, const char *name);

    bool is_given() const { return given_; }
    uint64_t size() const { return size_; }
    // Raises IndexError for a host index that `blocks` of `array_name` leave out of range.
    void check_range(uint64_t blocks, const char *array_name, bool skip_negative) const;
    // Without its stride and limit.
    pc_indices for_library() const;
    // Only for host indices, or none.
    int64_t at(uint64_t position) const {
        return given_ ? on_host_[position] : static_cast<int64_t>(position);
    }

private:
    void copy_from_host(const Array &array, bool is_signed);

    const char *name_;
    bool given_;
    uint64_t size_ = 0;
    std::vector<int64_t> on_host_;
    std::optional<pc_indices> on_device_;
};

// How many pairs the two lists make. With neither given, that is every block of both sides.
uint64_t count_pairs(const Indices &dst, uint64_t dst_blocks, const Indices &src,
                     uint64_t src_blocks);

// 'i' or 'u' for an element that is a signed or unsigned integer of whole bytes; otherwise 0.
char integer_kind(const Element &element);

} // namespace pitchcopy::python
