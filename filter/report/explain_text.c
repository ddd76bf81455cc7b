#include "explain.h"

#include <string.h>

#include "gitbox/rules/review.h"

enum { LABEL_WIDTH = 10, MAX_EXCERPT = 1000 };

static void print_label(struct arena *arena, const char *label)
{
    printf("%s", paint(arena, BOLD, arena_printf(arena, "%-*s", LABEL_WIDTH, label)));
}

/* A row without a value is left out. */
static void row(struct arena *arena, const char *label, const char *value)
{
    if (!*value)
        return;
    print_label(arena, label);
    print_wrapped(printable(arena, value), LABEL_WIDTH);
}

static const char *distinct(struct arena *arena, const struct names *names)
{
    enum { MAX_SHOWN = 20 };
    struct names shown = {0};
    ARRAY_EACH (name, names)
        if (shown.count < MAX_SHOWN)
            names_add_once(arena, &shown, *name);
    return names_join(arena, &shown, ", ");
}

static const char *excerpt(struct arena *arena, struct span text)
{
    const char *line = printable(arena, printable_block(arena, span_head(text, MAX_EXCERPT)));
    line = shortened(arena, line, output_columns() - LABEL_WIDTH - 1);
    return line + strspn(line, " ");
}

static void print_notice(struct arena *arena, const struct plan *plan, struct span text)
{
    const struct notice *notice = plan->notice;
    const struct thread *thread = &plan->recall.thread;
    row(arena, "Thread",
        arena_printf(arena, "%s (%s, state %s, author %s%s)", plan->thread_name,
                     type_names[notice->type], state_names[thread->state],
                     *thread->author ? person_name(arena, thread->author) : "unknown",
                     plan->mark == MARK_MUTE     ? ", muted"
                     : plan->mark == MARK_FOLLOW ? ", followed"
                                                 : ""));
    row(arena, "Title", notice->title);
    row(arena, "Event",
        arena_printf(arena, "%s by %s%s%s", event_names[notice->event],
                     person_name(arena, notice->actor), *notice->comment ? ", " : "",
                     notice->comment));
    row(arena, "Source",
        arena_printf(arena, "%s%s%s", source_names[notice->source], *notice->list ? ", on " : "",
                     notice->list));
    row(arena, "Date", time_for_people(arena, notice->date));
    row(arena, "Reason", notice->reason);
    row(arena, "Labels", distinct(arena, &notice->labels));
    row(arena, "Paths", distinct(arena, &notice->paths));
    row(arena, "Mentions", distinct(arena, &notice->mentions));
    row(arena, "Text", notice->text.len ? excerpt(arena, text) : "(none)");
    if (notice->extras.count)
        row(arena, "Extras", counted(arena, (int64_t)notice->extras.count, "more comment"));
}

static const char *describe_act(struct arena *arena, const char *what, const struct act *act)
{
    return arena_printf(arena, "%s by %s, %s%s%s", what, person_name(arena, act->actor),
                        time_for_people(arena, act->wording->date), *act->post ? ", " : "",
                        act->post);
}

/* What this mail says of the review, and how that stands if the rules ask. */
static void print_review(struct arena *arena, const struct plan *plan)
{
    const struct config *config = plan->policy->config;
    struct stated_vote stated = review_stated_vote(config, &plan->recall.thread, plan->notice);
    if (stated.vote)
        row(arena, "Vote",
            arena_printf(arena, "%s, by the words: %s", vote_names[stated.vote], stated.words));
    if (!(config->needs & NEEDS_TIMELINE))
        return;
    struct review review = review_of(arena, config, &plan->recall.thread);
    for (size_t i = 0; i < review.votes.count; i++)
        row(arena, i ? "" : "Review",
            describe_act(arena, vote_names[review_vote_of(review.votes.items[i])],
                         review.votes.items[i]));
    if (review.report)
        row(arena, "Checks", describe_act(arena, checks_names[review.checks], review.report));
}

static const char *describe_copy(struct arena *arena, const struct plan *plan,
                                 const struct copy *copy)
{
    const char *folder = explain_folder_of(arena, plan, copy);
    return arena_printf(arena, "copy %s of %s%s%s", copy_name(arena, copy->id),
                        time_for_people(arena, copy->date), *folder ? ", in " : "", folder);
}

