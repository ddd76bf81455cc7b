/* What notices of all senders share: links, titles, mentions, public text and identity. */
#include "units.h"

#include <inttypes.h>

#include "mails.h"

struct pair {
    const char *given, *expected;
};

static void links_and_references_name_a_thread(void **state)
{
    (void)state;
    static const struct pair cases[] = {
        {PULL, "apache/kite#7 pr []"},
        {" " PULL "/files#r12 ", "apache/kite#7 pr [discussion_r12]"},
        {PULL "?a=b#issuecomment-012", "apache/kite#7 pr [issuecomment-12]"},
        {PULL "#issuecomment-12x", "apache/kite#7 pr []"},
        {"https://github.com/Apache/Incubator-Kite/issues/8", "apache/kite#8 issue []"},
        {"https://github.com/acme/incubator-a/discussions/9", "acme/incubator-a#9 discussion []"},
        {"kite#7", "apache/kite#7 pr []"},
        {"Acme/a.b_c#7", "acme/a.b_c#7 pr []"},
        {"github.com/apache/kite#7", "apache/kite#7 pr []"},
        {"Forge.Example/a/incubator-b/c!2", "forge.example/a/incubator-b/c!2 pr []"},
        {"review.example/kite#2", "review.example/kite#2 pr []"},
        {"https://github.com/a.b/kite/pull/7", "github.com/a.b/kite#7 pr []"},
        {"https://github.com/localhost/kite/pull/7", "localhost/kite#7 pr []"},
        {"http://localhost:3000/carol/kite/pulls/7", "localhost/carol/kite#7 pr []"},
        {"http://localhost:8080/c/kite/+/7", "localhost//kite#7 pr []"},
        {"kite!7", "none"},
        {"forge.example/a//b#7", "none"},
        {PULL "x", "none"},
        {PULL "000000000000000000", "none"},
        {"https://github.com/apache/kite/commit/7", "none"},
        {"https://github.com.example.org/apache/kite/pull/7",
         "github.com.example.org/apache/kite#7 pr []"},
        {"a b#7", "none"},
        {"kite#7x", "none"},
        {"kite", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct link link;
        const char *found = "none";
        if (link_parse_reference(scratch, span_of(cases[i].given), &link))
            found = arena_printf(scratch, "%s %s [%s]", thread_name(scratch, &link.key),
                                 type_names[link.type], link.comment);
        assert_string_equal(found, cases[i].expected);
    }
}

static bool reads_back(const char *host, const char *path)
{
    struct thread_key key = {.series = "", .number = 7};
    if (!repo_parse_on(scratch, span_of(host), span_of(path), &key))
        return false;
    const char *name = thread_name(scratch, &key);
    struct link link;
    if (!link_parse_reference(scratch, span_of(name), &link) ||
        thread_key_compare(&link.key, &key) != 0)
        fail_msg("%s is not read as %s on %s", name, key.repo, key.host);
    return true;
}

/* The threads file holds names, so a name that read as another thread would mute that one. */
static void every_name_reads_back_as_its_own_thread(void **state)
{
    (void)state;
    static const char *const hosts[] = {DEFAULT_HOST, "a.b", "localhost"};
    static const char *const levels[] = {"apache",    "a.b",         DEFAULT_HOST,
                                         "Localhost", "incubator-a", "incubator-incubator-a"};
    for (size_t h = 0; h < COUNT_OF(hosts); h++) {
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            assert_true(reads_back(hosts[h], levels[i]));
            for (size_t j = 0; j < COUNT_OF(levels); j++)
                assert_true(
                    reads_back(hosts[h], arena_printf(scratch, "%s/%s", levels[i], levels[j])));
        }
    }
}

