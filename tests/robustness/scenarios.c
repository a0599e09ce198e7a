#include "scenarios.h"

#include "interpose.h"
#include "steps.h"

#include <sys/mman.h>

typedef enum cast { NARROW, WIDE, FLIP, CHUNKS, NARROW_CHUNKS, THREADED, SPARSE, MIXED, MANY } cast;
typedef enum setting { AT_HOME, IN_ANOTHER_CONTEXT, WITH_NO_CONTEXT, ACROSS_DEVICES } setting;

typedef struct scenario {
    const char *name;
    bool (*script)(scene *s); /* false if it was cut short by a missing symbol */
    cast cast;
    direction direction;
    uint32_t flags;
    setting setting;
} scenario;

static void enlist(scene *s, shape form, direction d) {
    CUcontext of_dst = s->contexts[2] ? s->contexts[2] : s->contexts[0];
    s->trials[s->count++] = trial_between(form, s->contexts[0], d.from, of_dst, d.to);
}

static void enlist_cast(scene *s, cast c, direction d) {
    const shape alone[] = {
        [NARROW] = shape_2d(3, 500, 4, 5),
        [WIDE] = shape_3d(512, 3, 2, 1024, 640),
        [FLIP] = shape_flip(100, 3),
        [CHUNKS] = shape_2d(4096, 70, 4100, 4200),
        [NARROW_CHUNKS] = shape_flip(1024, 280),
        [THREADED] = shape_2d(4, 20000, 68, 68),
        [SPARSE] = shape_2d(1, 200000, 65, 65),
    };
    if (c < COUNT(alone))
        enlist(s, alone[c], d);
    for (size_t i = 0; c == MIXED && i < 6; i++)
        enlist(s, i % 2 ? shape_flip(20, 2) : shape_2d(7, 5, 8, 9), directions[i]);
    /* More than a kernel's argument holds, so that their table goes to the device. */
    for (size_t i = 0; c == MANY && i < 40; i++)
        enlist(s, shape_3d(3, 2, 2, 4 + i, 5), d);
}

static bool copy(scene *s) {
    if (!take(s, step_copy))
        return false;
    expect_scene_copied(s);
    return true;
}

static bool copy_twice(scene *s) {
    if (!copy(s))
        return false;
    return copy(s);
}

static bool run_a_plan(scene *s) {
    if (!make_plan(s) || !copy_twice(s) || !take(s, step_explain))
        return false;
    /* A failure to load the kernels must not outlast its cause. */
    if (kernels_expected() && current_fault()->kind != NO_SYMBOL)
        EXPECT_TEXT(plan_text(s->plan, &s->options), "kernel (");
    return true;
}

static bool launch(scene *s) {
    scene_launch(s);
    expect_scene_copied(s);
    return true;
}

static bool capture(scene *s) {
    return (s->count == 1 || make_plan(s)) && take(s, step_capture) && launch(s);
}

static scene *calling(scene *s, pc_status (*call)(scene *s)) {
    s->call = call;
    s->spare = buffer_new(DEVICE, s->trials[0].dst.size);
    memset(s->spare.expected, 0, s->spare.size);
    buffer_store(&s->spare);
    return s;
}

static bool copy_a_list(scene *s) {
    return copy(calling(s, call_list));
}

/* Scratch is allocated in stream order for a run, and comes from the library's pool for a graph. */
static bool copy_through_scratch(scene *s) {
    return copy(calling(s, call_overlapping_list)) && capture(s);
}

static bool copy_by_host_index(scene *s) {
    return copy(calling(s, call_with_host_index));
}

static bool copy_by_device_index(scene *s) {
    return copy(calling(s, call_with_device_index));
}

static bool add_a_node(scene *s) {
    return make_plan(s) && take(s, step_add_node) && launch(s);
}

