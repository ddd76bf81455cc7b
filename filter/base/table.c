#include "gitbox/base/table.h"

#include "gitbox/base/complain.h"

enum { FIRST_CAPACITY = 16 };

struct table_slot {
    uint64_t key;
    union {
        void *value;
        uint64_t number;
    };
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

uint64_t table_get_number(const struct table *table, uint64_t key)
{
    return table->count ? slot_for(table, key)->number : 0;
}

static struct table_slot *take_slot(struct table *table, uint64_t key)
{
    INSIST(key != 0);
    if (table->count >= table->capacity / 4 * 3)
        grow(table);
    struct table_slot *slot = slot_for(table, key);
    table->count += !slot->key;
    slot->key = key;
    return slot;
}

void table_set(struct table *table, uint64_t key, void *value)
{
    take_slot(table, key)->value = value;
}

void table_set_number(struct table *table, uint64_t key, uint64_t number)
{
    take_slot(table, key)->number = number;
}
