/* The conditions. Each is a function of one value, and a row of the table at the end. */
#include "rules/schema.h"

#include <string.h>
#include <strings.h>

static enum match match_if(bool holds)
{
    return holds ? MATCH_YES : MATCH_NO;
}

/* A name that is not known fits nothing, not even "*". */
static bool name_fits(const struct situation *s, const struct value *value, const char *name)
{
    if (strcmp(value->text, "@me") == 0)
        return *name && config_is_me(s->config, name);
    return *name && name_matches(value->text, name);
}

static enum match any_name_fits(const struct situation *s, const struct value *value,
                                const struct names *names)
{
    ARRAY_EACH (name, names)
        if (name_fits(s, value, *name))
            return MATCH_YES;
    return MATCH_NO;
}

static bool repo_fits(const struct value *value, const char *repo)
{
    return name_matches(value->text, strchr(value->text, '/') ? repo : repo_short_name(repo));
}

/* A rule may name a repository by any of its names, so that adding an alias breaks none. */
static enum match is_repo(const struct situation *s, const struct value *value)
{
    const char *repo = config_canonical_repo(s->config, s->notice->repo);
    ARRAY_EACH (alias, &s->config->aliases)
        if (repo_fits(value, alias->from) &&
            strcmp(config_canonical_repo(s->config, alias->from), repo) == 0)
            return MATCH_YES;
    return match_if(repo_fits(value, repo));
}

static enum match is_list(const struct situation *s, const struct value *value)
{
    return match_if(name_fits(s, value, s->notice->list));
}

static enum match is_number(const struct situation *s, const struct value *value)
{
    return match_if(value->number == s->notice->number);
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
    return match_if(value->number == s->notice->source);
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

static enum match has_path(const struct situation *s, const struct value *value)
{
    enum match match = MATCH_NO;
    ARRAY_EACH (path, &s->notice->paths)
        if (match == MATCH_NO)
            match = pattern_match(value->pattern, span_of(*path));
    return match;
}

static enum match in_title(const struct situation *s, const struct value *value)
{
    const char *title = *s->notice->title ? s->notice->title : s->thread->title;
    return pattern_match(value->pattern, span_of(title));
}

static enum match in_text(const struct situation *s, const struct value *value)
{
    enum match match = pattern_match(value->pattern, s->notice->text);
    ARRAY_EACH (extra, &s->notice->extras)
        if (match == MATCH_NO)
            match = pattern_match(value->pattern, extra->text);
    return match;
}

static enum match is_author(const struct situation *s, const struct value *value)
{
    return match_if(name_fits(s, value, s->thread->author));
}

static enum match has_reviewer(const struct situation *s, const struct value *value)
{
    ARRAY_EACH (fact, &s->thread->facts)
        if (fact->kind == FACT_REVIEWER && name_fits(s, value, fact->value) &&
            strcasecmp(fact->value, s->thread->author) != 0)
            return MATCH_YES;
    return MATCH_NO;
}

static enum match has_participant(const struct situation *s, const struct value *value)
{
    ARRAY_EACH (fact, &s->thread->facts)
        if (fact->kind == FACT_PARTICIPANT && name_fits(s, value, fact->value))
            return MATCH_YES;
    return MATCH_NO;
}

static enum match has_reviewed_path(const struct situation *s, const struct value *value)
{
    enum match match = MATCH_NO;
    ARRAY_EACH (fact, &s->thread->facts)
        if (fact->kind == FACT_PATH && match == MATCH_NO)
            match = pattern_match(value->pattern, span_of(fact->value));
    return match;
}

bool rules_involved(const struct config *config, const struct thread *thread)
{
    ARRAY_EACH (fact, &thread->facts) {
        bool names_me = fact->kind == FACT_PARTICIPANT ||
                        (fact->kind == FACT_MENTION && !config_is_bot(config, fact->by));
        if (fact->kind == FACT_REVIEW_REQUEST || (names_me && config_is_me(config, fact->value)))
            return true;
    }
    return false;
}

bool rules_person_mentions_me(const struct config *config, const struct notice *notice)
{
    ARRAY_EACH (mention, &notice->mentions)
        if (config_is_me(config, *mention))
            return !config_is_bot(config, notice->actor);
    return false;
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

const struct key condition_keys[] = {
    {"repo", VALUE_REPO, ONE_OR_MORE, .holds = is_repo},
    {"list", VALUE_LOGIN, ONE_OR_MORE, .holds = is_list},
    {"number", VALUE_NUMBER, ONE_OR_MORE, .holds = is_number},
    {"type", VALUE_CHOICE, ONE_OR_MORE, .choices = type_names, .holds = is_type},
    {"event", VALUE_CHOICE, ONE_OR_MORE, .choices = event_names, .holds = is_event},
    {"verdict", VALUE_CHOICE, ONE_OR_MORE, .choices = verdict_names, .holds = is_verdict},
    {"source", VALUE_CHOICE, ONE_OR_MORE, .choices = source_names, .holds = is_source},
    {"actor", VALUE_LOGIN, ONE_OR_MORE, .holds = is_actor},
    {"bot", VALUE_BOOL, ONE, .holds = is_bot},
    {"reason", VALUE_TEXT, ONE_OR_MORE, .holds = is_reason},
    {"label", VALUE_TEXT, ONE_OR_MORE, .holds = has_label},
    {"mentions", VALUE_LOGIN, ONE_OR_MORE, .holds = has_mention},
    {"path", VALUE_GLOB, ONE_OR_MORE, .holds = has_path},
    {"title", VALUE_PATTERN, ONE_OR_MORE, .holds = in_title},
    {"text", VALUE_PATTERN, ONE_OR_MORE, .holds = in_text},
    {"author", VALUE_LOGIN, ONE_OR_MORE, .holds = is_author},
    {"reviewer", VALUE_LOGIN, ONE_OR_MORE, .holds = has_reviewer, .needs_facts = true},
    {"participant", VALUE_LOGIN, ONE_OR_MORE, .holds = has_participant, .needs_facts = true},
    {"reviewed_path", VALUE_GLOB, ONE_OR_MORE, .holds = has_reviewed_path, .needs_facts = true},
    {"involved", VALUE_BOOL, ONE, .holds = is_involved, .needs_facts = true},
    {"state", VALUE_CHOICE, ONE_OR_MORE, .choices = state_names, .holds = is_state},
    {"idle", VALUE_DURATION, ONE, .holds = is_idle},
    {NULL},
};
