#include "fault.h"

#include "interpose.h"

#include <inttypes.h>

static fault the_fault;
static bool struck;
static uint64_t calls_before; /* of the fault's function */
static census counted;
static char **functions;
static size_t function_count;

void count_functions(char **names, size_t count) {
    EXPECT(count <= MAX_FUNCTIONS);
    functions = names;
    function_count = count;
}

census census_so_far(void) {
    counted.allocations = requests_made(ALLOCATION);
    counted.thread_starts = requests_made(THREAD_START);
    return counted;
}

void fault_set(fault f) {
    the_fault = f;
}

const fault *current_fault(void) {
    return &the_fault;
}

bool fault_has_struck(void) {
    return struck;
}

const char *fault_text(fault f) {
    static const char *const kinds[] = {"no fault", "driver call", "allocation", "thread start",
                                        "missing symbol"};
    static char text[200];
    snprintf(text, sizeof text, "%s %s, number %" PRIu64 "%s, code %d", kinds[f.kind],
             f.function ? f.function : "", f.n, f.lasting ? " and on" : "", (int)f.code);
    return text;
}

typedef struct thread_state {
    CUcontext contexts[4]; /* the stack, from its top */
    uint64_t capture_mode;
} thread_state;

/* All zeros until the driver is initialised, as it is for a thread that has never used it. */
static thread_state thread_now(void) {
    thread_state state = {0};
    size_t depth = 0;
    while (depth < COUNT(state.contexts) &&
           driver.cuCtxPopCurrent(&state.contexts[depth]) == CUDA_SUCCESS)
        depth++;
    while (depth > 0)
        CU(cuCtxPushCurrent, state.contexts[--depth]);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    state.capture_mode = mode;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    return state;
}

static thread_state thread_before;

static bool refuses_requests(void) {
    return the_fault.kind == NO_MEMORY || the_fault.kind == NO_THREAD;
}

static request refused_kind(void) {
    return the_fault.kind == NO_MEMORY ? ALLOCATION : THREAD_START;
}

void expose(void) {
    const fault *f = &the_fault;
    thread_before = thread_now();
    last_error = (pc_error){0};
    MOCK(pc_mock_reset_calls)();
    if (f->kind == DRIVER_CALL && !struck)
        EXPECT(MOCK(pc_mock_fail)(f->function, f->n - calls_before, f->code) == 0);
    if (refuses_requests() && !struck)
        refuse_requests(refused_kind(), f->n, f->lasting ? UINT64_MAX : f->n);
}

static void expect_honest(pc_status status) {
    const fault *f = &the_fault;
    const pc_status of_code = f->code == CUDA_ERROR_OUT_OF_MEMORY   ? PC_ERR_OUT_OF_MEMORY
                              : f->code == CUDA_ERROR_DEINITIALIZED ? PC_ERR_NO_DRIVER
                                                                    : PC_ERR_DRIVER;
    bool honest = false;
    if (f->kind == DRIVER_CALL)
        honest = (status == of_code || status == PC_ERR_DRIVER) &&
                 last_error.driver_code == (int32_t)f->code;
    if (f->kind == NO_MEMORY)
        honest = status == PC_ERR_OUT_OF_MEMORY || status == PC_ERR_INTERNAL;
    if (f->kind == NO_SYMBOL)
        honest = status == PC_ERR_NOT_SUPPORTED;
    if (!honest || last_error.status != status)
        FAIL("status %d, driver code %d: %s", status, last_error.driver_code, last_error.message);
    EXPECT_MESSAGE(f->function ? f->function : "memory");
}

pc_status shield(pc_status status) {
    const bool struck_before = struck;
    struck |= MOCK(pc_mock_clear_faults)() != 0;
    if (refuses_requests()) {
        refuse_requests(refused_kind(), 0, 0);
        struck = requests_made(refused_kind()) >= the_fault.n;
    }
    if (the_fault.kind == DRIVER_CALL)
        calls_before += MOCK(pc_mock_calls)(the_fault.function);
    for (size_t i = 0; the_fault.kind == NO_FAULT && i < function_count; i++)
        counted.calls[i] += MOCK(pc_mock_calls)(functions[i]);
    counted.all_calls += MOCK(pc_mock_calls)(NULL);

    const thread_state after = thread_now();
    EXPECT_BYTES(&after, &thread_before, sizeof after);
    if (status == PC_OK)
        return status;
    if (the_fault.kind != NO_SYMBOL && struck == struck_before)
        FAIL("a call failed that no fault struck: %s", last_error.message);
    expect_honest(status);
    return status;
}
