/* Asks a driver, the mock or a real one, every question of the two tables beside this file. With
 * any argument, it also prints the answers. */
#include "answers.h"

void answer_result(const char *question, CUresult result) {
    answer(question, "%s", name_of(result));
}

int main(int argc, char **argv) {
    (void)argv;
    static char tables[] = {
#include "tables.inc"
    };
#define PROBE_TEST(name) cmocka_unit_test(probe_##name),
    const struct CMUnitTest probes[] = {PROBES(PROBE_TEST)};
    return check_answers(tables, probes, COUNT(probes), argc > 1);
}
