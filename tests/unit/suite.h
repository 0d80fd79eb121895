/* Each test program defines `add_tests`; suite.c runs them. */
#pragma once

#include <check.h>

void add_tests(TCase *tests);
