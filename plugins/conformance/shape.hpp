// Random copies, and the plain loop that says what each should do.
#pragma once

#include "buffer.hpp"

namespace conformance {

enum class Form { two_d, three_d, strided };

// No random shape reaches past this many bytes of either side.
constexpr size_t shape_room = 32768;

// Every form is held as its strided equivalent.
struct Shape {
    Form form;
    pc_memcpynd_params params;

    Shape moved(uint64_t dst_offset, uint64_t src_offset) const;
    std::string text() const;

    void copy(Buffer &dst, Buffer &src, const pc_options &options) const;
    void add_to(pc_plan *plan, Buffer &dst, Buffer &src) const;
    void apply(unsigned char *dst, const unsigned char *src) const;
};

Shape random_shape(Form form, Random &random);

} // namespace conformance