/* The node is first given a like copy between other buffers. */
static bool set_a_node(scene *s, bool instantiated) {
    const trial *like = &s->trials[0];
    scene earlier = {.contexts = {s->contexts[0]}, .options = s->options};
    enlist(&earlier, like->shape, (direction){like->src.kind, like->dst.kind});
    earlier.options.stream = 0;
    bool done = make_plan(&earlier) && take(&earlier, step_add_node);
    s->graph = earlier.graph;
    s->node = earlier.node;
    earlier.graph = NULL;
    /* Where the kernels failed to load, the node is the engine's, and cannot become a kernel. */
    if (done && instantiated && !(fault_has_struck() && graph_count(s->graph).kernels == 0))
        s->exec = graph_instantiate(s->graph);
    done = done && make_plan(s) && take(s, step_set_node) && launch(s);
    scene_free(&earlier);
    return done;
}

static bool set_in_a_graph(scene *s) {
    return set_a_node(s, false);
}

static bool set_in_an_exec(scene *s) {
    return set_a_node(s, true);
}

static pc_status step_prepare(scene *s) {
    (void)s;
    return EXPOSED(pc_prepare(0, &last_error));
}

static bool trim(void) {
    return EXPOSED((pc_trim(), PC_OK)) == PC_OK;
}

static bool prepare_and_trim(scene *s) {
    return take(s, step_prepare) && copy(s) && trim() && copy(s);
}

static bool trim_a_table(scene *s) {
    if (!make_plan(s) || !copy(s))
        return false;
    pc_plan_destroy(s->plan);
    s->plan = NULL;
    return trim();
}

static CUarray array;

static pc_status step_to_array(scene *s) {
    shape half = s->trials[0].shape;
    shape_set_memory(&half, PC_MEMORY_AUTO, PC_MEMORY_ARRAY);
    return EXPOSED(shape_copy(array, s->trials[0].src.data, &half, &s->options));
}

static pc_status step_from_array(scene *s) {
    shape half = s->trials[0].shape;
    shape_set_memory(&half, PC_MEMORY_ARRAY, PC_MEMORY_AUTO);
    return EXPOSED(shape_copy(s->trials[0].dst.data, array, &half, &s->options));
}

static bool go_through_an_array(scene *s) {
    CU(cuArray3DCreate, &array,
       &(CUDA_ARRAY3D_DESCRIPTOR){512, 3, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1, 0});
    const bool done = take(s, step_to_array) && take(s, step_from_array);
    if (done)
        expect_scene_copied(s);
    CU(cuArrayDestroy, array);
    return done;
}

static void *memory;
static pc_memory memory_wanted;
static pc_stream own_stream;

static pc_status step_ask_about_devices(scene *s) {
    (void)s;
    int32_t count = -1;
    pc_device_info info = {.struct_size = sizeof info};
    pc_status status = EXPOSED(pc_device_count(&count, &last_error));
    EXPECT(count == (status == PC_OK ? 2 : 0));
    if (status == PC_OK && (status = EXPOSED(pc_device_get_info(1, &info, &last_error))) == PC_OK)
        EXPECT_TEXT(info.name, "mock");
    return status;
}

static pc_status step_alloc(scene *s) {
    (void)s;
    uint64_t pitch = 0;
    return EXPOSED(pc_alloc(&memory, &pitch, 100, 10, memory_wanted, 0, &last_error));
}

static pc_status step_free(scene *s) {
    (void)s;
    return EXPOSED(pc_free(memory, &last_error));
}

static pc_status step_use_a_stream(scene *s) {
    (void)s;
    pc_status status = own_stream ? PC_OK : EXPOSED(pc_stream_create(&own_stream, 1, &last_error));
    if (status == PC_OK)
        status = EXPOSED(pc_stream_synchronize(own_stream, 1, &last_error));
    return status == PC_OK ? EXPOSED(pc_stream_destroy(own_stream, 1, &last_error)) : status;
}

static bool use_resources(scene *s) {
    bool done = take(s, step_ask_about_devices);
    for (memory_wanted = PC_MEMORY_HOST; memory_wanted <= PC_MEMORY_DEVICE; memory_wanted++) {
        if (!take(s, step_alloc))
            return false;
        if (take(s, step_free))
            continue;
        done = false;
        CU(cuCtxSetCurrent, primary_context(0));
        if (memory_wanted == PC_MEMORY_HOST)
            CU(cuMemFreeHost, memory);
        else
            CU(cuMemFree, (CUdeviceptr)memory);
    }
    const bool streamed = take(s, step_use_a_stream);
    if (!streamed && own_stream)
        CU(cuStreamDestroy, (CUstream)own_stream);
    return done && streamed;
}

