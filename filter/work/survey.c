/* A sweep's list of the mailbox, and reading from it. */
#include "survey.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/base/progress.h"

enum { HEADERS_AT_ONCE = 10000, LETTERS_AT_ONCE = 1000, BYTES_AT_ONCE = 3 << 20 };

void survey_fail(struct sweep *sweep, struct item *item)
{
    item->state = ITEM_FAILED;
    sweep->is_incomplete = true;
}

static bool is_selected(const struct sweep *sweep, const struct listed_folder *folder)
{
    const struct sweep_options *options = sweep->options;
    ARRAY_EACH (name, &options->folders)
        if (strcmp(*name, folder->name) == 0)
            return true;
    return options->folders.count == 0 &&
           (folder->role == ROLE_PLAIN || is_folded_folder(&sweep->policy.folding, folder->name));
}

static void list_folder(struct sweep *sweep, const char *folder)
{
    struct ledger *ledger = sweep->session->ledger;
    struct store *store = sweep->session->store;
    bool only_new = sweep->options->only_new;
    struct arena listing = {0};
    struct places places = {0};
    const char *cursor = only_new ? swept_cursor(ledger, &listing, store->name, folder) : "";
    if (store->ops->list(store, &listing, folder, &cursor, &places))
        *ARRAY_PUSH(&sweep->arena, &sweep->cursors) =
            (struct folder_cursor){folder, arena_copy(&sweep->arena, cursor)};
    else
        sweep->summary->failed++;
    ledger_look(ledger);
    struct buf keys = {&sweep->arena}; /* a block for each would cost more than a short key does */
    ARRAY_EACH (place, &places)
        if (!only_new || !swept_has(ledger, store->ops->token(store, place)))
            buf_add(&keys, (struct span){place->key, strlen(place->key) + 1});
    ledger_commit(ledger);
    for (size_t at = 0; at < keys.len; at += strlen(keys.data + at) + 1)
        ARRAY_PUSH(&sweep->arena, &sweep->all)->place = (struct place){folder, keys.data + at};
    arena_free(&listing);
}

/* Undated mail is as old as its file. Backups and syncs set any time, so that bounds no other. */
static time_t clock_for(const struct sweep *sweep, const struct mail *mail, time_t arrival)
{
    bool undated = !mail_field(mail, "Date").len && !mail_field(mail, "Received").len;
    return undated && arrival > 0 && arrival < sweep->policy.now ? arrival : sweep->policy.now;
}

static void take_header(const struct lookups *fetches, const struct lookup *fetch,
                        const struct found *found, struct spool *message)
{
    struct sweep *sweep = fetches->context;
    struct item *item = fetch->owner;
    struct mail mail = mail_split(buf_span(&message->head));
    if (found->labels.flags & FLAG_TRASHED)
        return;
    sweep->summary->read++;
    item->state = ITEM_DONE;
    if (!notice_is_possible(&mail, sweep->policy.config->sources))
        return;
    item->state = ITEM_CANDIDATE;
    item->arrival = found->arrival;
    item->date = mail_date(&mail, clock_for(sweep, &mail, found->arrival));
    item->size = found->size < BYTES_AT_ONCE ? (uint32_t)found->size : BYTES_AT_ONCE;
    item->is_hidden =
        role_discards(found->role) || is_folded_folder(&sweep->policy.folding, item->place.folder);
    *ARRAY_PUSH(&sweep->arena, &sweep->notices) = item;
}

static void fetch_items(struct sweep *sweep, struct lookups *fetches)
{
    struct store *store = sweep->session->store;
    if (fetches->count)
        store->ops->read(store, fetches);
    ARRAY_EACH (fetch, fetches) {
        sweep->summary->failed += fetch->result == RESULT_FAILED;
        if (fetch->result == RESULT_FAILED)
            survey_fail(sweep, fetch->owner);
    }
}

/* Of two that share a date, one that is in sight comes first, and so stands for the other. */
static int by_date(const void *a, const void *b)
{
    const struct item *left = *(struct item *const *)a, *right = *(struct item *const *)b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    if (left->is_hidden != right->is_hidden)
        return left->is_hidden ? 1 : -1;
    if (left->arrival != right->arrival)
        return left->arrival < right->arrival ? -1 : 1;
    int order = strcmp(left->place.key, right->place.key);
    return order ? order : strcmp(left->place.folder, right->place.folder);
}

void survey_sort(struct sweep *sweep)
{
    if (sweep->notices.count)
        qsort(sweep->notices.items, sweep->notices.count, sizeof(struct item *), by_date);
}

