/* A store that looks into another and only notes the changes, so that a dry run is the real
 * thing. New mail goes in a file. Of other mail it remembers nothing: the key that it gives a
 * changed message says where that really is, and what has been done to its labels. */
#include "dryrun_file.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"

#define CHANGED "\001"  /* starts such a key, and ends each of its fields */
#define NEW_MAIL "\002" /* starts the key of new mail, before its position */

struct dryrun {
    struct store store;
    struct arena arena; /* owns the dryrun itself */
    struct store *real; /* NULL for an empty mailbox */
    struct dryrun_file file;
};

static struct dryrun_file *file_of(struct store *store)
{
    return &((struct dryrun *)store)->file;
}

bool dryrun_count(struct store *store, size_t *count)
{
    *count = file_of(store)->entries.count;
    return !file_of(store)->failed;
}

bool dryrun_get(struct store *store, struct arena *arena, size_t position, struct dryrun_mail *mail)
{
    return dryrun_file_get(file_of(store), arena, position, true, mail);
}

static struct store *real_store(struct store *store)
{
    return ((struct dryrun *)store)->real;
}

static bool is_real(const struct place *place)
{
    return *place->key != *CHANGED && *place->key != *NEW_MAIL;
}

static size_t position_of(const struct place *mail)
{
    return strtoul(mail->key + 1, NULL, 10);
}

/* From where the message really is to where it seems to be. */
static struct change change_so_far(struct arena *arena, const struct place *place)
{
    struct change so_far = change_none(*place, "");
    struct span rest = span_of(place->key);
    if (!span_take(&rest, CHANGED))
        return so_far;
    so_far.add = labels_from_text(arena, arena_string(arena, span_take_until(&rest, *CHANGED)));
    so_far.remove = labels_from_text(arena, arena_string(arena, span_take_until(&rest, *CHANGED)));
    so_far.from.folder = arena_string(arena, span_take_until(&rest, *CHANGED));
    so_far.from.key = arena_string(arena, rest);
    return so_far;
}

static bool folders(struct store *store, struct arena *arena, struct listed_folders *listed)
{
    struct store *real = real_store(store);
    return !real || real->ops->folders(real, arena, listed);
}

static const char *canonical(struct store *store, struct arena *arena, const char *folder)
{
    struct store *real = real_store(store);
    if (real)
        return real->ops->canonical(real, arena, folder);
    return folder_is_inbox(folder) ? "INBOX" : folder;
}

static bool list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                 struct places *places)
{
    struct store *real = real_store(store);
    return !real || real->ops->list(real, arena, folder, cursor, places);
}

static uint64_t token(struct store *store, const struct place *place)
{
    struct store *real = real_store(store);
    return real ? real->ops->token(real, place) : digest_add(0, span_of(place->key));
}

static const char *objection(struct store *store, struct arena *arena, const char *from,
                             const char *to)
{
    struct store *real = real_store(store);
    return real && real->ops->objection ? real->ops->objection(real, arena, from, to) : NULL;
}

struct reading {
    const struct store *store;
    const struct lookups *asked;
};

static void take_as_changed(const struct lookups *real, const struct lookup *lookup,
                            const struct found *found, struct spool *message)
{
    struct arena arena = {0};
    const struct reading *reading = real->context;
    const struct lookup *own = lookup->owner;
    struct change so_far = change_so_far(&arena, &own->place);
    struct found changed = *found;
    changed.labels = change_labels(&arena, &so_far, &found->labels);
    if (!is_real(&own->place))
        changed.place = own->place;
    if (change_moves(&so_far))
        changed.role = folder_role(&reading->store->trash, so_far.to);
    reading->asked->take(reading->asked, own, &changed, message);
    arena_free(&arena);
}

static void read_new(struct store *store, const struct lookups *lookups, struct lookup *lookup)
{
    struct arena arena = {0};
    struct dryrun_mail mail;
    if (dryrun_file_get(file_of(store), &arena, position_of(&lookup->place),
                        lookups->extent != EXTENT_FLAGS, &mail)) {
        const struct found found = {.place = {.folder = mail.folder, .key = lookup->place.key},
                                    .role = folder_role(&store->trash, mail.folder),
                                    .labels = mail.labels,
                                    .size = mail.spool.size,
                                    .undo_data = ""};
        lookup->result = RESULT_DONE;
        lookups->take(lookups, lookup, &found, &mail.spool);
    }
    spool_close(&mail.spool);
    arena_free(&arena);
}

