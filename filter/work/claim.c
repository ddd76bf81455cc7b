#include "claim.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"
#include "gitbox/base/timeout.h"
#include "gitbox/decide/swept.h"
#include "gitbox/ledger/notes.h"

enum { RENEW_SECONDS = 55, LAPSE_SECONDS = 4 * 60, RELEASE_SECONDS = 5 };

/* The beat at which we left the claim free, or OURS. It is "" from when another computer is known
 * to have filed until a sweep has seen all of that. */
#define NOTE_LEFT "claim left"
#define OURS "ours"

/* Another's beat, and when a sweep first saw it. */
#define NOTE_SEEN "claim seen"

/* Nothing of it is stored in the home, which may be copied to another computer. */
static const char *own_name(const struct session *session, struct arena *arena)
{
    char host[256] = "";
    struct span machine;
    (void)gethostname(host, sizeof host - 1);
    uint64_t digest =
        digest_add(digest_of(span_of(host)), span_of(path_absolute(arena, session->ledger_path)));
    if (file_read_text(arena, "/etc/machine-id", &machine))
        digest = digest_add(digest, machine);
    host[strcspn(host, ".")] = '\0';
    return arena_printf(arena, "%.24s-%08" PRIx32, host, (uint32_t)(digest ^ digest >> 32));
}

static const char *note_of(struct session *session, const char *name)
{
    return notes_get(session->ledger, session->arena, name);
}

static void set_note(struct session *session, const char *name, const char *value)
{
    if (strcmp(note_of(session, name), value) != 0 && session_lock(session)) {
        notes_set(session->ledger, name, value);
        session_unlock(session);
    }
}

static const char *beat_of(struct session *session)
{
    return arena_printf(session->arena, "%" PRIu32, session->claimant.seen.beat);
}

bool claim_read(struct session *session)
{
    struct claimant *own = &session->claimant;
    struct store *store = session->store;
    if (!session_is_on_server(session))
        return true;
    (void)snprintf(own->name, sizeof own->name, "%s", own_name(session, session->arena));
    store->claimant = own->name;
    bool ok = store->ops->read_claim(store, &own->seen);
    store->claimant = NULL;
    const char *left = note_of(session, NOTE_LEFT);
    own->others_have_filed = own->seen.state == CLAIM_HELD ||
                             (own->seen.state == CLAIM_OURS && !*left) ||
                             (own->seen.state == CLAIM_FREE && strcmp(left, beat_of(session)) != 0);
    return ok;
}

/* Only this computer's clock counts: a steady one if the process lasts. */
static bool has_lapsed(struct session *session)
{
    struct claimant *own = &session->claimant;
    int64_t now = own->is_lasting ? monotonic_milliseconds() / 1000 : time(NULL);
    struct span note = span_of(note_of(session, NOTE_SEEN));
    if (!own->is_lasting && span_is(span_take_until(&note, ' '), beat_of(session))) {
        own->held_beat = own->seen.beat;
        span_take_number(&note, &own->held_since);
    }
    if (own->held_beat != own->seen.beat || own->held_since > now) {
        own->held_beat = own->seen.beat;
        own->held_since = now;
    }
    if (!own->is_lasting)
        set_note(session, NOTE_SEEN,
                 arena_printf(session->arena, "%s %" PRId64, beat_of(session), own->held_since));
    return now - own->held_since >= LAPSE_SECONDS;
}