static void titles_come_from_any_subject(void **state)
{
    (void)state;
    static const struct pair cases[] = {
        {"RE: re: [PR] Tune it [kite]", "Tune it"},
        {"[I] Tune it (apache/incubator-kite)", "Tune it"},
        {"[dev] Re: [GH] Tune it [kite]", "Tune it"},
        {"[PR] [WIP] Tune it [part 2]", "[WIP] Tune it [part 2]"},
        {"[PR] Tune it (again)", "Tune it (again)"},
        {"[GitHub] [kite] ann commented on pull request #7: Undo #7: it", "Undo #7: it"},
        {"[PR] =?utf-8?q?Caf=C3=A9?=\n [kite]", "Café"},
        {"A layout of our own", "A layout of our own"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *mail = arena_printf(scratch, "Subject: %s\n" COMMENT("   a"), cases[i].given);
        assert_string_equal(notice_from(mail)->title, cases[i].expected);
    }
    assert_string_equal(notice_from(GITBOX("cy merged PR #7: Its own", "", ""))->title, "Its own");
}

static void mentions_count_outside_code_and_quotations(void **state)
{
    (void)state;
    static const struct pair cases[] = {
        {"@ann, (@bob-2) and @ci[bot].", "ann bob-2 ci[bot]"},
        {"@apache/kite-devs @ann/ @", "apache/kite-devs ann"},
        {"ann@example.org https://example.org/@bob", ""},
        {"`@ann` ``a ` @bob`` @cy", "cy"},
        {"` @ann ``", "ann"},
        {"@ann `@bob`", "ann"},
        {"> @ann\n@bob", "bob"},
        {"```c\n@ann\n~~~\n@bob\n````\n@cy", "cy"},
        {"~~~~\n~~~\n@ann", ""},
        {"```a``` @ann", "ann"},
        {"a\n\n    @ann\n\t@bob", ""},
        {"a\n    @ann", "ann"},
        {"1. a\n\n    @ann\n\nb\n\n    @bob", "ann"},
        {"- a\n\n    @ann", "ann"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct names mentions = {0};
        struct notice notice = {.key.host = DEFAULT_HOST,
                                .event = EVENT_COMMENT,
                                .actor = "",
                                .post = "",
                                .text = span_of(cases[i].given)};
        notice_read_remarks(scratch, &notice);
        mentions = notice.mentions;
        assert_string_equal(names_join(scratch, &mentions, " "), cases[i].expected);
    }
}

static void only_what_the_actor_wrote_mentions(void **state)
{
    (void)state;
    static const struct pair cases[] = {
        {REVIEW(BLOCK("a.c", "@ann") HEADING("b.c") "+@Override\nReview Comment:\n   @cy"),
         "ann cy"},
        {GITHUB("pull/7/push/6", "", "@ann pushed 1 commit."), ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names_join(scratch, &notice_from(cases[i].given)->mentions, " "),
                            cases[i].expected);
}

#define TOKEN "ABCDEFGH01234567"
#define BLANK "****************"

static void public_text_has_no_tokens(void **state)
{
    (void)state;
    static const struct pair cases[] = {
        {COMMENT("   reply+" TOKEN "@a unsub+" TOKEN), "reply+" BLANK "@a unsub+" BLANK},
        {COMMENT("   /notifications/unsubscribe-a/" TOKEN), "/notifications/unsubscribe***" BLANK},
        {COMMENT("   /notifications/beacon/" TOKEN ".gif"), "/notifications/beacon*" BLANK ".gif"},
        {COMMENT("   reply+1 reply+ABCDEFGH0123456"), "reply+1 reply+ABCDEFGH0123456"},
        {REVIEW(BLOCK("a.c", "a") BLOCK("b.c", "email_token=" TOKEN)), "a\036email_token=" BLANK},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span(notice_public_text(scratch, notice_from(cases[i].given), SIZE_MAX),
                    cases[i].expected);
    assert_span(notice_from(COMMENT("   a b\n\n   \treply+" TOKEN))->words, "abreply+" BLANK);
}

#define QUOTED "Content-Transfer-Encoding: quoted-printable\n"
#define CHARSET(name) "Content-Type: text/plain; charset=" name "\n"

static void encodings_make_no_difference(void **state)
{
    (void)state;
    static const struct pair cases[] = {
        {COMMENT("   a\r\n   b\rc"), "a\nbc"},
        {QUOTED COMMENT("   caf=c3= \r\n=A9=0D\r\n   a\rb"), "café\na\nb"},
        {CHARSET("windows-1252") COMMENT("   \x80"), "€"},
        {CHARSET("iso-8859-1") QUOTED COMMENT("   =E9\n   a"), "é\na"},
        {CHARSET("iso-2022-jp") COMMENT("   \x1B$B$\"\x1B(B"), "あ"},
        {CHARSET("windows-1252") COMMENT("   \x80\x81"), "\x80\x81"},
        {CHARSET("nonesuch") COMMENT("   \x80"), "\x80"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span(notice_from(cases[i].given)->text, cases[i].expected);
}

#define DATED "Date: 9 Sep 2001 01:46:40 +0000\n"

static void headers_complete_a_notice(void **state)
{
    (void)state;
    const struct notice *notice = notice_from(
        DATED "Message-ID: <m@example.org>\nList-Id: Kite <Dev.Kite.example.org>\n" COMMENT(""));
    assert_string_equal(notice->message_id, "m@example.org");
    assert_string_equal(notice->list, "dev.kite.example.org");
    assert_int_equal(notice->date, 1000000000);
    assert_int_equal(notice->text_digest, 0);
    assert_int_equal(notice->extras_digest, 0);
    assert_int_equal(notice_from("Date: 1 Jan 2037 00:00:00 +0000\n" COMMENT(""))->date, UNITS_NOW);
}

static void only_a_retry_has_the_same_identity(void **state)
{
    (void)state;
    static const struct {
        const char *one, *other;
        bool same;
    } cases[] = {
        {DATED COMMENT("   a"), "Received: by b\n" DATED COMMENT("   a \r"), true},
        {DATED COMMENT("   a"), DATED COMMENT("   b"), false},
        {DATED COMMENT("   a"), COMMENT("   a"), false},
        {"Message-ID: <a@b>\n" COMMENT(""), "Message-ID: <c@b>\n" COMMENT(""), false},
        {"Received: by a\n" COMMENT(""), "Received: by b\nReceived: by a\n" COMMENT(""), true},
        {"Received: by a\n" COMMENT(""), "Received: by b\n" COMMENT(""), false},
        {REVIEW(BLOCK("a", "a") BLOCK("b", "b")), REVIEW(BLOCK("a", "a") BLOCK("c", "b")), false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(notice_from(cases[i].one)->id == notice_from(cases[i].other)->id,
                         cases[i].same);
}

int notice_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_and_references_name_a_thread),
        cmocka_unit_test(every_name_reads_back_as_its_own_thread),
        cmocka_unit_test(titles_come_from_any_subject),
        cmocka_unit_test(mentions_count_outside_code_and_quotations),
        cmocka_unit_test(only_what_the_actor_wrote_mentions),
        cmocka_unit_test(public_text_has_no_tokens),
        cmocka_unit_test(encodings_make_no_difference),
        cmocka_unit_test(headers_complete_a_notice),
        cmocka_unit_test(only_a_retry_has_the_same_identity),
    };
    return cmocka_run_group_tests_name("notice", tests, NULL, NULL);
}