static void read_messages(struct store *store, struct lookups *lookups)
{
    struct arena arena = {0};
    struct store *real = real_store(store);
    struct lookups passed = {.extent = lookups->extent,
                             .take = take_as_changed,
                             .context = &(struct reading){.store = store, .asked = lookups}};
    ARRAY_EACH (lookup, lookups) {
        if (*lookup->place.key == *NEW_MAIL)
            read_new(store, lookups, lookup);
        else
            *ARRAY_PUSH(&arena, &passed) = (struct lookup){
                .place = change_so_far(&arena, &lookup->place).from, .owner = lookup};
    }
    if (real)
        real->ops->read(real, &passed);
    ARRAY_EACH (lookup, &passed)
        ((struct lookup *)lookup->owner)->result = lookup->result;
    arena_free(&arena);
}

static bool locate(struct store *store, struct arena *arena, struct lookups *lookups)
{
    struct store *real = real_store(store);
    struct lookups passed = {.items = arena_alloc(arena, lookups->count * sizeof *passed.items),
                             .for_unread = lookups->for_unread};
    ARRAY_EACH (lookup, lookups)
        if (is_real(&lookup->place))
            passed.items[passed.count++] = *lookup;
    bool ok = !real || real->ops->locate(real, arena, &passed);
    size_t next = 0;
    ARRAY_EACH (lookup, lookups) {
        if (is_real(&lookup->place))
            lookup->candidates = passed.items[next++].candidates;
        else
            *ARRAY_PUSH(arena, &lookup->candidates) = lookup->place;
    }
    return ok;
}

/* Returns the message's new key. */
static const char *note_change(struct store *store, struct arena *arena, const struct place *from,
                               const struct change *change)
{
    if (*from->key == *NEW_MAIL) {
        dryrun_file_change(file_of(store), position_of(from), change);
        return from->key;
    }
    struct change so_far = change_so_far(arena, from);
    struct labels add = change_labels(arena, change, &so_far.add);
    struct labels remove = labels_with(arena, &so_far.remove, &change->remove);
    return arena_printf(arena, CHANGED "%s" CHANGED "%s" CHANGED "%s" CHANGED "%s",
                        labels_text(arena, &add), labels_text(arena, &remove), so_far.from.folder,
                        so_far.from.key);
}

static void apply(struct store *store, struct arena *arena, struct changes *changes)
{
    ARRAY_EACH (change, changes) {
        struct place from = *change->arrived
                                ? (struct place){.folder = change->to, .key = change->arrived}
                                : change->from;
        change->result = RESULT_DONE;
        change->place =
            (struct place){.folder = change->to, .key = note_change(store, arena, &from, change)};
    }
}

/* Beside a real mailbox, only notices are ever read back. */
static bool put(struct store *store, struct arena *arena, struct new_message *message)
{
    struct dryrun_file *file = file_of(store);
    message->place =
        (struct place){.folder = canonical(store, arena, message->folder),
                       .key = arena_printf(arena, NEW_MAIL "%zu", file->entries.count)};
    return message->is_stored = dryrun_file_put(file, message, message->place.folder,
                                                !real_store(store) || *message->stamp);
}

static bool sync_nothing(struct store *store)
{
    (void)store;
    return true;
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    struct store *real = real_store(store);
    struct found there = *found;
    there.place = change_so_far(arena, &found->place).from;
    return real && is_real(&there.place) ? real->ops->describe(real, arena, &there)
                                         : found->place.folder;
}

static void close_dryrun(struct store *store)
{
    dryrun_file_close(file_of(store));
    struct arena arena = ((struct dryrun *)store)->arena;
    arena_free(&arena);
}

struct store *dryrun_open(struct store *real)
{
    static const struct store_ops ops = {
        .folders = folders,
        .canonical = canonical,
        .list = list,
        .token = token,
        .read = read_messages,
        .locate = locate,
        .objection = objection,
        .apply = apply,
        .put = put,
        .sync = sync_nothing,
        .describe = describe,
        .close = close_dryrun,
    };
    struct arena arena = {0};
    struct dryrun *dryrun = arena_alloc(&arena, sizeof *dryrun);
    *dryrun =
        (struct dryrun){.store = real ? *real : (struct store){.name = "", .always_keywords = true},
                        .arena = arena,
                        .real = real,
                        .file = dryrun_file_new(&dryrun->arena)};
    dryrun->store.ops = &ops;
    dryrun->store.is_dry_run = true;
    return &dryrun->store;
}
