// Memory, streams and plans of the back end under test, each released at the end of its scope.
#pragma once

#include <memory>
#include <random>
#include <vector>

#include "suite.hpp"

namespace conformance {

using Bytes = std::vector<unsigned char>;
using Random = std::mt19937_64;

enum class Kind { pageable, pinned, device };
const char *name_of(Kind kind);

Bytes random_bytes(size_t size, Random &random);
void expect_equal(const Bytes &got, const Bytes &wanted, const std::string &what);

// Parameters that copy `size` adjacent bytes.
pc_memcpy2d_params flat(size_t size);

struct Freer {
    void operator()(void *pointer) const { pc_free(pointer, nullptr); }
};

// Starts out random. `model` is what it should hold, and is the caller's to keep up to date.
class Buffer {
public:
    Buffer(Target target, Kind kind, size_t size, Random &random);

    unsigned char *data();
    // Host memory is read with no call to the back end, which might wait for a late copy.
    void verify(const std::string &what);

    Bytes model;

private:
    Target target_;
    Kind kind_;
    Bytes pageable_;
    std::unique_ptr<void, Freer> allocated_;
};

class Stream {
public:
    explicit Stream(Target target);
    Stream(const Stream &) = delete;
    ~Stream() { pc_stream_destroy(handle_, target_.device, nullptr); }

    pc_options options(uint32_t flags) const { return target_.options(flags, handle_); }
    void synchronize() const { EXPECT_OK(pc_stream_synchronize, handle_, target_.device); }

private:
    Target target_;
    pc_stream handle_ = 0;
};

using Plan = std::unique_ptr<pc_plan, decltype(&pc_plan_destroy)>;
Plan new_plan();

} // namespace conformance
