// Prints the report as the process exits. docs/preload.md shows one.
#include "preload/settings.hpp"
#include "preload/tally.hpp"

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <unistd.h>

namespace pitchcopy::preload {
namespace {

constexpr ptrdiff_t most_shapes_listed = 20;

// Short text, by value.
struct Cell {
    char text[72];
};

const char *words_for(Verdict verdict) {
#define PC_VERDICT_WORDS(name, words) words,
    static constexpr const char *all[] = {PC_VERDICTS(PC_VERDICT_WORDS)};
#undef PC_VERDICT_WORDS
    return all[static_cast<uint32_t>(verdict)];
}

const char *words_for_kind(pc_kind kind) {
    static constexpr const char *all[] = {"pageable", "pinned", "device", "managed", "array"};
    return kind < std::size(all) ? all[kind] : "unknown";
}

// With one decimal. Not by %f, whose decimal sign is that of the program's locale.
template <size_t count>
Cell in_units(double value, double step, const char *const (&units)[count]) {
    size_t unit = 0;
    for (; value >= step && unit + 1 < count; ++unit)
        value /= step;
    const auto tenths = static_cast<uint64_t>(std::min(value * 10, 1e18));
    Cell cell{};
    if (unit == 0)
        std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 " %s", tenths / 10, units[unit]);
    else
        std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10,
                      tenths % 10, units[unit]);
    return cell;
}

Cell size_cell(double bytes) {
    return in_units(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

Cell time_cell(double ns) {
    return in_units(ns, 1000, {"ns", "us", "ms", "s"});
}

Cell direction_cell(const TallyKey &key) {
    Cell cell{};
    std::snprintf(cell.text, sizeof cell.text, "%s to %s", words_for_kind(key.src_kind),
                  words_for_kind(key.dst_kind));
    return cell;
}

// As the log writes a shape: bytes a row, then rows and slices.
Cell shape_cell(const TallyKey &key) {
    const auto [width, height, depth] = key.extent;
    Cell cell{"other shapes"};
    if (depth == 1 && height == 1)
        std::snprintf(cell.text, sizeof cell.text, "%" PRIu64, width);
    else if (depth == 1)
        std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 "x%" PRIu64, width, height);
    else if (depth != other_shapes)
        std::snprintf(cell.text, sizeof cell.text, "%" PRIu64 "x%" PRIu64 "x%" PRIu64, width,
                      height, depth);
    return cell;
}

void print_columns(FILE *out, const char *direction, const char *shape, const char *copies,
                   const char *bytes, const char *time, const char *outcome) {
    std::fprintf(out, "  %-20s %-16s %8s %11s %10s  %s\n", direction, shape, copies, bytes, time,
                 outcome);
}

void print_row(FILE *out, const TallyRow &row, const char *shape) {
    Cell copies{};
    std::snprintf(copies.text, sizeof copies.text, "%" PRIu64, row.sums.copies);
    print_columns(out, direction_cell(row.key).text, shape, copies.text,
                  size_cell(row.sums.bytes).text, time_cell(row.sums.call_ns).text,
                  words_for(row.key.verdict));
}

void sort_slowest_first(TallyRows rows) {
    std::sort(rows.begin(), rows.end(), [](const TallyRow &first, const TallyRow &second) {
        return first.sums.call_ns > second.sums.call_ns;
    });
}

void print_shapes(FILE *out, TallyRows rows) {
    sort_slowest_first(rows);
    const ptrdiff_t unlisted = std::max<ptrdiff_t>(rows.last - rows.first - most_shapes_listed, 0);
    for (const TallyRow &row : TallyRows{rows.first, rows.last - unlisted})
        print_row(out, row, shape_cell(row.key).text);
    if (unlisted != 0)
        std::fprintf(out, "  and %td more, counted in the totals\n", unlisted);
}

// Merges the rows that differ in shape alone, in place.
TallyRows merge_shapes(TallyRows rows) {
    TallyRows merged{rows.first, rows.first};
    for (TallyRow row : rows) {
        row.key = {{}, row.key.dst_kind, row.key.src_kind, row.key.verdict};
        TallyRow *alike = std::find_if(merged.begin(), merged.end(),
                                       [&](const TallyRow &kept) { return kept.key == row.key; });
        if (alike == merged.end())
            *merged.last++ = row;
        else
            alike->sums.add(row.sums);
    }
    return merged;
}

void print_summary(FILE *out, TallyRows rows) {
    const Verdict wanted = settings().watch ? Verdict::would_take : Verdict::taken;
    TallySums all{}, gaining{};
    for (const TallyRow &row : rows) {
        all.add(row.sums);
        if (row.key.verdict == wanted)
            gaining.add(row.sums);
    }
    std::fprintf(out, "  seen: %" PRIu64 " copies, %s, %s in their calls\n", all.copies,
                 size_cell(all.bytes).text, time_cell(all.call_ns).text);
    std::fprintf(out, "  %s: %" PRIu64 " copies, %s, %s in their calls\n", words_for(wanted),
                 gaining.copies, size_cell(gaining.bytes).text, time_cell(gaining.call_ns).text);
    if (gaining.driver_ns > 0)
        std::fprintf(out, "  estimate for those: %s by the driver, %s by pitchcopy\n",
                     time_cell(gaining.driver_ns).text, time_cell(gaining.own_ns).text);
}

void print_report(FILE *out) {
    TallyRows rows = close_tally();
    std::fprintf(out, "pitchcopy: %s, process %d%s\n", program_invocation_short_name, getpid(),
                 settings().watch ? ", only watched" : "");
    if (rows.first == rows.last) {
        std::fprintf(out, "  seen: 0 copies%s\n",
                     has_used_cuda() ? "" : "; this process made no CUDA context");
        return;
    }
    print_summary(out, rows);
    std::fputc('\n', out);
    print_columns(out, "direction", "shape", "copies", "bytes", "time", "outcome");
    print_shapes(out, rows);
    std::fputc('\n', out);
    rows = merge_shapes(rows);
    sort_slowest_first(rows);
    for (const TallyRow &row : rows)
        print_row(out, row, "total");
}

// Appends, since processes on several machines may share a folder and an id.
bool append_to_report_file(const char *text) {
    char path[PATH_MAX + 16];
    std::snprintf(path, sizeof path, "%.*s.%d", PATH_MAX, settings().report_file, getpid());
    FILE *file = std::fopen(path, "ae");
    bool written = file != nullptr && std::fputs(text, file) != EOF;
    if (file != nullptr && std::fclose(file) != 0)
        written = false;
    if (!written)
        dprintf(STDERR_FILENO, "pitchcopy: cannot write %s: %s\n", path, std::strerror(errno));
    return written;
}

// A launcher's shells and helpers stay silent. The text goes out in one piece, so that the reports
// of several processes do not mix.
[[gnu::destructor]] void report_at_exit() {
    const bool is_command = settings().command_pid == static_cast<uint32_t>(getpid());
    if (!settings().report || (!has_used_cuda() && !is_command))
        return;
    char *text = nullptr;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (out == nullptr)
        return;
    print_report(out);
    if (std::fclose(out) == 0 &&
        (settings().report_file[0] == '\0' || !append_to_report_file(text)))
        dprintf(STDERR_FILENO, "%s", text);
    std::free(text);
}

} // namespace
} // namespace pitchcopy::preload
