// Swaps a sequence's scattered pages of an attention cache out to the host, then into other slots.
#include <pitchcopy.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace pc = pitchcopy;

namespace {

constexpr std::size_t layers = 8, slots = 256, page_values = 2048, pages = 48;
using Value = uint32_t;

bool swap_out_and_in() {
    std::vector<Value> before(layers * slots * page_values), after(before.size());
    std::iota(before.begin(), before.end(), Value{0});
    pc::DeviceBuffer<Value, 3> cache({layers, slots, page_values});
    pc::copy(cache, pc::view(before, {layers, slots, page_values}));

    std::vector<std::size_t> shuffled(slots), in_order(pages);
    std::iota(shuffled.begin(), shuffled.end(), 0);
    std::iota(in_order.begin(), in_order.end(), 0);
    std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(1));
    const std::vector<std::size_t> old_slots(shuffled.begin(), shuffled.begin() + pages);
    const std::vector<std::size_t> new_slots(shuffled.end() - pages, shuffled.end());

    // With the slot as the first axis, one index moves a page of every layer.
    const auto by_slot = cache.view().transposed(0, 1);
    pc::PinnedBuffer<Value, 3> swapped({pages, layers, page_values});
    pc::Plan out, in;
    out.add_indexed(swapped, by_slot, in_order, old_slots);
    in.add_indexed(by_slot, swapped, new_slots, in_order);

    const pc::Stream stream;
    std::printf("out: %sin: %s", out.explain(stream).c_str(), in.explain(stream).c_str());
    out.run(stream);
    in.run(stream);
    pc::copy(pc::view(after, {layers, slots, page_values}), cache, stream);
    stream.synchronize();

    for (std::size_t layer = 0; layer < layers; ++layer) {
        const auto page_at = [&](std::size_t slot) {
            return &before[(layer * slots + slot) * page_values];
        };
        for (std::size_t page = 0; page < pages; ++page)
            std::copy_n(page_at(old_slots[page]), page_values, page_at(new_slots[page]));
    }
    return after == before;
}

} // namespace

int main() try {
    const bool right = swap_out_and_in();
    std::printf("%zu pages of %zu layers moved: the cache is %s\n", pages, layers,
                right ? "as it should be" : "WRONG");
    return right ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "cache_pages: %s\n", error.what());
    return 1;
}
