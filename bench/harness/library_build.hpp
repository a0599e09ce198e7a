// The library's functions that the benchmarks time, as a table, so that another build of the
// library can be timed beside the linked one. A table never changes, and any thread may use it.
#pragma once

#include <pitchcopy.h>

#include <string>

namespace pitchcopy::bench {

// Functions of release 1.0 alone, so that every release has them.
#define PC_BENCH_LIBRARY_FUNCTIONS(X)                                                              \
    X(pc_prepare)                                                                                  \
    X(pc_trim)                                                                                     \
    X(pc_memcpy2d)                                                                                 \
    X(pc_memcpy3d)                                                                                 \
    X(pc_memcpynd)                                                                                 \
    X(pc_plan_create)                                                                              \
    X(pc_plan_destroy)                                                                             \
    X(pc_plan_clear)                                                                               \
    X(pc_plan_addnd)                                                                               \
    X(pc_plan_add_indexed)                                                                         \
    X(pc_plan_run)                                                                                 \
    X(pc_plan_explain)                                                                             \
    X(pc_graph_add)

struct LibraryBuild {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PC_BENCH_MEMBER(name) decltype(&::name) name = &::name;
    PC_BENCH_LIBRARY_FUNCTIONS(PC_BENCH_MEMBER)
#undef PC_BENCH_MEMBER
};

inline constexpr LibraryBuild linked_build;

// The file stays loaded. Throws if it is no pitchcopy library, or is the linked one.
LibraryBuild load_build(const std::string &path);

} // namespace pitchcopy::bench
