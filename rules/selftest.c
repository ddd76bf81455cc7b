/* The configuration's own `tests`: a notice in a few fields, and what should become of it. */
#include "rules/schema.h"

#include <string.h>

#include "base/text.h"

static const struct key notice_keys[] = {
    {"repo", VALUE_REPO},
    {"list", VALUE_TEXT},
    {"number", VALUE_NUMBER},
    {"type", VALUE_CHOICE, .choices = type_names},
    {"event", VALUE_CHOICE, .choices = event_names},
    {"verdict", VALUE_CHOICE, .choices = verdict_names},
    {"source", VALUE_CHOICE, .choices = source_names},
    {"actor", VALUE_LOGIN},
    {"reason", VALUE_TEXT},
    {"label", VALUE_TEXT, ANY_NUMBER},
    {"mentions", VALUE_LOGIN, ANY_NUMBER},
    {"path", VALUE_TEXT, ANY_NUMBER},
    {"title", VALUE_TEXT},
    {"text", VALUE_PROSE},
    {"author", VALUE_LOGIN},
    {"reviewer", VALUE_LOGIN, ANY_NUMBER},
    {"participant", VALUE_LOGIN, ANY_NUMBER},
    {"reviewed_path", VALUE_TEXT, ANY_NUMBER},
    {"followed", VALUE_BOOL},
    {"state", VALUE_CHOICE, .choices = state_names},
    {"idle", VALUE_DURATION},
    {NULL},
};

static const struct key expectation_keys[] = {
    {"folder", VALUE_TEXT},
    {"tags", VALUE_TEXT, ANY_NUMBER},
    {"seen", VALUE_BOOL},
    {"flag", VALUE_BOOL},
    {"fold", VALUE_BOOL},
    {"keep", VALUE_TEXT},
    {NULL},
};

const struct key test_keys[] = {
    {"name", VALUE_TEXT},
    {"notice", VALUE_GROUP, .members = notice_keys},
    {"expect", VALUE_GROUP, .members = expectation_keys},
    {NULL},
};

struct bench {
    struct arena *arena;
    const struct config *config;
    const struct group *given;
};

static const struct group *subgroup(const struct group *test, const char *name)
{
    static const struct group empty;
    const struct entry *entry = group_entry(test, name);
    return entry->values.count ? &entry->values.items[0].group : &empty;
}

static const char *resolve_me(const struct bench *bench, const char *login)
{
    return strcmp(login, "@me") == 0 ? bench->config->me.items[0] : login;
}

static struct names given_names(const struct bench *bench, const char *key)
{
    struct names names = group_names(bench->arena, bench->given, key);
    ARRAY_EACH (name, &names)
        *name = resolve_me(bench, *name);
    return names;
}

static struct notice make_notice(const struct bench *bench, time_t now)
{
    const struct group *given = bench->given;
    const char *repo = repo_normalise(bench->arena, span_of(group_text(given, "repo", "")));
    struct notice notice = {
        .source = (enum source)group_number(given, "source", SOURCE_GITBOX),
        .repo = repo ? repo : "apache/example",
        .number = group_number(given, "number", 1),
        .type = (enum thread_type)group_number(given, "type", TYPE_PR),
        .event = (enum event)group_number(given, "event", EVENT_COMMENT),
        .actor = resolve_me(bench, group_text(given, "actor", "someone")),
        .text = span_of(group_text(given, "text", "")),
        .title = group_text(given, "title", ""),
        .list = group_text(given, "list", ""),
        .reason = group_text(given, "reason", ""),
        .paths = given_names(bench, "path"),
        .labels = given_names(bench, "label"),
        .mentions = given_names(bench, "mentions"),
        .date = now - (time_t)group_number(given, "idle", 0),
    };
    int implied =
        name_index(state_names, notice.event == EVENT_OPENED ? "open" : event_names[notice.event]);
    notice.state = (enum state)group_number(given, "state", implied < 0 ? STATE_UNKNOWN : implied);
    mentions_scan(bench->arena, notice.text, &notice.mentions);
    return notice;
}

