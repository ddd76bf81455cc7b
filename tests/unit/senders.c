/* What each sender's recogniser reads from each of its layouts. */
#include "units.h"

#include <inttypes.h>

#include "mails.h"

/* `said` is: actor, event, state, the post in brackets, and "revisable" or "removal" if so. */
struct layout_case {
    const char *mail, *said, *text, *paths;
};

static const char *said_by(const struct notice *notice)
{
    return arena_printf(scratch, "%s %s %s [%s]%s%s", notice->actor, event_names[notice->event],
                        state_names[notice->state], notice->post,
                        notice->revisable ? " revisable" : "",
                        notice->is_removal ? " removal" : "");
}

/* `about` is what the cases share: source, type, thread and title. */
static void check(const struct layout_case *cases, size_t count, const char *about)
{
    for (size_t i = 0; i < count; i++) {
        const struct notice *notice = notice_from(cases[i].mail);
        assert_string_equal(said_by(notice), cases[i].said);
        assert_span(notice->text, cases[i].text);
        assert_string_equal(names_join(scratch, &notice->paths, " "),
                            cases[i].paths ? cases[i].paths : "");
        assert_string_equal(arena_printf(scratch, "%s %s %s '%s'", source_names[notice->source],
                                         type_names[notice->type],
                                         thread_name(scratch, &notice->key), notice->title),
                            about);
    }
}

#define ANN_COMMENTS "ann comment unknown [issuecomment-1] revisable"
#define BOB_REVIEWS "bob review unknown [discussion_r2] revisable"

static void gitbox_conversation(void **state)
{
    (void)state;
    static const struct layout_case cases[] = {
        {COMMENT("\n   one  \n   \n     two\n\n"), ANN_COMMENTS, "one\n\n  two"},
        {COMMENT("   -- \n   This is an automated message from the Apache Git Service."),
         ANN_COMMENTS, "--\nThis is an automated message from the Apache Git Service."},
        {GITBOX("ann edited a comment on issue #7:", "#issuecomment-1", "   b"), ANN_COMMENTS, "b"},
        {GITBOX("ann removed a comment on pull request #7:", "#issuecomment-1", "   b"),
         ANN_COMMENTS " removal", "b"},
        {GITBOX("\xEF\xBB\xBF\nci[bot] commented on PR #7:", "", "   b"),
         "ci[bot] comment unknown []", "b"},
        {GITBOX("ann opened a new pull request, #7:", "", "   Why"), "ann opened open [opening]",
         "Why"},
        {GITBOX("ann opened a new pull request #7:", "", "   (no comment)"),
         "ann opened open [opening]", ""},
        {GITBOX("cy merged PR #7:", "#issuecomment-1", ""), "cy merged merged []", ""},
        {GITBOX("cy closed pull request #7:", "",
                "\nThis is a PR merged from a forked repository.\ndiff --git a b"),
         "cy closed closed []", ""},
        {FROM_GITBOX "\n" GITBOX_BODY("ann commented on PR #7:", "#issuecomment-1", "   b")
             LIST_TRAILER,
         ANN_COMMENTS, "b"},
    };
    check(cases, COUNT_OF(cases), "gitbox pr apache/kite#7 'Tune it'");
}

static void gitbox_reviews(void **state)
{
    (void)state;
    static const struct layout_case cases[] = {
        {REVIEW(BLOCK("a.c", "one")), BOB_REVIEWS, "one", "a.c"},
        {REVIEW(BLOCK("a.c", "one") BLOCK("b/c.h", "two")), BOB_REVIEWS, "one", "a.c b/c.h"},
        {REVIEW(HEADING("File path: a.c") "+new\n\nReview comment:\n       one\n   two"),
         BOB_REVIEWS, "one\ntwo", "a.c"},
        {GITBOX("bob commented on a change in pull request #7: Tune it", "#discussion_r2",
                " ##########\n File path: a.c\n ##########\n +new\n Review comment:\n   one"),
         BOB_REVIEWS, "one", "a.c"},
        {REVIEW(HEADING("a.c:") "no marker"), BOB_REVIEWS, "no marker", "a.c"},
        {REVIEW("##########\n   no heading"), BOB_REVIEWS, "##########\nno heading"},
    };
    check(cases, COUNT_OF(cases), "gitbox pr apache/kite#7 'Tune it'");
}

