/* Mostly the input that libetpan gets wrong if it is given it. */
#include "units.h"

#include "gitbox/mail/decode.h"
#include "gitbox/mail/fingerprint.h"
#include "gitbox/mail/mail.h"
#include "gitbox/mail/scan.h"

static struct span text_of(const char *message)
{
    struct mail mail = mail_split(span_of(message));
    struct span text;
    assert_int_equal(mail_text(scratch, &mail, MAIL_PLAIN, span_trim, &text), MAIL_TEXT_FOUND);
    return text;
}

static void fields_are_found_wherever_they_are(void **state)
{
    (void)state;
    struct mail mail = mail_split(span_of("From x\nnot a field\nSubjects: no\nsubject : a\r\n\tb\n"
                                          "Subject: second\nLast: unended"));
    assert_string_equal(mail_field_text(scratch, &mail, "Subject"), "a b");
    assert_span(mail_field(&mail, "Last"), "unended");
    assert_span(mail_field(&mail, "From"), "");
}

static void text_around_encoded_words_is_kept(void **state)
{
    (void)state;
    struct mail mail = mail_split(span_of("A: id=?  \"=?latin1?q?=E9?=\" =?x?z?y?= end\n"));
    assert_string_equal(mail_field_text(scratch, &mail, "A"), "id=?  \"é\" =?x?z?y?= end");
}

static void a_character_may_straddle_encoded_words(void **state)
{
    (void)state;
    static const char *const fields[] = {
        "A: =?utf-8?b?YeKC?=\n =?utf-8?b?rCBi?=",       "A: =?utf-8?b?YeI=?= =?UTF-8?B?gqwgYg==?=",
        "A: =?utf-8?q?a=E2?= =?utf-8?q?=82=AC_b?=",     "A: =?utf-8?b?YeI=?==?utf-8?q?=82=AC?= b",
        "A: =?utf-8?b?YeKCr?= =?utf-8?b?CBi?=",         "A: =?latin1?q?a?= =?latin-9?q?=A4?= b",
        "A: =?utf-16be?b?AGEg?= =?utf-16be?b?rA==?= b",
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct mail mail = mail_split(span_of(fields[i]));
        assert_string_equal(mail_field_text(scratch, &mail, "A"), "a€ b");
    }
}

