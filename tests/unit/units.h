#ifndef GITBOX_UNITS_H
#define GITBOX_UNITS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gitbox/base/arena.h"
#include "gitbox/notice.h"
#include "gitbox/rules/config.h"

/* For all tests; main() frees it. */
extern struct arena *const scratch;

#define assert_span(span, expected) assert_string_equal(arena_string(scratch, span), expected)

enum { ALL_SOURCES = INT16_MAX };
enum { UNITS_NOW = 2000000000 }; /* the time at which mail is recognised: May 2033 */

/* The notice in `mail`, from any source, in `scratch`. The test fails if the mail is ordinary. */
const struct notice *notice_from(const char *mail);
struct recognition recognition_from(const char *mail, unsigned sources);

/* The thread of this name. */
const struct thread_key *key_of(const char *name);

const char *repeated(const char *text, size_t times);

/* The test fails if the text has an error. */
const struct config *config_from(const char *text);

/* A file in a directory that main() removes. It is written unless `content` is NULL. */
const char *temporary_file(const char *name, const char *content);
void remove_temporary_files(void);

/* What is written to standard error between these two is returned instead. */
void catch_complaints(void);
const char *complaints(void);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Each runs one file's tests, and returns how many failed. */
int base_tests(void);
int mail_tests(void);
int route_tests(void);
int folder_tests(void);
int senders_tests(void);
int forges_tests(void);
int notice_tests(void);
int remarks_tests(void);
int ordinary_tests(void);
int gateway_tests(void);
int thread_tests(void);
int verdict_tests(void);
int siblings_tests(void);
int settle_tests(void);
int step_tests(void);
int plan_tests(void);
int computers_tests(void);
int config_tests(void);
int rules_tests(void);
int marks_tests(void);
int ledger_tests(void);
int deliver_tests(void);
int import_tests(void);
int sweep_tests(void);
int unfold_tests(void);
int journal_tests(void);
int turn_tests(void);
int doubt_tests(void);
int restore_tests(void);

#endif
