#include "gitbox/base/table.h"

#include "gitbox/base/complain.h"

enum { FIRST_CAPACITY = 16 };

struct table_slot {
    uint64_t key;
    void *value;
};

static struct table_slot *slot_for(const struct table *table, uint64_t key)
{
    size_t mask = table->capacity - 1, at = (size_t)key & mask;
    while (table->slots[at].key && table->slots[at].key != key)
        at = (at + 1) & mask;
    return &table->slots[at];
}

static void grow(struct table *table)
{
    const struct table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    table->slots = arena_alloc(table->arena, table->capacity * sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    if (old.slots)
        arena_release(table->arena, old.slots);
}

void *table_get(const struct table *table, uint64_t key)
{
    return table->count ? slot_for(table, key)->value : NULL;
}

void table_set(struct table *table, uint64_t key, void *value)
{
    INSIST(key != 0);
    if (table->count >= table->capacity / 4 * 3)
        grow(table);
    struct table_slot *slot = slot_for(table, key);
    table->count += !slot->key;
    *slot = (struct table_slot){.key = key, .value = value};
}
