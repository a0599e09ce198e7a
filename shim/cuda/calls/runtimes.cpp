#include "calls/runtimes.hpp"

#include "calls/dispatch.hpp"
#include "calls/lock.hpp"
#include "calls/origin.hpp"
#include "calls/refusal.hpp"
#include "calls/settings.hpp"

#include <atomic>
#include <dlfcn.h>
#include <string>

namespace mock {

void explain_export_tables() {
    static std::atomic<bool> explained;
    Dl_info asker{};
    if (explained || dladdr(caller_address(), &asker) == 0)
        return;
    std::string_view file = asker.dli_fname;
    file.remove_prefix(file.rfind('/') + 1);
    // NVIDIA's compilers ask too, and work without an answer.
    if (file.starts_with("libnvrtc") || file.starts_with("libnvJitLink") ||
        explained.exchange(true))
        return;
    if (file.starts_with("libcudart"))
        return say("%s is NVIDIA's runtime, which cannot start on the mock. `pitchcopy mock` puts "
                   "a stand-in in its place, for the versions of CUDA that it was built with",
                   asker.dli_fname);
    const std::string_view own = own_path();
    const std::string folder(own.substr(0, own.rfind('/') + 1));
    say("%s has NVIDIA's runtime linked statically, which cannot start on the mock. Relink it with "
        "`nvcc -cudart shared`, or with `-L%scuda-13` (or cuda-12) for the stand-in's archive",
        asker.dli_fname, folder.c_str());
}

} // namespace mock

// For the stand-in runtime alone, which reports the calls that it refuses without the driver.
extern "C" [[gnu::visibility("default")]] void
pc_mock_runtime_refused(const char *call, const char *error, const char *why) {
    using namespace mock;
    const Locked lock;
    try {
        start_up();
        invalid("%s", why);
    } catch (const std::exception &) {
        return;
    } catch (const Refusal &) {
        if (settings().trace)
            say("%s = %s: %s", call, error, why);
    }
}
