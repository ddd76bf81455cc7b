/* Self-hosted forges: their links, their people, and a mail of each kind. */
#include "units.h"

static void links_name_a_thread(void **state)
{
    (void)state;
    static const struct {
        const char *url, *thread, *post_url;
    } cases[] = {
        {"https://A.example:8/x/o/r/pulls/1/files#issuecomment-2", "a.example/o/r#1 pr",
         "https://A.example:8/x/o/r/pulls/1#issuecomment-2"},
        {"http://a.example/o/issues/issues/1", "a.example/o/issues#1 issue"},
        {"https://a.example/g/s/p/-/merge_requests/2#note_3", "a.example/g/s/p!2 pr"},
        {"https://a.example/g/s/p/-/work_items/2", "a.example/g/s/p#2 issue"},
        {"https://a.example/r/c/p/c/q/+/4?usp=email", "a.example/p/c/q#4 pr",
         "https://a.example/r/c/p/c/q/+/4"},
        {"https://a.example/#/c/4/2", "a.example/#4 pr", "https://a.example/#/c/4"},
        {"https://a.example/+/4", "a.example/#4 pr"},
        {"https://a.example/o/r/pulls/1x"},
        {"https://a.example:8@b.example/o/r/pulls/1"},
        {"https://github.com/o/r/pulls/1"},
        {"ftp://a.example/o/r/pulls/1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct link link;
        assert_int_equal(link_parse_reference(scratch, span_of(cases[i].url), &link),
                         cases[i].thread != NULL);
        if (!cases[i].thread)
            continue;
        assert_string_equal(
            arena_printf(scratch, "%s %s", thread_name(scratch, &link.key), type_names[link.type]),
            cases[i].thread);
        assert_string_equal(link_to_post(scratch, link.url, link.comment),
                            cases[i].post_url ? cases[i].post_url : cases[i].url);
    }
}

static void a_person_is_known_by_address_or_else_by_name(void **state)
{
    (void)state;
    assert_true(person_is("Ann Lee <a@x>", "annie <A@x>") && person_is("Ann Lee <a@x>", "ann lee"));
    assert_false(person_is("Ann <a@x>", "Ann <b@x>") || person_is("Ann <a@x>", "An"));
    assert_true(person_matches("*@x", "Ann <a@x>") && person_matches("ann", "Ann <a@x>"));
    assert_false(person_matches("a", "Ann <a@x>") || person_matches("a@x", "<a@x>"));
    assert_string_equal(person_name(scratch, "Ann <3 <a@x>"), "Ann <3");
}

#define GERRIT(type, lead, content)                                                          \
    "From: \"Bob \\(Code Review\\)\" <g@a.example>\nX-Gerrit-MessageType: " type "\n"        \
    "X-Gerrit-ChangeURL: <https://a.example/7>\nMessage-ID: <1@a.example>\n"                 \
    "Date: Thu, 1 Jan 2026 00:00:00 +0000\n\n" lead "\n\nChange subject: Tune it\n"          \
    "....................\n\n" content "\n\n-- \nTo view, visit it\n\nGerrit-Project: o/r\n" \
    "Gerrit-PatchSet: 1\nGerrit-Owner: Ann <a@x>\nGerrit-Reviewer: Bob <b@x>\n"              \
    "Gerrit-Attention: Bob <b@x>\n"
#define COMMIT "Tune it\n---\nM a.c\n1 file changed, 1 insertion(+)"
#define GITEA(id, text)                                                                         \
    "X-Gitea-Issue-Link: https://a.example/o/r/pulls/7\nX-Gitea-Sender: bob\n"                  \
    "X-Gitea-Recipient: me\nSubject: Re: [o/r] Tune it (#7)\nMessage-ID: <o/r/pulls/7" id "@a>" \
    "\n\n" text "\n\n---\nView it ( https://a.example/o/r/pulls/7 ).\n"
#define GITLAB(id, text)                                                                       \
    "From: \"Bob (@bob)\" <g@a.example>\nX-GitLab-Project-Id: 1\nX-GitLab-Project-Path: o/r\n" \
    "X-GitLab-Issue-IID: 7\nSubject: Re: r | Tune it (#7)\nMessage-ID: <" id "@a.example>"     \
    "\n\n" text "\n\n-- \nView it: https://a.example/o/r/-/issues/7\n"

static void each_kind_of_mail_is_read(void **state)
{
    (void)state;
    /* `said` is: actor, event, state, paths, mentions and the number of extras. */
    static const struct {
        const char *mail, *said, *text;
    } cases[] = {
        {GERRIT("newchange", "Hello Cy,", COMMIT), "Bob <b@x> other unknown a.c  0",
         "Patch Set 1, for Cy:\n\n" COMMIT},
        {GERRIT("newpatchset", "Ann has uploaded it.", COMMIT "\n\ndiff --git a b\n+x"),
         "Ann <a@x> pushed unknown a.c  0", "Patch Set 1:\n\n" COMMIT},
        {GERRIT("newpatchset", "Ann has uploaded it.", COMMIT "\n\nFixed."),
         "Ann <a@x> pushed unknown a.c  1", "Patch Set 1:\n\n" COMMIT},
        {GERRIT("comment", "",
                "Patch Set 1: Code-Review+2\n\n(2 comments)\n\nPatchset:\n\nPS1:\n"
                "Good.\n\nFile a.c:\n\nhttps://a.example/x :\nPS1, Line 1: @a\n  : @b\nAsk @c@x."),
         "Bob <b@x> approved unknown a.c c@x 1", "Code-Review+2\n\nGood."},
        {GERRIT("merged", "", COMMIT), "Bob <b@x> merged merged a.c  0", COMMIT},
        {GITEA("", "Why"), "bob opened open   0", "Why"},
        {GITEA("/comment/1", "*@bob* mentioned you:\n\nWhy"), "bob comment unknown  me 0", "Why"},
        {GITEA("/comment/1", "*@bob* commented on this pull request.\n\nIn a.c:\n"
                             "diff --git a/a.c b/a.c\n+@a\n\nWhy"),
         "bob review unknown a.c  0", "Why"},
        {GITEA("/close/1", "x"), "bob closed closed   0", "x"},
        {GITLAB("issue_1", "Bob created an issue: x\n\nAssignee: Cy\n\nWhy"), "bob opened open   0",
         "Why"},
        {GITLAB("note_1", "Bob started a new discussion on a.c:\n\n> @a\n\n@c.d"),
         "bob review unknown a.c c.d 0", "@c.d"},
        {GITLAB("0", "Merge request x was reviewed by Bob\n--\nBob commented:\n\nOne\n--\nTwo"),
         "bob review unknown   1", "One"},
        {GITLAB("0", "Issue was closed by Bob"), "bob closed closed   0",
         "Issue was closed by Bob"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct notice *notice = notice_from(cases[i].mail);
        assert_string_equal(thread_name(scratch, &notice->key), "a.example/o/r#7");
        assert_string_equal(notice->title, "Tune it");
        assert_string_equal(
            arena_printf(scratch, "%s %s %s %s %s %zu", notice->actor, event_names[notice->event],
                         state_names[notice->state], names_join(scratch, &notice->paths, " "),
                         names_join(scratch, &notice->mentions, " "), notice->extras.count),
            cases[i].said);
        assert_span(notice->text, cases[i].text);
    }
}

int forges_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_name_a_thread),
        cmocka_unit_test(a_person_is_known_by_address_or_else_by_name),
        cmocka_unit_test(each_kind_of_mail_is_read),
    };
    return cmocka_run_group_tests_name("forges", tests, NULL, NULL);
}
