#include "intake.h"

#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/work/retire.h"
#include "refile.h"

/* Several failures in a row are the disk's fault, not the messages'. */
enum { MAX_FAILURES_IN_A_ROW = 5 };

/* A cover that changes this often between being found and being relied on counts as not found. */
enum { MAX_SEARCHES = 3 };

struct intake {
    struct session *session;
    struct arena *arena;
    struct policy policy;
    struct finder finder;
    struct tasks tasks; /* for the covers of repeats that bring labels along */
    bool singly;        /* each message is synced as it is put, so that its failure is its own */
    int searches;       /* for the first arrival that is waiting */
    int failures_in_a_row;
    bool has_pending;
};

struct arrival arrival_of(struct arena *arena, const struct session *session, struct spool *message,
                          const struct notice *notice, uint64_t flags)
{
    return (struct arrival){
        message,
        {notice, notice ? rules_search(arena, session->config, notice) : NULL, OCCASION_ARRIVAL,
         .found = {place_nowhere(), .labels = {flags}, .undo_data = ""}},
        .parcel = {.headers = "", "INBOX", .stamp = ""},
    };
}

static bool put_in(struct intake *intake, struct new_message *parcel, const char *folder)
{
    struct store *store = intake->session->store;
    parcel->folder = folder;
    return store->ops->put(store, intake->arena, parcel) &&
           (!intake->singly || store->ops->sync(store));
}

static bool put(struct intake *intake, struct arrival *arrival, struct new_message parcel)
{
    if (arrival->parcel.is_stored)
        return true; /* by a batch that failed further on */
    parcel.spool = arrival->message;
    parcel.arrival = arrival->date;
    uint64_t brought = arrival->request.found.labels.flags;
    parcel.labels.flags |= brought;
    arrival->parcel = parcel;
    bool ok = put_in(intake, &arrival->parcel, parcel.folder);
    if (!ok && !folder_is_inbox(parcel.folder) && !arrival->is_discarded) {
        complain("trying the inbox instead of %s", parcel.folder);
        arrival->parcel.labels.flags = (parcel.labels.flags & ~FLAG_SEEN) | brought;
        ok = put_in(intake, &arrival->parcel, "INBOX");
    }
    intake->failures_in_a_row = ok ? 0 : intake->failures_in_a_row + 1;
    arrival->state = ok ? arrival->state : ARRIVAL_FAILED;
    return ok;
}

static void store_notice(struct intake *intake, struct arena *arena, struct arrival *arrival,
                         struct plan *plan)
{
    struct session *session = intake->session;
    const struct step *step = plan_step(plan);
    const struct new_message parcel = {
        .headers = arena_copy(intake->arena, headers_of_plan(arena, plan)),
        .folder = arena_copy(intake->arena, step->change.to),
        .labels = labels_copy(intake->arena, &step->change.add),
        .stamp = copy_name(intake->arena, plan->copy.id),
        .date = plan->notice->stated_date,
    };
    if (!put(intake, arrival, parcel))
        return;

    struct filing *filing = &plan->copy.filing;
    *filing = step->after;
    filing->place = arrival->parcel.place;
    if (strcmp(filing->place.folder, parcel.folder) != 0) {
        filing->folded = CAUSE_NONE;
        filing->given.flags &= ~FLAG_SEEN;
    }
    /* Until its retirements are done too, a retry is no twin. */
    arrival->is_unfinished =
        !session->is_long && plan->is_recordable &&
        (plan->judgement.displaced.count || plan->recall.seen || plan->unsettles);
    filing->custody = arrival->is_unfinished ? PLACED_BY_DELIVERY : PLACED_BY_US;
    planner_record(session, arena, plan, true, RETIRER_ANY_DELIVERY);

    arrival->id = plan->is_recordable ? plan->copy.id : 0;
    arrival->is_folded = filing->folded;
    if (session->config->log && !session->store->is_dry_run)
        arrival->log_line = headers_log_line(intake->arena, plan, filing->place.folder);
    if (arrival->id)
        finder_note_stored(
            &intake->finder, arrival->id,
            &(struct found){filing->place,
                            folder_role(&session->config->trash, filing->place.folder),
                            arrival->parcel.labels, .undo_data = ""});
    if (plan->steps.count > 1)
        tasks_add(intake->arena, &intake->tasks, plan->steps.items);
}

static void record_held(struct intake *intake, struct arena *arena, struct arrival *arrival,
                        struct plan *plan)
{
    plan->copy.filing = filing_none();
    plan->copy.filing = filing_on_finding(arena, &intake->policy.folding, &plan->copy,
                                          arrival->held, &arrival->headers);
    if (plan->copy.filing.folded && plan_step(plan)->after.folded)
        plan->copy.filing.folded = plan_step(plan)->after.folded;
    planner_record(intake->session, arena, plan, true, RETIRER_ANY_DELIVERY);
    finder_note_stored(&intake->finder, plan->copy.id, arrival->held);
}

static bool needs_plan(const struct intake *intake, struct arena *arena,
                       const struct arrival *arrival)
{
    const struct notice *notice = arrival->request.notice;
    return notice && !(arrival->held && ledger_copy(intake->session->ledger, arena, notice->id));
}

