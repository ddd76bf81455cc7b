/* What is undone of a gateway's work, and what is left alone. */
#include "units.h"

#include "filter/notice/gateway.h"
#include "mails.h"

#define SAFE "https://eur01.safelinks.protection.outlook.com/?url="
#define V2 "https://urldefense.proofpoint.com/v2/url?u="
#define V3 "https://urldefense.com/v3/__"
#define WARNING "CAUTION: This email originated from outside of the organization.\n\n"

struct change {
    const char *from, *to; /* `to` is NULL where nothing changes */
};

static const char *outcome(const struct change *change)
{
    return change->to ? change->to : change->from;
}

static void links_are_unwrapped(void **state)
{
    (void)state;
    static const struct change cases[] = {
        {"(" SAFE "http%3A%2F%2Fa%2F%2520&data=1%7Cb.c&sdata=%3D&reserved=0).", "(http://a/%20)."},
        {SAFE "http%3A%2F%2Fa&amp;data=1&amp;reserved=0&gt;", "http://a&gt;"},
        {SAFE "http%3A%2F%2Fa&data=1. So", "http://a. So"},
        {"http://a<" SAFE "http%3A%2F%2Fa&reserved=0> <" SAFE "http%3A%2F%2Fb>",
         "http://a <http://b>"},
        {"https://urldefense.proofpoint.com/v1/url?u=http://a/%3Fb&k=%0A&s=1, b", "http://a/?b, b"},
        {"_" V2 "http-3A__a.b_c-2Dd-5Fe&d=D&s=x-_&e=_", "_http://a.b/c-d_e_"},
        {V2 "http-3A__a.b&d=D&e= [a.b] [a.b]", "http://a.b [a.b]"},
        {V3 "https:/a.b/__c*d**Be__;I-KCrA!!x!y-_$ [a[.]b]!", "https://a.b/__c#d€e!"},
        {V3 "http://a__;!!x$ [b]", "http://a [b]"},
        {V3 SAFE "http*3A*2F*2Fa&reserved=0__;JSUl!!x$", "http://a"},
        {"https://a.safelinks.protection.outlook.com/ap/t-5e83/?url=http%3A%2F%2Fa&data=1",
         "http://a"},
        {V3 "http://a/**__;Iw!!x$"},
        {V3 "http://a/__;Iw!!x$"},
        {V3 "http://a b__;!!x$"},
        {SAFE "http%3A%0AReview%20Comment%3A&reserved=0"},
        {SAFE "&reserved=0"},
        {"https://safelinks.protection.outlook.com.example.org/?url=http%3A%2F%2Fa"},
        {"https://noturldefense.com/v3/__http://a__;!!x$"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span(gateway_unwrap_links(scratch, span_of(cases[i].from)), outcome(&cases[i]));
}

static void only_a_warning_is_taken_for_one(void **state)
{
    (void)state;
    static const struct change cases[] = {
        {WARNING "Click the links.", "Click the links."},
        {"[EXTERNAL]\na", "a"},
        {"ACHTUNG: Diese E-Mail kommt von außerhalb.\n\na", "a"},
        {"External Email\n\n----\n\na", "a"},
        {"External email: Use caution opening links or attachments\n\n\na", "a"},
        {"[EXTERNAL] Think before you click.\n-- \n", "-- \n"},
        {"This message is from an external source.\nDo not click on links.\na", "a"},
        {"a b\nZjQcmQRYFpfptBannerStart\nc\nZjQcmQRYFpfptBannerEnd\n\na b", "a b"},
        {"This email was sent by someone outside Acme.\nMind its links.\n\xC2\xA0\na", "a"},
        {"External Sender\n\nTaken from b.", "Taken from b."},
        {"[EXTERNAL]\nTaken from b.", "Taken from b."},
        {"This message links to an external site."},
        {"This message puzzles people outside of the organization."},
        {"Can we drop this message? The external links are checked elsewhere."},
        {"Don't let users download or open attachments here."},
        {"An external sender cannot set that field."},
        {"CAUTION: this breaks external users."},
        {"Warning: this message is logged outside the lock."},
        {"The sender is outside the organization, so we refuse it."},
        {"**External**\n\n- a"},
        {"@ann, this email came from outside the company."},
        {"> " WARNING},
        {"See:\n" WARNING},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span(gateway_below_warning(span_of(cases[i].from)), outcome(&cases[i]));
}

static void a_lead_line_ends_a_warning_in_any_words(void **state)
{
    (void)state;
#define UNKNOWN "Posta esterna.\nSiate prudenti.\n"
    static const char *const mails[] = {
        FROM_GITBOX "\n" UNKNOWN GITBOX_BODY("ann commented on PR #7:", "", "   a"),
        FROM_GITBOX
        "\n[EXTERNAL] Take care with links, and tell the help desk of any doubt\n" GITBOX_BODY(
            "ann commented on PR #7:", "", "   a"),
        FROM_GITBOX "\nATTENZIONE:\n\n" UNKNOWN GITBOX_BODY("ann commented on PR #7:", "", "   a"),
        GITHUB("pull/7/c1", "", UNKNOWN "ann left a comment (apache/kite#7)\n\na"),
        GITHUB("pull/7/review/1", "", UNKNOWN "@ann approved this pull request.\n\na"),
    };
    for (size_t i = 0; i < COUNT_OF(mails); i++)
        assert_span(notice_from(mails[i])->text, "a");
    assert_span(notice_from(GITHUB("pull/7/c1", "", "a\nbob left a comment (x)"))->text,
                "a\nbob left a comment (x)");
}

static void a_person_cannot_pass_for_a_warning(void **state)
{
    (void)state;
#define MERGE GITBOX_BODY("cy merged PR #7:", "", "")
    static const char *const mails[] = {
        FROM_GITBOX "\nLook at this.\n\n" MERGE,
        FROM_GITBOX "\n" WARNING "On Monday, GitBox wrote:\n" MERGE,
        FROM_GITBOX "\n---------- Forwarded message ---------\n\n" MERGE,
        FROM_GITBOX "\n________\nFrom: GitBox\n\n" MERGE,
        FROM_GITBOX "\n" WARNING "GitHub user ann moved a discussion: A\n\n" MERGE,
        JIRA("Ann resolved KITE-1.\n---\n\n" JIRA_COMMENT MERGE),
        FROM_JIRA "\n" WARNING "Ann created KITE-1:\n---\n\n" JIRA_COMMENT MERGE
                  "--\nThis message was sent by Atlassian Jira\n",
    };
    for (size_t i = 0; i < COUNT_OF(mails); i++)
        assert_null(recognition_from(mails[i], ALL_SOURCES).notice);
}

static void tags_are_no_part_of_a_title(void **state)
{
    (void)state;
    static const struct {
        const char *subject, *mail, *title;
    } cases[] = {
        {"Re: [EXT] Re: External Email - Tune it [external]", COMMENT(""), "Tune it"},
        {"[Our Tag] [dev] Re: [PR] [ext] Tune it [kite]", COMMENT(""), "[ext] Tune it"},
        {"(External) [GitHub] [kite] ann commented on #7: [D] it", COMMENT(""), "[D] it"},
        {"External tables", COMMENT(""), "External tables"},
        {"[Our Tag] Re: [apache/kite] [a/b] Tune it (PR #7)", GITHUB("pull/7", "", ""),
         "[a/b] Tune it"},
        {"[ext-a/kite] Tune it (PR #7) [EXTERNAL]", GITHUB("pull/7", "", ""), "Tune it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *mail =
            arena_printf(scratch, "Subject: %s\n%s", cases[i].subject, cases[i].mail);
        assert_string_equal(notice_from(mail)->title, cases[i].title);
    }
}

static void the_author_is_found_behind_a_list(void **state)
{
    (void)state;
#define VIA "From: \"Bot, A. via Team\" <team@b.org>\n"
    static const struct change cases[] = {
        {"From: team@b.org\nX-Original-From: Bot <bot@a.org>\n", "bot@a.org"},
        {VIA "X-Original-Sender: bot@a.org\n", "bot@a.org"},
        {VIA "Reply-To: dev@a.org, bot@a.org\n", "bot@a.org"},
        {VIA "Reply-To: dev@a.org\nReply-To: \"Bot, A.\" <bot@a.org>\n", "bot@a.org"},
        {VIA "Reply-To: dev@a.org\nCc: \"Bot, A.\" <bot@a.org>, c@a.org\n", "bot@a.org"},
        {VIA "Reply-To: team@b.org\nCc: bot@a.org\n", "bot@a.org"},
        {VIA "Cc: c@a.org, bot@a.org\n", ""},
        {"From: Bot <bot@a.org.invalid>\n", "bot@a.org"},
        {"From: bot=40a.org@dmarc.b.org\n", "bot@a.org"},
        {"From: Olivia Ek <o@b.org>\nReply-To: bot@a.org\n", ""},
        {"From: a\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mail mail = mail_split(span_of(cases[i].from));
        const char *from =
            gateway_original_from(scratch, &mail, mail_field_text(scratch, &mail, "From"));
        assert_string_equal(from ? mail_address(scratch, from) : "", cases[i].to);
    }
}

static void githubs_html_is_known_by_its_header(void **state)
{
    (void)state;
#define SENT(id, type) FROM_GITHUB(id) "X-GitHub-Sender: ann\nContent-Type: text/" type "\n\n"
    static const struct {
        const char *mail, *comment, *text;
        enum event event;
    } cases[] = {
        {SENT("pull/7/review/3",
              "html") "<p><b>@ann</b> approved this pull request.</p><p>a</p>"
                      "<p>&mdash;<br />Reply, or <a href=x>view it on GitHub</a>.</p>",
         "pullrequestreview-3", "a", EVENT_APPROVED},
        {SENT("pull/7/c1", "plain") "a\n\n—\nReply, or view it on GitHub<" PULL ">.\n",
         "issuecomment-1", "a", EVENT_COMMENT},
        {SENT("pull/7/r2", "enriched") "a", "discussion_r2", "", EVENT_REVIEW},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct notice *notice = notice_from(cases[i].mail);
        assert_true(notice->is_unreadable && !notice->revisable && !*notice->post);
        assert_string_equal(notice->comment, cases[i].comment);
        assert_int_equal(notice->event, cases[i].event);
        assert_span(notice->text, cases[i].text);
    }
}

static void only_an_escaped_opening_is_unescaped(void **state)
{
    (void)state;
    static const struct change cases[] = {
        {GITHUB("pull/7", "", "&quot;&amp;lt;"), "\"&lt;"},
        {GITHUB("issues/7", "", "&lt;") "Message ID: &lt;a&gt;\n", "<"},
        {GITHUB("issues/7", "", "&lt;") "Message ID: <a>\n", "&lt;"},
        {GITHUB("pull/7", "", "&lt; is <"), "&lt; is <"},
        {GITHUB("pull/7/c1", "", "&lt;"), "&lt;"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span(notice_from(cases[i].from)->text, cases[i].to);
}

/* These are the identities under which ledgers of format 1 have them. */
static void identity_rests_on_the_text_as_sent(void **state)
{
    (void)state;
    const struct notice *pasted = notice_from(COMMENT("   " V3 "http://a__;!!x$"));
    assert_int_equal(pasted->id, 0xa5dd3c2feccb1789);
    assert_int_equal(pasted->text_digest, notice_from(COMMENT("   http://a"))->text_digest);
    assert_int_equal(notice_from(GITHUB("pull/7", "", "&lt;"))->id, 0x780bfde6d306c36d);
}

int gateway_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_are_unwrapped),
        cmocka_unit_test(only_a_warning_is_taken_for_one),
        cmocka_unit_test(a_lead_line_ends_a_warning_in_any_words),
        cmocka_unit_test(a_person_cannot_pass_for_a_warning),
        cmocka_unit_test(tags_are_no_part_of_a_title),
        cmocka_unit_test(the_author_is_found_behind_a_list),
        cmocka_unit_test(githubs_html_is_known_by_its_header),
        cmocka_unit_test(only_an_escaped_opening_is_unescaped),
        cmocka_unit_test(identity_rests_on_the_text_as_sent),
    };
    return cmocka_run_group_tests_name("gateway", tests, NULL, NULL);
}
