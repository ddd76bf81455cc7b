/* The conditions. Each is a function of one value, and a row of the table at the end. */
#include "schema.h"

#include <string.h>

#include "gitbox/rules/review.h"
#include "gitbox/rules/turn.h"

static enum match match_if(bool holds)
{
    return holds ? MATCH_YES : MATCH_NO;
}

/* A name that is not known fits nothing, not even "*". */
static bool name_fits(const struct situation *s, const struct value *value, const char *name)
{
    if (strcmp(value->text, "@me") == 0)
        return *name && config_is_me(s->config, name);
    return *name && person_matches(value->text, name);
}

static enum match any_name_fits(const struct situation *s, const struct value *value,
                                const struct names *names)
{
    ARRAY_EACH (name, names)
        if (name_fits(s, value, *name))
            return MATCH_YES;
    return MATCH_NO;
}

static enum match is_repo(const struct situation *s, const struct value *value)
{
    return match_if(config_repo_fits(s->config, value->text, &s->notice->key));
}

static enum match is_host(const struct situation *s, const struct value *value)
{
    return match_if(name_matches(value->text, s->notice->key.host));
}

static enum match is_list(const struct situation *s, const struct value *value)
{
    return match_if(name_fits(s, value, s->notice->list));
}

static enum match is_number(const struct situation *s, const struct value *value)
{
    return match_if(value->number == s->notice->key.number);
}

static enum match is_type(const struct situation *s, const struct value *value)
{
    return match_if(value->number == s->notice->type);
}

static enum match is_event(const struct situation *s, const struct value *value)
{
    return match_if(value->number == s->notice->event);
}

static enum match is_verdict(const struct situation *s, const struct value *value)
{
    return match_if(value->number == s->verdict);
}

static enum match is_source(const struct situation *s, const struct value *value)
{
    enum source source = s->notice->source;
    return match_if(value->number == source || value->number == source_family(source));
}

static enum match is_actor(const struct situation *s, const struct value *value)
{
    return match_if(name_fits(s, value, s->notice->actor));
}

static enum match is_bot(const struct situation *s, const struct value *value)
{
    return match_if(value->number == config_is_bot(s->config, s->notice->actor));
}

static enum match is_reason(const struct situation *s, const struct value *value)
{
    return match_if(name_fits(s, value, s->notice->reason));
}

static enum match has_label(const struct situation *s, const struct value *value)
{
    return any_name_fits(s, value, &s->notice->labels);
}

static enum match has_mention(const struct situation *s, const struct value *value)
{
    return any_name_fits(s, value, &s->notice->mentions);
}

static enum match search_paths(const struct notice *notice, const struct pattern *pattern,
                               struct allowance *allowance)
{
    enum match match = MATCH_NO;
    ARRAY_EACH (path, &notice->paths)
        if (match == MATCH_NO)
            match = pattern_match(pattern, span_of(*path), allowance);
    return match;
}

static enum match search_title(const struct notice *notice, const struct pattern *pattern,
                               struct allowance *allowance)
{
    return pattern_match(pattern, span_of(notice->title), allowance);
}

static enum match search_text(const struct notice *notice, const struct pattern *pattern,
                              struct allowance *allowance)
{
    enum match match = pattern_match(pattern, notice->text, allowance);
    ARRAY_EACH (extra, &notice->extras)
        if (match == MATCH_NO)
            match = pattern_match(pattern, extra->text, allowance);
    return match;
}

static enum match was_found(const struct situation *s, const struct value *value)
{
    return s->answers[value->answer];
}

static enum match in_title(const struct situation *s, const struct value *value)
{
    return *s->notice->title
               ? was_found(s, value)
               : pattern_match(value->pattern, span_of(s->thread->title), s->allowance);
}

static enum match is_author(const struct situation *s, const struct value *value)
{
    return match_if(name_fits(s, value, s->thread->author));
}

struct question {
    const struct situation *situation;
    const struct value *value;
    enum match (*of_fact)(const struct situation *, const struct value *, const struct fact *);
    enum match answer;
};

static bool answers(const struct fact *fact, void *context)
{
    struct question *question = context;
    question->answer = question->of_fact(question->situation, question->value, fact);
    return question->answer != MATCH_NO;
}

static enum match any_fact(struct question question)
{
    thread_has_fact(question.situation->thread, question.value, answers, &question);
    return question.answer;
}

