#include "calls/faults.hpp"

#include "calls/lock.hpp"
#include "calls/refusal.hpp"

#include <utility>
#include <vector>

namespace mock {
namespace {

struct Fault {
    Function function;
    uint64_t n;
    CUresult code;
    uint64_t seen = 0;
};

constexpr size_t counters = index_of(Function::any) + 1;
uint64_t calls[counters];
uint64_t injected;

std::vector<Fault> &faults() {
    return immortal<std::vector<Fault>>();
}

} // namespace

void count_call(Function function) {
    ++calls[index_of(function)];
    ++calls[index_of(Function::any)];
    const Fault *due = nullptr;
    for (Fault &fault : faults())
        if (fault.function == function || fault.function == Function::any)
            if (++fault.seen == fault.n || fault.n == 0)
                due = &fault;
    if (!due)
        return;
    ++injected;
    refuse(due->code, "a fault was injected at call %lu of %s", due->seen,
           functions[index_of(due->function)].name);
}

uint64_t calls_of(Function function) {
    return calls[index_of(function)];
}

void reset_calls() {
    for (uint64_t &count : calls)
        count = 0;
}

void add_fault(Function function, uint64_t n, int code) {
    if (code <= CUDA_SUCCESS || code > CUDA_ERROR_UNKNOWN)
        invalid("a fault's code must be from 1 to %d, not %d", CUDA_ERROR_UNKNOWN, code);
    faults().push_back({function, n, static_cast<CUresult>(code)});
}

uint64_t clear_faults() {
    faults().clear();
    return std::exchange(injected, 0);
}

} // namespace mock
