/* Conditions, actions and templates. */
#include "units.h"

#include "gitbox/decide.h"
#include "mails.h"
#include "rules/template.h"

/* `when` holds for the notice `fits` and not for `other`, both written as in `tests`. */
static const struct {
    const char *when, *fits, *other;
} conditions[] = {
    {"repo = 'ki*'", "repo = 'Incubator-Kite'", "repo = 'tvm'"},
    {"repo = 'apache/kite'", "repo = 'glider'", "repo = 'other/kite'"},
    {"repo = 'glider'", "repo = 'kite'", "repo = 'tvm'"},
    {"list = '*'", "list = 'dev.kite.apache.org'", ""},
    {"number = [7, 8]", "number = 8", "number = 9"},
    {"type = 'issue'", "type = 'issue'", "type = 'pr'"},
    {"event = 'review'", "event = 'review'", "event = 'comment'"},
    {"verdict = 'stale'", "verdict = 'stale'", "verdict = 'duplicate'"},
    {"source = 'jira'", "source = 'jira'", "source = 'github'"},
    {"actor = '@me'", "actor = 'ANN'", "actor = 'anna'"},
    {"actor = 'bob'", "actor = 'bob'", "actor = 'bob'; verdict = 'duplicate'"},
    {"bot = true", "actor = 'ci[bot]'", "actor = 'abbot'"},
    {"bot = false", "actor = 'bob'", "actor = 'our-ci'"},
    {"reason = 'mention'", "reason = 'mention'", "reason = 'author'"},
    {"label = 'bug'", "label = ['docs', 'Bug']", "label = 'docs'"},
    {"mentions = '@me'", "text = 'ask @ann'", "text = 'ask `@ann`'"},
    {"path = 'src/*.c'", "path = ['a', 'src/a.c']", "path = 'src/sub/a.c'"},
    {"path = '**/a.c'", "path = 'a.c'", "path = 'src/A.c'"},
    {"path = 'src/**'", "path = 'src/sub/a.c'", "path = 'src'"},
    {"title = '^fix'", "title = 'Fix it'", "title = 'A fix'"},
    {"text = '(?-i)LGTM'", "text = 'LGTM!'", "text = 'lgtm'"},
    {"author = 'bob'", "actor = 'bob'; event = 'opened'", "actor = 'bob'"},
    {"reviewer = 'bob'", "reviewer = 'bob'", "reviewer = 'bob'; author = 'bob'"},
    {"participant = 'bob'", "reviewer = 'bob'", "mentions = 'bob'"},
    {"reviewed_path = '*.c'", "reviewed_path = 'a.c'", "reviewed_path = 'a.h'"},
    {"involved = true", "participant = '@me'", "participant = 'bob'"},
    {"involved = true", "mentions = '@me'", "mentions = '@me'; actor = 'ci[bot]'"},
    {"involved = true", "followed = true", ""},
    {"state = 'merged'", "event = 'merged'", "event = 'closed'"},
    {"idle = '1w'", "idle = '8d'", "idle = '6d'"},
    {"bot = true; number = 7", "actor = 'our-ci'; number = 7", "actor = 'our-ci'"},
};

/* Single quotes stand for double ones. */
static const struct config *config_quoted(const char *text)
{
    char *copy = arena_copy(scratch, text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return config_from(copy);
}

static void each_condition_tells_two_notices_apart(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        const struct config *config = config_quoted(
            arena_printf(scratch,
                         "me = 'ann'; bots = 'our-*'; aliases = ({from = 'glider'; to = 'kite';});"
                         "rules = ({when = {%s}; flag = true;});"
                         "tests = ({notice = {%s}; expect = {flag = true;};},"
                         "         {notice = {%s}; expect = {flag = false;};});",
                         conditions[i].when, conditions[i].fits, conditions[i].other));
        size_t count;
        struct names failures = rules_run_tests(scratch, config, plan_foresee, &count);
        if (failures.count)
            fail_msg("%s: %s", conditions[i].when, failures.items[0]);
    }
}

/* Each rule's trial, and then what they add up to. */
static const char *outcome_text(const struct outcome *outcome)
{
    struct buf text = {scratch};
    ARRAY_EACH (trial, &outcome->trials)
        buf_add_string(&text, arena_printf(scratch, "%s%s%s; ", trial_names[trial->result],
                                           *trial->condition ? " " : "", trial->condition));
    return arena_printf(scratch, "%s%s [%s]%s%s%s%s", buf_string(&text),
                        outcome->folder.name ? outcome->folder.name : "nowhere",
                        names_join(scratch, &outcome->tags, " "), outcome->seen ? " seen" : "",
                        outcome->flag ? " flag" : "", outcome->fold ? " fold" : "",
                        outcome->keep_latest ? " keep" : "");
}

struct ruling {
    const char *rules, *outcome;
    unsigned lacks;
    enum verdict verdict;
};

