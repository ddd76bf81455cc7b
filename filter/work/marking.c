/* The reader's marks on threads: by the file `threads`, and by mail in `mute_folder` and
 * `done_folder`. */
#include "job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "claim.h"
#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/ledger/notes.h"

/* Each delivery looks into those folders, and must not read all of them. So the ledger has a note
 * of each: a line with its cursor, and then one for each message, with its token, its date, the
 * name of its thread, and the ledger's next serial when it was first seen there. The date is 0 if
 * it is marked as deleted, the name "" if it is no notice, and the serial 0 if it is yet to be
 * noted. */
struct marking_mail {
    uint64_t token;
    int64_t date, serial;
    const char *thread; /* NULL until it is known */
};

static struct marking_mail read_line(struct arena *arena, struct span line)
{
    struct marking_mail mail = {.token = strtoull(span_take_until(&line, ' ').data, NULL, 16)};
    struct span date = span_take_until(&line, ' ');
    span_take_number(&date, &mail.date);
    mail.thread = arena_string(arena, span_take_until(&line, ' '));
    span_take_number(&line, &mail.serial);
    return mail;
}

static void take_mail(const struct lookups *lookups, const struct lookup *lookup,
                      const struct found *found, struct spool *spool)
{
    struct marking_mail *mail = lookup->owner;
    struct arena *arena = lookups->context, scratch = {0};
    if (lookups->extent == EXTENT_WHOLE) {
        /* The reader has chosen this message, so neither `sources` nor `trust` has a say. */
        const struct notice *notice = notice_recognise(&scratch, spool, ~0U, time(NULL)).notice;
        struct thread_key key = !notice ? (struct thread_key){0}
                                : notice->key.is_incubating
                                    ? thread_key_incubating(&scratch, &notice->key)
                                    : notice->key;
        mail->thread = notice ? thread_name(arena, &key) : "";
        mail->date = notice ? notice->date : 1;
    }
    mail->date = found->labels.flags & FLAG_TRASHED ? 0 : mail->date;
    arena_free(&scratch);
}

/* Returns the lines for `places`, or NULL if some could not be read. */
static const char *read_mails(struct store *store, struct arena *arena, const struct places *places,
                              struct span old_lines, int64_t serial)
{
    struct table known = {.arena = arena};
    for (struct span line; span_take_line(&old_lines, &line);) {
        struct marking_mail *mail = arena_alloc(arena, sizeof *mail);
        *mail = read_line(arena, line);
        if (mail->token && mail->date)
            table_set(&known, mail->token, mail);
    }
    struct lookups lookups[] = {{.extent = EXTENT_FLAGS, .take = take_mail, .context = arena},
                                {.extent = EXTENT_WHOLE, .take = take_mail, .context = arena}};
    ARRAY_EACH (place, places) {
        uint64_t token = store->ops->token(store, place);
        struct marking_mail *mail = table_get(&known, token);
        struct lookups *into = &lookups[mail == NULL];
        mail = mail ? mail : arena_alloc(arena, sizeof *mail);
        mail->token = token;
        *ARRAY_PUSH(arena, into) = (struct lookup){.place = *place, .owner = mail};
    }
    struct buf lines = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(lookups); i++) {
        if (lookups[i].count)
            store->ops->read(store, &lookups[i]);
        ARRAY_EACH (lookup, &lookups[i]) {
            const struct marking_mail *mail = lookup->owner;
            if (lookup->result == RESULT_FAILED)
                return NULL;
            if (lookup->result == RESULT_DONE)
                buf_add_string(&lines,
                               arena_printf(arena, "%" PRIx64 " %" PRId64 " %s %" PRId64 "\n",
                                            mail->token, mail->date, mail->thread,
                                            mail->serial ? mail->serial : serial));
        }
    }
    return buf_string(&lines);
}

/* Returns the note's lines for the messages. A folder that cannot be read marks nothing. */
static struct span read_folder(struct session *session, struct arena *arena, const char *setting,
                               const char *name)
{
    struct store *store = session->store;
    const char *note = notes_get(session->ledger, arena, setting);
    struct span lines = span_of(note), first = span_take_until(&lines, '\n');
    if (!store || !store->ops->list)
        return lines;
    /* Only where a cursor tells of any change can it be relied on here. */
    const char *old_cursor = store->lists_all ? arena_string(arena, first) : "",
               *cursor = old_cursor;
    struct places places = {0};
    bool is_listed =
        store->ops->list(store, arena, session_folder(arena, session, name), &cursor, &places);
    if (is_listed && *old_cursor && strcmp(cursor, old_cursor) == 0)
        return lines;
    int64_t serial = session->is_behind || !places.count ? 0 : ledger_next_serial(session->ledger);
    const char *fresh = is_listed ? read_mails(store, arena, &places, lines, serial) : NULL;
    session->lacks_marks |= !fresh;
    if (!fresh)
        return span_of("");
    const char *renewed =
        *fresh ? arena_printf(arena, "%s\n%s", store->lists_all ? cursor : "", fresh) : "";
    if (ledger_is_shared(session->ledger) && strcmp(renewed, note) != 0) {
        session_lock(session);
        notes_set(session->ledger, setting, renewed);
        session_unlock(session);
    }
    return span_of(fresh);
}

