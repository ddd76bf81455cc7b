#include "work/delivery.h"

#include <string.h>

#include "base/complain.h"
#include "mail/stamp.h"
#include "work/retire.h"

static struct plan plan_arrival(struct arena *arena, struct session *session,
                                const struct notice *notice, const char *fallback)
{
    struct plan plan = pipeline_judge(arena, session, notice, OCCASION_ARRIVAL);
    pipeline_apply_rules(arena, session, &plan, fallback);
    return plan;
}

/* The commit comes before the output, so that a slow host never holds the ledger's lock. */
static struct plan plan_for_host(struct arena *arena, struct session *session,
                                 const struct notice *notice)
{
    session_open_ledger(session, LEDGER_WRITE);
    ledger_begin(session->ledger);
    struct plan plan = plan_arrival(arena, session, notice, NULL);
    plan.copy.folded = plan.folded;
    plan.copy.folder = plan.folder.name ? plan.folder.host : "";
    plan.copy.dir = plan.folder.dir;
    pipeline_record(arena, session, &plan, true);
    if (!ledger_commit(session->ledger) && plan.is_recordable)
        plan = plan_arrival(arena, session, notice, NULL);
    return plan;
}

bool delivery_filter(struct arena *arena, struct session *session, struct spool *message,
                     const struct notice *notice, int fd)
{
    const char *headers = "";
    if (notice) {
        struct plan plan = plan_for_host(arena, session, notice);
        headers = plan_headers(arena, &plan);
        plan_log(arena, session, &plan);
    }
    return stamp_write(fd, message, headers, STAMP_FOR_HOST) ||
           complain_errno("write", "the message to standard output");
}

static bool publish_now(struct arena *arena, struct maildir *maildir, const struct staged *staged)
{
    if (!maildir_publish(arena, maildir, staged))
        return false;
    if (maildir_sync(maildir))
        return true;
    /* The host is told of a failure, so it must be one. */
    maildir_withdraw(arena, maildir, &staged->file);
    return false;
}

static bool put_in(struct arena *arena, struct session *session, const struct parcel *parcel,
                   const char *dir, struct staged *staged)
{
    struct maildir *maildir = &session->maildir;
    const struct plan *plan = parcel->plan;
    struct labels labels = plan ? plan->labels : (struct labels){0};
    labels.flags |= parcel->flags;
    const char *base = plan ? plan_base(arena, plan) : mailfile_unique_base(arena);
    uint64_t letters = maildir_letters(arena, maildir, dir, &labels);
    staged->file = (struct mailfile){dir, mailfile_name(arena, base, letters)};
    return maildir_stage(arena, maildir, parcel->message, plan ? plan_headers(arena, plan) : "",
                         parcel->mtime, staged) &&
           (maildir->bulk || publish_now(arena, maildir, staged));
}

bool delivery_put(struct arena *arena, struct session *session, const struct parcel *parcel,
                  struct staged *staged)
{
    const char *inbox = session->maildir.inbox;
    const char *dir = parcel->plan ? parcel->plan->folder.dir : inbox;
    bool stored = put_in(arena, session, parcel, dir, staged);
    if (!stored && strcmp(dir, inbox) != 0) {
        complain("trying the inbox instead of %s", parcel->plan->folder.name);
        stored = put_in(arena, session, parcel, inbox, staged);
    }
    if (stored && parcel->plan)
        plan_place(arena, session, parcel->plan, &staged->file);
    return stored;
}

bool delivery_find_own(struct arena *arena, const struct session *session, const struct plan *plan,
                       struct mailfile *file)
{
    const struct copy *copy = &plan->copy;
    if (*copy->base && maildir_find(arena, &session->maildir, copy->dir, copy->base, copy->letters,
                                    SEARCH_AND_SCAN, file))
        return true;
    /* A try that died before its commit left no record, but the name is known all the same. */
    uint64_t letters = plan->labels.flags;
    if (plan->labels.keywords.count)
        letters |= maildir_known_letters(arena, &session->maildir, plan->folder.dir,
                                         &plan->labels.keywords);
    return maildir_find(arena, &session->maildir, plan->folder.dir, plan_base(arena, plan), letters,
                        SEARCH_BY_NAME, file);
}

static bool store_notice(struct arena *arena, struct session *session, struct spool *message,
                         struct plan *plan)
{
    struct staged staged;
    if (!delivery_find_own(arena, session, plan, &staged.file))
        return delivery_put(arena, session, &(struct parcel){message, plan}, &staged);
    if (!*plan->copy.base || strcmp(plan->copy.dir, staged.file.dir) != 0)
        plan_place(arena, session, plan, &staged.file);
    return maildir_sync_file(arena, &session->maildir, &staged.file);
}

/* The delivery counts as finished only with its last commit: until then, a retry is no repeat. */
static void commit_and_retire(struct arena *arena, struct session *session, struct plan *plan)
{
    struct ledger *ledger = session->ledger;
    bool retires = plan->judgement.displaced.count || plan->recall.seen;
    plan->copy.finished = !retires;
    pipeline_record(arena, session, plan, true);
    bool has_pending = ledger_pending(ledger, arena, true).count > 0;
    if (!ledger_commit(ledger) || !(retires || has_pending) || !ledger_begin(ledger))
        return;
    retire_files(session);
    struct copy *copy = plan->is_recordable ? ledger_copy(ledger, arena, plan->copy.id) : NULL;
    if (copy) {
        copy->finished = true;
        ledger_update_copy(ledger, copy);
    }
    ledger_commit(ledger);
}

bool delivery_store(struct arena *arena, struct session *session, struct spool *message,
                    const struct notice *notice)
{
    if (!notice)
        return delivery_put(arena, session, &(struct parcel){message}, &(struct staged){0});
    session_open_ledger(session, LEDGER_WRITE);
    ledger_begin(session->ledger);
    struct plan plan = plan_arrival(arena, session, notice, DEFAULT_FOLDER);
    if (!store_notice(arena, session, message, &plan))
        return false;
    plan_log(arena, session, &plan);
    commit_and_retire(arena, session, &plan);
    return true;
}
