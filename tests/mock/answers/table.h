/* A table of questions and their answers, as measured on a GPU. Probes put the questions to a
 * driver or a runtime, and note what it says. For the main thread only. */
#ifndef TESTS_MOCK_TABLE_H
#define TESTS_MOCK_TABLE_H

#include "../driver.h"

__attribute__((format(printf, 2, 3))) void answer(const char *question, const char *format, ...);
/* The question is "`call`: `what`". The text lasts until the next use. */
const char *about(const char *call, const char *what);
/* What the table has for a question. */
const char *listed_answer(const char *question);
/* For a question that this driver or Toolkit is too old for. */
#define UNASKABLE "cannot be asked"

/* A program's main function: runs the probes, then compares each row of `table`, which it keeps, as
 * a test of its own. With `print`, it also prints the answers given, as the rows of a table. */
int check_answers(char *table, const struct CMUnitTest *probes, size_t count, bool print);

#endif
