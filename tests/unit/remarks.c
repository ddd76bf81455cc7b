/* What is read from a post's words: sign-offs, robots' results and kinds, and Markdown. */
#include "units.h"

#include "gitbox/notice/markdown.h"
#include "gitbox/notice/thread.h"
#include "mails.h"

static const struct notice *post_by(const char *actor, const char *text)
{
    struct notice *notice = arena_alloc(scratch, sizeof *notice);
    *notice = (struct notice){.source = SOURCE_GITBOX,
                              .key = *key_of("kite#7"),
                              .event = EVENT_COMMENT,
                              .actor = actor,
                              .post = "issuecomment-1"};
    notice_restore(scratch, notice, span_of(text), span_of(""));
    return notice;
}

static void check_votes(const char *actor, const char *const *texts, enum vote expected)
{
    for (; *texts; texts++)
        if (post_by(actor, *texts)->remarks.stated.vote != expected)
            fail_msg("%s: \"%s\" is not \"%s\"", actor, *texts, vote_names[expected]);
}

#define VOTES(actor, vote, ...) check_votes(actor, (const char *const[]){__VA_ARGS__, NULL}, vote)

static void a_sign_off_is_in_the_writers_own_words(void **state)
{
    (void)state;
    VOTES("bob", VOTE_APPROVAL, "+1", "+1.", "**+1** (non-binding)", "+1 pending CI", "+1 from me",
          "LGTM", "lgtm!", "@ann Nice work, LGTM. I will merge it.", "Thanks \u2014 LGTM",
          "This looks good to me, but fix the title.", "ACK 1a2b3c4", "re-ACK 1a2b3c4", "tACK",
          "Code review ACK `1a2b3c4`", "> Is it ready?\n\nLGTM", "Thanks @ann, +1", "Approved.",
          "LGTM \U0001f44d", "+1 for the patch");
    VOTES("bob", VOTE_OBJECTION, "-1", "-1, it breaks the API.", "-1 until it has tests", "NACK",
          "Concept NACK.", "Strong NACK");
    VOTES("bob", VOTE_NONE, "> LGTM\n\nThanks!", "`LGTM`", "```\n+1\n```", "    +1", "Not LGTM",
          "<!-- LGTM -->", "Concept ACK", "Approach ACK.", "~~Tested ACK~~", "LGTM?",
          "+1 to that idea", "> Use a map.\n\n+1", "@cy +1", "Thanks for your +1", "ack, will do",
          "We need one more +1.", "If it looks good to me, LGTM follows.", "This part LGTM",
          "It returns 0, -1, or 1.", "-1 is returned", "+1.5", "+10", "Not a NACK",
          ":+1:", "LGTM.\n\nNACK", "Looks good except for the lock",
          ":broken_heart: **-1 overall**", "| +1 | compile | passed |", "**+1 overall**");
    VOTES("bob", VOTE_OBJECTION, "Actually -1, it leaks.", "Changing my vote to -1", "-1 from me");
    VOTES("bob", VOTE_NONE, "LGTM is premature", "ACK is sent twice", "LGTM.com has 2 alerts",
          "NACK handling is broken", "-1 from Yetus is unrelated", "It returns:\n-1",
          "+1, I hit this too", "LGTM so far. Do not merge yet.");
    assert_true(names_has(&post_by("bob", "Hm. I withdraw my +1, it leaks.")->retracted, "bob"));
    assert_int_equal(post_by("bob", "I withdraw my question.")->retracted.count, 0);
    assert_int_equal(post_by("bob", "> I withdraw my +1\n\nWhy?")->retracted.count, 0);
    assert_string_equal(post_by("bob", "Nice. LGTM, thanks.")->remarks.stated.words,
                        "LGTM, thanks.");
    assert_int_equal(notice_from(REVIEW(BLOCK("a.c", "+1")))->remarks.stated.vote, VOTE_NONE);
}

#define YETUS(vote, job)                                                \
    ":x: **" vote " overall**\n\n| +1 | compile | the patch passed |\n" \
    "| Docker | https://ci.example/job/PR-7/3/artifact/" job "/Dockerfile |"
#define BULLETS(list) "<!--\nMeta data\n\"status\" : \"FAILURE\"\n-->\n## CI report:\n\n" list
#define SMOKE(where, ok, errors)                                                      \
    "<b>Trillian test result (tid-1)</b>\nEnvironment: " where " (x2), Advanced\n" ok \
    " look OK, " errors " have errors\nOnly failed tests results shown below:"
#define RESULTS(counts) "## Test Results\n" counts "\n\nResults for commit 1a2b3c4d."

