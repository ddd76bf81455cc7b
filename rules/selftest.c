/* The configuration's own `tests`: a notice in a few fields, and what should become of it. */
#include "schema.h"

#include <string.h>

#include "gitbox/rules/review.h"

static const struct key notice_keys[] = {
    {.name = "host", .type = VALUE_HOST},
    {.name = "repo", .type = VALUE_REPO},
    {.name = "list", .type = VALUE_LIST},
    {.name = "number", .type = VALUE_NUMBER},
    {.name = "type", .type = VALUE_CHOICE, .choices = type_names},
    {.name = "event", .type = VALUE_CHOICE, .choices = event_names},
    {.name = "verdict", .type = VALUE_CHOICE, .choices = verdict_names},
    {.name = "source", .type = VALUE_CHOICE, .choices = source_names},
    {.name = "actor", .type = VALUE_LOGIN},
    {.name = "reason", .type = VALUE_TEXT},
    {.name = "label", .type = VALUE_TEXT, .count = ANY_NUMBER},
    {.name = "mentions", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "path", .type = VALUE_TEXT, .count = ANY_NUMBER},
    {.name = "title", .type = VALUE_TEXT},
    {.name = "text", .type = VALUE_PROSE},
    {.name = "author", .type = VALUE_LOGIN},
    {.name = "reviewer", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "participant", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "reviewed_path", .type = VALUE_TEXT, .count = ANY_NUMBER},
    {.name = "approved_by", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "blocked_by", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "checks", .type = VALUE_CHOICE, .choices = checks_names},
    {.name = "newcomer", .type = VALUE_BOOL},
    {.name = "followed", .type = VALUE_BOOL},
    {.name = "muted", .type = VALUE_BOOL},
    {.name = "reopening", .type = VALUE_BOOL},
    {.name = "state", .type = VALUE_CHOICE, .choices = state_names},
    {.name = "idle", .type = VALUE_DURATION},
    {0},
};

static const struct key expectation_keys[] = {
    {.name = "folder", .type = VALUE_TEXT},
    {.name = "tags", .type = VALUE_TEXT, .count = ANY_NUMBER},
    {.name = "seen", .type = VALUE_BOOL},
    {.name = "flag", .type = VALUE_BOOL},
    {.name = "fold", .type = VALUE_BOOL},
    {.name = "keep", .type = VALUE_TEXT},
    {0},
};

const struct key test_keys[] = {
    {.name = "name", .type = VALUE_TEXT},
    {.name = "notice", .type = VALUE_GROUP, .members = notice_keys},
    {.name = "expect", .type = VALUE_GROUP, .members = expectation_keys},
    {0},
};

struct sample {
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

static const char *resolve_me(const struct sample *sample, const char *login)
{
    return strcmp(login, "@me") == 0 ? sample->config->me.items[0] : login;
}

static struct names given_names(const struct sample *sample, const char *key)
{
    struct names names = group_names(sample->arena, sample->given, key);
    ARRAY_EACH (name, &names)
        *name = resolve_me(sample, *name);
    return names;
}

static struct thread_key make_key(const struct sample *sample)
{
    const char *host = group_text(sample->given, "host", NULL);
    struct span repo = span_of(group_text(sample->given, "repo", "example"));
    struct thread_key key = {.series = ""};
    if (!(host ? repo_parse_on(sample->arena, span_of(host), repo, &key)
               : repo_parse(sample->arena, repo, &key)))
        key = (struct thread_key){.host = DEFAULT_HOST, .repo = "apache/example", .series = ""};
    key.number = group_number(sample->given, "number", 1);
    return key;
}

static struct notice make_notice(const struct sample *sample, time_t now)
{
    const struct group *given = sample->given;
    struct notice notice = {
        .source = (enum source)group_number(given, "source", SOURCE_GITBOX),
        .key = make_key(sample),
        .url = "",
        .type = (enum thread_type)group_number(given, "type", TYPE_PR),
        .event = (enum event)group_number(
            given, "event", group_number(given, "reopening", false) ? EVENT_OPENED : EVENT_COMMENT),
        .actor = resolve_me(sample, group_text(given, "actor", "someone")),
        .comment = "",
        .message_id = "",
        .text = span_of(group_text(given, "text", "")),
        .title = group_text(given, "title", ""),
        .list = group_text(given, "list", ""),
        .reason = group_text(given, "reason", ""),
        .paths = given_names(sample, "path"),
        .labels = given_names(sample, "label"),
        .mentions = given_names(sample, "mentions"),
        .date = now - (time_t)group_number(given, "idle", 0),
    };
    notice.post = notice.event == EVENT_OPENED ? POST_OPENING : "";
    int implied =
        name_index(state_names, notice.event == EVENT_OPENED ? "open" : event_names[notice.event]);
    notice.state = (enum state)group_number(given, "state", implied < 0 ? STATE_UNKNOWN : implied);
    notice_read_remarks(sample->arena, &notice);
    return notice;
}

/* Whoever takes part has posted before the notice. */
static const struct timeline *make_timeline(const struct sample *sample,
                                            const struct notice *notice)
{
    static const struct {
        const char *key;
        enum event event;
    } posts[] = {
        {.key = "participant", .event = EVENT_COMMENT},
        {.key = "reviewer", .event = EVENT_REVIEW},
        {.key = "approved_by", .event = EVENT_APPROVED},
        {.key = "blocked_by", .event = EVENT_CHANGES_REQUESTED},
    };
    struct timeline *timeline = arena_alloc(sample->arena, sizeof *timeline);
    struct act earlier = {
        .copy = 1, .date = notice->date - 1, .event = EVENT_CLOSED, .actor = "", .post = ""};
    timeline->arena = sample->arena;
    if (group_number(sample->given, "reopening", false))
        timeline_add(timeline, &earlier, NULL);
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        struct names people = given_names(sample, posts[i].key);
        earlier.copy++;
        earlier.event = posts[i].event;
        ARRAY_EACH (person, &people) {
            earlier.actor = *person;
            timeline_add(timeline, &earlier, NULL);
        }
    }
    int64_t checks = group_number(sample->given, "checks", CHECKS_UNKNOWN);
    const struct fact result = {.kind = checks == CHECKS_FAILING ? FACT_FAIL : FACT_PASS,
                                .value = ""};
    earlier.event = EVENT_COMMENT;
    earlier.actor = "checks[bot]";
    if (checks != CHECKS_UNKNOWN) {
        timeline_add(timeline, &earlier, NULL);
        timeline_add(timeline, &earlier, &result);
    }
    return timeline;
}

