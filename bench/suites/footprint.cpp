#include "suites/footprint.hpp"

#include "harness/contenders.hpp"

#include <fstream>
#include <future>

#include <unistd.h>

namespace pitchcopy::bench {
namespace {

Footprint memory_in_use() {
    double virtual_pages = 0, resident_pages = 0;
    if (!(std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages))
        throw std::runtime_error("cannot read /proc/self/statm");
    size_t free_bytes = 0, total_bytes = 0;
    driver().cuMemGetInfo(&free_bytes, &total_bytes);
    return {resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / MiB,
            static_cast<double>(total_bytes - free_bytes) / MiB};
}

} // namespace

Footprint extra_memory(const Job &job) {
    const Prepared copy = single_copy(job);
    pc_trim();
    const Footprint before = memory_in_use();
    std::future<void> copying = std::async(std::launch::async, [&] {
        driver().cuCtxSetCurrent(job.gpu->context());
        copy.run();
        job.gpu->wait();
    });
    Footprint extra = {0, 0};
    for (bool done = false; !done;) {
        done = copying.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready;
        const Footprint now = memory_in_use();
        extra = {std::max(extra.host_mib, now.host_mib - before.host_mib),
                 std::max(extra.device_mib, now.device_mib - before.device_mib)};
    }
    copying.get();
    return extra;
}

} // namespace pitchcopy::bench
