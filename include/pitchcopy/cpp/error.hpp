// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_ERROR_HPP
#define PITCHCOPY_CPP_ERROR_HPP

#include <pitchcopy.h>

#include <stdexcept>
#include <string>

namespace pitchcopy {
inline namespace v1 {

// Every refusal and failure. The accessors are the fields of pc_error.
class Error : public std::runtime_error {
public:
    explicit Error(const pc_error &error)
        : std::runtime_error(error.message), status_(error.status), driver_code_(error.driver_code),
          index_(error.index), other_index_(error.other_index) {}
    Error(pc_status status, const std::string &message, int32_t driver_code = 0)
        : std::runtime_error(message), status_(status), driver_code_(driver_code) {}
    // The cause, as met in one item of several.
    Error(const Error &cause, const char *item, uint64_t index)
        : std::runtime_error(item + (' ' + std::to_string(index)) + ": " + cause.what()),
          status_(cause.status_), driver_code_(cause.driver_code_), index_(index) {}

    pc_status status() const noexcept { return status_; }
    int32_t driver_code() const noexcept { return driver_code_; }
    uint64_t index() const noexcept { return index_; }
    uint64_t other_index() const noexcept { return other_index_; }

private:
    pc_status status_;
    int32_t driver_code_;
    uint64_t index_ = PC_NO_INDEX, other_index_ = PC_NO_INDEX;
};

namespace detail {

// Calls a C function whose last parameter is the error.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    pc_error error;
    if (function(arguments..., &error) != PC_OK)
        throw Error(error);
}

} // namespace detail
} // namespace v1
} // namespace pitchcopy

#endif
