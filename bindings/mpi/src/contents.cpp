#include "contents.hpp"

#include "core/error.hpp"

#include <algorithm>

namespace pitchcopy::mpi {
namespace {

// MPI 4 reports a type from a large-count constructor through its own pair of functions alone.
#if MPI_VERSION >= 4
using Length = MPI_Count;
#else
using Length = int;
#endif

struct Envelope {
    Length integers = 0, addresses = 0, large_counts = 0, types = 0;
    int combiner = MPI_COMBINER_NAMED;
};

int get_envelope(MPI_Datatype type, Envelope &envelope) {
#if MPI_VERSION >= 4
    return MPI_Type_get_envelope_c(type, &envelope.integers, &envelope.addresses,
                                   &envelope.large_counts, &envelope.types, &envelope.combiner);
#else
    return MPI_Type_get_envelope(type, &envelope.integers, &envelope.addresses, &envelope.types,
                                 &envelope.combiner);
#endif
}

} // namespace

void check_mpi(int result, const char *function) {
    if (result == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(result, text, &length);
    fail(PC_ERR_INVALID_VALUE, "%s refused the type: %s", function, text);
}

int64_t size_of(MPI_Datatype type) {
    MPI_Count size = 0;
    check_mpi(MPI_Type_size_x(type, &size), "MPI_Type_size_x");
    return size;
}

int64_t extent_of(MPI_Datatype type) {
    MPI_Count lower_bound = 0, extent = 0;
    check_mpi(MPI_Type_get_extent_x(type, &lower_bound, &extent), "MPI_Type_get_extent_x");
    return extent;
}

ByteRange true_bounds_of(MPI_Datatype type) {
    MPI_Count lower_bound = 0, extent = 0;
    check_mpi(MPI_Type_get_true_extent_x(type, &lower_bound, &extent),
              "MPI_Type_get_true_extent_x");
    return {lower_bound, checked_sum(lower_bound, extent)};
}

bool is_predefined(int combiner) {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

Contents::Contents(MPI_Datatype type) {
    Envelope envelope;
    check_mpi(get_envelope(type, envelope), "MPI_Type_get_envelope");
    combiner = envelope.combiner;
    if (is_predefined(combiner))
        return;

    // Everything is allocated first, so that no exception can lose the new handles.
    std::vector<int> integers(envelope.integers);
    std::vector<MPI_Aint> addresses(envelope.addresses);
    std::vector<MPI_Count> large_counts(envelope.large_counts);
    numbers.reserve(integers.size() + addresses.size() + large_counts.size());
    types.resize(envelope.types);
#if MPI_VERSION >= 4
    check_mpi(MPI_Type_get_contents_c(type, envelope.integers, envelope.addresses,
                                      envelope.large_counts, envelope.types, integers.data(),
                                      addresses.data(), large_counts.data(), types.data()),
              "MPI_Type_get_contents_c");
#else
    check_mpi(MPI_Type_get_contents(type, envelope.integers, envelope.addresses, envelope.types,
                                    integers.data(), addresses.data(), types.data()),
              "MPI_Type_get_contents");
#endif
    numbers.insert(numbers.end(), integers.begin(), integers.end());
    numbers.insert(numbers.end(), addresses.begin(), addresses.end());
    numbers.insert(numbers.end(), large_counts.begin(), large_counts.end());
    // That is the parameters' order but for a large subarray, whose last one, `order`, is an int.
    if (combiner == MPI_COMBINER_SUBARRAY && !large_counts.empty())
        std::rotate(numbers.begin() + 1, numbers.begin() + 2, numbers.end());
}

Contents::~Contents() {
    for (MPI_Datatype &type : types) {
        Envelope envelope;
        if (get_envelope(type, envelope) == MPI_SUCCESS && !is_predefined(envelope.combiner))
            MPI_Type_free(&type);
    }
}

} // namespace pitchcopy::mpi
