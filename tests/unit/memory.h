/* A store in memory. It is as awkward as a server: a key does not survive a move, and a listing
 * leaves out what came before its cursor. All of it belongs to the arena. */
#ifndef GITBOX_MEMORY_H
#define GITBOX_MEMORY_H

#include "gitbox/store.h"

/* A test may change its labels, as a reader would. */
struct memory_message {
    struct span bytes;
    struct place place; /* its folder is "" once it is deleted */
    struct labels labels;
    time_t arrival;
};

struct memory {
    struct store store;
    struct arena *arena;
    ARRAY_OF(struct memory_message *) messages;
    ARRAY_OF(struct new_message *) messages_put;
    int64_t last_key;

    const char *broken_folder; /* nothing gets into this one; or NULL */
    bool is_silent;            /* searches get no answer */
};

struct memory *memory_open(struct arena *arena);

struct memory_message *memory_add(struct memory *memory, const char *folder, struct span bytes);

/* A `folder` of "" deletes the message. */
void memory_move(struct memory *memory, struct memory_message *message, const char *folder);

#endif
