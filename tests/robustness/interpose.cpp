#include "interpose.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <string_view>

namespace {

struct Requests {
    std::atomic<uint64_t> made, first, last;

    bool grant() {
        const uint64_t number = ++made;
        return first == 0 || number < first || number > last;
    }
};

constinit Requests requests[2];
constinit std::atomic<int64_t> held;
constinit uintptr_t code_begin = 0, code_end = 0;

int note_library(dl_phdr_info *object, size_t, void *) {
    if (std::string_view(object->dlpi_name).find("/libpitchcopy.so") == std::string_view::npos)
        return 0;
    for (int index = 0; index < object->dlpi_phnum; ++index) {
        const ElfW(Phdr) &segment = object->dlpi_phdr[index];
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
            code_begin = object->dlpi_addr + segment.p_vaddr;
            code_end = code_begin + segment.p_memsz;
        }
    }
    return 1;
}

[[gnu::constructor]] void find_library() {
    dl_iterate_phdr(note_library, nullptr);
}

bool in_library(const void *caller) {
    return reinterpret_cast<uintptr_t>(caller) - code_begin < code_end - code_begin;
}

// Before each block, a byte says whether it is the library's.
constexpr size_t header = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

void *allocate(size_t size, const void *caller) noexcept {
    const bool counted = in_library(caller);
    if (counted && !requests[ALLOCATION].grant())
        return nullptr;
    auto *block = static_cast<unsigned char *>(std::malloc(header + size));
    if (block == nullptr)
        return nullptr;
    *block = counted ? 1 : 0;
    held += *block;
    return block + header;
}

void *allocate_or_throw(size_t size, const void *caller) {
    if (void *memory = allocate(size, caller))
        return memory;
    throw std::bad_alloc();
}

[[gnu::noinline]] void release(void *memory) noexcept {
    if (memory == nullptr)
        return;
    unsigned char *block = static_cast<unsigned char *>(memory) - header;
    held -= *block;
    std::free(block);
}

} // namespace

void refuse_requests(request kind, uint64_t first, uint64_t last) {
    requests[kind].last = last;
    requests[kind].first = first;
}

uint64_t requests_made(request kind) {
    return requests[kind].made;
}

int64_t allocations_held(void) {
    return held;
}

void *operator new(size_t size) {
    return allocate_or_throw(size, __builtin_return_address(0));
}
void *operator new[](size_t size) {
    return allocate_or_throw(size, __builtin_return_address(0));
}
void *operator new(size_t size, const std::nothrow_t &) noexcept {
    return allocate(size, __builtin_return_address(0));
}
void *operator new[](size_t size, const std::nothrow_t &) noexcept {
    return allocate(size, __builtin_return_address(0));
}
void operator delete(void *memory) noexcept {
    release(memory);
}
void operator delete[](void *memory) noexcept {
    release(memory);
}
void operator delete(void *memory, size_t) noexcept {
    release(memory);
}
void operator delete[](void *memory, size_t) noexcept {
    release(memory);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) noexcept {
    if (in_library(__builtin_return_address(0)) && !requests[THREAD_START].grant())
        return EAGAIN;
    // A sanitizer that is linked into the program must still see the thread start.
    void *next = dlsym(RTLD_DEFAULT, "__interceptor_pthread_create");
    if (next == nullptr)
        next = dlsym(RTLD_NEXT, "pthread_create");
    return reinterpret_cast<decltype(&pthread_create)>(next)(thread, attributes, body, argument);
}
