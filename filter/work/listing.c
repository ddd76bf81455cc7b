#include "listing.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/base/progress.h"

enum { HEADERS_AT_ONCE = 5000, NOTICES_AT_ONCE = 1000, BYTES_AT_ONCE = 3 << 20 };
enum { CLOCKS_APART = 3600 }; /* seconds: ours and the server's, at most */

/* Sent mail and drafts are the reader's own words, and All Mail only shows other folders. */
static bool is_listed_unasked(const struct policy *policy, const struct listed_folder *folder)
{
    return folder->role == ROLE_PLAIN || role_discards(folder->role) ||
           folding_has_folder(&policy->folding, folder->name) ||
           names_has(&policy->inboxes, folder->name);
}

static void add_places(struct listing *listing, const char *folder, const struct places *places,
                       bool is_whole)
{
    struct job *job = listing->job;
    struct store *store = job->session->store;
    struct buf keys = {
        .arena = &job->arena}; /* a block for each would cost more than a short key does */
    size_t first =
        listing->sample && places->count > listing->sample ? places->count - listing->sample : 0;
    is_whole = is_whole && listing->prunes;
    if (is_whole)
        names_add(&job->arena, &listing->whole, folder);
    ledger_look(job->session->ledger);
    for (const struct place *place = places->items;
         places->count && place < places->items + places->count; place++) {
        uint64_t token = store->ops->token(store, place);
        if (is_whole)
            *ARRAY_PUSH(&job->arena, &listing->tokens) = token;
        if (place >= places->items + first &&
            (!listing->only_new || notes_stage(job->session->ledger, token) < listing->stage))
            buf_add(&keys, (struct span){.data = place->key, .len = strlen(place->key) + 1});
    }
    ledger_commit(job->session->ledger);
    for (size_t at = 0; at < keys.len; at += strlen(keys.data + at) + 1)
        ARRAY_PUSH(&job->arena, &listing->all)->place =
            (struct place){.folder = folder, .key = keys.data + at};
}

static void list_folder(struct listing *listing, const char *folder)
{
    struct job *job = listing->job;
    struct store *store = job->session->store;
    struct arena arena = {0};
    struct places places = {0};
    const char *old = listing->only_new ? notes_cursor(job->session->ledger, &arena, store->name,
                                                       folder, listing->stage)
                                        : "";
    const char *cursor = old;
    if (!store->ops->list(store, &arena, folder, &cursor, &places)) {
        job->summary->failed++;
    } else if (places.count || strcmp(cursor, old) != 0) {
        names_add(&job->arena, &listing->folders, folder);
        names_add(&job->arena, &listing->cursors, arena_copy(&job->arena, cursor));
        add_places(listing, folder, &places, !*old || store->lists_all);
        listing->has_news |= listing->all.count || (*cursor && strcmp(cursor, old) != 0);
    }
    arena_free(&arena);
}

bool listing_make(struct listing *listing, const struct names *only, const struct names *except)
{
    struct job *job = listing->job;
    struct store *store = job->session->store;
    struct listed_folders folders = {.warns = listing->stage == STAGE_SWEPT};
    bool ok = store->ops->folders(store, &job->arena, &folders);
    job->summary->failed += !ok;
    listing->is_of_all_folders = !only->count;
    ARRAY_EACH (folder, &folders) {
        if (ok)
            names_add(&job->arena, &job->policy.folders, folder->name);
        bool is_wanted = !only->count && is_listed_unasked(&job->policy, folder) &&
                         !names_has(except, folder->name);
        ARRAY_EACH (name, only)
            is_wanted |= strcmp(*name, folder->name) == 0;
        if (is_wanted && !progress_interrupted())
            list_folder(listing, folder->name);
    }
    return (ok || folders.count) && ledger_ok(job->session->ledger) && !progress_interrupted();
}

/* Junk comes before the rest that is put away, so that a twin there does not keep it from being
 * withdrawn. */
static int rank_of(struct arena *arena, const struct policy *policy, const struct found *found)
{
    if (finding_is_put_away(policy, found) ||
        looks_folded(&policy->folding, found->place.folder, &found->labels))
        return found->role == ROLE_JUNK ? 2 : 3;
    return policy_is_inbox(arena, policy, found->place.folder) ? 0 : 1;
}

