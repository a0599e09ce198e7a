#include "decode.hpp"

#include "contents.hpp"
#include "core/error.hpp"

#include <cinttypes>
#include <span>

namespace pitchcopy::mpi {
namespace {

// Bounds the stack that decoding takes.
constexpr int max_depth = 256;

using Numbers = std::span<const int64_t>;

Layout predefined_layout(MPI_Datatype type) {
    const int64_t size = size_of(type);
    if (size == 0 || size == true_bounds_of(type).end)
        return contiguous_bytes(size);
    if (type != MPI_SHORT_INT)
        fail(PC_ERR_NOT_SUPPORTED,
             "type holds a predefined type of %" PRId64 " bytes with a gap that is not known",
             size);
    ListBuilder pair(Joining::allowed);
    pair.append(contiguous_bytes(sizeof(short)), 0);
    pair.append(contiguous_bytes(sizeof(int)), alignof(int));
    return pair.finish();
}

Layout repeated(DecodedType element, int64_t count) {
    repeat(element.layout, count, element.extent);
    return std::move(element.layout);
}

// The numbers are count, block length and stride; the stride counts in `unit` bytes.
Layout vector_layout(MPI_Datatype type, const Contents &contents, DecodedType element,
                     int64_t unit) {
    const int64_t count = contents.numbers[0], length = contents.numbers[1];
    const int64_t last_of_block = checked_product(length - 1, element.extent);
    int64_t stride = checked_product(contents.numbers[2], unit);
    Layout layout = repeated(std::move(element), length);
    // Open MPI 4 takes a stride of -1 byte to mean "the default", and packs accordingly. The other
    // rank unpacks by that too, so the stride is worked out from the bounds that MPI reports.
    if (stride == -1 && count > 1 && layout.size != 0) {
        const ByteRange whole = true_bounds_of(type), one = true_bounds_of(contents.types[0]);
        stride = (whole.begin - one.begin + (whole.end - one.end) - last_of_block) / (count - 1);
    }
    repeat(layout, count, stride);
    return layout;
}

// `numbers` are the rank, then the sizes, subsizes and starts, then the order.
Layout subarray_layout(Numbers numbers, DecodedType element) {
    const auto rank = static_cast<size_t>(numbers[0]);
    const Numbers sizes = numbers.subspan(1), subsizes = sizes.subspan(rank),
                  starts = subsizes.subspan(rank);
    int64_t stride = element.extent, start = 0;
    for (size_t step = 0; step < rank; ++step) {
        const size_t axis = numbers.back() == MPI_ORDER_FORTRAN ? step : rank - 1 - step;
        repeat(element.layout, subsizes[axis], stride);
        start = checked_sum(start, checked_product(starts[axis], stride));
        stride = checked_product(stride, sizes[axis]);
    }
    displace(element.layout, start);
    return std::move(element.layout);
}

class Decoder {
public:
    explicit Decoder(Addressing addressing) : addressing_(addressing) {}

    DecodedType decode(MPI_Datatype type) {
        if (++depth_ > max_depth)
            fail(PC_ERR_NOT_SUPPORTED, "type is nested more than the limit of %d deep", max_depth);
        DecodedType decoded{layout_of(type), extent_of(type)};
        --depth_;
        return decoded;
    }

    bool saw_byte_displacements() const { return saw_byte_displacements_; }

private:
    Layout layout_of(MPI_Datatype type) {
        const Contents contents(type);
        if (is_predefined(contents.combiner))
            return predefined_layout(type);
        switch (contents.combiner) {
        case MPI_COMBINER_DUP:
        case MPI_COMBINER_RESIZED:
            return decode(contents.types[0]).layout;
        case MPI_COMBINER_CONTIGUOUS:
            return repeated(decode(contents.types[0]), contents.numbers[0]);
        case MPI_COMBINER_VECTOR:
            return vector_layout(type, contents, decode(contents.types[0]),
                                 extent_of(contents.types[0]));
        case MPI_COMBINER_HVECTOR:
            return vector_layout(type, contents, decode(contents.types[0]), 1);
        case MPI_COMBINER_SUBARRAY:
            return subarray_layout(contents.numbers, decode(contents.types[0]));
        case MPI_COMBINER_INDEXED:
        case MPI_COMBINER_INDEXED_BLOCK:
            return list_layout(contents, extent_of(contents.types[0]), Joining::allowed);
        case MPI_COMBINER_HINDEXED:
        case MPI_COMBINER_HINDEXED_BLOCK:
        case MPI_COMBINER_STRUCT:
            saw_byte_displacements_ = true;
            return list_layout(contents, 1,
                               addressing_ == Addressing::absolute ? Joining::forbidden
                                                                   : Joining::allowed);
        case MPI_COMBINER_DARRAY:
            fail(PC_ERR_NOT_SUPPORTED, "type holds a darray (MPI_Type_create_darray), which is not "
                                       "supported; a subarray can describe a block distribution");
        default:
            fail(PC_ERR_NOT_SUPPORTED,
                 "type holds a constructor that is not supported: combiner %d", contents.combiner);
        }
    }

    // The numbers are a count, then one block length or one for each entry, then displacements in
    // `unit` bytes. There is likewise one type, or one for each entry.
    Layout list_layout(const Contents &contents, int64_t unit, Joining joining) {
        const Numbers numbers = contents.numbers;
        const auto count = static_cast<size_t>(numbers[0]);
        const Numbers displacements = numbers.last(count);
        const Numbers lengths = numbers.subspan(1, numbers.size() - 1 - count);

        ListBuilder list(joining);
        std::map<MPI_Datatype, DecodedType> elements;
        std::pair<MPI_Datatype, int64_t> latest{MPI_DATATYPE_NULL, 0};
        Layout entry;
        for (size_t index = 0; index < count; ++index) {
            const std::pair block{contents.types[contents.types.size() == 1 ? 0 : index],
                                  lengths[lengths.size() == 1 ? 0 : index]};
            const auto &[type, length] = block;
            if (length == 0)
                continue;
            if (block != latest) {
                if (!elements.contains(type))
                    elements.emplace(type, decode(type));
                entry = repeated(elements.at(type), length);
                latest = block;
            }
            list.append(entry, checked_product(displacements[index], unit));
        }
        return list.finish();
    }

    Addressing addressing_;
    int depth_ = 0;
    bool saw_byte_displacements_ = false;
};

} // namespace

DecodedType decode(MPI_Datatype type, Addressing addressing) {
    // No address lies in the first page.
    constexpr int64_t lowest_address = 4096;
    Decoder decoder(addressing);
    DecodedType decoded = decoder.decode(type);
    if (addressing == Addressing::absolute && decoded.layout.size != 0 &&
        (!decoder.saw_byte_displacements() || decoded.layout.range.begin < lowest_address))
        fail(PC_ERR_INVALID_VALUE,
             "the typed buffer is NULL or MPI_BOTTOM, but type holds no absolute addresses");
    return decoded;
}

} // namespace pitchcopy::mpi
