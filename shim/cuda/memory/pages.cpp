#include "memory/pages.hpp"

#include "calls/refusal.hpp"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace mock {
namespace {

constexpr int inaccessible = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr uint64_t largest_range = uint64_t{1} << 46;
constexpr uint64_t largest_on_heap = 64 * KiB;
constexpr std::align_val_t heap_alignment{512};

// Fresh memory is private mappings of one file of poison, end to end: reading costs nothing, and
// a page is copied when first written. The larger size fits 80 GiB in a tenth of Linux's 65,530
// mappings; the smaller spares a short-lived process the writing of a long file.
constexpr uint64_t large_tile = 16 * MiB, small_tile = 512 * KiB;

uint64_t page_size() {
    return static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

[[noreturn]] void refuse_host(const char *call, uint64_t bytes) {
    refuse(CUDA_ERROR_OUT_OF_MEMORY, "the host refused %s for %lu bytes: %s", call, bytes,
           std::strerror(errno));
}

int poison_file(uint64_t bytes) {
    static int file = -1;
    static uint64_t filled = 0;
    if (file < 0 && (file = memfd_create("pitchcopy-mock", MFD_CLOEXEC)) < 0)
        refuse_host("memfd_create", bytes);
    if (filled < bytes) {
        unsigned char block[16 * KiB];
        std::memset(block, PC_MOCK_POISON, sizeof block);
        while (filled < bytes) {
            const ssize_t written = pwrite(file, block, sizeof block, static_cast<off_t>(filled));
            if (written <= 0)
                refuse_host("pwrite", bytes);
            filled += written;
        }
    }
    return file;
}

} // namespace

AddressRange::AddressRange(uint64_t bytes, uint64_t alignment) : size_(bytes) {
    if (bytes > largest_range || alignment > largest_range)
        refuse(CUDA_ERROR_OUT_OF_MEMORY, "%lu bytes are more than there are addresses", bytes);
    mapped_ = round_up(bytes, page_size()) + alignment + page_size();
    mapping_ = mmap(nullptr, mapped_, PROT_NONE, inaccessible, -1, 0);
    if (mapping_ == MAP_FAILED)
        refuse_host("mmap", bytes);
    begin_ = round_up(reinterpret_cast<uint64_t>(mapping_), alignment);
}

AddressRange::~AddressRange() {
    munmap(mapping_, mapped_);
}

void AddressRange::open(uint64_t bytes) const {
    const uint64_t whole = round_up(bytes, page_size());
    const uint64_t tile = whole > 2 * large_tile ? large_tile : small_tile;
    for (uint64_t offset = 0; offset < whole; offset += tile) {
        const uint64_t length = std::min(tile, whole - offset);
        if (mmap(reinterpret_cast<void *>(begin_ + offset), length, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, poison_file(length), 0) == MAP_FAILED)
            refuse_host("mmap", bytes);
    }
}

void AddressRange::close() const {
    unmap_file(reinterpret_cast<uint64_t>(mapping_), mapped_);
}

void AddressRange::map_file(uint64_t address, uint64_t bytes, int file, int protection) const {
    if (mmap(reinterpret_cast<void *>(address), bytes, protection, MAP_SHARED | MAP_FIXED, file,
             0) == MAP_FAILED)
        refuse_host("mmap", bytes);
}

void AddressRange::unmap_file(uint64_t address, uint64_t bytes) const {
    if (mmap(reinterpret_cast<void *>(address), bytes, PROT_NONE, inaccessible | MAP_FIXED, -1,
             0) == MAP_FAILED)
        refuse_host("mmap", bytes);
}

Storage::Storage(pc_mock_resource resource, uint64_t bytes, int device)
    : tally(resource, bytes, device), size_(bytes) {
    if (bytes <= largest_on_heap) {
        bytes_ = static_cast<unsigned char *>(operator new(bytes, heap_alignment));
        std::memset(bytes_, PC_MOCK_POISON, bytes);
        return;
    }
    pages_ = std::make_unique<AddressRange>(bytes, 1);
    pages_->open(bytes);
    bytes_ = reinterpret_cast<unsigned char *>(pages_->begin());
}

Storage::Storage(int file, uint64_t bytes) : size_(bytes) {
    adopt(file);
}

Storage::~Storage() {
    if (!pages_)
        operator delete(bytes_, heap_alignment);
    if (file_ >= 0)
        ::close(file_);
}

void Storage::adopt(int file) {
    std::unique_ptr<AddressRange> shared;
    try {
        shared = std::make_unique<AddressRange>(size_, 1);
        shared->map_file(shared->begin(), size_, file, PROT_READ | PROT_WRITE);
    } catch (...) {
        ::close(file);
        throw;
    }
    if (!pages_)
        operator delete(bytes_, heap_alignment);
    pages_ = std::move(shared);
    bytes_ = reinterpret_cast<unsigned char *>(pages_->begin());
    file_ = file;
}

int Storage::share() {
    if (file_ >= 0)
        return file_;
    const int file = memfd_create("pitchcopy-mock-shared", MFD_CLOEXEC);
    if (file < 0)
        refuse_host("memfd_create", size_);
    for (uint64_t done = 0; done < size_;) {
        const ssize_t written = write(file, bytes_ + done, size_ - done);
        if (written <= 0) {
            ::close(file);
            refuse_host("write", size_);
        }
        done += written;
    }
    adopt(file);
    return file_;
}

} // namespace mock