bool survey_mailbox(struct sweep *sweep)
{
    struct store *store = sweep->session->store;
    struct listed_folders folders = {.warns = true};
    bool ok = store->ops->folders(store, &sweep->arena, &folders);
    sweep->summary->failed += !ok;
    sweep->policy = session_policy(sweep->session, DEFAULT_FOLDER);
    ARRAY_EACH (folder, &folders)
        if (is_selected(sweep, folder) && !progress_interrupted())
            list_folder(sweep, folder->name);

    for (size_t done = 0; done < sweep->all.count && !progress_interrupted();) {
        struct arena arena = {0};
        struct lookups fetches = {.extent = EXTENT_HEADER, take_header, sweep};
        progress_show("Reading", done, sweep->all.count);
        for (; fetches.count < HEADERS_AT_ONCE && done < sweep->all.count; done++)
            *ARRAY_PUSH(&arena, &fetches) =
                (struct lookup){sweep->all.items[done].place, .owner = &sweep->all.items[done]};
        fetch_items(sweep, &fetches);
        arena_free(&arena);
    }
    survey_sort(sweep);
    return (ok || folders.count) && ledger_ok(sweep->session->ledger) && !progress_interrupted();
}

struct batch {
    struct sweep *sweep;
    struct arena *arena;
    struct letter *letters; /* one for each fetch */
};

static void take_letter(const struct lookups *fetches, const struct lookup *fetch,
                        const struct found *found, struct spool *message)
{
    const struct batch *batch = fetches->context;
    struct session *session = batch->sweep->session;
    struct item *item = fetch->owner;
    struct mail mail = mail_split(buf_span(&message->head));
    const struct notice *notice = session_recognise(batch->arena, session, message,
                                                    clock_for(batch->sweep, &mail, item->arrival))
                                      .notice;
    if (!notice || (item->id && item->id != notice->id)) {
        item->state = ITEM_DONE;
        return;
    }
    batch->sweep->summary->notices += !item->id;
    item->id = notice->id;
    batch->letters[fetch - fetches->items] =
        (struct letter){item, notice, found_copy(batch->arena, found),
                        headers_read(batch->arena, session->config, &mail, notice->id)};
}

static struct letters read_letters(struct sweep *sweep, struct arena *arena,
                                   struct lookups *fetches)
{
    struct batch batch = {sweep, arena, arena_alloc(arena, fetches->count * sizeof *batch.letters)};
    struct letters letters = {batch.letters};
    fetches->context = &batch;
    fetch_items(sweep, fetches);
    fetches->context = NULL;
    for (size_t i = 0; i < fetches->count; i++)
        if (batch.letters[i].notice)
            letters.items[letters.count++] = batch.letters[i];
    return letters;
}

bool survey_read(struct sweep *sweep, const struct phase *phase)
{
    struct ledger *ledger = sweep->session->ledger;
    const size_t count = sweep->notices.count;
    bool ok = true;
    for (size_t done = 0; ok && done < count && !progress_interrupted();) {
        struct arena arena = {0}, scratch = {0};
        struct lookups fetches = {.extent = EXTENT_WHOLE, take_letter};
        if (sweep->session->is_long)
            progress_show(phase->label, done, count);
        ledger_look(ledger);
        for (size_t bytes = 0;
             done < count && fetches.count < LETTERS_AT_ONCE && bytes < BYTES_AT_ONCE; done++) {
            struct item *item = sweep->notices.items[phase->newest_first ? count - 1 - done : done];
            if (phase->wants(phase->context, &scratch, item)) {
                *ARRAY_PUSH(&arena, &fetches) = (struct lookup){item->place, .owner = item};
                bytes += item->size;
            }
            arena_free(&scratch);
        }
        ledger_commit(ledger);
        struct letters letters = read_letters(sweep, &arena, &fetches);
        ok = ledger_ok(ledger) &&
             (!letters.count || phase->handle(phase->context, &arena, &letters));
        arena_free(&arena);
    }
    return ok && !progress_interrupted();
}

bool survey_finish(struct sweep *sweep)
{
    struct session *session = sweep->session;
    struct store *store = session->store;
    session_lock(session);
    ARRAY_EACH (item, &sweep->all)
        if (item->state != ITEM_UNREAD && item->state != ITEM_FAILED && session_share_lock(session))
            swept_add(session->ledger, store->ops->token(store, &item->place));
    ARRAY_EACH (folder, &sweep->cursors)
        if (*folder->cursor && !sweep->is_incomplete)
            swept_set_cursor(session->ledger, store->name, folder->folder, folder->cursor);
    return session_unlock(session);
}
