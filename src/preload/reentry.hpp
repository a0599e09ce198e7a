// Keeps a thread that is inside the preload from entering it again, whatever it calls meanwhile.
#pragma once

namespace pitchcopy::preload {

// While one exists, this thread's lookups and copies go straight to the driver.
class ReentryGuard {
public:
    ReentryGuard() : was_inside_(inside_) { inside_ = true; }
    ~ReentryGuard() { inside_ = was_inside_; }
    ReentryGuard(const ReentryGuard &) = delete;
    ReentryGuard &operator=(const ReentryGuard &) = delete;

    static bool inside() { return inside_; }
    bool is_nested() const { return was_inside_; }

private:
    static inline constinit thread_local bool inside_ = false;
    bool was_inside_;
};

} // namespace pitchcopy::preload