static void each_robot_passes_or_fails(void **state)
{
    (void)state;
    VOTES("hadoop-yetus", VOTE_PASS, YETUS("+1", "out"));
    VOTES("Apache-HBase", VOTE_FAIL, YETUS("-1", "out"));
    VOTES("tez-yetus", VOTE_NONE, "(!) A patch to the testing environment\n+1 overall");
    VOTES("hudi-bot", VOTE_PASS, BULLETS("* a Azure: [FAILURE](u)\n* b Azure: [SUCCESS](u)"),
          BULLETS("* a Azure: [FAILURE](u) Azure: [SUCCESS](u)"));
    VOTES("flinkbot", VOTE_FAIL, BULLETS("* a Azure: [SUCCESS](u)\n* b Azure: [FAILURE](u)"));
    VOTES("flinkbot", VOTE_NONE, BULLETS("* a UNKNOWN"),
          BULLETS("* a Azure: [FAILURE](u)\n* b Azure: [PENDING](u)"));
    VOTES("SparkQA", VOTE_PASS, "Done.\n * This patch passes all tests.", "test status success");
    VOTES("SparkQA", VOTE_FAIL, " * This patch **fails to build**.", "test status failure");
    VOTES("AmplabJenkins", VOTE_PASS, "Test PASSed.");
    VOTES("asfgit", VOTE_FAIL, "Test FAILed.", "kite-pulls #3 FAILURE");
    VOTES("asfbot", VOTE_NONE, "Refer to this link", "kite-pulls #3 ABORTED");
    VOTES("blueorangutan", VOTE_PASS, "Packaging result: \u2714 el8", SMOKE("kvm", "90", "0"));
    VOTES("blueorangutan", VOTE_FAIL, "Packaging result: \u2714 el8 \u2716 el9",
          SMOKE("kvm", "80", "10"), "<b>Trillian Build Failed (tid-2)<b/>");
    VOTES("blueorangutan", VOTE_NONE, SMOKE("kvm", "0", "0"), "UI build: :heavy_check_mark:");
    VOTES("codecov[bot]", VOTE_FAIL, "### :x: 2 Tests Failed:");
    VOTES("codecov-commenter", VOTE_NONE, "## Codecov Report\n\u274c Your check has failed");
    VOTES("sonarqubecloud[bot]", VOTE_NONE, "Quality Gate failed");
    VOTES("github-actions[bot]", VOTE_PASS, RESULTS("1 125 tests +6  1 125 \u2705 +6  0 \u274c"));
    VOTES("github-actions[bot]", VOTE_FAIL, RESULTS("3 \u2705  1 000 \u274c"),
          RESULTS("3 :heavy_check_mark:  6 [:x:](u)"), "Checks are failing. Will not ask.");
    VOTES("github-actions[bot]", VOTE_NONE, RESULTS("0 tests  0 \u2705  0 \u274c"),
          "Assigning reviewers once tests pass.");
    VOTES("bob", VOTE_NONE, YETUS("+1", "out"), YETUS("-1", "out"), "Test FAILed.");
}

#define JOB(name, words) words " https://ci.example/jenkins//job/" name "/12/"