static void html_is_read_as_it_is_shown(void **state)
{
    (void)state;
    static const struct {
        const char *html, *text;
    } cases[] = {
        {"a<br>\nb\nc<BR />&nbsp;d", "a\nb c\n d"},
        {"<title>t</title><!-- <p>c</p> -->\n  <p>a</p>\n<div>b</div><script>s</script>",
         "a\n\nb\n"},
        {"<br><pre>a\n  b</pre>", "\na\n  b\n\n"},
        {"<blockquote><p>a</p></blockquote><code>b</code><b>c</b>", "> a\n\n`b`*c*"},
        {"&lt;&#39;&#xE9;&amp;lt; &x; &#0; &#xD800; &#9999999; & <a",
         "<'é&lt; &x; &#0; &#xD800; &#9999999; & "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf text = {scratch};
        decode_html(&text, span_of(cases[i].html));
        assert_string_equal(buf_string(&text), cases[i].text);
    }
}

static void dates_are_checked(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        time_t time;
    } cases[] = {
        {"Sun, 09 Sep 2001 01:46:40 +0000", 1000000000},
        {"9 Sep 01 07:16:40 +0530 (IST)", 1000000000},
        {"8 Sep 2001 22:16:40 -0330", 1000000000},
        {"9 Sep 2001 01:46:40 UTC", 1000000000},
        {"99 Sep 2001 01:46:40 +0000", 0},
        {"9 Sep 2001 77:46:40 +0000", 0},
        {"4294967305 Sep 2001 01:46:40 +0000", 0},
        {"yesterday", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(mail_parse_date(span_of(cases[i].text)), cases[i].time);
}

static void bad_escapes_stay_as_they_are(void **state)
{
    (void)state;
    assert_span(text_of("Content-Transfer-Encoding: quoted-printable\n\na=ZZ b= \nc=3D\n=4"),
                "a=ZZ bc=\n=4");
}

static void base64_ends_at_a_footer(void **state)
{
    (void)state;
    assert_span(text_of("Content-Transfer-Encoding: BASE64\n\nYWJj\n-- \nfooter\n"), "abc");
    assert_span(text_of("Content-Transfer-Encoding: base64\n\nYQ==\nfooter\n"), "a");
}

static void odd_multiparts_are_walked(void **state)
{
    (void)state;
    assert_span(text_of("Content-Type: multipart/mixed; boundary=b\n\n--b\n--b\n\n--bb\n--b--\n"),
                "--bb\n");
    struct mail no_delimiter = mail_split(span_of("Content-Type: multipart/x; boundary=b\n\ntext"));
    struct span text;
    assert_int_equal(mail_text(scratch, &no_delimiter, MAIL_PLAIN, span_trim, &text),
                     MAIL_TEXT_NONE);
}

static struct body_print body_print_of(const char *mail)
{
    struct spool spool = spool_new(scratch);
    struct body_print print = {0};
    assert_true(spool_append(&spool, span_of(mail)) && fingerprint_body(&spool, &print));
    spool_close(&spool);
    return print;
}

static uint64_t header_print_of(const char *text)
{
    struct mail mail = mail_split(span_of(text));
    return fingerprint_header(&mail);
}

static void fingerprints_ignore_only_what_hosts_change(void **state)
{
    (void)state;
    static const struct {
        const char *one, *other;
        bool same_header, same_body;
    } pairs[] = {
        {"Date: 1\n\na\nb\n", "Date: 1\r\n\r\na\r\nb\r\n", true, true},
        {"Date: 1\n\na\n", "Received: x\nX-Label: y\nDate: 1\n\na\n", true, true},
        {"Date: 1\n\na\n", "Date: 2\n\na\n", false, true},
        {"Received: x\n\na\n", "Received: y\n\na\n", false, true},
        {"Date: 1\n\na\n", "Date: 1\n\na \n", true, false},
        {"Date: 1\n\na\n", "Date: 1\n\na\r\n", true, false},
        {"Date: 1\n\na\n", "Date: 1\n\na\n\n", true, false},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct body_print one = body_print_of(pairs[i].one), other = body_print_of(pairs[i].other);
        assert_int_equal(body_prints_equal(&one, &other), pairs[i].same_body);
        assert_int_equal(header_print_of(pairs[i].one) == header_print_of(pairs[i].other),
                         pairs[i].same_header);
    }
}

static void both_searches_find_the_same(void **state)
{
    (void)state;
    static const struct {
        const char *text, *rest; /* NULL if it is not found */
    } cases[] = {{"a:b", ""}, {"::a:a:b a:b", " a:b"}, {"a:bc", "c"}, {":b a:"}, {"a:"}, {""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *rest = cases[i].rest;
        for (const char *rare = "a:b"; *rare; rare++) {
            struct span one = span_of(cases[i].text), other = one;
            assert_int_equal(scan_past(&one, "a:b"), rest != NULL);
            assert_int_equal(scan_past_by(&other, "a:b", *rare), rest != NULL);
            assert_span(one, rest ? rest : cases[i].text);
            assert_true(span_equal(one, other));
        }
    }
}

int mail_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_found_wherever_they_are),
        cmocka_unit_test(text_around_encoded_words_is_kept),
        cmocka_unit_test(a_character_may_straddle_encoded_words),
        cmocka_unit_test(html_is_read_as_it_is_shown),
        cmocka_unit_test(dates_are_checked),
        cmocka_unit_test(bad_escapes_stay_as_they_are),
        cmocka_unit_test(base64_ends_at_a_footer),
        cmocka_unit_test(both_searches_find_the_same),
        cmocka_unit_test(odd_multiparts_are_walked),
        cmocka_unit_test(fingerprints_ignore_only_what_hosts_change),
    };
    return cmocka_run_group_tests_name("mail", tests, NULL, NULL);
}
