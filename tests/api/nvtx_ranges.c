/* Each copy is one NVTX range, named for its route. This program stands in for the profiler: NVTX
 * loads the library that NVTX_INJECTION64_PATH names, which is this file built once more. */
#include <nvtx3/nvToolsExt.h>

#include <stdio.h>

typedef struct ranges {
    int opened, closed;
    char last[64];
} ranges;

#ifdef AS_PROFILER

ranges seen_ranges;

static int push(const char *name) {
    snprintf(seen_ranges.last, sizeof seen_ranges.last, "%s", name);
    return seen_ranges.opened++;
}

static int pop(void) {
    return seen_ranges.closed++;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table = NULL;
    unsigned size = 0;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}

#else

#include "support/support.h"

#include <dlfcn.h>

static void expect_range(shape s, direction d, const char *name) {
    void *profiler = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_NOW);
    EXPECT(profiler);
    const ranges *seen = dlsym(profiler, "seen_ranges");
    const int before = seen->opened;
    check_copy(s, d.from, d.to, NULL);
    EXPECT(seen->opened == before + 1 && seen->closed == seen->opened);
    assert_string_equal(seen->last, name);
}

TEST(each_route_has_its_name) {
    const shape wide = shape_2d(16384, 64, 32768, 16384);
    expect_range(wide, (direction){DEVICE, DEVICE}, "pitchcopy: kernel");
    expect_range(wide, (direction){PINNED, DEVICE}, "pitchcopy: engine");
    expect_range(wide, (direction){PAGEABLE, DEVICE}, "pitchcopy: staged");
    expect_range(wide, (direction){PINNED, PAGEABLE}, "pitchcopy: host");
    expect_range(wide, (direction){PAGEABLE, PAGEABLE}, "pitchcopy: host");
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_route_has_its_name)};
    return RUN_TESTS(tests);
}

#endif
