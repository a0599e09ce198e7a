#include "core/overlap/frame.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>

namespace pitchcopy::overlap {
namespace {

constexpr size_t most_candidates = 24;

using Sample = std::array<Region, sample_size>;
using Pairs = std::bitset<sample_size * sample_size>;

struct Candidate {
    uint64_t modulus;
    Pairs parted;
};

std::vector<Candidate> candidates_from(const Search &search, const Sample &sample) {
    std::vector<Candidate> candidates;
    const auto offer = [&](uint64_t modulus) {
        if (modulus > 1 && candidates.size() < most_candidates &&
            std::none_of(candidates.begin(), candidates.end(),
                         [&](const Candidate &known) { return known.modulus == modulus; }))
            candidates.push_back({modulus, {}});
    };
    for (const Region &region : sample)
        for (const Term &axis : axes_of(search.shapes[region.shape]))
            offer(axis.step);
    const size_t strides = candidates.size();
    for (size_t later = 1; later < strides && candidates.size() < most_candidates; ++later)
        for (size_t earlier = 0; earlier < later; ++earlier)
            offer(std::gcd(candidates[earlier].modulus, candidates[later].modulus));
    return candidates;
}

Pairs parted_by(const Search &search, const Sample &sample, uint64_t modulus) {
    Projector project(search, modulus, 0);
    std::array<Interval, sample_size> projections;
    Pairs parted;
    for (size_t later = 0; later < sample_size; ++later) {
        projections[later] = project(sample[later]);
        for (size_t earlier = 0; earlier < later; ++earlier)
            parted[later * sample_size + earlier] =
                may_clash(sample[earlier], sample[later]) &&
                apart(projections[earlier], projections[later], modulus);
    }
    return parted;
}

} // namespace

Frame choose_frame(Search &search, std::span<const Box> a, std::span<const Box> b) {
    Sample sample;
    for (size_t turn = 0; turn < sample_size; ++turn)
        sample[turn] = probe(turn % 2 == 0 ? a : b, turn).region;
    std::vector<Candidate> candidates = candidates_from(search, sample);
    if (candidates.size() >= dimensions) {
        search.budget.spend(candidates.size() * Pairs().size() / 2);
        for (Candidate &candidate : candidates)
            candidate.parted = parted_by(search, sample, candidate.modulus);
    }

    Frame frame{unbounded, 1, 1, 1};
    Pairs parted;
    const auto merit = [&](const Candidate &candidate) {
        return std::pair((candidate.parted & ~parted).count(), candidate.parted.count());
    };
    for (size_t dimension = 1; dimension < dimensions && !candidates.empty(); ++dimension) {
        const auto best = std::max_element(candidates.begin(), candidates.end(),
                                           [&](const Candidate &one, const Candidate &other) {
                                               return merit(one) < merit(other);
                                           });
        frame[dimension] = best->modulus;
        parted |= best->parted;
        candidates.erase(best);
    }
    std::sort(frame.rbegin(), frame.rend());
    return frame;
}

void place(const Search &search, const Frame &frame, std::span<Box> boxes) {
    std::array projectors{Projector(search, frame[1], 0), Projector(search, frame[2], 0),
                          Projector(search, frame[3], 0)};
    for (Box &box : boxes)
        box.bounds = {range_of(search, box.region), projectors[0](box.region),
                      projectors[1](box.region), projectors[2](box.region)};
}

} // namespace pitchcopy::overlap