static void reports_are_of_one_kind_unless_they_plainly_differ(void **state)
{
    (void)state;
    static const struct {
        const char *actor, *a, *b;
        bool agree;
    } cases[] = {
        {"hadoop-yetus", YETUS("+1", "out"), YETUS("-1", "out"), true},
        {"hadoop-yetus", YETUS("+1", "out"), "-1 overall: it does not apply. /job/PR-7/", true},
        {"Apache-HBase", YETUS("+1", "general-check"), YETUS("+1", "jdk11-check"), false},
        {"SparkQA", JOB("Unit", "Test build #1 has started"), JOB("Unit", "It is done"), true},
        {"SparkQA", JOB("Unit", "passes"), JOB("Unit-K8s", "passes"), false},
        {"asf-ci", JOB("Kite/job/linux", "FAILURE"), JOB("Kite/job/mac", "SUCCESS"), false},
        {"asf-ci", JOB("Kite/jdk=11", "FAILURE"), JOB("Kite/jdk=17", "SUCCESS"), false},
        {"asf-ci", "[Log](u/job/Kite/job/mac/7/console)", JOB("Kite/job/mac", "SUCCESS"), true},
        {"github-actions[bot]", "## JDK 11\nResults for commit 1",
         "## JDK 17\nResults for commit 1", false},
        {"github-actions[bot]", RESULTS("1 \u274c"), RESULTS("0 \u274c"), true},
        {"github-actions[bot]", "\u6784\u5efa CI", "\u6587\u6863 CI", false},
        {"github-actions[bot]", "\u2705 CI \U0001f389", "\u274c CI", true},
        {"blueorangutan", SMOKE("kvm", "1", "0"), SMOKE("kvm", "0", "1"), true},
        {"blueorangutan", SMOKE("kvm", "1", "0"), SMOKE("xen", "1", "0"), false},
        {"blueorangutan", SMOKE("kvm", "1", "0"), "Packaging result: ok", false},
        {"blueorangutan", SMOKE("kvm", "1", "0"), "Trillian Build Failed", true},
        {"blueorangutan", "UI build: ok", "Packaging result: ok", false},
        {"netlify[bot]", "Deploy Preview for *a* ready", "Deploy Preview for *b* ready", false},
        {"flinkbot", BULLETS("* a UNKNOWN"), BULLETS("* b Azure: [SUCCESS](u)"), true},
        {"doris-robot", "<summary>TPC-H: 41 ms</summary>", "<summary>TPC-H: 7 ms</summary>", true},
        {"doris-robot", "<summary>TPC-H: 41 ms</summary>", "<summary>TPC-DS: 4 ms</summary>",
         false},
        {"github-actions[bot]", "<!-- lint -->\nBad", "Good\n<!-- lint -->", true},
        {"github-actions[bot]", "<!-- lint -->\nGood", "<!-- size -->\nGood", false},
        {"github-actions[bot]", "@ann 3 files lack it", "@bo 12 files lack it", true},
        {"github-actions[bot]", "The preview is ready", "The licence check failed", false},
        {"ci[bot]", "It passed", "Something else", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (report_kinds_agree(cases[i].actor, post_by(cases[i].actor, cases[i].a)->kind,
                               post_by(cases[i].actor, cases[i].b)->kind) != cases[i].agree)
            fail_msg("%s: \"%s\" and \"%s\"", cases[i].actor, cases[i].a, cases[i].b);
}

static void what_is_hidden_mentions_nobody(void **state)
{
    (void)state;
    const struct notice *notice = post_by(
        "bob", "<!-- @a\n\n@b -->\nSo <!-- @c --> **@d**\n\n<details>@e <!-- @f --></details>");
    assert_string_equal(names_join(scratch, &notice->mentions, " "), "d e");
}

static void the_parser_gets_only_so_much(void **state)
{
    (void)state;
    static const char *const nests[] = {"> ",  "- ",  "![", "_a ",  "<!--",
                                        "*a ", "1) ", "\n", "[a](<"};
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        const char *text = arena_printf(scratch, "LGTM\n\n%s\n\n@ann", repeated(nests[i], 50000));
        struct markdown parsed =
            markdown_read(scratch, span_of(text), &(size_t){MARKDOWN_ALLOWANCE});
        assert_in_range(strlen(text) - parsed.rest.len, 1, MARKDOWN_ALLOWANCE + 10);
        const struct notice *notice = post_by("bob", text);
        assert_true(names_has(&notice->mentions, "ann"));
        assert_int_equal(notice->remarks.stated.vote, VOTE_APPROVAL);
    }
}

static void a_packed_notice_tells_the_same(void **state)
{
    (void)state;
    const struct notice *notice = notice_from(COMMENT("   Thanks @bo, LGTM. @cy why is it so?"));
    struct buf packed = {.arena = scratch};
    notice_pack(&packed, notice);
    const struct notice *both[] = {notice, notice_unpack(scratch, buf_span(&packed))};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct thread told = thread_of_notice(scratch, both[i]);
        struct names facts = {0};
        ARRAY_EACH (fact, &told.facts)
            if (fact->kind != FACT_START)
                names_add(scratch, &facts,
                          arena_printf(scratch, "%s:%s", fact_names[fact->kind], fact->value));
        assert_string_equal(
            names_join(scratch, &facts, " "),
            "participant:ann question: directed: approval: named:bo mention:cy question:cy");
    }
}

static void a_draft_is_tagged_as_one(void **state)
{
    (void)state;
    static const char *const drafts[] = {"[WIP] a", "KITE-1. WIP: a", "wip a", "a (draft)",
                                         "Draft: a"};
    static const char *const others[] = {"Save a draft", "Drop the WIP label", "Wipe it", ""};
    for (size_t i = 0; i < COUNT_OF(drafts); i++)
        assert_true(thread_is_draft(&(struct thread){.title = drafts[i]}));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(thread_is_draft(&(struct thread){.title = others[i]}));
}

int remarks_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sign_off_is_in_the_writers_own_words),
        cmocka_unit_test(each_robot_passes_or_fails),
        cmocka_unit_test(reports_are_of_one_kind_unless_they_plainly_differ),
        cmocka_unit_test(what_is_hidden_mentions_nobody),
        cmocka_unit_test(the_parser_gets_only_so_much),
        cmocka_unit_test(a_packed_notice_tells_the_same),
        cmocka_unit_test(a_draft_is_tagged_as_one),
    };
    return cmocka_run_group_tests_name("remarks", tests, NULL, NULL);
}
