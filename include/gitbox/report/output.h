/* What the reports share: text for a terminal, and JSON. Results belong to the arena. */
#ifndef GITBOX_OUTPUT_H
#define GITBOX_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

#include "gitbox/base/text.h"
#include "gitbox/ledger/queries.h"
#include "gitbox/work.h"

/* output.c */

enum colour { PLAIN, BOLD, DIM, GREEN, RED, YELLOW };

/* `text` in a colour, if standard output is a terminal and NO_COLOR is not set. */
const char *paint(struct arena *arena, enum colour colour, const char *text);

/* The first answer stands, so output can be redirected to a pager after asking. */
bool output_is_terminal(void);

/* Likewise, `text` as a link to `url`, which is visible ASCII or "". */
const char *hyperlink(struct arena *arena, const char *url, const char *text);

/* The terminal's size, or 80 by 24. */
size_t output_columns(void);
size_t output_rows(void);

/* text_block(), with Unicode's line ends as newlines. */
const char *printable_block(struct arena *arena, struct span text);

/* text_line() of a string, and of a person's name. */
const char *printable(struct arena *arena, const char *text);
const char *printable_name(struct arena *arena, const char *person);

/* thread_url(), as visible ASCII. */
const char *printable_url(struct arena *arena, const struct thread_key *key,
                          const struct thread *thread, const char *post);

/* text_fit() without its padding. */
const char *shortened(struct arena *arena, const char *line, size_t columns);

/* "2025-10-31T14:00:00Z", "2025-10-31 14:00:00 UTC", and "2025-10-31" in the reader's zone. */
const char *time_for_programs(struct arena *arena, time_t when);
const char *time_for_people(struct arena *arena, time_t when);
const char *local_day(struct arena *arena, time_t when);

/* "tvm#9126" for "apache/tvm#9126". */
const char *thread_short_name(const char *name);

/* "5m", "3h" or "12d" */
const char *age_in_brief(struct arena *arena, time_t seconds);

/* Prints words from column `indent` on, wrapped to the terminal, and ends the line. */
void print_wrapped(const char *text, size_t indent);

/* The same after `margin` has been printed, with which each further line starts too. */
void print_wrapped_at(const char *text, const char *margin);

/* "1 mail", "2 mails" */
const char *counted(struct arena *arena, int64_t count, const char *noun);

/* Most mails first, and then by name. */
void tallies_sort(struct tallies *tallies);

/* Prints and releases a JSON value, which may be NULL for want of memory. */
void print_json(json_t *value, const char *after);

/* The same for one of an array that is too long to hold, after `before` others. The opening
 * bracket is the caller's to print. */
void print_json_item(json_t *value, size_t before);

/* Ends such an array; or for text, tells a terminal that the list has `nothing`. */
void print_list_end(size_t count, const char *nothing, bool json);

/* An object of `fields`, which end with a NULL name. It takes their values over. */
struct field {
    const char *name;
    json_t *value;
};
json_t *json_fields(const struct field *fields);
#define JSON_OBJECT(...) json_fields((const struct field[]){__VA_ARGS__, {NULL}})

/* Takes the value over. */
void json_append(json_t *array, json_t *value);

/* A string made printable, or null for NULL and "". */
json_t *json_text(const char *text);
json_t *json_person(const char *person); /* by name */
json_t *json_names(const struct names *names);
json_t *json_time(time_t when); /* null for 0 */
json_t *json_count(size_t count);

/* preview.c: "Fold to GitBox/Folded (duplicate): apache/tvm#9126 Its title" */
const char *step_in_full(struct arena *arena, const struct session *session,
                         const struct step *step);

/* threads.c: query_threads(), with each once under its repository's name after aliases. */
struct thread_list threads_after_aliases(struct session *session, time_t since);

/* threads.c: each thread once, after aliases, and only those of `repo` unless that is NULL. */
struct thread_keys threads_resolve(struct session *session, struct thread_keys keys,
                                   const char *repo);

/* worddiff.c: `after`, with [-removed-] and {+added+} words. */
const char *word_diff(struct arena *arena, const char *before, const char *after, bool colour);

#endif
