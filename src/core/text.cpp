#include "core/text.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace pitchcopy {

Text::Text(std::span<char> buffer) noexcept : rest_(buffer) {
    if (!rest_.empty())
        rest_.front() = '\0';
}

void Text::add(const char *format, ...) noexcept {
    if (rest_.empty())
        return;
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(rest_.data(), rest_.size(), format, arguments);
    va_end(arguments);
    catch_up();
}

void Text::catch_up() noexcept {
    if (rest_.empty())
        return;
    rest_ = rest_.subspan(strnlen(rest_.data(), rest_.size() - 1));
    rest_.front() = '\0';
}

} // namespace pitchcopy
