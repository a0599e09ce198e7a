// The peer of pitchcopy's indexed copies: what a server would write for itself, with no checks.
// batch_peers.py compiles it at run time.

constexpr unsigned threads = 1024, loads_in_flight = 4;

// Block src_indices[i] of each of `srcs` goes to block dst_indices[i] of its buffer in `dsts`.
// Sizes and strides count 16-byte words, of which there are fewer than 2^31 in all.
extern "C" __global__ void __launch_bounds__(threads)
    move_blocks(uint4 *const *dsts, const uint4 *const *srcs, const long long *dst_indices,
                const long long *src_indices, unsigned buffers, unsigned count,
                unsigned block_words, unsigned dst_stride, unsigned src_stride) {
    const unsigned words = buffers * count * block_words;
    constexpr unsigned tile = threads * loads_in_flight;
    for (unsigned first = blockIdx.x * tile + threadIdx.x; first < words;
         first += gridDim.x * tile) {
        uint4 values[loads_in_flight];
        uint4 *targets[loads_in_flight];
#pragma unroll
        for (unsigned k = 0; k < loads_in_flight; ++k) {
            const unsigned word = first + k * threads;
            targets[k] = nullptr;
            if (word < words) {
                const unsigned block = word / block_words, within = word % block_words;
                const unsigned buffer = block / count, i = block % count;
                values[k] = srcs[buffer][src_indices[i] * src_stride + within];
                targets[k] = dsts[buffer] + dst_indices[i] * dst_stride + within;
            }
        }
#pragma unroll
        for (unsigned k = 0; k < loads_in_flight; ++k) {
            if (targets[k] != nullptr)
                *targets[k] = values[k];
        }
    }
}
