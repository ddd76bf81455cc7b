/* Untrusted bytes as text that is safe to show, and times as people write them. Results belong to
 * the arena. */
#ifndef GITBOX_TEXT_H
#define GITBOX_TEXT_H

#include <time.h>

#include "gitbox/base/arena.h"

/* Valid UTF-8 without control characters. Line ends and tabs become spaces. */
char *text_line(struct arena *arena, struct span bytes);

/* The same, but newlines and tabs stay. */
char *text_block(struct arena *arena, struct span bytes);

/* Whether text_line() would change nothing. */
bool text_is_line(struct span bytes);

/* Why the content of a file cannot be read as lines of text, or NULL. */
const char *text_file_problem(struct span content);

/* Visible ASCII; any other byte, space included, becomes "_". */
char *text_token(struct arena *arena, struct span bytes);

char *text_lower(struct arena *arena, struct span bytes);

/* A line of exactly `columns` terminal columns: padded, or cut with "...". */
char *text_fit(struct arena *arena, const char *line, size_t columns);

/* strftime() in UTC, and in local time. */
char *text_time(struct arena *arena, const char *format, time_t when);
char *text_local_time(struct arena *arena, const char *format, time_t when);

/* Reads "2025-10-31", perhaps with a time as in "2025-10-31 14:00". It is local time, unless it
 * ends in "Z" or an offset. */
bool text_date(const char *text, time_t *when);

/* Reads "90s", "30m", "12h", "14d" or "2w". */
bool text_duration(const char *text, time_t *seconds);

#endif