static enum match is_reviewer(const struct situation *s, const struct value *value,
                              const struct fact *fact)
{
    return match_if(fact->kind == FACT_REVIEWER && name_fits(s, value, fact->value) &&
                    !person_is(fact->value, s->thread->author) &&
                    !(strcmp(value->text, "*") == 0 && config_is_bot(s->config, fact->value)));
}

static enum match is_approved_by(const struct situation *s, const struct value *value)
{
    struct review review = review_of(s->arena, s->config, s->thread);
    return any_name_fits(s, value, &review.approved_by);
}

static enum match is_blocked_by(const struct situation *s, const struct value *value)
{
    struct review review = review_of(s->arena, s->config, s->thread);
    return any_name_fits(s, value, &review.blocked_by);
}

static enum match has_checks(const struct situation *s, const struct value *value)
{
    return match_if(value->number == review_of(s->arena, s->config, s->thread).checks);
}

static enum match is_ready(const struct situation *s, const struct value *value)
{
    return match_if(value->number == review_of(s->arena, s->config, s->thread).is_ready);
}

static enum match is_draft(const struct situation *s, const struct value *value)
{
    return match_if(value->number == thread_is_draft(s->thread));
}

static enum match is_by_author(const struct situation *s, const struct value *value)
{
    const char *author = s->thread->author;
    return match_if(value->number == (*author && person_is(s->notice->actor, author)));
}

static enum match is_newcomer(const struct situation *s, const struct value *value)
{
    return match_if(value->number == review_is_by_newcomer(s->thread, s->notice->key.number));
}

static enum match has_reviewer(const struct situation *s, const struct value *value)
{
    if (any_fact((struct question){.situation = s, .value = value, .of_fact = is_reviewer}) ==
        MATCH_YES)
        return MATCH_YES;
    return match_either(is_approved_by(s, value), is_blocked_by(s, value));
}

static enum match is_participant(const struct situation *s, const struct value *value,
                                 const struct fact *fact)
{
    return match_if((fact->kind == FACT_PARTICIPANT || fact->kind == FACT_AUTHOR) &&
                    name_fits(s, value, fact->value));
}

static enum match has_participant(const struct situation *s, const struct value *value)
{
    return any_fact((struct question){.situation = s, .value = value, .of_fact = is_participant});
}

static enum match is_reviewed_path(const struct situation *s, const struct value *value,
                                   const struct fact *fact)
{
    return fact->kind == FACT_PATH
               ? pattern_match(value->pattern, span_of(fact->value), s->allowance)
               : MATCH_NO;
}

static enum match has_reviewed_path(const struct situation *s, const struct value *value)
{
    return any_fact((struct question){.situation = s, .value = value, .of_fact = is_reviewed_path});
}

static enum match is_involved(const struct situation *s, const struct value *value)
{
    return match_if(value->number == (s->followed || rules_involved(s->config, s->thread)));
}

static enum match is_state(const struct situation *s, const struct value *value)
{
    return match_if(value->number == s->thread->state);
}

static enum match is_idle(const struct situation *s, const struct value *value)
{
    return match_if(s->thread->last_date && s->now - s->thread->last_date > value->number);
}

static enum match is_turn(const struct situation *s, const struct value *value)
{
    bool is_mine = !s->muted && turn_of(s->arena, s->config, s->thread).reason != REASON_NONE;
    return match_if(value->number == is_mine);
}

static enum match is_addressed(const struct situation *s, const struct value *value)
{
    return match_if(value->number == turn_is_given_by(s->arena, s->config, s->thread, s->notice));
}

static enum match is_reopening(const struct situation *s, const struct value *value)
{
    return match_if(value->number == timeline_is_reopened_by(timeline_of(s->thread), s->notice));
}

enum { NEEDS_REVIEW = NEEDS_THREAD | NEEDS_FACTS | NEEDS_TIMELINE };

