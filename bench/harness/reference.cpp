#include "harness/reference.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>
#include <thread>

namespace pitchcopy::bench {
namespace {

constexpr uint64_t bytes_worth_a_thread = 2 * MiB;

// Calls body(begin, end) on parts of [0, count), none much shorter than `grain`.
void in_parallel(uint64_t count, uint64_t grain,
                 const std::function<void(uint64_t, uint64_t)> &body) {
    static const uint64_t most = std::clamp(std::thread::hardware_concurrency(), 1u, 16u);
    const uint64_t parts = std::clamp<uint64_t>(count / grain, 1, most);
    std::vector<std::jthread> threads;
    for (uint64_t part = 1; part < parts; ++part)
        threads.emplace_back(body, count * part / parts, count * (part + 1) / parts);
    body(0, count / parts);
}

// SplitMix64's output function.
uint64_t random_word(uint64_t index) {
    uint64_t word = (index + 1) * 0x9E3779B97F4A7C15u;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9u;
    word = (word ^ word >> 27) * 0x94D049BB133111EBu;
    return word ^ word >> 31;
}

} // namespace

void fill_random(std::byte *start, uint64_t bytes) {
    in_parallel(bytes / 8, bytes_worth_a_thread / 8, [&](uint64_t begin, uint64_t end) {
        for (uint64_t i = begin; i < end; ++i) {
            const uint64_t word = random_word(i);
            std::memcpy(start + 8 * i, &word, 8);
        }
    });
}

void fill_poison(std::byte *start, uint64_t bytes) {
    in_parallel(bytes, bytes_worth_a_thread, [&](uint64_t begin, uint64_t end) {
        std::memset(start + begin, poison_byte, end - begin);
    });
}

void plain_copy(std::byte *dst, const std::byte *src, const View &view) {
    constexpr uint64_t element_cost_bytes = 64;
    const uint64_t grain = 1 + bytes_worth_a_thread / (view.element_size + element_cost_bytes);
    const Axis inner = view.axes.front();
    in_parallel(view.elements(), grain, [&](uint64_t begin, uint64_t end) {
        while (begin < end) {
            std::byte *to = dst + view.dst_offset;
            const std::byte *from = src + view.src_offset;
            uint64_t rest = begin;
            for (const Axis &axis : view.axes) {
                const auto index = static_cast<int64_t>(rest % axis.extent);
                to += index * axis.dst_stride;
                from += index * axis.src_stride;
                rest /= axis.extent;
            }
            const uint64_t run = std::min(end - begin, inner.extent - begin % inner.extent);
            for (int64_t i = 0; i < static_cast<int64_t>(run); ++i)
                std::memcpy(to + i * inner.dst_stride, from + i * inner.src_stride,
                            view.element_size);
            begin += run;
        }
    });
}

std::optional<uint64_t> first_difference(const std::byte *a, const std::byte *b, uint64_t bytes) {
    std::mutex mutex;
    std::optional<uint64_t> first;
    in_parallel(bytes, bytes_worth_a_thread, [&](uint64_t begin, uint64_t end) {
        if (std::memcmp(a + begin, b + begin, end - begin) == 0)
            return;
        const auto at =
            static_cast<uint64_t>(std::mismatch(a + begin, a + end, b + begin).first - a);
        const std::lock_guard lock(mutex);
        first = std::min(first.value_or(at), at);
    });
    return first;
}

} // namespace pitchcopy::bench
