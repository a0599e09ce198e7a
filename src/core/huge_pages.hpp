// Memory for arrays that grow with the count of copies. The C library takes a large block fresh
// from the kernel each time, and faulting it in by small pages takes longer than the work done in
// it, so these ask for huge ones. The caller owns what they return; any thread may call them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <sys/mman.h>

namespace pitchcopy {

// Does nothing for a small block, or where the kernel has no huge pages to give.
inline void prefer_huge_pages(void *block, size_t bytes) noexcept {
    constexpr uintptr_t huge_page = uintptr_t{2} << 20;
    const uintptr_t begin = (reinterpret_cast<uintptr_t>(block) + huge_page - 1) & -huge_page;
    const uintptr_t end = (reinterpret_cast<uintptr_t>(block) + bytes) & -huge_page;
    if (end > begin + huge_page)
        madvise(reinterpret_cast<void *>(begin), end - begin, MADV_HUGEPAGE);
}

// Uninitialised room for `count` items.
template <class Item>
std::unique_ptr<Item[]> make_scratch(size_t count) {
    auto items = std::make_unique_for_overwrite<Item[]>(count);
    prefer_huge_pages(items.get(), count * sizeof(Item));
    return items;
}

template <class Item>
struct HugePageAllocator {
    using value_type = Item;

    HugePageAllocator() = default;
    template <class Other>
    explicit HugePageAllocator(const HugePageAllocator<Other> &) noexcept {}

    Item *allocate(size_t count) {
        Item *items = std::allocator<Item>().allocate(count);
        prefer_huge_pages(items, count * sizeof(Item));
        return items;
    }
    void deallocate(Item *items, size_t count) noexcept {
        std::allocator<Item>().deallocate(items, count);
    }
    bool operator==(const HugePageAllocator &) const = default;
};

template <class Item>
using LargeVector = std::vector<Item, HugePageAllocator<Item>>;

} // namespace pitchcopy
