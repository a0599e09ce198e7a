#include "verdict.hpp"

#include "input.hpp"

#include <cstring>

namespace fuzz {
namespace {

constexpr int filler = 0x5a;

} // namespace

Outcome::Outcome() {
    std::memset(&error_, filler, sizeof error_);
}

bool Outcome::judge(pc_status status, const Verdict &verdict) const {
    if (status == PC_OK) {
        const Outcome untouched;
        REQUIRE(std::memcmp(&error_, &untouched.error_, sizeof error_) == 0);
    } else {
        REQUIRE(error_.status == status);
        REQUIRE(error_.message[0] != 0);
        REQUIRE(std::memchr(error_.message, 0, sizeof error_.message) != nullptr);
    }
    if (!verdict.allows(status)) {
        std::fprintf(stderr, "status %d (%s), but the model allows only", status,
                     status == PC_OK ? "success" : error_.message);
        for (pc_status other = PC_OK; other <= PC_ERR_INTERNAL; ++other)
            if (verdict.allows(other))
                std::fprintf(stderr, " %d", other);
        std::fputc('\n', stderr);
        std::abort();
    }
    return status == PC_OK;
}

} // namespace fuzz
