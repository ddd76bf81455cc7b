/* Messages on standard error, one line each, with control characters removed. A failure is
 * reported once, where its cause is known. All of these leave errno alone, and the ones that return
 * bool return false, so that a function can end with `return complain(...)`. */
#ifndef GITBOX_COMPLAIN_H
#define GITBOX_COMPLAIN_H

#include "gitbox/base/arena.h"

bool complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* "cannot ACTION PATH: " and the text for errno. */
bool complain_errno(const char *action, const char *path);

/* Stops the program with a message and EX_TEMPFAIL if an invariant is broken. That is safe at any
 * point because a kill is. */
#define INSIST(condition) ((condition) ? (void)0 : panic(__FILE__, __LINE__, #condition))
_Noreturn void panic(const char *file, int line, const char *condition);

#endif
