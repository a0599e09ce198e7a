/* Starting and ending MPI, on one rank. */
#include "mpi_tests.h"

/* Present under LeakSanitizer. MPI keeps for good some of what it allocates at its start, and the
 * attribute keys of the library's first call. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier) */

static void expect_refusal_outside_mpi(const char *message) {
    /* No test uses this type, so MPI would have to be asked about it. */
    unsigned char in = 1, out = 0;
    int position = 0;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_mpi_pack(&in, 1, MPI_UINT8_T, &out, 1, &position, NULL, &last_error));
    EXPECT_MESSAGE(message);
    EXPECT(out == 0 && position == 0);
}

void start_mpi(void) {
    expect_refusal_outside_mpi("before MPI_Init");
    int provided = MPI_THREAD_SINGLE, position = 0;
    if (__lsan_disable)
        __lsan_disable();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    EXPECT_OK(pc_mpi_pack(NULL, 0, MPI_BYTE, NULL, 0, &position, NULL, &last_error));
    if (__lsan_enable)
        __lsan_enable();
    EXPECT(provided == MPI_THREAD_MULTIPLE);
    driver_start();
}

int finish_mpi(int status) {
    MPI_Finalize();
    expect_refusal_outside_mpi("after MPI_Finalize");
    return status;
}
