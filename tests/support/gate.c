#include "gate.h"

#include "expect.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_GATES = 16, OPENING_DELAY_US = 10000 };

struct gate {
    _Atomic uint32_t *word; /* pinned; NULL while the gate is unused */
    CUstream stream;
    bool has_opener;
    pthread_t opener;
};

static gate gates[MAX_GATES];

gate *gate_shut(CUstream stream) {
    gate *g = gates;
    while (g->word)
        EXPECT(++g < gates + MAX_GATES);
    void *word = NULL;
    CU(cuMemAllocHost, &word, sizeof *g->word);
    *g = (gate){.word = word, .stream = stream};
    atomic_store(g->word, 0);
    CU(cuStreamWaitValue32, stream, (CUdeviceptr)word, 1, CU_STREAM_WAIT_VALUE_GEQ);
    return g;
}

void gate_open(gate *g) {
    atomic_store(g->word, 1);
}

static void *open_after_delay(void *g) {
    usleep(OPENING_DELAY_US);
    gate_open(g);
    return NULL;
}

void gate_open_soon(gate *g) {
    EXPECT(pthread_create(&g->opener, NULL, open_after_delay, g) == 0);
    g->has_opener = true;
}

bool gate_is_open(const gate *g) {
    return atomic_load(g->word) != 0;
}

void gate_finish(gate *g) {
    if (g->has_opener)
        pthread_join(g->opener, NULL);
    gate_open(g);
    CU(cuStreamSynchronize, g->stream);
    CU(cuMemFreeHost, (void *)g->word);
    g->word = NULL;
}

void gates_open_all(void) {
    for (gate *g = gates; g < gates + MAX_GATES; g++) {
        if (g->word)
            gate_open(g);
        if (!g->has_opener)
            g->word = NULL;
    }
}