const struct key condition_keys[] = {
    {.name = "host", .type = VALUE_HOST, .count = ONE_OR_MORE, .holds = is_host},
    {.name = "repo", .type = VALUE_REPO, .count = ONE_OR_MORE, .holds = is_repo},
    {.name = "list", .type = VALUE_LIST, .count = ONE_OR_MORE, .holds = is_list},
    {.name = "number", .type = VALUE_NUMBER, .count = ONE_OR_MORE, .holds = is_number},
    {.name = "type",
     .type = VALUE_CHOICE,
     .count = ONE_OR_MORE,
     .choices = type_names,
     .holds = is_type},
    {.name = "event",
     .type = VALUE_CHOICE,
     .count = ONE_OR_MORE,
     .choices = event_names,
     .holds = is_event},
    {.name = "verdict",
     .type = VALUE_CHOICE,
     .count = ONE_OR_MORE,
     .choices = verdict_names,
     .holds = is_verdict},
    {.name = "source",
     .type = VALUE_CHOICE,
     .count = ONE_OR_MORE,
     .choices = source_names,
     .holds = is_source},
    {.name = "actor", .type = VALUE_LOGIN, .count = ONE_OR_MORE, .holds = is_actor},
    {.name = "bot", .type = VALUE_BOOL, .holds = is_bot},
    {.name = "reason", .type = VALUE_TEXT, .count = ONE_OR_MORE, .holds = is_reason},
    {.name = "label", .type = VALUE_TEXT, .count = ONE_OR_MORE, .holds = has_label},
    {.name = "mentions", .type = VALUE_LOGIN, .count = ONE_OR_MORE, .holds = has_mention},
    {.name = "path",
     .type = VALUE_GLOB,
     .count = ONE_OR_MORE,
     .holds = was_found,
     .search = search_paths},
    {.name = "title",
     .type = VALUE_PATTERN,
     .count = ONE_OR_MORE,
     .holds = in_title,
     .search = search_title},
    {.name = "text",
     .type = VALUE_PATTERN,
     .count = ONE_OR_MORE,
     .holds = was_found,
     .search = search_text},
    {.name = "author",
     .type = VALUE_LOGIN,
     .count = ONE_OR_MORE,
     .holds = is_author,
     .needs = NEEDS_THREAD},
    {.name = "reviewer",
     .type = VALUE_LOGIN,
     .count = ONE_OR_MORE,
     .holds = has_reviewer,
     .needs = NEEDS_REVIEW},
    {.name = "participant",
     .type = VALUE_LOGIN,
     .count = ONE_OR_MORE,
     .holds = has_participant,
     .needs = NEEDS_FACTS},
    {.name = "reviewed_path",
     .type = VALUE_GLOB,
     .count = ONE_OR_MORE,
     .holds = has_reviewed_path,
     .needs = NEEDS_FACTS},
    {.name = "involved",
     .type = VALUE_BOOL,
     .holds = is_involved,
     .needs = NEEDS_FACTS | NEEDS_MARKS},
    {.name = "state",
     .type = VALUE_CHOICE,
     .count = ONE_OR_MORE,
     .choices = state_names,
     .holds = is_state,
     .needs = NEEDS_THREAD},
    {.name = "idle", .type = VALUE_DURATION, .holds = is_idle, .needs = NEEDS_THREAD},
    {.name = "turn",
     .type = VALUE_BOOL,
     .holds = is_turn,
     .needs = NEEDS_FACTS | NEEDS_TIMELINE | NEEDS_MARKS},
    {.name = "addressed",
     .type = VALUE_BOOL,
     .holds = is_addressed,
     .needs = NEEDS_THREAD | NEEDS_FACTS | NEEDS_ATTENTION,
     .is_mixed = true},
    {.name = "approved_by",
     .type = VALUE_LOGIN,
     .count = ONE_OR_MORE,
     .holds = is_approved_by,
     .needs = NEEDS_REVIEW},
    {.name = "blocked_by",
     .type = VALUE_LOGIN,
     .count = ONE_OR_MORE,
     .holds = is_blocked_by,
     .needs = NEEDS_REVIEW},
    {.name = "checks",
     .type = VALUE_CHOICE,
     .count = ONE_OR_MORE,
     .choices = checks_names,
     .holds = has_checks,
     .needs = NEEDS_REVIEW},
    {.name = "ready", .type = VALUE_BOOL, .holds = is_ready, .needs = NEEDS_REVIEW},
    {.name = "draft", .type = VALUE_BOOL, .holds = is_draft, .needs = NEEDS_THREAD},
    {.name = "by_author",
     .type = VALUE_BOOL,
     .holds = is_by_author,
     .needs = NEEDS_THREAD,
     .is_mixed = true},
    {.name = "newcomer",
     .type = VALUE_BOOL,
     .holds = is_newcomer,
     .needs = NEEDS_REVIEW | NEEDS_HISTORY},
    {.name = "reopening",
     .type = VALUE_BOOL,
     .holds = is_reopening,
     .needs = NEEDS_THREAD,
     .is_mixed = true},
    {0},
};
