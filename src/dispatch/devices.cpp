#include "dispatch/devices.hpp"

#include "dispatch/registry.hpp"

#include <algorithm>
#include <optional>

namespace pitchcopy {
namespace {

// Adds up the back ends' devices, and remembers why those with none have none.
class DeviceCounter {
public:
    // Any failure but absence is thrown: skipping that back end would renumber the later devices.
    void add(const Backend &backend) {
        if (backend.table.device_count == nullptr)
            return;
        int32_t count = 0;
        pc_error error;
        make_blank(error);
        const pc_status status = backend.table.device_count(&count, &error);
        if (status == PC_OK && count > 0)
            total_ += std::min(count, INT32_MAX - total_);
        else if (status == PC_OK)
            note(failure(PC_ERR_NO_DEVICE, "the %s back end has no device", backend.table.name));
        else if (means_absent(status))
            note(failure_of(backend, status, error));
        else
            throw failure_of(backend, status, error);
    }

    int32_t total() const { return total_; }

    void check_not_empty() const {
        if (total_ == 0)
            throw absence_.value_or(failure(PC_ERR_NO_DEVICE, "no back end has a device"));
    }

private:
    // A driver that found no device tells more than one that is not there.
    void note(const Failure &absence) {
        if (!absence_ || (absence_->error.status == PC_ERR_NO_DRIVER &&
                          absence.error.status == PC_ERR_NO_DEVICE))
            absence_ = absence;
    }

    int32_t total_ = 0;
    std::optional<Failure> absence_;
};

} // namespace

int32_t count_devices() {
    DeviceCounter counter;
    for (const Backend &backend : gpu_backends())
        counter.add(backend);
    counter.check_not_empty();
    return counter.total();
}

Device find_device(int32_t device) {
    if (device < 0)
        fail(PC_ERR_INVALID_VALUE, "device %d is negative", device);
    DeviceCounter counter;
    for (const Backend &backend : gpu_backends()) {
        const int32_t first = counter.total();
        counter.add(backend);
        if (device < counter.total())
            return {backend, device - first};
    }
    counter.check_not_empty();
    fail(PC_ERR_NO_DEVICE, "device %d is past the last, which is %d", device, counter.total() - 1);
}

} // namespace pitchcopy
