#include "gitbox/work/mutes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/table.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/store.h"

/* Each delivery looks into the mute folder, and must not read all of it. So the ledger has a note
 * with a line for each message: its token, and the name of its thread if it is a notice. */
static const char note_name[] = "mute_folder";

struct inmate {
    uint64_t token;
    const char *thread; /* NULL until it is known */
    bool is_there;      /* and not marked as deleted */
};

static void take_inmate(const struct lookups *fetches, const struct lookup *fetch,
                        const struct found *found, struct spool *message)
{
    struct inmate *inmate = fetch->owner;
    inmate->is_there = !(found->labels.flags & FLAG_TRASHED);
    if (fetches->extent == EXTENT_FLAGS)
        return;
    /* The reader has chosen this message, so neither `sources` nor `trust` has a say. */
    struct arena arena = {0};
    const struct notice *notice = notice_recognise(&arena, message, ~0U, time(NULL)).notice;
    inmate->thread = notice ? thread_name(fetches->context, &notice->key) : "";
    arena_free(&arena);
}

static struct table read_note(struct arena *arena, const char *note)
{
    struct table threads = {arena};
    for (struct span rest = span_of(note), line; span_take_line(&rest, &line);) {
        uint64_t token = strtoull(span_take_until(&line, ' ').data, NULL, 16);
        if (token)
            table_set(&threads, token, arena_string(arena, line));
    }
    return threads;
}

static struct inmate *find_inmates(struct store *store, struct arena *arena,
                                   const struct places *places, const char *note)
{
    struct table threads = read_note(arena, note);
    struct inmate *inmates = arena_alloc(arena, places->count * sizeof *inmates);
    struct lookups known = {.extent = EXTENT_FLAGS, take_inmate, arena};
    struct lookups unknown = {.extent = EXTENT_WHOLE, take_inmate, arena};
    ARRAY_EACH (place, places) {
        struct inmate *inmate = &inmates[place - places->items];
        inmate->token = store->ops->token(store, place);
        inmate->thread = table_get(&threads, inmate->token);
        struct lookups *fetches = inmate->thread ? &known : &unknown;
        *ARRAY_PUSH(arena, fetches) = (struct lookup){*place, .owner = inmate};
    }
    store->ops->read(store, &known);
    store->ops->read(store, &unknown);
    return inmates;
}

static void mute(struct session *session, struct table *muted, const char *name)
{
    struct link link;
    uint64_t digest = digest_of(span_of(name));
    if (!digest || table_get(muted, digest) ||
        !link_parse_reference(session->arena, span_of(name), &link))
        return;
    table_set(muted, digest, session);
    *ARRAY_PUSH(session->arena, &session->marks.by_folder) = (struct marked_thread){
        MARK_MUTE, config_resolve(session->arena, session->config, &link.key)};
}

void mutes_read_folder(struct session *session)
{
    struct store *store = session->store;
    const char *folder = session_policy(session, NULL).folding.mute_folder, *cursor = "";
    struct arena arena = {0};
    struct places places = {0};
    session->marks.by_folder = (struct marked_threads){0};
    if (folder && store && store->ops->list &&
        store->ops->list(store, &arena, folder, &cursor, &places) && places.count) {
        const char *old_note = ledger_note(session->ledger, &arena, note_name);
        const struct inmate *inmates = find_inmates(store, &arena, &places, old_note);
        struct buf note = {&arena};
        struct table muted = {&arena};
        for (const struct inmate *inmate = inmates; inmate < inmates + places.count; inmate++) {
            if (inmate->thread)
                buf_add_string(
                    &note, arena_printf(&arena, "%" PRIx64 " %s\n", inmate->token, inmate->thread));
            if (inmate->thread && inmate->is_there)
                mute(session, &muted, inmate->thread);
        }
        if (ledger_is_shared(session->ledger) && !span_is(buf_span(&note), old_note)) {
            session_lock(session);
            ledger_set_note(session->ledger, note_name, buf_string(&note));
            session_unlock(session);
        }
    }
    arena_free(&arena);
}