/* What is thrown away is only learned from, unless its folder has been named. */
static bool is_counted(const struct job *job, const struct found *found)
{
    return !(found->labels.flags & FLAG_TRASHED) &&
           (!role_discards(found->role) || names_has(&job->policy.inboxes, found->place.folder) ||
            folding_has_folder(&job->policy.folding, found->place.folder));
}

static void take_header(const struct lookups *lookups, const struct lookup *lookup,
                        const struct found *found, struct spool *spool)
{
    struct listing *listing = lookups->context;
    struct job *job = listing->job;
    struct listed_mail *listed = lookup->owner;
    struct mail mail = mail_split(buf_span(&spool->head));
    job->summary->read += is_counted(job, found);
    listed->state = LISTED_DONE;
    if (!notice_is_possible(&mail, job->policy.config->sources))
        return;
    struct arena scratch = {0};
    listed->state = LISTED_CANDIDATE;
    listed->arrival = (uint32_t)found->arrival;
    if (found->arrival > listing->latest && found->arrival < job->policy.now + CLOCKS_APART)
        listing->latest = found->arrival;
    listed->date = mail_date(&mail, job_clock_for(job, &mail, found));
    listed->size = found->size < BYTES_AT_ONCE ? (uint32_t)found->size : BYTES_AT_ONCE;
    listed->rank = rank_of(&scratch, &job->policy, found);
    *ARRAY_PUSH(&job->arena, &listing->notices) = listed;
    arena_free(&scratch);
}

static void read_listed(struct listing *listing, struct lookups *lookups)
{
    struct store *store = listing->job->session->store;
    store->ops->read(store, lookups);
    ARRAY_EACH (lookup, lookups) {
        struct listed_mail *listed = lookup->owner;
        listing->job->summary->failed += lookup->result == RESULT_FAILED;
        if (lookup->result != RESULT_DONE)
            listed->state = lookup->result == RESULT_FAILED ? LISTED_FAILED : LISTED_UNREAD;
    }
}

static int by_date(const void *a, const void *b)
{
    const struct listed_mail *left = *(struct listed_mail *const *)a,
                             *right = *(struct listed_mail *const *)b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank - right->rank;
    if (left->arrival != right->arrival)
        return left->arrival < right->arrival ? -1 : 1;
    int order = strcmp(left->place.key, right->place.key);
    return order ? order : strcmp(left->place.folder, right->place.folder);
}

static void read_headers(struct listing *listing)
{
    for (size_t done = 0; done < listing->all.count && !progress_interrupted();) {
        struct arena arena = {0};
        struct lookups lookups = {.extent = EXTENT_HEADER, .take = take_header, .context = listing};
        progress_show("Reading", done, listing->all.count);
        for (; lookups.count < HEADERS_AT_ONCE && done < listing->all.count; done++)
            *ARRAY_PUSH(&arena, &lookups) = (struct lookup){.place = listing->all.items[done].place,
                                                            .owner = &listing->all.items[done]};
        read_listed(listing, &lookups);
        arena_free(&arena);
    }
    if (listing->notices.count)
        qsort(listing->notices.items, listing->notices.count, sizeof(struct listed_mail *),
              by_date);
}

static void take_whole(const struct lookups *lookups, const struct lookup *lookup,
                       const struct found *found, struct spool *spool)
{
    struct listing *listing = lookups->context;
    struct message *message = &listing->messages[lookup - lookups->items];
    *message = job_read(listing->job, &listing->batch, spool, found);
    message->owner = lookup->owner;
}

/* Nothing records a twin's marks, so one that is folded in place gets them only once. */
static bool has_had_marks(const struct job *job, const struct message *twin)
{
    struct store *store = job->session->store;
    return !job->policy.folding.folder &&
           ((twin->headers.are_a_twins && !twin->found.untouched) ||
            notes_stage(job->session->ledger, store->ops->token(store, &twin->found.place)) ==
                STAGE_SWEPT);
}

