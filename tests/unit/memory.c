#include "memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/mail/mail.h"

void memory_move(struct memory *memory, struct memory_message *message, const char *folder)
{
    message->place = (struct place){arena_copy(memory->arena, folder),
                                    arena_printf(memory->arena, "%" PRId64, ++memory->last_key)};
}

struct memory_message *memory_add(struct memory *memory, const char *folder, struct span bytes)
{
    struct memory_message *message = arena_alloc(memory->arena, sizeof *message);
    message->bytes = (struct span){arena_string(memory->arena, bytes), bytes.len};
    memory_move(memory, message, folder);
    return *ARRAY_PUSH(memory->arena, &memory->messages) = message;
}

static struct memory_message *message_at(const struct store *store, const struct place *place)
{
    ARRAY_EACH (message, &((const struct memory *)store)->messages)
        if (*place->folder && place_equal(&(*message)->place, place))
            return *message;
    return NULL;
}

static bool admits(const struct memory *memory, const char *folder)
{
    return !memory->broken_folder || strcmp(memory->broken_folder, folder) != 0 ||
           complain("%s takes no mail", folder);
}

static bool folders(struct store *store, struct arena *arena, struct listed_folders *listed)
{
    struct names names = {0};
    names_add(arena, &names, "INBOX");
    ARRAY_EACH (message, &((struct memory *)store)->messages)
        if (*(*message)->place.folder)
            names_add_once(arena, &names, (*message)->place.folder);
    names_sort(&names);
    ARRAY_EACH (name, &names)
        *ARRAY_PUSH(arena, listed) =
            (struct listed_folder){*name, folder_role(&store->trash, *name)};
    return true;
}

static const char *canonical(struct store *store, struct arena *arena, const char *folder)
{
    (void)store;
    (void)arena;
    return folder_is_inbox(folder) ? "INBOX" : folder;
}

static bool list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                 struct places *places)
{
    const struct memory *memory = (struct memory *)store;
    ARRAY_EACH (message, &memory->messages) {
        const struct place *place = &(*message)->place;
        if (strcmp(place->folder, folder) == 0 &&
            strtoll(place->key, NULL, 10) > strtoll(*cursor, NULL, 10))
            *ARRAY_PUSH(arena, places) = *place;
    }
    *cursor = arena_printf(arena, "%" PRId64, memory->last_key);
    return true;
}

static uint64_t token(struct store *store, const struct place *place)
{
    (void)store;
    return digest_add(digest_of(span_of(place->folder)), span_of(place->key));
}

static void read_messages(struct store *store, struct lookups *fetches)
{
    ARRAY_EACH (fetch, fetches) {
        const struct memory_message *message = message_at(store, &fetch->place);
        struct arena arena = {0};
        struct spool spool = spool_new(&arena);
        fetch->result = message ? RESULT_DONE : RESULT_GONE;
        if (message && spool_append(&spool, message->bytes))
            fetches->take(fetches, fetch,
                          &(struct found){message->place,
                                          folder_role(&store->trash, message->place.folder),
                                          message->labels, false, message->arrival, spool.size, ""},
                          &spool);
        spool_close(&spool);
        arena_free(&arena);
    }
}

static void search_by_message_id(const struct memory *memory, struct arena *arena,
                                 struct lookup *search, bool anywhere)
{
    ARRAY_EACH (message, &memory->messages) {
        const struct place *place = &(*message)->place;
        struct mail mail = mail_split((*message)->bytes);
        if (*place->folder && (anywhere || strcmp(place->folder, search->place.folder) == 0) &&
            *search->message_id && strcmp(mail_message_id(arena, &mail), search->message_id) == 0)
            *ARRAY_PUSH(arena, &search->candidates) = *place;
    }
}

static bool locate(struct store *store, struct arena *arena, struct lookups *searches)
{
    const struct memory *memory = (struct memory *)store;
    if (memory->is_silent)
        return complain("%s does not answer", store->name);
    ARRAY_EACH (search, searches) {
        if (message_at(store, &search->place))
            *ARRAY_PUSH(arena, &search->candidates) = search->place;
        else
            search_by_message_id(memory, arena, search, false);
        if (!search->candidates.count && search->anywhere)
            search_by_message_id(memory, arena, search, true);
    }
    return true;
}

static void apply(struct store *store, struct arena *arena, struct changes *changes)
{
    struct memory *memory = (struct memory *)store;
    ARRAY_EACH (change, changes) {
        struct memory_message *message = message_at(
            store, *change->arrived ? &(struct place){change->to, change->arrived} : &change->from);
        change->result = !message                     ? RESULT_GONE
                         : admits(memory, change->to) ? RESULT_DONE
                                                      : RESULT_FAILED;
        if (change->result != RESULT_DONE)
            continue;
        struct labels labels = change_labels(arena, change, &message->labels);
        message->labels = labels_copy(memory->arena, &labels);
        if (strcmp(message->place.folder, change->to) != 0)
            memory_move(memory, message, change->to);
        change->place = message->place;
    }
}

static bool put(struct store *store, struct arena *arena, struct new_message *message)
{
    struct memory *memory = (struct memory *)store;
    message->place = (struct place){canonical(store, arena, message->folder),
                                    arena_printf(arena, "%" PRId64, ++memory->last_key)};
    *ARRAY_PUSH(memory->arena, &memory->messages_put) = message;
    return true;
}

static bool publish(struct memory *memory, const struct new_message *message)
{
    struct buf bytes = {memory->arena};
    struct span body;
    if (!admits(memory, message->folder) ||
        !spool_load(memory->arena, message->spool, SIZE_MAX, &body))
        return false;
    buf_add_string(&bytes, message->headers);
    buf_add(&bytes, body);
    struct memory_message *stored = memory_add(memory, "", buf_span(&bytes));
    stored->place = place_copy(memory->arena, &message->place);
    stored->labels = labels_copy(memory->arena, &message->labels);
    stored->arrival = message->arrival;
    return true;
}

static bool sync_messages_put(struct store *store)
{
    struct memory *memory = (struct memory *)store;
    bool ok = true;
    ARRAY_EACH (message, &memory->messages_put)
        ok = (*message)->is_stored = ok && publish(memory, *message);
    memory->messages_put.count = 0;
    return ok;
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    (void)store;
    return arena_printf(arena, "%s:%s", found->place.folder, found->place.key);
}

static void leave_to_arena(struct store *store)
{
    (void)store;
}

struct memory *memory_open(struct arena *arena)
{
    static const struct store_ops ops = {
        .folders = folders,
        .canonical = canonical,
        .list = list,
        .token = token,
        .read = read_messages,
        .locate = locate,
        .apply = apply,
        .put = put,
        .sync = sync_messages_put,
        .describe = describe,
        .close = leave_to_arena,
    };
    struct memory *memory = arena_alloc(arena, sizeof *memory);
    *memory = (struct memory){{&ops, "memory"}, arena};
    return memory;
}
