#include "core/log.hpp"

#include "core/environment.hpp"
#include "core/text.hpp"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace pitchcopy {
namespace {

enum class Setting { unread, off, on };
constinit std::atomic<Setting> setting{Setting::unread};

void add_transfer(Text &text, const Transfer &transfer) {
    if (transfer.count > 1)
        text.add("%" PRIu64 " of ", transfer.count);
    text.add("%" PRIu64, transfer.row_bytes);
    for (const uint64_t extent : std::span(transfer.extent, transfer.rank))
        text.add("x%" PRIu64, extent);
    text.add(" %s to %s, %" PRIu64 " bytes", kind_name(transfer.src.place.kind),
             kind_name(transfer.dst.place.kind), total_bytes(transfer));
}

} // namespace

const char *kind_name(pc_kind kind) noexcept {
    static constexpr const char *names[] = {"pageable", "pinned", "device",
                                            "managed",  "array",  "unmapped"};
    return kind < std::size(names) ? names[kind] : "unknown";
}

[[gnu::hot]] bool logging() noexcept {
    Setting now = setting.load(std::memory_order_relaxed);
    if (now == Setting::unread) {
        const char *value = secure_getenv("PITCHCOPY_LOG");
        now = value != nullptr && parse_switch(value) ? Setting::on : Setting::off;
        setting.store(now, std::memory_order_relaxed);
    }
    return now == Setting::on;
}

void log_route(const Transfer *transfer, const char *route, const char *reason) noexcept {
    char line[768];
    Text text(line);
    text.add("pitchcopy: %s: ", route);
    add_transfer(text, *transfer);
    text.add(": %s\n", reason);
    if (text.rest().size() == 1)
        line[sizeof line - 2] = '\n';
    std::fputs(line, stderr);
}

} // namespace pitchcopy
