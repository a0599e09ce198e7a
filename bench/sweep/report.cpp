#include "sweep/report.hpp"

#include "harness/target.hpp"
#include "harness/text.hpp"

namespace pitchcopy::bench {
namespace {

constexpr size_t worst_shown = 10;
constexpr double near_best = 1.10;

std::string label(const SweepRow &row) {
    return formatted("%s %s%s", row.workload->name.c_str(), row.direction.name,
                     row.cold ? " cold" : "");
}

// A figure for each row that a target bears on, with room to say all about the worst.
struct Ranking {
    std::vector<Figure> figures;

    void add(const SweepRow &row, std::optional<double> value) {
        figures.push_back({describe(row), value});
    }

    std::string worst(const char *title, Bound bound, double from) const {
        std::string text;
        const std::vector<Figure> sorted = worst_first({"", bound, from, figures});
        for (size_t i = 0; i < std::min(sorted.size(), worst_shown); ++i) {
            const double value = sorted[i].value.value_or(from);
            if (bound == Bound::at_most ? value > from : value < from)
                text += formatted("%6.2f %s\n", value, sorted[i].label.c_str());
        }
        return text.empty() ? text : formatted("\nWorst, %s:\n", title) + text;
    }
};

struct Findings {
    std::string verdicts, worst;
};

void judge_against_driver(const std::vector<SweepRow> &rows, bool paced, Findings &findings) {
    Ranking ranking;
    size_t untimed = 0;
    for (const Direction &direction : all_directions) {
        Target target = never_slower_than_driver(direction, paced);
        for (const SweepRow &row : rows) {
            if (row.direction != direction || row.workload->shapes.empty())
                continue;
            if (!row.race.time("driver")) {
                ++untimed;
                continue;
            }
            const auto value =
                against_driver(direction, paced, row.race.time("chosen"), row.race.time("driver"));
            target.figures.push_back({row.workload->name + (row.cold ? " cold" : ""), value});
            ranking.add(row, value);
        }
        findings.verdicts += verdict(target);
    }
    if (untimed)
        findings.verdicts += formatted(
            "        (left out: %zu where the driver was too slow to time, or failed)\n", untimed);
    findings.worst += ranking.worst("(time - allowance) / driver", Bound::at_most, 1);
}

void judge_choice(const std::vector<SweepRow> &rows, Findings &findings) {
    Ranking ranking;
    double near = 0;
    for (const SweepRow &row : rows) {
        const auto value = ratio(row.race.time("chosen"), row.race.time(row.race.best()));
        ranking.add(row, value);
        near += value && *value <= near_best;
    }
    if (!rows.empty())
        findings.verdicts += verdict({"% of cases where the chosen route is within 10% of the best",
                                      Bound::at_least,
                                      95,
                                      {{"", 100 * near / static_cast<double>(rows.size())}}});
    findings.worst += ranking.worst("chosen / best", Bound::at_most, 1);
}

std::optional<double> percent_of_limit(const SweepRow &row) {
    return ratio(100 * row.limit_us, row.race.time("chosen"));
}

// No target: on narrow rows the memory itself falls far short of the limit (sector_costs.py).
void rank_against_limit(const std::vector<SweepRow> &rows, Findings &findings) {
    Ranking ranking;
    for (const SweepRow &row : rows)
        if (row.cold && row.workload->bytes >= 16 * MiB)
            ranking.add(row, percent_of_limit(row));
    findings.worst += ranking.worst("% of the limit, cold and from 16 MiB", Bound::at_least, 100);
}

std::string means(const std::vector<SweepRow> &rows, Direction direction, bool cold) {
    std::vector<Figure> speedups, percents;
    for (const SweepRow &row : rows) {
        if (row.direction != direction || row.cold != cold || !row.race.time("chosen"))
            continue;
        percents.push_back({"", percent_of_limit(row)});
        if (row.race.time("driver"))
            speedups.push_back({"", ratio(row.race.time("driver"), row.race.time("chosen"))});
    }
    const auto percent = geometric_mean(percents), speedup = geometric_mean(speedups);
    if (!percent)
        return {};
    return formatted("%-12s %s %4zu shapes, geometric means: %3.0f%% of the limit", direction.name,
                     cold ? "cold" : "warm", percents.size(), *percent) +
           (speedup ? formatted(", %.2f x the driver\n", *speedup) : "\n");
}

} // namespace

std::vector<std::string> sweep_columns() {
    std::vector<std::string> columns = {
        "shape",      "direction", "cache",      "bytes",     "width",      "height",
        "depth",      "src_pitch", "src_height", "dst_pitch", "dst_height", "src_offset",
        "dst_offset", "chosen",    "best",       "limit_us",  "chosen_us",  "driver_us"};
    for (const char *way : way_names)
        columns.push_back(way + std::string("_us"));
    columns.insert(columns.end(), {"reason", "problem"});
    return columns;
}

std::vector<std::string> sweep_fields(const SweepRow &row) {
    const Workload &workload = *row.workload;
    std::vector<std::string> fields = {workload.name, row.direction.name,
                                       row.cold ? "cold" : "warm", std::to_string(workload.bytes)};
    const Shape shape = workload.shapes.empty() ? Shape{} : workload.shapes.front();
    for (const uint64_t value :
         {shape.width, shape.height, shape.depth, shape.src_pitch, shape.src_height,
          shape.dst_pitch, shape.dst_height, shape.src_offset, shape.dst_offset})
        fields.push_back(workload.shapes.empty() ? "" : std::to_string(value));

    const auto time = [&](const char *name) {
        const auto us = row.race.time(name);
        return us ? formatted("%.2f", *us) : "";
    };
    fields.insert(fields.end(), {row.race.chosen, row.race.best(), formatted("%.2f", row.limit_us),
                                 time("chosen"), time("driver")});
    for (const char *way : way_names)
        fields.push_back(time(way));
    fields.push_back(row.race.reason);
    fields.push_back(row.race.failures.empty() ? "" : row.race.failures.front());
    return fields;
}

std::string describe(const SweepRow &row) {
    std::string text = label(row);
    for (const Shape &s : row.workload->shapes) {
        const auto side = [&](uint64_t pitch, uint64_t height, uint64_t offset) {
            return std::to_string(pitch) + (s.depth > 1 ? formatted("x%lu", height) : "") +
                   (offset ? formatted("+%lu", offset) : "");
        };
        text += formatted(" %lux%lux%lu %s>%s", s.width, s.height, s.depth,
                          side(s.src_pitch, s.src_height, s.src_offset).c_str(),
                          side(s.dst_pitch, s.dst_height, s.dst_offset).c_str());
    }
    text += ":";
    for (const auto &[name, us] : row.race.times_us)
        if (name != "chosen")
            text += formatted(" %s%s %.1f", name == row.race.chosen ? "*" : "", name.c_str(), us);
    return text + formatted(" limit %.1f", row.limit_us);
}

std::string sweep_summary(const std::vector<SweepRow> &rows, bool paced) {
    Findings findings;
    judge_against_driver(rows, paced, findings);
    judge_choice(rows, findings);
    rank_against_limit(rows, findings);
    std::string text = findings.worst + "\n";
    for (const Direction &direction : all_directions)
        text += means(rows, direction, false) + means(rows, direction, true);
    return text + findings.verdicts;
}

} // namespace pitchcopy::bench
