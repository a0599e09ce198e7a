#include "behaviour.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern const group control_group, deferral_group, devices_group, graphs_group, memory_group,
    nodes_group, sharing_group, threads_group;

download prepare_download(void) {
    const download made = {device_memory(4), pinned_memory(4)};
    MUST(cuMemsetD8, made.device, 7, 4);
    MUST(cuStreamSynchronize, NULL);
    *made.host = 0;
    return made;
}

download queue_download(CUstream stream) {
    const download made = prepare_download();
    MUST(cuMemcpyDtoHAsync, made.host, made.device, 1, stream);
    return made;
}

static bool passes_alone(const struct CMUnitTest *test) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0)
        exit(_cmocka_run_group_tests(test->name, test, 1, NULL, NULL));
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
    if (!open_driver() || !on_mock()) {
        fputs("the mock is not preloaded\n", stderr);
        return EXIT_FAILURE;
    }
    const group *groups[] = {&control_group, &deferral_group, &devices_group, &graphs_group,
                             &memory_group,  &nodes_group,    &sharing_group, &threads_group};
    size_t ran = 0;
    size_t passed = 0;
    for (size_t g = 0; g < COUNT(groups); ++g)
        if (argc < 2 || strcmp(argv[1], groups[g]->name) == 0)
            for (size_t t = 0; t < groups[g]->count; ++t, ++ran)
                passed += passes_alone(&groups[g]->tests[t]);
    printf("%zu of %zu passed\n", passed, ran);
    return ran == 0 || passed != ran;
}
