// Appends printf-style text to a fixed buffer, cut to fit and always terminated. The caller owns
// the buffer, and one thread uses each Text.
#pragma once

#include <span>

namespace pitchcopy {

class Text {
public:
    // A buffer of no bytes is never written.
    explicit Text(std::span<char> buffer) noexcept;

    [[gnu::format(printf, 2, 3)]] void add(const char *format, ...) noexcept;

    // The unused bytes, the terminator's included, for another writer; `catch_up` must follow.
    std::span<char> rest() const noexcept { return rest_; }
    void catch_up() noexcept;

private:
    std::span<char> rest_;
};

} // namespace pitchcopy
