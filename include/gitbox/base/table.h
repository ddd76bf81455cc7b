/* A hash table from digests to pointers. Start with `{.arena = arena}`; its memory
 * belongs to that arena. A key is never 0, and is taken to be well mixed already. */
#ifndef GITBOX_TABLE_H
#define GITBOX_TABLE_H

#include "gitbox/base/arena.h"

struct table {
    struct arena *arena;
    struct table_slot *slots;
    size_t capacity, count;
};

/* NULL if the key has no value. */
void *table_get(const struct table *table, uint64_t key);

/* Replaces any value that the key had. */
void table_set(struct table *table, uint64_t key, void *value);

/* The same for a table of numbers, in which 0 is no value. */
uint64_t table_get_number(const struct table *table, uint64_t key);
void table_set_number(struct table *table, uint64_t key, uint64_t number);

#endif