static void later_comments_are_extras(void **state)
{
    (void)state;
    const struct notice *notice =
        notice_from(REVIEW(BLOCK("a.c", "one") BLOCK("b.c", "two") HEADING("c.c:") "   three"));
    assert_int_equal(notice->extras.count, 2);
    assert_span(notice->extras.items[0].path, "b.c");
    assert_span(notice->extras.items[0].hunk, "@@ -1 +1 @@\n+new");
    assert_span(notice->extras.items[0].text, "two");
    assert_span(notice->extras.items[1].hunk, "   three");
    assert_span(notice->extras.items[1].text, "three");
}

static void comments_past_the_thousandth_are_one_extra(void **state)
{
    (void)state;
    const struct notice *notice =
        notice_from(arena_printf(scratch, REVIEW("%s" HEADING("y") "   b\n" HEADING("z") "   c"),
                                 repeated(BLOCK("a.c", "a"), 1000)));
    assert_int_equal(notice->paths.count, 1000);
    assert_int_equal(notice->extras.count, 1000);
    assert_span(notice->extras.items[998].text, "a");
    assert_span(notice->extras.items[999].text, HEADING("y") "b\n" HEADING("z") "c");
}

static void the_mirror_bot(void **state)
{
    (void)state;
    static const struct layout_case cases[] = {
        {MIRROR("commented on the issue:", "", "    one\n     two\n\n---\nIf your project"),
         "ann comment unknown []", "one\n two"},
        {MIRROR("commented on the pull request:", "#issuecomment-1", "    one" LIST_TRAILER),
         ANN_COMMENTS, "one"},
        {MIRROR("opened a pull request:", "",
                "    Tune it\n\n    Why\n\nYou can merge this pull request into a Git repository"),
         "ann opened open [opening]", "Why"},
        {MIRROR("closed the pull request at:", "", ""), "ann closed closed []", ""},
        {MIRROR("commented on a diff in the pull request:", "#discussion_r2",
                "    --- Diff: a.c ---\n    +new\n    --- End diff --\n    \n    one"),
         "ann review unknown [discussion_r2] revisable", "one", "a.c"},
        {MIRROR("commented on a diff in the pull request:", "", "    no diff"),
         "ann review unknown []", "no diff"},
    };
    check(cases, COUNT_OF(cases), "gitbox pr apache/kite#7 'Tune it'");
}

static void discussions(void **state)
{
    (void)state;
    static const struct layout_case cases[] = {
        {DISCUSSION("created a discussion", "", "  a"), "ann opened open [opening] revisable",
         "  a"},
        {DISCUSSION("edited a discussion", "", "a"), "ann opened unknown [opening] revisable", "a"},
        {DISCUSSION("reopened a discussion", "", "a"), "ann opened open []", "a"},
        {DISCUSSION("closed a discussion", "", "a"), "ann closed closed []", "a"},
        {DISCUSSION("added a comment to the discussion", "#discussioncomment-3",
                    "GitHub link: " PULL),
         "ann comment unknown [discussioncomment-3] revisable", "GitHub link: " PULL},
        {DISCUSSION("deleted a comment on the discussion", "#discussioncomment-3", "a"),
         "ann comment unknown [discussioncomment-3] revisable removal", "a"},
        {DISCUSSION("closed the discussion with a comment", "#discussioncomment-3", "a"),
         "ann comment closed [discussioncomment-3] revisable", "a"},
    };
    check(cases, COUNT_OF(cases), "gitbox discussion apache/kite#7 'Tune it'");
}