static struct thread make_thread(const struct sample *sample, const struct notice *notice)
{
    static const struct {
        const char *key;
        enum fact_kind kind;
    } facts[] = {
        {"author", FACT_PARTICIPANT},      {"reviewer", FACT_PARTICIPANT},
        {"participant", FACT_PARTICIPANT}, {"reviewer", FACT_REVIEWER},
        {"reviewed_path", FACT_PATH},      {"approved_by", FACT_PARTICIPANT},
        {"blocked_by", FACT_PARTICIPANT},
    };
    struct thread thread = thread_of_notice(sample->arena, notice);
    thread.author = resolve_me(sample, group_text(sample->given, "author", thread.author));
    thread.timeline = make_timeline(sample, notice);
    if (group_number(sample->given, "newcomer", false)) {
        static const struct repo_history long_known = {.since = 1};
        thread.known = arena_alloc(sample->arena, sizeof *thread.known);
        *thread.known = (struct known_facts){.arena = sample->arena, .history = &long_known};
    }
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        struct names values = given_names(sample, facts[i].key);
        thread_add_facts(sample->arena, &thread, facts[i].kind, &values, "");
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
                                 const struct entry *entry, const struct fate *fate)
{
    if (entry->key->type == VALUE_BOOL)
        return truth(group_number(expect, entry->name, false));
    if (entry->key->count == ONE)
        return arena_printf(arena, "\"%s\"", group_text(expect, entry->name, ""));
    struct names tags = group_names(arena, expect, entry->name);
    bool same = tags.count == fate->tags.count; /* in any order */
    ARRAY_EACH (tag, &fate->tags)
        same = same && names_has(&tags, *tag);
    return list_text(arena, same ? &fate->tags : &tags);
}

static const char *actual_text(struct arena *arena, const char *key, const struct fate *fate)
{
    const struct {
        const char *key, *text;
    } results[] = {
        {"folder", arena_printf(arena, "\"%s\"", fate->folder ? fate->folder : "")},
        {"tags", list_text(arena, &fate->tags)},
        {"seen", truth(fate->seen)},
        {"flag", truth(fate->flag)},
        {"fold", truth(fate->fold)},
        {"keep", fate->keep_latest ? "\"latest\"" : "\"\""},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (strcmp(results[i].key, key) == 0)
            return results[i].text;
    return "";
}

static struct situation make_situation(const struct sample *sample)
{
    struct notice *notice = arena_alloc(sample->arena, sizeof *notice);
    struct thread *thread = arena_alloc(sample->arena, sizeof *thread);
    time_t now = time(NULL);
    *notice = make_notice(sample, now);
    *thread = make_thread(sample, notice);
    return (struct situation){
        .config = sample->config,
        .notice = notice,
        .answers = rules_search(sample->arena, sample->config, notice),
        .thread = thread,
        .verdict = (enum verdict)group_number(sample->given, "verdict", VERDICT_NEW),
        .followed = group_number(sample->given, "followed", false),
        .muted = group_number(sample->given, "muted", false),
        .now = now,
    };
}

static void compare(struct arena *arena, const struct config *config, const struct value *test,
                    const struct fate *fate, struct names *failures)
{
    const struct group *expect = subgroup(&test->group, "expect");
    const char *where = arena_printf(arena, "%s:%d: test \"%s\"", config->path, test->line,
                                     value_title(arena, test));
    if (expect->count == 0)
        names_add(arena, failures, arena_printf(arena, "%s expects nothing", where));
    ARRAY_EACH (entry, expect) {
        const char *wanted = expected_text(arena, expect, entry, fate);
        const char *got = actual_text(arena, entry->name, fate);
        if (strcmp(wanted, got) != 0)
            names_add(
                arena, failures,
                arena_printf(arena, "%s: `%s` is %s, not %s", where, entry->name, got, wanted));
    }
}

struct names rules_run_tests(struct arena *arena, const struct config *config,
                             struct fate (*foresee)(struct arena *, const struct situation *),
                             size_t *count)
{
    struct names failures = {0};
    ARRAY_EACH (test, &config->tests->values) {
        struct situation situation = make_situation(&(struct sample){
            .arena = arena, .config = config, .given = subgroup(&test->group, "notice")});
        struct fate fate = foresee(arena, &situation);
        compare(arena, config, test, &fate, &failures);
    }
    *count = config->tests->values.count;
    return failures;
}