static void check(const struct ruling *cases, size_t count)
{
    const struct notice *notice =
        notice_from(COMMENT("   aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"));
    const struct thread thread = thread_of_notice(scratch, notice);
    for (const struct ruling *c = cases; c < cases + count; c++) {
        const struct config *config =
            config_quoted(arena_printf(scratch, "rules = (%s);", c->rules));
        const struct situation situation = {
            config,  notice,     rules_search(scratch, config, notice),
            &thread, c->verdict, .lacks = c->lacks};
        struct outcome outcome = rules_apply(scratch, &situation);
        assert_string_equal(outcome_text(&outcome), c->outcome);
    }
}

static void actions_add_up_and_the_first_folder_wins(void **state)
{
    (void)state;
    static const struct ruling cases[] = {
        {"{folder = 'A'; tags = 'a'; seen = true}, {folder = 'B'; tags = ['b', 'a']; seen = false}",
         "matched; matched; A [a b] seen"},
        {"{flag = true; stop = true}, {fold = true}", "matched; stopped; nowhere [] flag"},
        {"{when = ({bot = true}, {number = 8}); fold = true}", "failed bot, number; nowhere []"},
        {"{when = ({bot = true}, {number = 7}); keep = 'latest'}", "matched; nowhere [] keep"},
        {"{unless = {actor = 'ann'}; fold = true}", "excepted; nowhere []"},
        {"{flag = true}", "skipped; nowhere []", .verdict = VERDICT_STALE},
    };
    check(cases, COUNT_OF(cases));
}

#define RUNAWAY "text = '(*LIMIT_MATCH=100)^(a+)+$'"
#define HIDE "{fold = true; seen = true; keep = 'latest'; folder = 'Trash'; flag = true}"

static void after_a_doubt_no_rule_hides(void **state)
{
    (void)state;
    static const struct ruling cases[] = {
        {"{when = {" RUNAWAY "}; stop = true}, " HIDE, "gave_up text; matched; nowhere [] flag"},
        {"{unless = {" RUNAWAY "}; fold = true}", "gave_up text; nowhere []"},
        {"{when = {" RUNAWAY "}}, {folder = 'GitBox/Folded'}, {folder = 'A'}",
         "gave_up text; matched; matched; A []"},
        {"{fold = true}, {when = {" RUNAWAY "}}", "matched; gave_up text; nowhere [] fold"},
        {"{when = {" RUNAWAY "; bot = true}}, {fold = true}",
         "failed bot; matched; nowhere [] fold"},
        {"{when = {author = 'bob'}; stop = true}, " HIDE, "failed author; matched; nowhere [] flag",
         NEEDS_THREAD},
        {"{when = {involved = false}; fold = true}", "matched; nowhere []", NEEDS_MARKS},
        {"{when = {actor = 'ann'}; fold = true}", "matched; nowhere [] fold", NEEDS_THREAD},
    };
    check(cases, COUNT_OF(cases));
}

static void a_value_from_mail_cannot_spoil_a_name(void **state)
{
    (void)state;
    static const struct {
        const char *template, *actor, *expanded;
        enum template_use use;
    } cases[] = {
        {"{owner}/{repo}/{type}-{number}", "", "apache/kite/pr-7", TEMPLATE_FOLDER},
        {"{list}/{year}/{month}/{event}", "", "kite-dev/2033/05/comment", TEMPLATE_FOLDER},
        {"{author}", "", "unknown", TEMPLATE_FOLDER},
        {"A/{actor}", "../b.c", "A/___b_c", TEMPLATE_FOLDER},
        {"A/{actor}", "../b.c", "A/___b.c", TEMPLATE_FOLDER_WITH_DOTS},
        {"A/{actor}", "cur", "A/_cur", TEMPLATE_FOLDER_WITH_DOTS},
        {"{actor}", "-ci[bot]", "_ci_bot_", TEMPLATE_TAG},
        {"{actor}{actor}", "abcdefghijklmnopqrstuvwxyz",
         "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwx", TEMPLATE_TAG},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct notice notice = {.key = *key_of("kite#7"),
                                      .type = TYPE_PR,
                                      EVENT_COMMENT,
                                      .actor = cases[i].actor,
                                      .list = "dev.kite.apache.org",
                                      .date = UNITS_NOW};
        const struct template_values values = {&notice, "apache/kite", ""};
        assert_string_equal(template_expand(scratch, cases[i].template, &values, cases[i].use),
                            cases[i].expanded);
    }
}

int rules_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_condition_tells_two_notices_apart),
        cmocka_unit_test(actions_add_up_and_the_first_folder_wins),
        cmocka_unit_test(after_a_doubt_no_rule_hides),
        cmocka_unit_test(a_value_from_mail_cannot_spoil_a_name),
    };
    return cmocka_run_group_tests_name("rules", tests, NULL, NULL);
}
