/* A person is a login or, where a forge has none, "Display Name <address>". The address may be
 * missing. Results belong to the arena or are borrowed from the argument. */
#ifndef GITBOX_PERSON_H
#define GITBOX_PERSON_H

#include "gitbox/base/arena.h"

/* The login or the display name: what is shown. */
const char *person_name(struct arena *arena, const char *person);

/* By address if both have one, since people change their names. */
bool person_is(const char *person, const char *other);

/* Whether the login, the name or the address fits a pattern in which `*` is special. */
bool person_matches(const char *pattern, const char *person);

/* Whether it is "ORG/TEAM". */
bool person_is_team(const char *person);

/* As digest_add(), of a person without regard to case. */
uint64_t person_digest(uint64_t so_far, const char *person);

#endif
