// The wrappers, and the symbols that the preload exports, all made from one list.
#include "preload/contexts.hpp"
#include "preload/copies.hpp"
#include "preload/functions.hpp"
#include "preload/lookup.hpp"
#include "preload/reentry.hpp"

#include <iterator>

// cuda.h maps this name to cuGetProcAddress_v2, and both are wrapped.
#undef cuGetProcAddress

namespace pitchcopy::preload {
namespace {

// `Status` is the last parameter of cuGetProcAddress_v2, or nothing.
template <class... Status>
CUresult get_proc_address(bool /*per_thread*/,
                          CUresult (*next)(const char *, void **, int, cuuint64_t, Status...),
                          const char *name, void **address, int version, cuuint64_t flags,
                          Status... status) {
    const ReentryGuard guard;
    const CUresult result = next(name, address, version, flags, status...);
    if (result != CUDA_SUCCESS || guard.is_nested() || name == nullptr || address == nullptr ||
        *address == nullptr)
        return result;
    const auto resolve = [](void *function, const char *base, int at, uint64_t form) -> void * {
        void *found = nullptr;
        const auto ask = reinterpret_cast<decltype(next)>(function);
        return ask(base, &found, at, form, Status{}...) == CUDA_SUCCESS ? found : nullptr;
    };
    *address =
        wrap_proc_address({resolve, reinterpret_cast<void *>(next)}, name, version, *address);
    return result;
}

// X(symbol, version, per_thread, handler, (parameters), (arguments)). The handler is called with
// `per_thread`, the wrapper's successor and the arguments. The per-thread forms came with CUDA 7.0.
// clang-format off
#define PC_BOTH_STREAMS(X, symbol, version, suffix, handler, parameters, arguments)                \
    X(symbol, version, false, handler, parameters, arguments)                                      \
    X(symbol##suffix, 7000, true, handler, parameters, arguments)

#define PC_FLAT_COPY(X, blocking, async, version, Dst, Src, dst_type, src_type)                    \
    PC_BOTH_STREAMS(X, blocking, version, _ptds,                                                   \
                    (flat_copy<CU_MEMORYTYPE_##dst_type, CU_MEMORYTYPE_##src_type>),               \
                    (Dst dst, Src src, size_t bytes), (dst, src, bytes))                           \
    PC_BOTH_STREAMS(X, async, version, _ptsz,                                                      \
                    (flat_copy<CU_MEMORYTYPE_##dst_type, CU_MEMORYTYPE_##src_type>),               \
                    (Dst dst, Src src, size_t bytes, CUstream stream), (dst, src, bytes, stream))

#define PC_WRAPPED_FUNCTIONS(X)                                                                    \
    PC_FLAT_COPY(X, cuMemcpy, cuMemcpyAsync, 4000, CUdeviceptr, CUdeviceptr, UNIFIED, UNIFIED)     \
    PC_FLAT_COPY(X, cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, 3020, CUdeviceptr, const void *,        \
                 DEVICE, HOST)                                                                     \
    PC_FLAT_COPY(X, cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, 3020, void *, CUdeviceptr, HOST, DEVICE)\
    PC_FLAT_COPY(X, cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, 3020, CUdeviceptr, CUdeviceptr,         \
                 DEVICE, DEVICE)                                                                   \
    PC_BOTH_STREAMS(X, cuMemcpy2D_v2, 3020, _ptds, pitched_copy,                                   \
                    (const CUDA_MEMCPY2D *copy), (copy))                                           \
    PC_BOTH_STREAMS(X, cuMemcpy2DUnaligned_v2, 3020, _ptds, pitched_copy,                          \
                    (const CUDA_MEMCPY2D *copy), (copy))                                           \
    PC_BOTH_STREAMS(X, cuMemcpy2DAsync_v2, 3020, _ptsz, pitched_copy,                              \
                    (const CUDA_MEMCPY2D *copy, CUstream stream), (copy, stream))                  \
    PC_BOTH_STREAMS(X, cuMemcpy3D_v2, 3020, _ptds, pitched_copy,                                   \
                    (const CUDA_MEMCPY3D *copy), (copy))                                           \
    PC_BOTH_STREAMS(X, cuMemcpy3DAsync_v2, 3020, _ptsz, pitched_copy,                              \
                    (const CUDA_MEMCPY3D *copy, CUstream stream), (copy, stream))                  \
    X(cuDevicePrimaryCtxRetain, 7000, false, retain_primary_context,                               \
      (CUcontext *context, CUdevice device), (context, device))                                    \
    X(cuCtxCreate_v2, 3020, false, create_context,                                                 \
      (CUcontext *context, unsigned flags, CUdevice device), (context, flags, device))             \
    X(cuCtxCreate_v3, 11040, false, create_context,                                                \
      (CUcontext *context, void *affinities, int count, unsigned flags, CUdevice device),          \
      (context, affinities, count, flags, device))                                                 \
    X(cuCtxCreate_v4, 12050, false, create_context,                                                \
      (CUcontext *context, void *params, unsigned flags, CUdevice device),                         \
      (context, params, flags, device))                                                            \
    X(cuGetProcAddress, 11030, false, get_proc_address,                                            \
      (const char *name, void **address, int version, cuuint64_t flags),                           \
      (name, address, version, flags))                                                             \
    X(cuGetProcAddress_v2, 12000, false, get_proc_address,                                         \
      (const char *name, void **address, int version, cuuint64_t flags, void *status),             \
      (name, address, version, flags, status))
// clang-format on

enum FunctionIndex {
#define PC_INDEX(symbol, ...) index_of_##symbol,
    PC_WRAPPED_FUNCTIONS(PC_INDEX)
#undef PC_INDEX
        function_count
};

struct FunctionTable {
    static WrappedFunction entries[function_count];
};

// The other two ways set the successor before they hand their wrapper out.
template <Way way>
void *successor_of(FunctionIndex index) {
    WrappedFunction &function = FunctionTable::entries[index];
    void *successor = function.successor(way).load(std::memory_order_acquire);
    return way == Way::linked && successor == nullptr ? find_linked_successor(function) : successor;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter lists.
#define PC_UNPACK(...) __VA_ARGS__
#define PC_WRAPPER(symbol, version, per_thread, handler, parameters, arguments)                    \
    template <Way way>                                                                             \
    CUresult wrap_##symbol parameters {                                                            \
        const auto next =                                                                          \
            reinterpret_cast<CUresult(*) parameters>(successor_of<way>(index_of_##symbol));        \
        if (way == Way::linked && next == nullptr)                                                 \
            return CUDA_ERROR_NOT_INITIALIZED;                                                     \
        return handler(per_thread, next, PC_UNPACK arguments);                                     \
    }
PC_WRAPPED_FUNCTIONS(PC_WRAPPER)
#undef PC_WRAPPER

} // namespace

// The assembler names keep these apart from cuda.h's declarations, which vary with the Toolkit.
#define PC_EXPORT(symbol, version, per_thread, handler, parameters, arguments)                     \
    [[gnu::visibility("default")]] CUresult export_##symbol parameters __asm__(#symbol);           \
    CUresult export_##symbol parameters {                                                          \
        return wrap_##symbol<Way::linked> arguments;                                               \
    }
PC_WRAPPED_FUNCTIONS(PC_EXPORT)
#undef PC_EXPORT
// NOLINTEND(bugprone-macro-parentheses)

constinit WrappedFunction FunctionTable::entries[] = {
#define PC_ENTRY(symbol, version, per_thread, ...)                                                 \
    {#symbol, version, per_thread, [](Way way) {                                                   \
         return reinterpret_cast<void *>(way == Way::linked  ? export_##symbol                     \
                                         : way == Way::dlsym ? wrap_##symbol<Way::dlsym>           \
                                                             : wrap_##symbol<Way::proc_address>);  \
     }},
    PC_WRAPPED_FUNCTIONS(PC_ENTRY)
#undef PC_ENTRY
};

WrappedFunctions wrapped_functions() {
    return {std::begin(FunctionTable::entries), std::end(FunctionTable::entries)};
}

} // namespace pitchcopy::preload
