#include "gitbox/rules/review.h"

#include "latest.h"
#include "schema.h"

enum { KNOWN_LONG_ENOUGH = 90 * 24 * 3600, REPORT_MILLISECONDS = 100 };

const char *const checks_names[] = {"unknown", "passing", "failing", NULL};

enum vote review_vote_of(const struct act *post)
{
    const struct wording *wording = post->wording;
    if (post->kind != ACT_POST)
        return VOTE_NONE;
    return wording->verdict            ? wording->verdict
           : wording->vote < VOTE_PASS ? wording->vote
                                       : VOTE_NONE;
}

bool review_report_is_after(const struct act *report, const struct act *other)
{
    if (other && report->wording->date != other->wording->date)
        return report->wording->date > other->wording->date;
    return act_is_after(report, other);
}

static bool is_newest_of_kind(const struct acts *reports, const struct act *report)
{
    ARRAY_EACH (other, reports)
        if (review_report_is_after(*other, report) && person_is((*other)->actor, report->actor) &&
            report_kinds_agree(report->actor, report->wording->kind, (*other)->wording->kind))
            return false;
    return true;
}

static void find_checks(struct review *review, const struct acts *reports)
{
    ARRAY_EACH (report, reports) {
        enum checks checks =
            (*report)->wording->vote == VOTE_FAIL ? CHECKS_FAILING : CHECKS_PASSING;
        bool says_more =
            checks > review->checks ||
            (checks == review->checks && review_report_is_after(*report, review->report));
        if (says_more && is_newest_of_kind(reports, *report)) {
            review->checks = checks;
            review->report = *report;
        }
    }
}

struct review review_of(struct arena *arena, const struct config *config,
                        const struct thread *thread)
{
    struct review review = {.first_reviewer = "", .is_draft = thread_is_draft(thread)};
    if (thread->type != TYPE_PR)
        return review;
    struct latest latest = latest_of(arena, config, thread);
    ARRAY_EACH (post, &latest.votes) {
        enum vote vote = review_vote_of(*post);
        if (vote == VOTE_NONE)
            continue;
        *ARRAY_PUSH(arena, &review.votes) = *post;
        names_add(arena, vote == VOTE_APPROVAL ? &review.approved_by : &review.blocked_by,
                  (*post)->actor);
    }
    names_sort(&review.approved_by);
    names_sort(&review.blocked_by);
    find_checks(&review, &latest.reports);
    review.first_reviewer = latest.first_review ? latest.first_review->actor : "";
    review.is_ready = !state_is_finished(thread->state) && !review.is_draft &&
                      review.approved_by.count && !review.blocked_by.count &&
                      review.checks != CHECKS_FAILING;
    return review;
}

struct gathering {
    struct arena *arena;
    const char *author;
    struct names reviewers;
};

static bool gather_reviewer(const struct fact *fact, void *context)
{
    struct gathering *gathering = context;
    if (fact->kind == FACT_REVIEWER && !person_is(fact->value, gathering->author))
        names_add_once(gathering->arena, &gathering->reviewers,
                       person_name(gathering->arena, fact->value));
    return false;
}

struct names review_reviewers(struct arena *arena, const struct thread *thread,
                              const struct review *review)
{
    struct gathering gathering = {.arena = arena, .author = thread->author};
    thread_has_fact(thread, NULL, gather_reviewer, &gathering);
    ARRAY_EACH (person, &review->approved_by)
        names_add_once(arena, &gathering.reviewers, person_name(arena, *person));
    ARRAY_EACH (person, &review->blocked_by)
        names_add_once(arena, &gathering.reviewers, person_name(arena, *person));
    return gathering.reviewers;
}

bool review_is_by_newcomer(const struct thread *thread, int64_t number)
{
    const struct repo_history *history = thread->known ? thread->known->history : NULL;
    if (!history || !history->since || !*thread->author)
        return false;
    const struct timeline *timeline = timeline_of(thread);
    time_t opened = timeline->earliest ? timeline->earliest : thread->last_date;
    const int64_t *first = table_get(&history->first_numbers, person_digest(0, thread->author));
    return opened - history->since >= KNOWN_LONG_ENOUGH && (!first || *first >= number);
}

static struct stated_vote find_pattern(const struct group *row, enum vote vote, struct span text)
{
    struct allowance allowance = {.milliseconds = REPORT_MILLISECONDS};
    ARRAY_EACH (value, &group_entry(row, vote_names[vote])->values)
        if (pattern_match(value->pattern, text, &allowance) == MATCH_YES)
            return (struct stated_vote){.vote = vote, .words = value->text};
    return (struct stated_vote){0};
}

static struct stated_vote find_result(const struct config *config, const struct notice *notice)
{
    struct stated_vote stated = {0};
    if (notice->event != EVENT_COMMENT || notice->is_removal || !notice->text.len)
        return stated;
    ARRAY_EACH (row, &config->reports->values)
        ARRAY_EACH (actor, &group_entry(&row->group, "actor")->values)
            for (enum vote vote = VOTE_FAIL; vote >= VOTE_PASS && !stated.vote; vote--)
                if (person_matches(actor->text, notice->actor))
                    stated = find_pattern(&row->group, vote, notice->text);
    return stated;
}

void review_add_result(struct arena *arena, const struct config *config,
                       const struct notice *notice, struct thread *told)
{
    enum vote vote = find_result(config, notice).vote;
    size_t kept = 0;
    ARRAY_EACH (fact, &told->facts)
        if (!vote || fact->kind < FACT_APPROVAL || fact->kind > FACT_FAIL)
            told->facts.items[kept++] = *fact;
    told->facts.count = kept;
    thread_add_vote(arena, told, notice, vote);
}

struct stated_vote review_stated_vote(const struct config *config, const struct thread *thread,
                                      const struct notice *notice)
{
    struct stated_vote stated = find_result(config, notice);
    stated = stated.vote ? stated : notice->remarks.stated;
    bool is_robot = config_is_bot(config, notice->actor);
    bool counts = stated.vote >= VOTE_PASS ? is_robot
                                           : !is_robot && !person_is(notice->actor, thread->author);
    return counts ? stated : (struct stated_vote){0};
}
