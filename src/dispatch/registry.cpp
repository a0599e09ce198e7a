#include "dispatch/registry.hpp"

#include "backends/cuda/backend.hpp"
#include "backends/host/backend.hpp"
#include "core/environment.hpp"
#include "core/text.hpp"
#include "dispatch/init_lock.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>

#include <dlfcn.h>

namespace pitchcopy {
namespace {

using Messages = std::vector<std::string>;

// Nothing here has a constructor or a destructor to run, so static constructors and exit handlers
// find it whole. An entry is written once, before `published` covers it.
constinit std::array<Backend, max_backends> entries{};
constinit std::atomic<uint32_t> published{0};
constinit InitLock init_lock;
constinit std::atomic<bool> started{false};
constinit std::atomic<const Messages *> environment_failures{nullptr};

std::span<const Backend> published_backends() {
    return {entries.data(), published.load(std::memory_order_acquire)};
}

const Backend &publish(pc_backend_init_fn init, const char *origin) {
    if (init_lock.held_by_this_thread())
        fail(PC_ERR_NOT_SUPPORTED, "%s cannot be loaded from another back end's init", origin);
    const std::lock_guard held(init_lock);
    const std::span<const Backend> others = published_backends();
    for (const Backend &other : others) {
        if (other.init == init)
            return other;
    }
    if (others.size() == max_backends)
        fail(PC_ERR_NOT_SUPPORTED, "%s is past the limit of %u back ends", origin, max_backends);

    const pc_backend table = negotiate_table(init, origin);
    for (const Backend &other : others) {
        if (std::strcmp(other.table.name, table.name) == 0)
            fail(PC_ERR_INVALID_VALUE,
                 "%s has a duplicate name: a back end called \"%s\" is already loaded", origin,
                 table.name);
    }
    const auto id = static_cast<uint32_t>(others.size());
    entries[id] = {id, init, table};
    published.store(id + 1, std::memory_order_release);
    return entries[id];
}

pc_backend_init_fn open_plugin(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        const char *why = dlerror();
        fail(PC_ERR_INVALID_VALUE, "cannot load the back end %s: %s", path,
             why != nullptr ? why : "dlopen failed");
    }
    void *init = dlsym(library, "pc_backend_init");
    if (init == nullptr) {
        dlclose(library);
        fail(PC_ERR_INVALID_VALUE, "%s is not a plugin: it does not export pc_backend_init", path);
    }
    return reinterpret_cast<pc_backend_init_fn>(init);
}

void load_from_environment(const char *paths) {
    auto failures = std::make_unique<Messages>();
    for (const std::string &path : parse_paths(paths)) {
        try {
            publish(open_plugin(path.c_str()), path.c_str());
        } catch (const Failure &refusal) {
            failures->emplace_back(refusal.error.message);
        }
    }
    const Messages *none = nullptr;
    if (!environment_failures.compare_exchange_strong(none, failures.get()))
        return;
    for (const std::string &message : *failures.release())
        std::fprintf(stderr, "pitchcopy: PITCHCOPY_BACKENDS: %s\n", message.c_str());
}

// Threads that arrive together each take every step, since repeating one changes nothing, and
// waiting for another's dlopen could deadlock with a static constructor.
[[gnu::noinline]] void start() {
    if (init_lock.held_by_this_thread())
        return;
    publish(host::init, "the host back end");
    publish(cuda::init, "the CUDA back end");
    if (const char *paths = secure_getenv("PITCHCOPY_BACKENDS"))
        load_from_environment(paths);
    started.store(true, std::memory_order_release);
}

} // namespace

[[gnu::hot]] std::span<const Backend> backends() {
    if (!started.load(std::memory_order_acquire))
        start();
    return published_backends();
}

const Backend &loaded_backend(uint32_t id) {
    const std::span<const Backend> all = backends();
    if (id >= all.size())
        fail(PC_ERR_INVALID_VALUE, "options.backend %u is not loaded; the last is %zu", id,
             all.size() - 1);
    return all[id];
}

const Backend &add_backend(pc_backend_init_fn init, const char *origin) {
    backends();
    return publish(init, origin);
}

const Backend &load_backend(const char *path) {
    // dlopen would take an empty path for the program itself.
    if (path[0] == '\0')
        fail(PC_ERR_INVALID_VALUE, "path is empty");
    return add_backend(open_plugin(path), path);
}

void describe_backends(std::span<char> buffer) {
    Text text(buffer);
    for (const Backend &backend : backends()) {
        text.add("backend: %s\n", backend.table.name);
        if (backend.id != 0)
            text.add("id: %u\n", backend.id);
        if (backend.table.describe == nullptr || text.rest().empty())
            continue;
        backend.table.describe(text.rest().data(), text.rest().size());
        text.catch_up();
        if (text.rest().size() > 1 && text.rest().data()[-1] != '\n')
            text.add("\n");
    }
    if (const Messages *failures = environment_failures.load()) {
        for (const std::string &message : *failures)
            text.add("not loaded: %s\n", message.c_str());
    }
}

} // namespace pitchcopy
