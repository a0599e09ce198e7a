// Streams that wait for a word of memory, or write one.
#include "calls/api.hpp"
#include "memory/region.hpp"
#include "streams/stream.hpp"

namespace mock {
namespace {

template <class Word>
struct WordAccess : Work {
    Region region;
    Word value = 0;
    Use use = Use::read;
    unsigned test = 0;

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_BATCH_MEM_OP; }

    bool run() const override {
        uint64_t length = sizeof(Word);
        auto *word = reinterpret_cast<Word *>(Cursor(region).at(region.first, length));
        if (use == Use::write) {
            __atomic_store_n(word, value, __ATOMIC_RELEASE);
            return true;
        }
        const Word seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
        switch (test) {
        case CU_STREAM_WAIT_VALUE_GEQ:
            return static_cast<std::make_signed_t<Word>>(seen - value) >= 0;
        case CU_STREAM_WAIT_VALUE_EQ:
            return seen == value;
        case CU_STREAM_WAIT_VALUE_AND:
            return (seen & value) != 0;
        default:
            return ~(seen | value) != 0;
        }
    }
};

template <class Word>
void access_word(Use use, CUstream handle, CUdeviceptr address, Word value, unsigned flags) {
    const auto stream = stream_for_work(handle);
    allow_flags(flags, use == Use::read ? unsigned{CU_STREAM_WAIT_VALUE_NOR}
                                        : unsigned{CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER});
    if (address % sizeof(Word) != 0)
        invalid("address %#llx is not a multiple of %zu", address, sizeof(Word));
    const auto work = std::make_shared<WordAccess<Word>>();
    work->region = checked_region({"word", CU_MEMORYTYPE_DEVICE, address, nullptr, 0, 0, 0, 0, 0},
                                  {sizeof(Word), 1, 1}, use, *stream->context);
    work->value = value;
    work->use = use;
    work->test = flags;
    submit(stream, work);
}

} // namespace

void api::cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                              unsigned flags) {
    access_word(Use::read, stream, address, value, flags);
}

void api::cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                 unsigned flags) {
    access_word(Use::read, stream, address, value, flags);
}

void api::cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                              unsigned flags) {
    access_word(Use::read, stream, address, value, flags);
}

void api::cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr address, cuuint64_t value,
                                 unsigned flags) {
    access_word(Use::read, stream, address, value, flags);
}

void api::cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                               unsigned flags) {
    access_word(Use::write, stream, address, value, flags);
}

void api::cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                  unsigned flags) {
    access_word(Use::write, stream, address, value, flags);
}

void api::cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                               unsigned flags) {
    access_word(Use::write, stream, address, value, flags);
}

void api::cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr address, cuuint64_t value,
                                  unsigned flags) {
    access_word(Use::write, stream, address, value, flags);
}

} // namespace mock