static void note_result(struct job *job, const struct message *message)
{
    struct listed_mail *listed = message->owner;
    bool counts = message->notice && is_counted(job, &message->found);
    bool is_own = message->relation == RELATION_COPY || message->relation == RELATION_SUCCESSOR;
    job->summary->notices += counts && !message->doubt.cause;
    job->summary->doubted += counts && message->doubt.cause && message->doubt.cause != DOUBT_JUNK;
    job->summary->failed += message->state == MESSAGE_FAILED;
    listed->id = message->notice ? message->notice->id : 0;
    if (message->state != MESSAGE_THERE_ALREADY)
        listed->state = LISTED_FAILED;
    else if (message->found.labels.flags & FLAG_TRASHED)
        listed->state = LISTED_DELETED;
    else if (job->restore_to && counts && !message->doubt.cause)
        listed->state = is_own ? LISTED_COPY : LISTED_TWIN;
    else if (!counts || message->doubt.cause || message->relation == RELATION_OTHER)
        listed->state = LISTED_DONE;
    else if (message->relation == RELATION_TWIN)
        listed->state = has_had_marks(job, message) ? LISTED_DONE : LISTED_TWIN;
    else
        listed->state = message->is_folded && !job->on_trial ? LISTED_DONE : LISTED_COPY;
}

/* Admits the notices from `*done` on, as many as make a batch. */
static bool admit_some(struct listing *listing, size_t *done)
{
    struct lookups lookups = {.extent = EXTENT_WHOLE, .take = take_whole, .context = listing};
    for (size_t bytes = 0;
         *done < listing->notices.count && lookups.count < NOTICES_AT_ONCE && bytes < BYTES_AT_ONCE;
         ++*done) {
        struct listed_mail *listed = listing->notices.items[*done];
        *ARRAY_PUSH(&listing->batch, &lookups) =
            (struct lookup){.place = listed->place, .owner = listed};
        bytes += listed->size;
    }
    listing->messages = arena_alloc(&listing->batch, lookups.count * sizeof *listing->messages);
    struct messages read = {.items = listing->messages};
    read_listed(listing, &lookups);
    for (size_t i = 0; i < lookups.count; i++)
        if (read.items[i].owner)
            read.items[read.count++] = read.items[i];
    bool ok = admit(listing->job, &listing->batch, &read);
    ARRAY_EACH (message, &read)
        note_result(listing->job, message);
    arena_free(&listing->batch);
    return ok;
}

bool listing_admit(struct listing *listing)
{
    struct session *session = listing->job->session;
    bool ok = true;
    /* Before any mail is moved, or its new place would be forgotten too. */
    if (listing->whole.count && listing->all.count && session_lock(session)) {
        bool has_all =
            !listing->only_new && listing->is_of_all_folders && !listing->job->summary->failed;
        notes_forget_places(session->ledger, has_all ? NULL : &listing->whole, &listing->tokens);
        session_unlock(session);
    }
    if (listing->tokens.count)
        arena_release(&listing->job->arena, listing->tokens.items);
    read_headers(listing);
    for (size_t done = 0; ok && done < listing->notices.count && !progress_interrupted();) {
        progress_show("Judging", done, listing->notices.count);
        ok = admit_some(listing, &done);
    }
    return ok && ledger_ok(session->ledger) && !progress_interrupted();
}

bool listing_finish(struct listing *listing)
{
    struct session *session = listing->job->session;
    struct store *store = session->store;
    struct names incomplete = {0};
    if (!listing->has_news)
        return ledger_ok(session->ledger);
    session_lock(session);
    ARRAY_EACH (listed, &listing->all) {
        const struct place *place = &listed->place;
        if (listed->state == LISTED_FAILED)
            names_add_once(&listing->job->arena, &incomplete, place->folder);
        else if (listed->state != LISTED_UNREAD && session_share_lock(session))
            notes_set_stage(session->ledger, place->folder, store->ops->token(store, place),
                            listed->state == LISTED_DELETED ? STAGE_LEARNED : listing->stage);
    }
    for (size_t i = 0; i < listing->folders.count; i++)
        if (*listing->cursors.items[i] && !names_has(&incomplete, listing->folders.items[i]))
            notes_set_cursor(session->ledger, store->name, listing->folders.items[i],
                             listing->stage, listing->cursors.items[i]);
    return session_unlock(session);
}
