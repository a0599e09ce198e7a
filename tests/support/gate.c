#include "gate.h"

#include "expect.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { MAX_GATES = 16, OPENING_DELAY_US = 3000, MOCK_PATIENCE_S = 60, GPU_PATIENCE_S = 6 };

struct gate {
    _Atomic uint32_t *word; /* pinned; NULL while the gate is unused */
    CUstream stream;
    pthread_t keeper;
    sem_t release;
    bool forced;
};

static gate gates[MAX_GATES];

static void *keep(void *pointer) {
    gate *g = pointer;
    struct timespec deadline = {0};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += on_mock() ? MOCK_PATIENCE_S : GPU_PATIENCE_S;
    while (!g->forced && sem_timedwait(&g->release, &deadline) != 0)
        g->forced = errno == ETIMEDOUT;
    if (!gate_is_open(g))
        usleep(OPENING_DELAY_US);
    gate_open(g);
    return NULL;
}

gate *gate_shut(CUstream stream) {
    gate *g = gates;
    while (g->word)
        EXPECT(++g < gates + MAX_GATES);
    void *word = NULL;
    CU(cuMemAllocHost, &word, sizeof *g->word);
    *g = (gate){.word = word, .stream = stream};
    atomic_store(g->word, 0);
    sem_init(&g->release, 0, 0);
    EXPECT(pthread_create(&g->keeper, NULL, keep, g) == 0);
    CU(cuStreamWaitValue32, stream, (CUdeviceptr)word, 1, CU_STREAM_WAIT_VALUE_GEQ);
    return g;
}

void gate_open(gate *g) {
    atomic_store(g->word, 1);
}

void gate_open_soon(gate *g) {
    sem_post(&g->release);
}

bool gate_is_open(const gate *g) {
    return atomic_load(g->word) != 0;
}

static void dismiss_keeper(gate *g) {
    gate_open(g);
    sem_post(&g->release);
    pthread_join(g->keeper, NULL);
    sem_destroy(&g->release);
    g->word = NULL;
}

void gate_finish(gate *g) {
    void *word = (void *)g->word;
    dismiss_keeper(g);
    CU(cuStreamSynchronize, g->stream);
    CU(cuMemFreeHost, word);
    if (g->forced)
        FAIL("a call waited for a stream that was held up");
}

void gates_open_all(void) {
    for (gate *g = gates; g < gates + MAX_GATES; g++)
        if (g->word)
            dismiss_keeper(g);
}