/* The commands of one ledger share its claim, and the last to leave releases it. */
static void join(struct session *session)
{
    struct claimant *own = &session->claimant;
    if (own->has_joined)
        return;
    own->has_joined = true;
    own->users = open(arena_printf(session->arena, "%s-claim", session->ledger_path),
                      O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    (void)flock(own->users, LOCK_SH | LOCK_NB);
}

static bool renew(struct session *session)
{
    struct claimant *own = &session->claimant;
    struct store *store = session->store;
    own->renewed = monotonic_milliseconds() / 1000;
    enum claim_result result = store->ops->take_claim(store, &own->seen);
    if (result != CLAIM_FAILED)
        store->ops->read_claim(store, &own->seen);
    if (result != CLAIM_TAKEN)
        store->claimant = NULL;
    own->is_refused = result == CLAIM_FAILED;
    own->others_have_filed |= result == CLAIM_MISSED;
    return result == CLAIM_TAKEN || result == CLAIM_REFUSED;
}

bool claim_take(struct session *session)
{
    struct claimant *own = &session->claimant;
    if (!session_is_on_server(session))
        return true;
    own->only_learns = true;
    own->is_refused = false;
    if (!claim_read(session))
        return false;
    set_note(session, NOTE_LEFT, own->others_have_filed ? "" : OURS);
    if (own->others_have_filed)
        set_note(session, NOTE_OTHER_LEDGER, "yes");
    if (own->seen.state == CLAIM_HELD && !has_lapsed(session))
        return false;
    bool is_current = own->has_joined && own->seen.state == CLAIM_OURS && !*own->seen.copying &&
                      monotonic_milliseconds() / 1000 - own->renewed < RENEW_SECONDS;
    join(session);
    session->store->claimant = own->name;
    own->only_learns = !is_current && !renew(session);
    return !own->only_learns;
}

void claim_release(struct session *session)
{
    struct claimant *own = &session->claimant;
    struct store *store = session->store;
    if (!own->has_joined)
        return;
    bool is_last = own->users < 0 || flock(own->users, LOCK_EX | LOCK_NB) == 0;
    int timeout = store->timeout;
    store->timeout = RELEASE_SECONDS;
    store->claimant = own->name;
    bool may_be_ours = own->seen.state != CLAIM_HELD || !own->only_learns;
    if (is_last && may_be_ours && store->ops->release_claim(store) &&
        store->ops->read_claim(store, &own->seen) && session->ledger &&
        *note_of(session, NOTE_LEFT))
        set_note(session, NOTE_LEFT, beat_of(session));
    store->timeout = timeout;
    store->claimant = NULL;
    if (own->users >= 0)
        close(own->users);
    own->has_joined = false;
}

bool claim_is_copying(struct session *session)
{
    const struct claim *seen = &session->claimant.seen;
    return claim_read(session) && seen->state == CLAIM_HELD && *seen->copying;
}

const char *claim_other_filer(const struct session *session)
{
    const struct claimant *own = &session->claimant;
    if (!own->only_learns || session_trouble(session).lost || own->is_refused)
        return NULL;
    return own->seen.state == CLAIM_HELD ? own->seen.holder : "another computer";
}

/* What has been put back in an inbox lies beyond the cursor of its last sweep. And a sweep of only
 * some mail has not done more for the rest than the one before it. */
static const char *mark_for(struct job *job, const char *folder, const char *before,
                            enum reach reach)
{
    struct store *store = job->session->store;
    struct place next = {
        .folder = folder,
        .key = notes_cursor(job->session->ledger, &job->arena, store->name, folder, STAGE_SWEPT)};
    if (reach == REACH_RESTORE) {
        store->ops->list(store, &job->arena, folder, &next.key, &(struct places){0});
        reach = REACH_FOLDERS;
    } else if (!job->policy.redoes && !swept_side(&job->arena, before, &next, REACH_FOLDERS) &&
               swept_side(&job->arena, before, &next, REACH_LABELS)) {
        reach = REACH_LABELS;
    }
    return swept_mark(&job->arena, folder, next.key, reach);
}

static bool has_swept_all(const struct listing *listing)
{
    return listing->is_of_all_folders && !listing->job->summary->failed;
}

/* Whether all mail is now as the marks want it. */
static bool has_muted(const struct listing *listing)
{
    const struct job *job = listing->job;
    return has_swept_all(listing) && !job->session->lacks_marks &&
           (!listing->only_new || job->policy.refiles);
}

static void set_marks(const struct listing *listing, enum reach reach)
{
    struct job *job = listing->job;
    struct store *store = job->session->store;
    struct names inboxes = {0}, all = sweep_folders(job->session, &job->arena);
    struct buf marks = {.arena = &job->arena};
    const char *before = *store->swept ? store->swept : job->policy.swept;
    buf_add_string(&marks, swept_begin(&job->arena, has_muted(listing) ? job->policy.marks : NULL,
                                       before, has_swept_all(listing) ? listing->latest : 0));
    names_add(&job->arena, &inboxes, "INBOX"); /* first, as there may not be room for all */
    ARRAY_EACH (folder, &all)
        if (policy_is_inbox(&job->arena, &job->policy, *folder))
            names_add_once(&job->arena, &inboxes, *folder);
    ARRAY_EACH (folder, &inboxes) {
        const char *mark = mark_for(job, *folder, before, reach);
        if (marks.len + strlen(mark) < sizeof store->swept)
            buf_add_string(&marks, mark);
    }
    (void)snprintf(store->swept, sizeof store->swept, "%s", buf_string(&marks));
}

void claim_note_sweep(const struct listing *listing, enum reach reach)
{
    struct job *job = listing->job;
    struct session *session = job->session;
    struct store *store = session->store;
    if (!store->claimant)
        return;
    set_marks(listing, reach);
    if (listing->is_of_all_folders)
        set_note(session, NOTE_LEFT, OURS);
    /* Otherwise the next renewal is soon enough: no other computer would repeat anything. */
    bool is_urgent =
        reach == REACH_RESTORE || job->summary->labelled ||
        (has_muted(listing) && !swept_has_mutes(&job->arena, job->policy.swept, job->policy.marks));
    if (is_urgent && store->ops->read_claim(store, &session->claimant.seen) &&
        session->claimant.seen.state == CLAIM_OURS)
        renew(session);
}