static void github(void **state)
{
    (void)state;
    static const struct layout_case cases[] = {
        {GITHUB("pull/7", "", "Why\nYou can view, comment on, or merge this pull request at:"),
         "ann opened open [opening]", "Why"},
        {GITHUB("pull/7/c1", "#issuecomment-1", "ann left a comment (apache/kite#7)\n\na\n-- \nb"),
         ANN_COMMENTS, "a\n--\nb"},
        {GITHUB("pull/7/r2", "#r2", "> +new\n context\n\none"),
         "ann review unknown [discussion_r2] revisable", "one"},
        {GITHUB("pull/7/review/4", "#pullrequestreview-4", "@ann approved this pull request.\n\na"),
         "ann approved unknown [pullrequestreview-4]", "a"},
        {GITHUB("pull/7/review/4", "", "@ann requested changes on this pull request."),
         "ann changes_requested unknown []", ""},
        {GITHUB("pull/7/issue_event/5", "#event-5", "@ann requested your review on: it"),
         "ann review_requested unknown []", ""},
        {GITHUB("pull/7/issue_event/5", "", "Merged #7."), "ann merged merged []", "Merged #7."},
        {GITHUB("pull/7/issue_event/5", "", "Closed #7."), "ann closed closed []", "Closed #7."},
        {GITHUB("pull/7/issue_event/5", "", "Reopened #7."), "ann other open []", "Reopened #7."},
        {GITHUB("pull/7/c1", "#issuecomment-1", "Merged #7."), ANN_COMMENTS, "Merged #7."},
        {GITHUB("pull/7/push/6", "", "1 commit"), "ann other unknown []", "1 commit"},
        {FROM_GITHUB("pull/7/c1") "X-GitHub-Sender: ann\n\na\n--\n" PULL "8#issuecomment-9\n" PULL
                                  "#issuecomment-1\n",
         ANN_COMMENTS, "a"},
    };
    check(cases, COUNT_OF(cases), "github pr apache/kite#7 'Tune it'");
}

static void github_gives_a_reason_and_labels(void **state)
{
    (void)state;
    const struct notice *notice =
        notice_from("X-GitHub-Reason: mention\nX-GitHub-Labels: bug; help wanted;\n" GITHUB(
            "issues/7", "", "a"));
    assert_int_equal(notice->type, TYPE_ISSUE);
    assert_string_equal(notice->reason, "mention");
    assert_string_equal(names_join(scratch, &notice->labels, "|"), "bug|help wanted");
}

static void jira(void **state)
{
    (void)state;
    static const struct layout_case cases[] = {
        {JIRA(JIRA_COMMENT GITBOX_BODY("ann commented on PR #7:", "#issuecomment-1", "   > a")),
         ANN_COMMENTS, "> a"},
        {JIRA(JIRA_COMMENT "ann commented on \npull request #7:\nURL: \n" PULL
                           "#issuecomment-1\n\n   a\n"),
         ANN_COMMENTS, "a"},
        {JIRA("ASF GitHub Bot logged work on KITE-1:\n---\n\n  Author: ASF GitHub Bot\n"
              "  Work Description: cy merged PR #7:\nURL: " PULL "\n\n"
              "Issue Time Tracking\n-----\n\n  Worklog Id: 1\n"),
         "cy merged merged []", ""},
        {JIRA(JIRA_COMMENT GITBOX_BODY("bob commented on code in PR #7:", "#discussion_r2",
                                       HEADING("a.c:") "@@ cut sh")),
         BOB_REVIEWS, "", "a.c"},
    };
    check(cases, COUNT_OF(cases), "jira pr apache/kite#7 ''");
}

static void jiras_extras_outlive_the_reading(void **state)
{
    (void)state;
    const struct notice *notice = notice_from(JIRA(JIRA_COMMENT GITBOX_BODY(
        "bob commented on code in PR #7:", "", BLOCK("a.c", "one") BLOCK("b.c", "two"))));
    assert_int_equal(notice->extras.count, 1);
    assert_span(notice->extras.items[0].path, "b.c");
    assert_int_equal(notice->extras_digest,
                     notice_from(REVIEW(BLOCK("a.c", "one") BLOCK("b.c", "two")))->extras_digest);
}

int senders_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gitbox_conversation),
        cmocka_unit_test(gitbox_reviews),
        cmocka_unit_test(later_comments_are_extras),
        cmocka_unit_test(comments_past_the_thousandth_are_one_extra),
        cmocka_unit_test(the_mirror_bot),
        cmocka_unit_test(discussions),
        cmocka_unit_test(github),
        cmocka_unit_test(github_gives_a_reason_and_labels),
        cmocka_unit_test(jira),
        cmocka_unit_test(jiras_extras_outlive_the_reading),
    };
    return cmocka_run_group_tests_name("senders", tests, NULL, NULL);
}
