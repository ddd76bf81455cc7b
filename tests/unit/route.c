/* A sign is written as "-" for silence, or else as the domains that it names. */
#include "units.h"

#include "gitbox/mail/route.h"

#define AR "Authentication-Results: "
#define PASS "spf=pass smtp.mailfrom=a.apache.org\n"
#define FAIL "spf=fail smtp.mailfrom=a.apache.org\n"
#define SIGNED "dkim=pass header.d=apache.org\n"
#define HOP "Received: from x (out.apache.org [192.0.2.1])\n\tby mx.example.org (Postfix); date\n"
#define LOWER_HOP "Received: from x (lower.example [192.0.2.2]) by out.apache.org; date\n"

struct sample {
    const char *text, *says;
};

static const char *said(const char *header, enum sign which)
{
    struct mail mail = mail_split(span_of(header));
    struct route_sign sign = route_read(scratch, &mail).signs[which];
    ARRAY_EACH (domain, &sign.unchecked)
        names_add(scratch, &sign.domains, arena_printf(scratch, "%s?", *domain));
    return sign.speaks ? names_join(scratch, &sign.domains, " ") : "-";
}

static void check(enum sign which, const char *before, const struct sample *sample,
                  const char *after)
{
    for (; sample->text; sample++) {
        const char *says =
            said(arena_printf(scratch, "%s%s%s", before, sample->text, after), which);
        if (strcmp(says, sample->says) != 0)
            fail_msg("%s\nsays \"%s\", not \"%s\"", sample->text, says, sample->says);
    }
}

static void results_are_read_with_their_quotes_and_comments(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"mx.google.com;\r\n dkim=pass header.i=@GitHub.com header.s=a;\r\n spf=pass (google.com: "
         "domain of a=b@c) smtp.mailfrom=\"dev-return-1-a=b.org@a.apache.org\"",
         "github.com a.apache.org"},
        {"spf=pass (sender IP is 192.0.2.1)\n smtp.mailfrom=a.apache.org; dkim=none (unsigned)\n"
         " header.d=none;dmarc=pass header.from=apache.org",
         "a.apache.org"},
        {"mx 1; SPF=Pass(a (b) \\) c)smtp.mailfrom=\"a b\"@x.example(d);", "x.example"},
        {"mx; spf=pass smtp.mailfrom=\"a@apache.org; \\\" \"@x.example", "x.example"},
        {"mx; spf=pass smtp.mailfrom==?utf-8?q?x=40apache=2Eorg=3B?=@x.example", "x.example"},
        {"mx; spf=pass smtp.mailfrom=x.example smtp.helo=apache.org header.d=apache.org",
         "x.example"},
        {"mx; spf=fail (a (b); dkim=pass header.d=apache.org ) smtp.mailfrom=apache.org", ""},
        {"mx; dkim=fail reason=\"; dkim=pass header.d=apache.org \"", ""},
        {"mx; spf=none; arc=pass dkim=pass header.d=apache.org", ""},
        {"mx; spf=passed smtp.mailfrom=apache.org", ""},
        {"mx; spf=pass (smtp.mailfrom=apache.org", ""},
        {"mx; dkim=none; spf=temperror smtp.mailfrom=apache.org", "apache.org?"},
        {"mx; dkim=none; spf=temperror", "-"},
        {"mx; spf=softfail smtp.mailfrom=github.com; dkim=temperror header.d=github.com",
         "github.com?"},
        {"mx; dmarc=pass header.from=apache.org; bimi=pass header.d=apache.org", "-"},
        {"mx; none", "-"},
        {"", "-"},
        {0},
    };
    check(SIGN_AUTHENTICATION, AR, samples, "\n");
}

static void the_receivers_own_fields_count(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        /* Gmail and rspamd */
        {"Received: by 2002:a05::1; date\n" HOP "Received-SPF: pass\n" AR "mx.example.org; " PASS,
         "a.apache.org"},
        /* Microsoft */
        {"Received: from a (2001:db8::1) by B.EURP1.PROD.OUTLOOK.COM with HTTPS; date\n"
         "Received: from b (2001:db8::2) by c.eurprd1.prod.outlook.com (2001:db8::1); date\n"
         "Received: from c (2001:db8::3) by d.outlook.office365.com (2001:db8::2); date\n" AR PASS
         "Received: from x (192.0.2.1) by e.mail.protection.outlook.com (10.0.0.1); date\n",
         "a.apache.org"},
        /* Fastmail */
        {AR "mx1.messagingengine.com; x-ptr=pass\n" AR "mx1.messagingengine.com; bimi=none\n"
            "X-ME: 1\n" AR "mx1.messagingengine.com; arc=none\n" AR
            "mx1.messagingengine.com; dkim=none; " PASS HOP,
         "a.apache.org"},
        /* iCloud */
        {HOP AR "bimi.icloud.com; bimi=none\nX-DMARC-Info: 1\n" AR
                "dkim-verifier.icloud.com; " SIGNED AR "spf.icloud.com; " PASS,
         "apache.org a.apache.org"},
        /* Proton */
        {AR "in.protonmail.ch; " SIGNED AR "in.protonmail.ch; dmarc=none\n" AR
            "in.protonmail.ch; " PASS AR "in.protonmail.ch; " SIGNED HOP,
         "apache.org a.apache.org"},
        /* A content filter, a policy daemon and OpenDKIM */
        {AR "mx.example.org; " FAIL "Received: from mx ([127.0.0.1]) by localhost; date\n" AR
            "mx.example.org; " SIGNED HOP,
         "apache.org"},
        {0},
    };
    check(SIGN_AUTHENTICATION, "", samples, LOWER_HOP);
}

