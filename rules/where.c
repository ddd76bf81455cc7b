/* `threads --where`. Its conditions become a configuration's only rule, so that they are loaded and
 * tried as any other rule's are. */
#include "gitbox/rules/query.h"

#include "schema.h"

static const struct key where_keys[] = {
    {.name = "when", .type = VALUE_GROUP, .count = ONE_OR_MORE, .members = condition_keys},
    {.name = "unless", .type = VALUE_GROUP, .count = ONE_OR_MORE, .members = condition_keys},
    {0},
};

static enum where_depth depth_of(struct loader *loader, const struct entry *condition)
{
    static const char *const in_name[] = {"host", "repo", "number", "type", "title", NULL};
    static const char *const in_text[] = {"text", "path", "mentions", NULL};
    static const char *const not_kept[] = {"list", "reason", "label", "addressed", NULL};
    const struct key *key = condition->key;
    if (name_index(not_kept, key->name) >= 0)
        loader_error(loader, condition->line, "`%s` is for rules only: the ledger does not keep it",
                     key->name);
    if (name_index(in_name, key->name) >= 0 || (key->needs && !key->is_mixed))
        return WHERE_THREAD;
    return name_index(in_text, key->name) >= 0 ? WHERE_TEXTS : WHERE_MAILS;
}

const struct where *where_parse(struct arena *arena, const struct config *config,
                                const char *origin, const char *text)
{
    struct where *where = arena_alloc(arena, sizeof *where);
    struct entry *rules = arena_alloc(arena, sizeof *rules);
    struct config *own = &where->config;
    *own = *config;
    own->path = origin;
    own->rules = rules;
    own->folder = NULL;
    own->needs = 0;
    own->patterns.items = NULL;
    own->patterns.count = 0;

    struct loader loader = {.arena = arena, .config = own};
    struct span written = span_trim(span_of(text));
    bool has_braces = span_starts(written, "{") || span_starts(written, "(");
    const char *when = arena_printf(arena, has_braces ? "when = %s" : "when = { %s }", text);
    struct group rule = schema_load(&loader, span_of(when), where_keys);
    teams_expand(arena, config->teams, &rule);
    ARRAY_PUSH(arena, &rules->values)->group = rule;
    loader_check_me(&loader);
    ARRAY_EACH (part, &rule)
        ARRAY_EACH (alternative, &part->values)
            ARRAY_EACH (condition, &alternative->group) {
                enum where_depth depth = depth_of(&loader, condition);
                where->depth = depth > where->depth ? depth : where->depth;
            }
    return where;
}

enum match where_holds(const struct where *where, struct situation situation)
{
    struct arena arena = {0};
    situation.config = &where->config;
    situation.answers = rules_search(&arena, situation.config, situation.notice);
    enum trial_result result = rules_apply(&arena, &situation).trials.items[0].result;
    arena_free(&arena);
    return result == TRIAL_MATCHED ? MATCH_YES : result == TRIAL_GAVE_UP ? MATCH_GAVE_UP : MATCH_NO;
}
