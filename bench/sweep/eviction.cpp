#include "sweep/eviction.hpp"

#include "harness/workload.hpp"

namespace pitchcopy::bench {
namespace {

constexpr unsigned block_threads = 256, thread_bytes = 32;

// PTX, so that the sweep builds without nvcc. The store never happens; it keeps the load alive.
constexpr const char *reader_ptx = R"ptx(
.version 7.0
.target sm_75
.address_size 64
.visible .entry read_sectors(.param .u64 zeros) {
    .reg .pred %nonzero;
    .reg .b32 %block, %thread, %index, %word;
    .reg .b64 %base, %at;
    ld.param.u64 %base, [zeros];
    cvta.to.global.u64 %base, %base;
    mov.u32 %block, %ctaid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %index, %block, 256, %thread;
    mad.wide.u32 %at, %index, 32, %base;
    ld.global.u32 %word, [%at];
    setp.ne.u32 %nonzero, %word, 0;
    @%nonzero st.global.u32 [%at], %index;
    ret;
}
)ptx";

} // namespace

Evictor::Evictor(const Gpu &gpu)
    : gpu_(gpu), bytes_(gpu.is_mock() ? 8 * KiB : 256 * MiB),
      zeros_(allocate(Memory::device, bytes_)) {
    driver().cuMemsetD8Async(device_pointer(zeros_.get()), 0, bytes_, gpu.stream());
    gpu.wait();
    if (!gpu.is_mock() && driver().cuModuleLoadData.attempt(&module_, reader_ptx) == CUDA_SUCCESS)
        driver().cuModuleGetFunction(&reader_, module_, "read_sectors");
}

Evictor::~Evictor() {
    if (module_)
        driver().cuModuleUnload.attempt(module_);
}

void Evictor::evict() const {
    std::byte *start = zeros_.get();
    if (reader_) {
        void *arguments[] = {&start};
        const auto blocks = static_cast<unsigned>(bytes_ / (block_threads * thread_bytes));
        driver().cuLaunchKernel(reader_, blocks, 1, 1, block_threads, 1, 1, 0, gpu_.stream(),
                                arguments, nullptr);
    } else {
        copy_flat(start, start + bytes_ / 2, bytes_ / 2, d2d, gpu_.stream());
    }
    gpu_.wait();
}

} // namespace pitchcopy::bench
