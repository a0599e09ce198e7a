#include "harness/target.hpp"

#include "harness/text.hpp"

#include <cmath>

namespace pitchcopy::bench {
namespace {

constexpr size_t most_figures_shown = 5;

bool is_worse(Bound bound, double value, double other) {
    return bound == Bound::at_least ? value < other : value > other;
}

double slack_us(Direction direction, bool paced) {
    if (paced)
        return 5;
    return direction.has_pageable_side() ? 2 : 1;
}

} // namespace

std::vector<Figure> worst_first(const Target &target) {
    std::vector<Figure> figures = target.figures;
    std::erase_if(figures, [](const Figure &figure) { return !figure.value; });
    std::stable_sort(figures.begin(), figures.end(), [&](const Figure &a, const Figure &b) {
        return is_worse(target.bound, *a.value, *b.value);
    });
    return figures;
}

std::string verdict(const Target &target) {
    const std::vector<Figure> figures = worst_first(target);
    if (figures.empty())
        return {};
    const size_t absent = target.figures.size() - figures.size();
    const auto misses =
        static_cast<size_t>(std::count_if(figures.begin(), figures.end(), [&](const Figure &f) {
            return is_worse(target.bound, *f.value, target.limit);
        }));

    const char *word = misses ? "MISSED" : absent ? "partial" : "met";
    std::string line = formatted("%-7s %s %s %g:", word, target.text.c_str(),
                                 target.bound == Bound::at_least ? ">=" : "<=", target.limit);
    const size_t shown = figures.size() <= most_figures_shown
                             ? figures.size()
                             : std::clamp<size_t>(misses, 1, most_figures_shown);
    for (size_t i = 0; i < shown; ++i)
        line += formatted("%s %s%s%.4g", i ? "," : "", figures[i].label.c_str(),
                          figures[i].label.empty() ? "" : " ", *figures[i].value);
    if (shown < figures.size())
        line += formatted(" (worst of %zu; %zu miss)", figures.size(), misses);
    if (absent)
        line += formatted(" (%zu not measured)", absent);
    return line + "\n";
}

std::optional<double> geometric_mean(const std::vector<Figure> &figures) {
    if (figures.empty())
        return std::nullopt;
    double sum = 0;
    for (const Figure &figure : figures) {
        if (!figure.value)
            return std::nullopt;
        sum += std::log(*figure.value);
    }
    return std::exp(sum / static_cast<double>(figures.size()));
}

std::optional<double> ratio(std::optional<double> numerator, std::optional<double> denominator) {
    if (!numerator || !denominator)
        return std::nullopt;
    return *numerator / *denominator;
}

Target never_slower_than_driver(Direction direction, bool paced) {
    return {formatted("%s: (time - %g us) / %s", direction.name, slack_us(direction, paced),
                      paced ? "best driver call" : "driver"),
            Bound::at_most,
            paced || direction.has_pageable_side() ? 1.10 : 1.05,
            {}};
}

std::optional<double> against_driver(Direction direction, bool paced, std::optional<double> our_us,
                                     std::optional<double> driver_us) {
    return our_us ? ratio(*our_us - slack_us(direction, paced), driver_us) : std::nullopt;
}

} // namespace pitchcopy::bench
