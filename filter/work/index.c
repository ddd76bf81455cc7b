#include "index.h"

#include "gitbox/base/digest.h"
#include "gitbox/base/progress.h"
#include "gitbox/mail/saved.h"

enum { HEADERS_AT_ONCE = 1000 };

/* In the stamp of mail that came thrown away. Its header need not tell, and is not altered. */
#define CAME_DISCARDED "discarded"

struct index_entry {
    struct place place;
    uint64_t body;            /* its digest; 0 until it is needed */
    struct index_entry *next; /* with the same header */
};

static uint64_t header_of(struct spool *spool)
{
    struct mail mail = mail_split(buf_span(&spool->head));
    return fingerprint_header(&mail);
}

static void take_header(const struct lookups *lookups, const struct lookup *lookup,
                        const struct found *found, struct spool *spool)
{
    (void)found;
    struct table *by_header = lookups->context;
    uint64_t header = header_of(spool);
    struct index_entry *entry = arena_alloc(by_header->arena, sizeof *entry);
    *entry = (struct index_entry){.place = lookup->place, .next = table_get(by_header, header)};
    table_set(by_header, header, entry);
}

static const char *folder_with(const struct listed_folders *folders, enum role role,
                               const char *usual)
{
    ARRAY_EACH (folder, folders)
        if (folder->role == role)
            return folder->name;
    return usual;
}

struct index index_make(struct job *job)
{
    struct arena *arena = &job->arena;
    struct index index = {.job = job, .by_header.arena = arena, .taken.arena = arena};
    struct store *store = job->session->store;
    struct listed_folders folders = {.warns = true};
    struct places places = {0};
    store->ops->folders(store, arena, &folders);
    index.trash = folder_with(&folders, ROLE_TRASH, "Trash");
    index.junk = folder_with(&folders, ROLE_JUNK, "Junk");
    ARRAY_EACH (folder, &folders)
        store->ops->list(store, arena, folder->name, &(const char *){""}, &places);
    for (size_t done = 0; done < places.count && !progress_interrupted();) {
        struct arena scratch = {0};
        struct lookups lookups = {
            .extent = EXTENT_HEADER, .take = take_header, .context = &index.by_header};
        progress_show("Reading", done, places.count);
        while (lookups.count < HEADERS_AT_ONCE && done < places.count)
            ARRAY_PUSH(&scratch, &lookups)->place = places.items[done++];
        store->ops->read(store, &lookups);
        arena_free(&scratch);
    }
    return index;
}

struct comparison {
    const struct config *config;
    struct arena *arena;
    struct message *message;
    uint64_t body;
};

/* As opposed to mail that the reader has thrown away here, which an import must not bring back. */
static bool came_discarded(const struct found *found, const struct mail *mail)
{
    if (!found_is_discarded(found))
        return false;
    struct saved_marks marks = saved_marks_read(mail);
    return saved_marks_discard(&marks) || strstr(found->place.key, CAME_DISCARDED) ||
           (role_discards(found->role) && (found->labels.flags & FLAG_TRASHED));
}

static void compare_body(const struct lookups *lookups, const struct lookup *lookup,
                         const struct found *found, struct spool *spool)
{
    const struct comparison *comparison = lookups->context;
    struct message *message = comparison->message;
    struct index_entry *entry = lookup->owner;
    struct body_print body;
    if (!fingerprint_body(spool, &body))
        return;
    entry->body = body.digest;
    struct mail mail = mail_split(buf_span(&spool->head));
    if (body.digest != comparison->body || (!message->is_discarded && came_discarded(found, &mail)))
        return;
    message->occasion = OCCASION_FOUND;
    message->found = found_copy(comparison->arena, found);
    if (message->notice)
        message->headers = headers_read(comparison->arena, comparison->config, &mail,
                                        message->notice->id, found->place.folder);
}

uint64_t index_add(struct index *index, struct arena *arena, struct message *message)
{
    struct store *store = index->job->session->store;
    struct body_print body;
    if (!fingerprint_body(message->stored.spool, &body)) {
        message->state = MESSAGE_FAILED;
        return 0;
    }
    uint64_t header = header_of(message->stored.spool);
    uint64_t live =
        digest_add(header, (struct span){.data = (char *)&body.digest, .len = sizeof body.digest});
    uint64_t digest = message->is_discarded ? digest_add(live, span_of("discarded")) : live;
    if (table_get(&index->taken, live) || table_get(&index->taken, digest)) {
        message->state = MESSAGE_THERE_ALREADY;
        return 0;
    }
    struct comparison comparison = {.config = index->job->policy.config,
                                    .arena = arena,
                                    .message = message,
                                    .body = body.digest};
    for (struct index_entry *entry = table_get(&index->by_header, header); entry;
         entry = entry->next) {
        struct lookup lookup = {.place = entry->place, .owner = entry};
        if (!entry->body || entry->body == body.digest)
            store->ops->read(store, &(struct lookups){.items = &lookup,
                                                      .count = 1,
                                                      .extent = EXTENT_WHOLE,
                                                      .take = compare_body,
                                                      .context = &comparison});
        if (message->occasion == OCCASION_FOUND)
            return 0;
    }
    table_set(&index->taken, digest, index);
    if (message->is_discarded) {
        message->stored.stamp = arena_printf(arena, "%s" CAME_DISCARDED, copy_name(arena, digest));
        message->stored.date = message->stored.arrival;
    }
    return digest;
}

void index_remove(struct index *index, uint64_t digest)
{
    table_set(&index->taken, digest, NULL);
}
