// What the HIP face shares. Devices, memory and the moving of bytes come from a private instance of
// the CUDA mock. Streams and graphs are the face's own, since that is where HIP differs.
#pragma once

#include <cuda.h>
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace hip_mock {

// Runs one HIP function: under the one lock, initialised, and setting the thread's last error. The
// body ends early by throwing a hipError_t.
hipError_t api(const char *name, const std::function<void()> &body);

inline void require(bool holds, hipError_t otherwise = hipErrorInvalidValue) {
    if (!holds)
        throw hipError_t(otherwise);
}

// The two drivers give the same number to each error that can arise here.
inline void check(CUresult result) {
    require(result == CUDA_SUCCESS, static_cast<hipError_t>(result));
}

int current_device();
// What the library was built to stand for, and what hipRuntimeGetVersion gives now. The second
// decides how the mock answers, whichever version's headers it was compiled with.
int release_version();
int runtime_version();
inline bool is_at_least(int major, int minor) {
    return runtime_version() >= major * 10'000'000 + minor * 100'000;
}
void use_context_of(int device);

// The handles of one kind that are valid.
template <typename Object>
class Handles {
public:
    static Object *add(Object object) {
        auto owner = std::make_shared<Object>(std::move(object));
        return all().emplace(owner.get(), owner).first->first;
    }
    static Object &get(Object *handle, hipError_t otherwise = hipErrorInvalidValue) {
        require(all().contains(handle), otherwise);
        return *handle;
    }
    static void remove(Object *handle) { require(all().erase(handle) == 1); }
    static std::map<Object *, std::shared_ptr<Object>> &all() {
        static auto *const objects = new std::map<Object *, std::shared_ptr<Object>>;
        return *objects;
    }
};

struct Allocation {
    uintptr_t begin;
    size_t size;
    int device;
    bool on_host, managed, registered;
    uint32_t id;
};
std::optional<Allocation> find_allocation(const void *pointer);

// What a hipArray_t points at. HIP 5 shows this struct in its headers, and HIP 6 hides it.
struct Array {
    void *data;
    hipChannelFormatDesc desc;
    unsigned type, width, height, depth;
    hipArray_Format format;
    unsigned channels;
};

inline Array &array_of(hipArray_t handle, hipError_t otherwise = hipErrorInvalidValue) {
    return Handles<Array>::get(reinterpret_cast<Array *>(handle), otherwise);
}

using Work = std::function<void()>;

// Queued work is done as late as HIP may do it: when something waits for it.
void enqueue(hipStream_t stream, Work work);
void finish_all_streams();
// Refuses if a capture forbids this thread to allocate, free or wait.
void require_no_capture();
// Adds the copy to the stream's capture, if it has one.
bool capture(hipStream_t stream, const hipMemcpy3DParms &copy);
size_t count_events();

struct CheckedCopy {
    Work work;
    bool all_pageable;
};
CheckedCopy check_copy(const hipMemcpy3DParms &copy);

hipGraph_t create_graph();
void append_copy(hipGraph_t graph, const hipMemcpy3DParms &copy);
size_t count_graphs_and_nodes();

} // namespace hip_mock
