// How many results a run verified, and which failed.
#pragma once

#include "harness/text.hpp"

#include <cstdio>

namespace pitchcopy::bench {

class Tally {
public:
    size_t verified = 0, skipped = 0;

    // Says so at once, and again at the end for the first few.
    void fail(const std::string &what) {
        constexpr size_t most_repeated = 10;
        const std::string line = "FAILED  " + what + "\n";
        std::fputs(line.c_str(), stderr);
        if (failed_++ < most_repeated)
            lines_ += line;
    }
    void stop(const std::string &why) { lines_ += "STOPPED " + why + "\n"; }

    bool passed() const { return lines_.empty(); }
    std::string text() const {
        return lines_ + formatted("%zu results verified, %zu failed", verified, failed_) +
               (skipped ? formatted(", %zu skipped\n", skipped) : "\n");
    }

private:
    size_t failed_ = 0;
    std::string lines_;
};

} // namespace pitchcopy::bench