/* False if it has to wait for the finder. */
static bool take(struct intake *intake, struct arena *arena, struct arrival *arrival)
{
    if (!needs_plan(intake, arena, arrival)) {
        if (!arrival->held)
            put(intake, arrival, arrival->parcel);
        return true;
    }
    struct plan plan;
    enum planning planning =
        planner_plan(&intake->finder, arena, &intake->policy, &arrival->request, &plan);
    if (planning == PLANNING_WAITS)
        return false;
    if (planning == PLANNING_RETRIED) {
        arrival->state = ARRIVAL_THERE_ALREADY;
        arrival->id = plan.copy.id;
        arrival->is_unfinished = true;
        planner_record(intake->session, arena, &plan, true, RETIRER_ANY_DELIVERY);
    } else if (arrival->held) {
        record_held(intake, arena, arrival, &plan);
    } else {
        store_notice(intake, arena, arrival, &plan);
    }
    return true;
}

/* Asks, all at once, for what the waiting arrivals are likely to need. */
static void search_ahead(struct intake *intake, struct arrival *first, struct arrival *end)
{
    struct ledger *ledger = intake->session->ledger;
    struct plan plan;
    ledger_look(ledger);
    for (struct arrival *arrival = first + 1; arrival < end; arrival++) {
        struct arena arena = {0};
        if (needs_plan(intake, &arena, arrival))
            planner_plan(&intake->finder, &arena, &intake->policy, &arrival->request, &plan);
        arena_free(&arena);
    }
    ledger_commit(ledger);
    finder_search(&intake->finder);
    intake->finder.asks_no_more = ++intake->searches >= MAX_SEARCHES;
}

static bool can_go_on(const struct intake *intake)
{
    return !intake->session->is_long || (ledger_ok(intake->session->ledger) &&
                                         intake->failures_in_a_row < MAX_FAILURES_IN_A_ROW);
}

static void note_stored(const struct intake *intake, struct arrival *first,
                        const struct arrival *end)
{
    for (struct arrival *arrival = first; arrival < end; arrival++) {
        if (arrival->state != ARRIVAL_WAITING)
            continue;
        arrival->state = arrival->held ? ARRIVAL_THERE_ALREADY : ARRIVAL_STORED;
        if (arrival->log_line)
            session_log(intake->session, arrival->log_line);
    }
}

/* One turn at the ledger's lock. Returns the first arrival that is left for another. */
static struct arrival *take_turn(struct intake *intake, struct arrival *first, struct arrival *end)
{
    struct session *session = intake->session;
    struct arrival *next = first;
    bool waits = false;
    session_lock(session);
    while (next < end && !waits && can_go_on(intake) && !session_turn_is_over(session)) {
        struct arena arena = {0};
        waits = next->state == ARRIVAL_WAITING && !take(intake, &arena, next);
        next += !waits;
        arena_free(&arena);
    }
    if (!intake->singly && !session->store->ops->sync(session->store)) {
        /* The ledger must not say that mail is there which is not. */
        ledger_roll_back(session->ledger);
        intake->finder = (struct finder){session, intake->arena, &intake->policy.folding};
        intake->tasks.count = 0;
        intake->singly = true;
        return first;
    }
    note_stored(intake, first, next);
    if (next > first && !session->is_long)
        ledger_set_mailbox(session->ledger, session_mailbox(session), false);
    intake->has_pending = pending_exists(session->ledger, true);
    session_unlock(session);
    intake->searches = next > first ? 0 : intake->searches;
    intake->finder.asks_no_more = false;
    if (waits)
        search_ahead(intake, next, end);
    return next;
}

static void finish(struct session *session, struct arena *arena, const struct arrival *arrival)
{
    session_lock(session);
    struct copy *copy = ledger_copy(session->ledger, arena, arrival->id);
    if (copy && copy->filing.custody == PLACED_BY_DELIVERY) {
        copy->filing.custody = PLACED_BY_US;
        ledger_file(session->ledger, copy->id, &copy->filing);
    }
    session_unlock(session);
}

bool intake(struct applier *applier, struct arena *arena, const struct arrivals *arrivals)
{
    struct session *session = applier->session;
    struct intake intake = {session,
                            arena,
                            session_policy(session, DEFAULT_FOLDER),
                            {session, arena, &intake.policy.folding},
                            .singly = !session->is_long};
    intake.policy.refiles = session->config->refile;
    struct arrival *next = arrivals->items, *end = next + arrivals->count;
    while (next < end && can_go_on(&intake))
        next = take_turn(&intake, next, end);
    bool ok = ledger_ok(session->ledger) && apply_tasks(applier, arena, &intake.tasks) &&
              (!intake.has_pending || retire_pending(applier, true));
    if (ok && intake.policy.refiles && !session->is_long)
        ok = refile_threads(applier);
    ARRAY_EACH (arrival, arrivals)
        if (arrival->is_unfinished)
            finish(session, arena, arrival);
    return ok && can_go_on(&intake);
}
