/* Copies before main, while a thread ends, and all through exit, with other threads still copying.
 * CMocka runs only inside main, so this program passes by exiting with 0. */
#include "round_trip.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { BYSTANDERS = 3, EARLY_HANDLER_RAN = 1, LATE_HANDLER_RAN = 2 };

static round_trip trip, bystanders_trips[BYSTANDERS];
static sem_t warm;
static int stage;

/* The driver's own handler may have run by now. */
static void copy_or_find_no_driver(void) {
    check_host_copy();
    if (!trip.plan)
        return;
    const pc_status status = round_trip_run(&trip);
    if (status != PC_OK)
        EXPECT_STATUS(PC_ERR_NO_DRIVER, status);
    pc_trim();
}

static void after_the_drivers_handler(void) {
    if (on_mock())
        MOCK(pc_mock_set_shut_down)(1);
    copy_or_find_no_driver();
    stage |= LATE_HANDLER_RAN;
}

static void before_the_drivers_handler(void) {
    EXPECT_OK(round_trip_run(&trip));
    stage |= EARLY_HANDLER_RAN;
}

__attribute__((constructor)) static void before_main(void) {
    alarm(240);
    check_host_copy();
    atexit(after_the_drivers_handler);
    driver_start();
    trip = round_trip_new();
    EXPECT_OK(round_trip_run(&trip));
    atexit(before_the_drivers_handler);
}

__attribute__((destructor)) static void after_the_handlers(void) {
    copy_or_find_no_driver();
    EXPECT(!trip.plan || stage == (EARLY_HANDLER_RAN | LATE_HANDLER_RAN));
    pc_plan_destroy(trip.plan);
}

static void as_a_thread_ends(void *ran) {
    EXPECT_OK(round_trip_run(&trip));
    *(bool *)ran = true;
}

static void end_with_a_destructor(size_t number, void *ran) {
    (void)number;
    pthread_key_t key = 0;
    EXPECT_OK(round_trip_run(&trip));
    EXPECT(pthread_key_create(&key, as_a_thread_ends) == 0 && pthread_setspecific(key, ran) == 0);
}

static void *copy_for_ever(void *own) {
    EXPECT_OK(round_trip_run(own));
    sem_post(&warm);
    for (;;) {
        const pc_status status = round_trip_run(own);
        EXPECT(status == PC_OK || status == PC_ERR_NO_DRIVER || status == PC_ERR_DRIVER);
        check_host_copy();
    }
    return NULL;
}

int main(void) {
    bool ran = false;
    in_threads(1, end_with_a_destructor, &ran);
    EXPECT(ran);

    sem_init(&warm, 0, 0);
    for (size_t i = 0; i < BYSTANDERS; i++) {
        pthread_t thread = 0;
        bystanders_trips[i] = round_trip_new();
        EXPECT(pthread_create(&thread, NULL, copy_for_ever, &bystanders_trips[i]) == 0);
        pthread_detach(thread);
    }
    for (size_t i = 0; i < BYSTANDERS; i++)
        sem_wait(&warm);
    return EXIT_SUCCESS;
}