static struct thread make_thread(const struct bench *bench, const struct notice *notice)
{
    static const struct {
        const char *key;
        enum fact_kind kind;
    } facts[] = {
        {"author", FACT_PARTICIPANT},      {"reviewer", FACT_PARTICIPANT},
        {"participant", FACT_PARTICIPANT}, {"reviewer", FACT_REVIEWER},
        {"reviewed_path", FACT_PATH},
    };
    struct thread thread = thread_of_notice(bench->arena, notice);
    thread.author = resolve_me(bench, group_text(bench->given, "author", thread.author));
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        struct names values = given_names(bench, facts[i].key);
        thread_add_facts(bench->arena, &thread, facts[i].kind, &values, "");
    }
    return thread;
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static const char *list_text(struct arena *arena, const struct names *names)
{
    return arena_printf(arena, "[%s]", names_join(arena, names, ", "));
}

static const char *expected_text(struct arena *arena, const struct group *expect,
                                 const struct entry *entry, const struct outcome *outcome)
{
    if (entry->key->type == VALUE_BOOL)
        return truth(group_number(expect, entry->name, false));
    if (entry->key->count == ONE)
        return arena_printf(arena, "\"%s\"", group_text(expect, entry->name, ""));
    struct names tags = group_names(arena, expect, entry->name);
    bool same = tags.count == outcome->tags.count; /* in any order */
    ARRAY_EACH (tag, &outcome->tags)
        same = same && names_has(&tags, *tag);
    return list_text(arena, same ? &outcome->tags : &tags);
}

static const char *actual_text(struct arena *arena, const char *key,
                               const struct situation *situation, const struct outcome *outcome)
{
    bool folds = outcome_folds(outcome, situation->verdict);
    const struct folder *folded = &situation->config->folded;
    const char *folder = folds && folded->name ? folded->name : outcome->folder.name;
    const struct {
        const char *key, *text;
    } results[] = {
        {"folder", arena_printf(arena, "\"%s\"", folder ? folder : "")},
        {"tags", list_text(arena, &outcome->tags)},
        {"seen", truth(outcome->seen || folds)},
        {"flag", truth(outcome->flag)},
        {"fold", truth(folds)},
        {"keep", outcome->keep_latest ? "\"latest\"" : "\"\""},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (strcmp(results[i].key, key) == 0)
            return results[i].text;
    return "";
}

static void run_test(struct arena *arena, const struct config *config, const struct value *test,
                     struct names *failures)
{
    const struct bench bench = {arena, config, subgroup(&test->group, "notice")};
    time_t now = time(NULL);
    struct notice notice = make_notice(&bench, now);
    struct thread thread = make_thread(&bench, &notice);
    const struct situation situation = {
        config,
        &notice,
        &thread,
        (enum verdict)group_number(bench.given, "verdict", VERDICT_NEW),
        group_number(bench.given, "followed", false),
        now,
    };
    struct outcome outcome = rules_apply(arena, &situation);

    const struct group *expect = subgroup(&test->group, "expect");
    const char *where = arena_printf(arena, "%s:%d: test \"%s\"", config->path, test->line,
                                     value_title(arena, test));
    if (expect->count == 0)
        names_add(arena, failures, arena_printf(arena, "%s expects nothing", where));
    ARRAY_EACH (entry, expect) {
        const char *wanted = expected_text(arena, expect, entry, &outcome);
        const char *got = actual_text(arena, entry->name, &situation, &outcome);
        if (strcmp(wanted, got) != 0)
            names_add(
                arena, failures,
                arena_printf(arena, "%s: `%s` is %s, not %s", where, entry->name, got, wanted));
    }
}

struct names rules_run_tests(struct arena *arena, const struct config *config, size_t *count)
{
    struct names failures = {0};
    ARRAY_EACH (test, &config->tests->values)
        run_test(arena, config, test, &failures);
    *count = config->tests->values.count;
    return failures;
}
