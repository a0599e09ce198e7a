// Back ends over made-up addresses, which record their jobs and move no byte. One takes the place
// of the CUDA back end at link time, so these tests do not depend on the machine's driver.
#pragma once

#include "core/transfer.hpp"
#include "harness.hpp"

#include <vector>

namespace pitchcopy::test {

inline constexpr uint32_t read_write = PC_ACCESS_READ | PC_ACCESS_WRITE;

struct Copy {
    uint64_t dst, src;

    bool operator==(const Copy &) const = default;
};

struct Fake {
    std::vector<pc_location> memory; // the first match answers
    pc_status absence = PC_OK;       // what needing the driver gives
    bool lost = false;               // the driver was live before that
    pc_status next_failure = PC_OK;  // of the next compile or job
    int32_t devices = 1;

    int jobs = 0, compiles = 0, releases = 0, locates = 0;
    int32_t device = -1; // of the latest call that named one
    uint64_t freed = 0;
    pc_stream locating_stream = 0;   // of the latest question
    std::vector<Transfer> transfers; // of the latest job, as are the next six
    std::vector<Copy> copies;
    pc_options options{};
    uint64_t job_flags = 0;
    pc_indexing indexing{};
    bool compiled = false;
    bool cancellable = false;

    // Each returns its address or handle.
    uint64_t allocate(pc_kind kind, uint64_t bytes, uint32_t access = read_write);
    uint64_t make_array(uint32_t texel_bytes, uint64_t width, uint64_t height, uint64_t depth);
    // One piece for each letter: 'w' writable, 'r' read-only, 'n' no access, '.' a hole.
    uint64_t reserve(const char *pieces, uint64_t piece_bytes);
    pc_location &holding(uint64_t address);
};

extern Fake cuda_fake, plugin_fake;

// Has the required entries and devices alone, and no features.
pc_status plugin_init(uint32_t abi, const pc_services *services, pc_backend *table,
                      pc_error *error);

int reset_fakes(void **state);

// What the library lent to the stand-in for CUDA.
const pc_services &lent_services();

} // namespace pitchcopy::test

#define fake_test(name) cmocka_unit_test_setup(name, pitchcopy::test::reset_fakes)
