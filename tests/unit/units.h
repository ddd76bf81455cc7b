#ifndef GITBOX_UNITS_H
#define GITBOX_UNITS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"

/* For all tests; main() frees it. */
extern struct arena *const scratch;

#define assert_span(span, expected) assert_string_equal(arena_string(scratch, span), expected)

/* Each runs one file's tests, and returns how many failed. */
int base_tests(void);
int mail_tests(void);
int folder_tests(void);
int verdict_tests(void);

#endif