enum {
    BLOCKING = 0,
    ASYNC = PC_FLAG_ASYNC,
    DEFERRED = PC_FLAG_ASYNC | PC_FLAG_DEFERRED,
    ENGINE_ONLY = PC_FLAG_NO_KERNELS
};

/* clang-format off */
static const scenario scenarios[] = {
    {"first use", use_resources, NARROW, {PAGEABLE, PAGEABLE}, BLOCKING, AT_HOME},
    {"a kernel", copy_twice, NARROW, {DEVICE, DEVICE}, BLOCKING, AT_HOME},
    {"a kernel on pool memory", copy, NARROW, {POOL, MANAGED}, ASYNC, WITH_NO_CONTEXT},
    {"the engine", copy, WIDE, {PINNED, DEVICE}, ASYNC, AT_HOME},
    {"the engine in many calls", copy, FLIP, {DEVICE, PINNED}, ENGINE_ONLY, IN_ANOTHER_CONTEXT},
    {"the engine to pageable memory", copy, FLIP, {DEVICE, PAGEABLE}, ASYNC | ENGINE_ONLY, AT_HOME},
    {"two devices", copy, WIDE, {DEVICE, DEVICE}, BLOCKING, ACROSS_DEVICES},
    {"an array", go_through_an_array, WIDE, {PINNED, PAGEABLE}, BLOCKING, AT_HOME},
    {"a staged upload", copy_twice, CHUNKS, {PAGEABLE, DEVICE}, ASYNC, AT_HOME},
    {"a staged download", copy, NARROW_CHUNKS, {DEVICE, PAGEABLE}, BLOCKING, AT_HOME},
    {"a threaded upload", copy, THREADED, {PAGEABLE, DEVICE}, ENGINE_ONLY, AT_HOME},
    {"a deferred upload", copy, SPARSE, {PAGEABLE, DEVICE}, DEFERRED, AT_HOME},
    {"a deferred download", copy, NARROW_CHUNKS, {DEVICE, PAGEABLE}, DEFERRED, AT_HOME},
    {"a deferred host copy", copy, NARROW, {PAGEABLE, PINNED}, DEFERRED, AT_HOME},
    {"the host", copy, THREADED, {PAGEABLE, PINNED}, ASYNC, AT_HOME},
    {"prepare and trim", prepare_and_trim, FLIP, {PAGEABLE, DEVICE}, ASYNC, WITH_NO_CONTEXT},
    {"a plan on every route", run_a_plan, MIXED, {DEVICE, DEVICE}, BLOCKING, AT_HOME},
    {"a plan on two devices", run_a_plan, MIXED, {DEVICE, DEVICE}, BLOCKING, ACROSS_DEVICES},
    {"a plan with a table", trim_a_table, MANY, {PINNED, DEVICE}, ASYNC, AT_HOME},
    {"a list", copy_a_list, WIDE, {PINNED, DEVICE}, ASYNC, AT_HOME},
    {"a list that overlaps", copy_through_scratch, WIDE, {DEVICE, DEVICE}, ASYNC, AT_HOME},
    {"a host index", copy_by_host_index, WIDE, {PINNED, DEVICE}, ASYNC, AT_HOME},
    {"a device index", copy_by_device_index, WIDE, {PINNED, DEVICE}, ASYNC, AT_HOME},
    {"a downloaded index", copy_by_device_index, WIDE, {DEVICE, PAGEABLE}, BLOCKING, AT_HOME},
    {"a captured copy", capture, NARROW, {DEVICE, DEVICE}, ASYNC, AT_HOME},
    {"a captured host copy", capture, NARROW, {PAGEABLE, PINNED}, ASYNC, AT_HOME},
    {"a captured table", capture, MANY, {DEVICE, DEVICE}, ASYNC, AT_HOME},
    {"a captured plan", capture, MIXED, {DEVICE, DEVICE}, ASYNC, AT_HOME},
    {"a node on every route", add_a_node, MIXED, {DEVICE, DEVICE}, BLOCKING, AT_HOME},
    {"a node set in a graph", set_in_a_graph, NARROW, {DEVICE, PINNED}, BLOCKING, AT_HOME},
    {"a kernel set in an exec", set_in_an_exec, FLIP, {DEVICE, DEVICE}, BLOCKING, AT_HOME},
    {"copies set in an exec", set_in_an_exec, FLIP, {DEVICE, DEVICE}, ENGINE_ONLY, AT_HOME},
};
/* clang-format on */

