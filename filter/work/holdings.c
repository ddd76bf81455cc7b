#include "holdings.h"

#include "gitbox/base/digest.h"
#include "gitbox/base/progress.h"
#include "gitbox/mail/saved.h"

enum { HEADERS_AT_ONCE = 1000 };

/* In the stamp of mail that came thrown away. Its header need not tell, and is not altered. */
#define CAME_DISCARDED "discarded"

struct holding {
    struct place place;
    uint64_t body;        /* its digest; 0 until it is needed */
    struct holding *next; /* with the same header */
};

static uint64_t header_of(struct spool *message)
{
    struct mail mail = mail_split(buf_span(&message->head));
    return fingerprint_header(&mail);
}

static void take_header(const struct lookups *fetches, const struct lookup *fetch,
                        const struct found *found, struct spool *message)
{
    (void)found;
    struct table *by_header = &((struct holdings *)fetches->context)->by_header;
    uint64_t header = header_of(message);
    struct holding *holding = arena_alloc(by_header->arena, sizeof *holding);
    *holding = (struct holding){fetch->place, .next = table_get(by_header, header)};
    table_set(by_header, header, holding);
}

static const char *folder_with(const struct listed_folders *folders, enum role role,
                               const char *usual)
{
    ARRAY_EACH (folder, folders)
        if (folder->role == role)
            return folder->name;
    return usual;
}

struct holdings holdings_survey(struct session *session, struct arena *arena)
{
    struct holdings holdings = {session, {arena}, {arena}};
    struct store *store = session->store;
    struct listed_folders folders = {.warns = true};
    struct places places = {0};
    store->ops->folders(store, arena, &folders);
    holdings.trash = folder_with(&folders, ROLE_TRASH, "Trash");
    holdings.junk = folder_with(&folders, ROLE_JUNK, "Junk");
    ARRAY_EACH (folder, &folders)
        store->ops->list(store, arena, folder->name, &(const char *){""}, &places);
    for (size_t done = 0; done < places.count && !progress_interrupted();) {
        struct lookup batch[HEADERS_AT_ONCE];
        struct lookups fetches = {batch, 0, false, EXTENT_HEADER, take_header, &holdings};
        progress_show("Reading", done, places.count);
        while (fetches.count < HEADERS_AT_ONCE && done < places.count)
            batch[fetches.count++] = (struct lookup){places.items[done++]};
        store->ops->read(store, &fetches);
    }
    return holdings;
}

struct comparison {
    const struct holdings *holdings;
    struct arena *arena;
    struct arrival *arrival;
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

static void compare_body(const struct lookups *fetches, const struct lookup *fetch,
                         const struct found *found, struct spool *message)
{
    const struct comparison *comparison = fetches->context;
    struct arrival *arrival = comparison->arrival;
    struct holding *holding = fetch->owner;
    struct body_print body;
    if (!fingerprint_body(message, &body) || (holding->body = body.digest) != comparison->body)
        return;
    struct mail mail = mail_split(buf_span(&message->head));
    if (!arrival->is_discarded && came_discarded(found, &mail))
        return;
    struct found *held = arena_alloc(comparison->arena, sizeof *held);
    *held = found_copy(comparison->arena, found);
    arrival->held = held;
    if (arrival->request.notice)
        arrival->headers = headers_read(comparison->arena, comparison->holdings->session->config,
                                        &mail, arrival->request.notice->id);
}

uint64_t holdings_take(struct holdings *holdings, struct arena *arena, struct arrival *arrival)
{
    struct store *store = holdings->session->store;
    struct body_print body;
    if (!fingerprint_body(arrival->message, &body)) {
        arrival->state = ARRIVAL_FAILED;
        return 0;
    }
    uint64_t header = header_of(arrival->message);
    uint64_t live = digest_add(header, (struct span){(char *)&body.digest, sizeof body.digest});
    uint64_t receipt = arrival->is_discarded ? digest_add(live, span_of("discarded")) : live;
    if (table_get(&holdings->taken, live) || table_get(&holdings->taken, receipt)) {
        arrival->state = ARRIVAL_THERE_ALREADY;
        return 0;
    }
    struct comparison comparison = {holdings, arena, arrival, body.digest};
    for (struct holding *holding = table_get(&holdings->by_header, header); holding;
         holding = holding->next) {
        if (!holding->body || holding->body == body.digest)
            store->ops->read(store,
                             &(struct lookups){&(struct lookup){holding->place, .owner = holding},
                                               1, false, EXTENT_WHOLE, compare_body, &comparison});
        if (arrival->held)
            return 0;
    }
    table_set(&holdings->taken, receipt, holdings);
    if (arrival->is_discarded) {
        arrival->parcel.stamp = arena_printf(arena, "%s" CAME_DISCARDED, copy_name(arena, receipt));
        arrival->parcel.date = arrival->date;
    }
    return receipt;
}

void holdings_withdraw(struct holdings *holdings, uint64_t receipt)
{
    table_set(&holdings->taken, receipt, NULL);
}
