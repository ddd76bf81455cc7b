/* From a notice and what is known to a plan, and its headers. */
#include "units.h"

#include "gitbox/decide/headers.h"
#include "mails.h"

#define MAIL(id, minute, text) \
    "Message-ID: <" id "@x>\nDate: 1 Jan 2020 10:0" #minute ":00 +0000\n" COMMENT("   " text)
#define FIRST MAIL("first", 1, "one")
#define REPEAT MAIL("repeat", 2, "one")
#define EDIT MAIL("edit", 3, "two")

struct setting {
    const char *config;
    bool knows_first, lacks_ledger, is_muted;
};

static struct plan plan_for(const char *mail, struct setting setting)
{
    static struct marks marks;
    static struct policy policy;
    const struct config *config = config_from(setting.config);
    const struct notice *notice = notice_from(mail);
    const struct found in_inbox = {{"INBOX", "1"}}, arriving = {{"", ""}};
    struct recall recall = {.thread = thread_unknown()};
    marks = (struct marks){0};
    marks_add(scratch, &marks, &notice->key)->mark = setting.is_muted ? MARK_MUTE : MARK_NONE;
    policy = (struct policy){config, &marks, {config->folded, true}, .now = UNITS_NOW};
    if (setting.knows_first) {
        struct copy first = plan_judge(scratch, &policy, notice_from(FIRST), &recall, 0).copy;
        *ARRAY_PUSH(scratch, &recall.siblings) = first;
    }
    const struct cover cover = {recall.siblings.items, setting.knows_first ? &in_inbox : NULL};
    struct plan plan =
        plan_judge(scratch, &policy, notice, setting.lacks_ledger ? NULL : &recall, 0);
    plan_rules(scratch, &plan, rules_search(scratch, config, notice), &cover);
    plan_settle(scratch, &plan, &arriving, &cover);
    return plan;
}

#define RULE(body) "rules = ({" body "});"
#define UNLESS_INVOLVED RULE("unless = {involved = true;}; fold = true;")

static void a_plan_says_where_and_why(void **state)
{
    (void)state;
    static const struct {
        const char *mail;
        struct setting setting;
        const char *folder;
        enum cause cause;
    } cases[] = {
        {FIRST, {""}, ""},
        {FIRST, {"folder = \"A/{repo}\";"}, "A/kite"},
        {FIRST, {RULE("fold = true;")}, "GitBox/Folded", CAUSE_RULE},
        {FIRST, {RULE("folder = \"GitBox.Folded\";")}, "GitBox/Folded", CAUSE_RULE},
        {FIRST, {UNLESS_INVOLVED}, "GitBox/Folded", CAUSE_RULE},
        {FIRST, {UNLESS_INVOLVED, .lacks_ledger = true}, ""},
        {FIRST, {"", .is_muted = true}, "GitBox/Folded", CAUSE_MUTED},
        {MAIL("a", 1, "@bob?"), {"me = \"bob\";", .is_muted = true}, ""},
        {MAIL("a", 1, "@bob?"),
         {"me = \"bob\"; bots = \"ann\";", .is_muted = true},
         "GitBox/Folded",
         CAUSE_MUTED},
        {REPEAT, {RULE("folder = \"A\";"), true}, "GitBox/Folded", CAUSE_REPEAT},
        {REPEAT, {RULE("when = {verdict = \"duplicate\";}; folder = \"A\";"), true}, "A"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct plan plan = plan_for(cases[i].mail, cases[i].setting);
        assert_string_equal(plan_step(&plan)->change.to, cases[i].folder);
        assert_int_equal(plan_step(&plan)->after.folded, cases[i].cause);
    }
}

static void headers_tell_the_host_the_plan(void **state)
{
    (void)state;
    struct plan plan = plan_for(
        EDIT,
        (struct setting){RULE("folder = \"A/Café\"; flag = true; tags = [\"a\", \"b\"];"), true});
    assert_string_equal(headers_of_plan(scratch, &plan),
                        arena_printf(scratch,
                                     "X-GitBox-Verdict: revised\n"
                                     "X-GitBox-Thread: apache/kite#7\n"
                                     "X-GitBox-Type: pr\n"
                                     "X-GitBox-Event: comment\n"
                                     "X-GitBox-Actor: ann\n"
                                     "X-GitBox-Comment: issuecomment-1\n"
                                     "X-GitBox-Revision: 2\n"
                                     "X-GitBox-Copy: %s\n"
                                     "X-GitBox-Source: gitbox\n"
                                     "X-GitBox-Folder: =?utf-8?q?A=2ECaf=C3=A9?=\n"
                                     "X-GitBox-Folder-UTF7: A.Caf&AOk-\n"
                                     "X-GitBox-Flags: \\Flagged\n"
                                     "X-GitBox-Tags: a b\n"
                                     "X-Label: a b\n"
                                     "Supersedes: <first@x>\n",
                                     copy_name(scratch, plan.notice->id)));
    assert_string_equal(headers_log_line(scratch, &plan, NULL),
                        "2033-05-18T03:33:20Z\t<edit@x>\tapache/kite#7\trevised\tline 1\t-\n");
}

static void folding_in_place_is_a_tag_and_supersedes_nothing(void **state)
{
    (void)state;
    struct plan plan =
        plan_for(EDIT, (struct setting){"folded = \"\";" RULE("fold = true;"), true});
    const char *headers = headers_of_plan(scratch, &plan);
    assert_contains(headers, "X-GitBox-Flags: \\Seen\nX-GitBox-Tags: folded\n");
    assert_null(strstr(headers, "X-GitBox-Folder"));
    assert_null(strstr(headers, "Supersedes"));
}

static struct headers read_back(const struct plan *plan, uint64_t id)
{
    struct mail mail = mail_split(span_of(headers_of_plan(scratch, plan)));
    return headers_read(scratch, plan->policy->config, &mail, id, "");
}

static void headers_are_read_back_for_their_own_copy_only(void **state)
{
    (void)state;
    struct plan plan = plan_for(FIRST, (struct setting){RULE("fold = true; tags = \"a\";")});
    struct headers own = read_back(&plan, plan.copy.id), other = read_back(&plan, 1);
    assert_true(own.wished_folded && !own.are_a_twins);
    assert_string_equal(labels_text(scratch, &own.labels), "\\Seen a");
    assert_true(other.are_a_twins && !other.wished_folded);

    plan = plan_for(REPEAT, (struct setting){"", true});
    assert_false(read_back(&plan, plan.copy.id).wished_folded);
}

int plan_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_says_where_and_why),
        cmocka_unit_test(headers_tell_the_host_the_plan),
        cmocka_unit_test(folding_in_place_is_a_tag_and_supersedes_nothing),
        cmocka_unit_test(headers_are_read_back_for_their_own_copy_only),
    };
    return cmocka_run_group_tests_name("plan", tests, NULL, NULL);
}