size_t scenario_count(void) {
    return COUNT(scenarios);
}

const char *scenario_name(size_t number) {
    return scenarios[number].name;
}

static void set_scene(scene *s, const scenario *wanted) {
    CU(cuInit, 0);
    s->contexts[0] = primary_context(0);
    if (wanted->setting == IN_ANOTHER_CONTEXT || wanted->setting == ACROSS_DEVICES)
        CU(cuCtxCreate_v2, &s->contexts[1], 0, 0);
    if (wanted->setting == ACROSS_DEVICES)
        s->contexts[2] = primary_context(1);
    if (wanted->setting == AT_HOME)
        CU(cuCtxSetCurrent, s->contexts[0]);
    s->options = blocking_on(wanted->setting == AT_HOME ? stream_new() : NULL);
    s->options.flags = wanted->flags;
    enlist_cast(s, wanted->cast, wanted->direction);
}

/* The library may keep a module and a stream in each context, and nothing else. A handle whose
 * destruction the driver refused is past helping. */
static void expect_nothing_left(const fault *f) {
    static const struct {
        pc_mock_resource resource;
        const char *destroyer;
        int64_t kept;
    } kinds[] = {
        {PC_MOCK_DEVICE_MEMORY, "cuMemFree_v2", 0},
        {PC_MOCK_PINNED_MEMORY, "cuMemFreeHost", 0},
        {PC_MOCK_EVENTS, "cuEventDestroy_v2", 0},
        {PC_MOCK_STREAMS, "cuStreamDestroy_v2", 1},
        {PC_MOCK_MODULES, "cuModuleUnload", 2},
        {PC_MOCK_GRAPHS, "cuGraphDestroy", 0},
        {PC_MOCK_GRAPH_EXECS, "cuGraphExecDestroy", 0},
        {PC_MOCK_USER_OBJECTS, "cuUserObjectRelease", 0},
    };
    for (size_t i = 0; i < COUNT(kinds); i++) {
        const bool frees_scratch = f->kind == DRIVER_CALL &&
                                   kinds[i].resource == PC_MOCK_DEVICE_MEMORY &&
                                   strcmp(f->function, "cuMemFreeAsync") == 0;
        const bool refused = frees_scratch || (f->kind == DRIVER_CALL &&
                                               strcmp(f->function, kinds[i].destroyer) == 0);
        const int64_t live = (int64_t)MOCK(pc_mock_live_count)(kinds[i].resource);
        if (live > kinds[i].kept + refused)
            FAIL("%d left that %s should have ended", (int)live, kinds[i].destroyer);
    }
}

typedef struct performance {
    const scenario *scenario;
    fault fault;
    outcome outcome;
} performance;

static void perform(void *pointer) {
    performance *p = pointer;
    static scene s;
    fault_set(p->fault);
    if (p->scenario->script != use_resources)
        set_scene(&s, p->scenario);
    p->outcome.completed = p->scenario->script(&s);
    scene_free(&s);
    pc_trim();
    p->outcome.census = census_so_far();
    p->outcome.struck = fault_has_struck();
    /* A graph that the driver would not destroy keeps all that it holds. */
    if (p->fault.kind == DRIVER_CALL && strstr(p->fault.function, "cuGraph") &&
        strstr(p->fault.function, "Destroy"))
        return;
    expect_nothing_left(&p->fault);
    p->outcome.allocations_held = allocations_held();
}

outcome play(size_t number, fault f) {
    static performance *shared;
    if (!shared)
        shared =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(shared != MAP_FAILED);
    *shared = (performance){.scenario = &scenarios[number], .fault = f};
    note("%s: %s", scenario_name(number), fault_text(f));
    in_child(perform, shared);
    return shared->outcome;
}