static void the_fields_of_others_do_not_count(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {HOP LOWER_HOP AR "mx.example.org; " PASS, "-"},
        {HOP "Received: (qmail 1 invoked by uid 2); date\n" AR "in.apache.org; " PASS, "-"},
        {HOP AR "in.apache.org; " PASS LOWER_HOP, "-"},
        {HOP AR "mx.example.org; " FAIL AR "mx.example.org; " SIGNED, ""},
        {AR "mx.example.org; dkim=fail\n" HOP AR "mx.example.org; " PASS, ""},
        {AR "mx.example.org; dkim=fail\n" AR "mx.example.org; " SIGNED, ""},
        {AR "mx.example.org; dkim=fail\n" AR "mx.other.org; " PASS, ""},
        {AR "dkim=none\n" AR PASS, ""},
        {"ARC-" AR "i=1; mx.example.org; " PASS HOP, "-"},
        {0},
    };
    check(SIGN_AUTHENTICATION, "", samples, "");
}

static void the_relay_is_the_name_that_was_looked_up(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"helo (A.example [192.0.2.1])\n\t(using TLSv1.3 (256 bits)) by mx (Postfix)", "a.example"},
        {"helo (a.example [IPv6:2001:db8::1]) by mx (Postfix)", "a.example"},
        {"apache.org (unknown [192.0.2.1]) by mx (Postfix)", ""},
        {"[10.0.0.1] (a.example [172.32.0.1]) by mx (Postfix)", "a.example"},
        {"helo (a.example. [2001:db8::1]) by mx.google.com", "a.example"},
        {"apache.org ([192.0.2.1]) by mx.google.com", ""},
        {"helo (IDENT:[10.0.0.1]@a.example [192.0.2.1]) by mx (8.17/8.17)", "a.example"},
        {"helo (apache.org [192.0.2.1] (may be forged)) by mx (8.17/8.17)", ""},
        {"a.example ([192.0.2.1]:25 helo=apache.org) by mx with esmtp (Exim 4.96)", "a.example"},
        {"a.example ([2001:db8::1]) by mx with esmtps (TLS1.3) tls X\n (Exim 4.96)", "a.example"},
        {"[192.0.2.1] (port=25 helo=[10.0.0.1]) by mx with esmtp (Exim 4.96)", ""},
        {"a.example (HELO apache.org) (192.0.2.1) by mx (qpsmtpd/0.29)", "a.example"},
        {"Unknown (HELO apache.org) (192.0.2.1) by mx (qpsmtpd/0.29)", ""},
        {"apache.org (192.0.2.1) by a.mail.protection.outlook.com (10.0.0.1)", "-"},
        {"192.0.2.1 (EHLO apache.org) by 10.0.0.1 with SMTPs", "-"},
        {0},
    };
    check(SIGN_RELAY, "Received: from ", samples, "; date\n" LOWER_HOP);
}

static void steps_within_the_readers_system_are_passed_over(void **state)
{
    (void)state;
    static const char *const steps[] = {
        "by mx (Postfix, from userid 8)",
        "(qmail 1 invoked from network)",
        "from mx by imap with LMTP",
        "from mx ([192.0.2.9]) by imap with LMTP",
        "from imap.example (192.0.2.9) by laptop with IMAP4-SSL",
        "from a (b [10.1.2.3]) by c",
        "from a (b [127.0.0.1]) by c",
        "from a (b [100.127.0.1]) by c",
        "from a (b [169.254.0.1]) by c",
        "from a (b [172.31.0.1]) by c",
        "from [192.0.2.9] (b [192.168.0.1]) by c",
        "from a (b [IPv6:::1]) by c",
        "from a (b [IPv6:fd00::1]) by c",
        "from a (b [IPv6:fe80::1%eth0]) by c",
        "from a ([::ffff:10.0.0.1]) by c",
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const char *step = arena_printf(scratch, "Received: %s; date\n", steps[i]);
        assert_string_equal(said(step, SIGN_RELAY), "-");
        assert_string_equal(said(arena_printf(scratch, "%s" HOP, step), SIGN_RELAY),
                            "out.apache.org");
    }
}

static void the_envelope_is_the_topmost(void **state)
{
    (void)state;
    static const struct sample samples[] = {
        {"<dev-return-1-a=b.org@A.apache.org>", "a.apache.org"},
        {"a@x.example (b@apache.org)", "x.example"},
        {"<\"a@apache.org> \"@x.example>", "x.example"},
        {"<>", ""},
        {"apache.org", ""},
        {0},
    };
    check(SIGN_ENVELOPE, "Return-Path: ", samples, "\nReturn-Path: <a@apache.org>\n");
    assert_string_equal(said(HOP, SIGN_ENVELOPE), "-");
}

static void a_domain_ends_at_a_dot(void **state)
{
    (void)state;
    assert_true(route_is_within("apache.org", "Apache.org"));
    assert_true(route_is_within("a.b.APACHE.org", "apache.org"));
    assert_false(route_is_within("notapache.org", "apache.org"));
    assert_false(route_is_within("apache.org.example", "apache.org"));
    assert_false(route_is_within("org", "apache.org"));
    assert_false(route_is_within("", ""));
}

int route_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_read_with_their_quotes_and_comments),
        cmocka_unit_test(the_receivers_own_fields_count),
        cmocka_unit_test(the_fields_of_others_do_not_count),
        cmocka_unit_test(the_relay_is_the_name_that_was_looked_up),
        cmocka_unit_test(steps_within_the_readers_system_are_passed_over),
        cmocka_unit_test(the_envelope_is_the_topmost),
        cmocka_unit_test(a_domain_ends_at_a_dot),
    };
    return cmocka_run_group_tests_name("route", tests, NULL, NULL);
}
