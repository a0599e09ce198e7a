// Allocates the large temporary arrays of a search for overlap. The caller owns the result; any
// thread may call it.
#pragma once

#include <cstdint>
#include <memory>

#include <sys/mman.h>

namespace pitchcopy::overlap {

// Uninitialised room for `count` items. A large block comes fresh from the kernel each time, and
// faulting it in by small pages takes longer than sorting it, so it asks for huge ones.
template <class Item>
std::unique_ptr<Item[]> make_scratch(size_t count) {
    constexpr uintptr_t huge_page = uintptr_t{2} << 20;
    auto items = std::make_unique_for_overwrite<Item[]>(count);
    const uintptr_t begin = (reinterpret_cast<uintptr_t>(items.get()) + huge_page - 1) & -huge_page;
    const uintptr_t end = reinterpret_cast<uintptr_t>(items.get() + count) & -huge_page;
    if (end > begin + 4 * huge_page)
        madvise(reinterpret_cast<void *>(begin), end - begin, MADV_HUGEPAGE);
    return items;
}

} // namespace pitchcopy::overlap
