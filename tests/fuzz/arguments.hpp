// Makes the structs that callers pass: valid ones, of which some are then damaged.
#pragma once

#include "input.hpp"

#include <pitchcopy.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace fuzz {

// Exactly `struct_size` bytes on the heap, so that ASan sees an access past them. Empty is NULL.
struct Struct {
    std::vector<uint8_t> bytes;

    template <class Fields>
    [[nodiscard]] const Fields *pointer() const {
        return bytes.empty() ? nullptr : reinterpret_cast<const Fields *>(bytes.data());
    }

    template <class Fields>
    [[nodiscard]] Fields fields() const {
        Fields result{};
        std::copy_n(bytes.data(), std::min(sizeof result, bytes.size()),
                    reinterpret_cast<uint8_t *>(&result));
        return result;
    }
};

enum class Form { two_d, three_d, strided };

struct Params {
    Form form;
    Struct raw;
};

Params make_params(Input &input, Form form, pc_memory dst_memory, pc_memory src_memory);
Struct make_options(Input &input, pc_stream own_stream);

} // namespace fuzz