static struct marked_thread *add_thread(struct session *session, const struct thread_key *key)
{
    struct thread_key parted = ledger_resolve_key(session->ledger, session->arena, key);
    parted.repo = config_canonical_repo(session->config, &parted);
    return marks_add(session->arena, &session->marks, &parted);
}

static void add_folder(struct session *session, const char *setting, const char *name, bool mutes)
{
    struct arena arena = {0};
    struct span lines = name ? read_folder(session, &arena, setting, name) : span_of("");
    for (struct span line; span_take_line(&lines, &line);) {
        struct marking_mail mail = read_line(&arena, line);
        struct link link;
        if (!mail.date || !*mail.thread ||
            !link_parse_reference(session->arena, span_of(mail.thread), &link))
            continue;
        struct marked_thread *thread = add_thread(session, &link.key);
        thread->has_mail_in_mute_folder |= mutes;
        int64_t next = mail.serial ? mail.serial : INT64_MAX;
        if (!mutes && next > thread->done_next)
            thread->done_next = next;
        if (!mutes && mail.date >= thread->done_date)
            thread->done_date = (time_t)mail.date + 1;
    }
    arena_free(&arena);
}

void marking_read(struct session *session)
{
    const struct config *config = session->config;
    session->marks = (struct marks){.errors = session->file_marks.errors};
    session->lacks_marks = session->marks.errors.count;
    ARRAY_EACH (thread, &session->file_marks.threads)
        add_thread(session, &(*thread)->key)->mark = (*thread)->mark;
    add_folder(session, "mute folder", config->mute_folder, true);
    if (!session->host_waits || (config->needs & NEEDS_TIMELINE))
        add_folder(session, "done folder", config->done_folder, false);
}

bool marking_is_muted_by_folder(const struct session *session, const struct thread_key *key)
{
    const struct marked_thread *thread = marks_get(&session->marks, session->config, key);
    return thread && thread->has_mail_in_mute_folder;
}

/* A line for each thread with all of its marks that a rule can see. */
static const char *describe_marks(const struct session *session, struct arena *arena)
{
    const struct config *config = session->config;
    struct buf lines = {.arena = arena};
    ARRAY_EACH (each, &session->marks.threads) {
        const struct thread_key *key = &(*each)->key;
        enum mark mark = marks_find(&session->marks, config, key);
        int64_t done = config->needs & NEEDS_TIMELINE ? (*each)->done_date : 0;
        if (mark || done)
            buf_add_string(&lines, arena_printf(arena, "%s %s %" PRId64 "\n",
                                                thread_name(arena, key), mark_names[mark], done));
    }
    return buf_string(&lines);
}

static void make_due_unless_among(struct ledger *ledger, struct arena *arena, struct span lines,
                                  struct span others)
{
    struct table among = {.arena = arena};
    struct link link;
    for (struct span line; span_take_line(&others, &line);)
        table_set(&among, digest_add(0, line), &among);
    for (struct span line; span_take_line(&lines, &line);)
        if (!table_get(&among, digest_add(0, line)) &&
            link_parse_reference(arena, span_take_until(&line, ' '), &link)) {
            struct thread_key key = ledger_resolve_key(ledger, arena, &link.key);
            due_add_thread(ledger, &key, TAKER_DELIVERY);
        }
}

void marking_note_changes(struct session *session)
{
    struct ledger *ledger = session->ledger;
    if (!session->config->refile || session->lacks_marks)
        return;
    struct arena arena = {0};
    const char *now = describe_marks(session, &arena), *before = notes_get(ledger, &arena, "marks");
    if (strcmp(now, before) != 0 && session_lock(session)) {
        make_due_unless_among(ledger, &arena, span_of(now), span_of(before));
        make_due_unless_among(ledger, &arena, span_of(before), span_of(now));
        notes_set(ledger, "marks", now);
        session_unlock(session);
    }
    arena_free(&arena);
}

static bool refile_due(struct session *session)
{
    struct summary summary = {.arena = session->arena};
    struct job job;
    job_begin(&job, session, &summary, DEFAULT_FOLDER);
    job.is_sweep = true;
    bool ok = due_reconcile_threads(&job, TAKER_DELIVERY);
    job_end(&job);
    return ok && !summary.failed && !summary.objections.count;
}

bool marking_refile(struct session *session)
{
    if (!session->config->refile || !session->store)
        return true;
    session->file_marks = marks_load(session->arena, session->config);
    marking_read(session);
    marking_note_changes(session);
    if (!due_list_threads(session->ledger, session->arena, TAKER_DELIVERY).count)
        return ledger_ok(session->ledger);
    bool ok = claim_read(session);
    if (ok && session->claimant.others_have_filed)
        complain("another computer files this account's mail, so refiling is left to a sweep");
    else
        ok = ok && claim_take(session) && refile_due(session);
    claim_release(session);
    return ok;
}
