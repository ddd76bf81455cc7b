/* What is no notice, and the reason that is given. */
#include "units.h"

#include "mails.h"

#define NO_LAYOUT "its text is not laid out as a notice"

enum { MIB = 1 << 20 };

static void assert_ordinary(struct recognition recognition, const char *why, bool past_limit)
{
    assert_null(recognition.notice);
    assert_string_equal(recognition.why_not, why);
    assert_int_equal(recognition.past_limit, past_limit);
}

static void other_mail_is_ordinary(void **state)
{
    (void)state;
    static const struct {
        const char *mail, *why;
    } cases[] = {
        {"", "it does not start with a header"},
        {" folded\n" COMMENT("   a"), "it does not start with a header"},
        {"From: ann@example.org\n" COMMENT("   a"), "it is not from a forge's robot"},
        {"From: git@apache.org <a@example.org>\n" COMMENT(""), "it is not from a forge's robot"},
        {"Content-Type: text/html\n" COMMENT("   a"), "it has no plain text"},
        {FROM_GITBOX "\n \n", "it has no plain text"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_ordinary(recognition_from(cases[i].mail, ALL_SOURCES), cases[i].why, false);
    assert_ordinary(recognition_from(GITHUB("pull/7", "", "a"), 1U << SOURCE_GITBOX),
                    "its sender is not listed in `sources`", false);
}

static void a_near_miss_is_ordinary(void **state)
{
    (void)state;
    static const char *const mails[] = {
        GITBOX(">ann commented on PR #7:", "", "   a"),
        GITBOX("Look:\nann commented on PR #7:", "", "   a"),
        GITBOX("ann commented on commit #7:", "", "   a"),
        GITBOX("ann commented on PR #7", "", "   a"),
        GITBOX("ann commented on PR #7:\n", "", "   a"),
        GITBOX("ann commented on PR #7:", "x", "   a"),
        MIRROR("starred the issue:", "", "    a"),
        MIRROR("commented on the issue:", "x", "    a"),
        FROM_GITBOX "\nGitHub user ann created a discussion: A\n\nno link\n",
        FROM_GITBOX "\nGitHub user ann created a discussion: A\n\nGitHub link: " PULL "\n",
        GITHUB("commit/7", "", "a"),
        GITHUB("pull/7x", "", "a"),
        GITHUB("pull/8", "", "a"),
        "Message-ID: <apache/kite/pull/7@example.org>\n" GITHUB("pull/7", "", "a"),
        FROM_GITHUB("pull/7") "\nno sender\n-- \n" PULL "\n",
        FROM_GITHUB("pull/7") "X-GitHub-Sender: ann\n\nno footer\n" PULL "\n",
        JIRA("Ann wrote\n" JIRA_COMMENT GITBOX_BODY("cy merged PR #7:", "", "")),
        JIRA("ASF GitHub Bot updated KITE-1:\n---\n" GITBOX_BODY("cy merged PR #7:", "", "")),
        JIRA("ASF GitHub Bot commented on KITE-1:\n\n" GITBOX_BODY("cy merged PR #7:", "", "")),
        JIRA("ASF GitHub Bot logged work on KITE-1:\n---\n\nno description\n"),
        JIRA(JIRA_COMMENT "no notice\n"),
        FROM_JIRA "\n" JIRA_COMMENT GITBOX_BODY("cy merged PR #7:", "", "no signature"),
    };
    for (size_t i = 0; i < COUNT_OF(mails); i++)
        assert_ordinary(recognition_from(mails[i], ALL_SOURCES), NO_LAYOUT, false);
}

static void large_mail_is_loaded_if_it_begins_as_a_notice(void **state)
{
    (void)state;
    const char *text = repeated("12345678", MIB / 4);
    const char *const mails[] = {
        arena_printf(scratch, COMMENT("   %s"), text),
        arena_printf(scratch, MIRROR("commented on the issue:", "", "    %s"), text),
        arena_printf(scratch, DISCUSSION("created a discussion", "", "%s"), text),
        arena_printf(scratch, GITHUB("pull/7", "", "%s"), text),
        arena_printf(scratch, JIRA(JIRA_COMMENT GITBOX_BODY("cy merged PR #7:", "", "%s")), text),
    };
    for (size_t i = 0; i < COUNT_OF(mails); i++)
        assert_true(span_is(notice_from(mails[i])->text, text));
    assert_ordinary(recognition_from(arena_printf(scratch, FROM_GITBOX "\n%s", text), ALL_SOURCES),
                    NO_LAYOUT, false);
}

static void a_limit_is_named(void **state)
{
    (void)state;
    const struct {
        const char *mail, *why;
    } cases[] = {
        {arena_printf(scratch, FROM_GITBOX "%s" COMMENT(""), repeated("A: b\n", MIB / 4)),
         "its header is over the limit of 1 MiB"},
        {arena_printf(scratch, "Content-Type: text/plain; charset=latin1\n" COMMENT("%s"),
                      repeated("12345678", MIB / 2)),
         "its text is not in UTF-8, and over the limit of 4 MiB for that"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_ordinary(recognition_from(cases[i].mail, ALL_SOURCES), cases[i].why, true);
}

int ordinary_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_mail_is_ordinary),
        cmocka_unit_test(a_near_miss_is_ordinary),
        cmocka_unit_test(large_mail_is_loaded_if_it_begins_as_a_notice),
        cmocka_unit_test(a_limit_is_named),
    };
    return cmocka_run_group_tests_name("ordinary", tests, NULL, NULL);
}