static void print_verdict(struct arena *arena, const struct explanation *explanation)
{
    const struct judgement *judgement = &explanation->plan->judgement;
    print_label(arena, "Verdict");
    printf("%s", paint(arena, verdict_is_repeat(judgement->verdict) ? YELLOW : GREEN,
                       verdict_names[judgement->verdict]));
    if (judgement->revision > 1)
        printf(" (revision %d)", judgement->revision);
    printf("\n");
    row(arena, "Because", ground_explain(judgement->ground));
    if (judgement->earlier)
        row(arena, "Earlier", describe_copy(arena, explanation->plan, judgement->earlier));
    else if (*explanation->plan->copy.supersedes)
        row(arena, "Earlier", excerpt(arena, span_of(explanation->plan->copy.supersedes)));
}

static const char *describe_trial(struct arena *arena, const struct trial *trial)
{
    switch (trial->result) {
    case TRIAL_MATCHED:
        return trial->folder_lost ? "matches, but an earlier rule's folder wins" : "matches";
    case TRIAL_FAILED:
        return arena_printf(arena, "fails on %s", trial->condition);
    case TRIAL_EXCEPTED:
        return "its `unless` holds";
    case TRIAL_SKIPPED:
        return "a repeat meets only rules that name `verdict`";
    case TRIAL_GAVE_UP:
        return arena_printf(arena, "its `%s` pattern hit the match limit", trial->condition);
    case TRIAL_STOPPED:
        return "not tried, after a stop";
    }
    return "";
}

static void print_rules(struct arena *arena, const struct outcome *outcome)
{
    if (outcome->trials.count == 0)
        row(arena, "Rules", "(none)");
    ARRAY_EACH (trial, &outcome->trials) {
        bool matched = trial->result == TRIAL_MATCHED;
        print_label(arena, trial == outcome->trials.items ? "Rules" : "");
        printf("%s %s: %s\n", paint(arena, matched ? GREEN : DIM, matched ? "+" : "-"), trial->rule,
               paint(arena, matched ? GREEN : DIM, describe_trial(arena, trial)));
    }
}

static const char *describe_chooser(struct arena *arena, const struct explanation *explanation)
{
    if (explanation->folder_rule)
        return arena_printf(arena, "by rule \"%s\"", explanation->folder_rule);
    return explanation->folder_setting
               ? arena_printf(arena, "by the setting `%s`", explanation->folder_setting)
               : "by default; `filter` leaves it to the host";
}

static void print_outcome(struct arena *arena, const struct explanation *explanation)
{
    const struct plan *plan = explanation->plan;
    row(arena, "Folder",
        arena_printf(arena, "%s (%s)", explanation->folder, describe_chooser(arena, explanation)));
    row(arena, "Folded", cause_explain(explanation->folded));
    if (verdict_is_repeat(plan->judgement.verdict) && !plan->copy.standing)
        row(arena, "Shown", "no copy that could stand for it is in sight");
    if (plan->outcome.in_doubt)
        row(arena, "Doubt", "a rule could not be tried, so no later one hides this mail");
    row(arena, "Flags", names_join(arena, &explanation->flags, " "));
    row(arena, "Tags", names_join(arena, &explanation->tags, " "));
    ARRAY_EACH (copy, &explanation->retired)
        row(arena, "Retires", describe_copy(arena, plan, copy));
}

static void print_history(struct arena *arena, const struct explanation *explanation)
{
    const struct copy *seen = explanation->plan->recall.seen;
    const char *fate =
        seen->filing.folded ? arena_printf(arena, "folded: %s", cause_explain(seen->filing.folded))
        : copy_is_displaced(seen)
            ? arena_printf(arena, "%s, but not folded", cause_explain(seen->standing))
            : "shown";
    printf("\nThis message was delivered before. Above is what the rules say now.\n");
    row(arena, "Stored", describe_copy(arena, explanation->plan, seen));
    row(arena, "Status", fate);
    if (explanation->cover)
        row(arena, "Shown is", describe_copy(arena, explanation->plan, explanation->cover));
    row(arena, "Matched", seen->rules);
}

void explain_as_text(struct arena *arena, const struct explanation *explanation)
{
    print_notice(arena, explanation->plan, explanation->text);
    print_review(arena, explanation->plan);
    printf("\n");
    print_verdict(arena, explanation);
    print_rules(arena, &explanation->plan->outcome);
    printf("\n");
    print_outcome(arena, explanation);
    if (explanation->plan->recall.seen)
        print_history(arena, explanation);
}
