#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>

/* Each test program defines this. Every test runs in a process of its own. */
Suite *test_suite(void);

/* Adds a case whose tests each start in a new, empty working folder, removed afterwards. */
TCase *add_case(Suite *suite, const char *name);

#endif
