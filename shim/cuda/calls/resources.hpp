// Counts of what is alive, for pc_mock_live_count, cuMemGetInfo and the report of leaks. Call these
// with the mock's lock held.
#pragma once

#include <pitchcopy/mock.h>

namespace mock {

constexpr int resource_kinds = PC_MOCK_ADDRESS_RANGES + 1;
constexpr int no_device = -1;

struct Total {
    uint64_t count, bytes;
};
Total live(pc_mock_resource resource);
uint64_t used_memory(int device);

struct Account;

// Counts one resource for as long as it lasts.
class Tally {
public:
    Tally() = default;
    // Refuses bytes that the device does not have.
    explicit Tally(pc_mock_resource resource, uint64_t bytes = 0, int device = no_device);
    Tally(const Tally &) = delete;
    Tally &operator=(Tally &&other) noexcept;
    ~Tally();

    // Memory that only its context's end freed is still reported as a leak.
    void note_abandoned() const;

private:
    Account *account_ = nullptr;
    int resource_ = -1;
    int device_ = no_device;
    uint64_t bytes_ = 0;
};

} // namespace mock
