/* Which notices are believed. */
#include "units.h"

#include "gitbox/decide/doubt.h"
#include "world.h"

/* A letter for each of authentication, relay and envelope: "a" names apache.org, "x" a stranger,
 * "n" nobody, and "-" is silent. A fourth, "r", says that From had to be recovered. */
static struct doubt judge_route(const char *signs, struct route_history *history, time_t date,
                                enum doubt_cause before)
{
    struct route route = {.from = "list.example"};
    for (int i = 0; i < SIGN_COUNT; i++) {
        route.signs[i].speaks = signs[i] != '-';
        if (signs[i] == 'a' || signs[i] == 'x')
            names_add(scratch, &route.signs[i].domains,
                      signs[i] == 'a' ? "mx.apache.org" : "mx.stranger.example");
    }
    const struct notice notice = {.source = SOURCE_GITBOX,
                                  .key.host = DEFAULT_HOST,
                                  .date = date,
                                  .has_recovered_from = signs[SIGN_COUNT] == 'r'};
    assert_true(doubt_applies_to(&notice));
    struct doubt doubt =
        doubt_judge(scratch, world.session.config, &notice, &route, history, before);
    *history = doubt.history;
    return doubt;
}

static struct doubt judge_last(const char *routes)
{
    struct route_history history = {0};
    struct doubt doubt = {.domain = ""};
    struct names all = names_split(scratch, routes, ' ');
    ARRAY_EACH (signs, &all)
        doubt = judge_route(*signs, &history, 1, DOUBT_NONE);
    return doubt;
}

static void the_first_established_sign_that_speaks_decides(void **state)
{
    (void)state;
    static const struct {
        const char *routes;
        enum doubt_cause cause;
        const char *domain;
    } cases[] = {
        {"xxx", DOUBT_NONE, ""},
        {"--- xxx", DOUBT_NONE, ""},
        {"aaa ---", DOUBT_NONE, ""},
        {"aaa axx", DOUBT_NONE, ""},
        {"aaa xaa", DOUBT_AUTHENTICATION, "mx.stranger.example"},
        {"aaa nxa", DOUBT_AUTHENTICATION, "stranger.example"},
        {"aaa -xa", DOUBT_RELAY, "stranger.example"},
        {"xaa axa", DOUBT_RELAY, "stranger.example"},
        {"--a aax", DOUBT_ENVELOPE, "mx.stranger.example"},
        {"aaa aaar", DOUBT_FROM, "list.example"},
        {"aaar aaar", DOUBT_NONE, ""},
        {"aaa xxx xxx", DOUBT_AUTHENTICATION, "mx.stranger.example"},
        {"--- a-- a-- a-- a-- a-- a-- a-- a-- a-- x--", DOUBT_NONE, ""},
        {"--- a-- a-- a-- a-- a-- a-- a-- a-- a-- a-- n--", DOUBT_AUTHENTICATION, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct doubt doubt = judge_last(cases[i].routes);
        if (doubt.cause != cases[i].cause || strcmp(doubt.domain, cases[i].domain) != 0)
            fail_msg("%s: %s, %s", cases[i].routes, doubt_names[doubt.cause], doubt.domain);
    }
}

static void the_domain_that_is_named_ends_the_doubt(void **state)
{
    (void)state;
    static const char *const routes[] = {"aaa xaa", "aaa nxa", "aaa -xa", "--a aax", "aaa aaar"};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        configure("");
        struct doubt doubt = judge_last(routes[i]);
        assert_non_null(strstr(doubt_explain(scratch, &doubt), doubt.domain));
        configure(arena_printf(scratch, "forwarders = [\"%s\"];", doubt.domain));
        assert_int_equal(judge_last(routes[i]).cause, DOUBT_NONE);
    }
}

static void neither_old_mail_nor_time_makes_a_forgery_believed(void **state)
{
    (void)state;
    struct route_history history = {0};
    judge_route("aaa", &history, 10, DOUBT_NONE);
    judge_route("---", &history, 5, DOUBT_NONE);
    assert_int_equal(judge_route("xxx", &history, 11, DOUBT_NONE).cause, DOUBT_AUTHENTICATION);
    judge_route("---", &history, 12, DOUBT_NONE);
    assert_int_equal(judge_route("xxx", &history, 11, DOUBT_AUTHENTICATION).cause,
                     DOUBT_AUTHENTICATION);
}

static const char *from_envelope(const char *domain, const char *mail)
{
    return arena_printf(scratch, "Return-Path: <list@%s>\n%s", domain, mail);
}

static void a_doubted_edit_folds_nothing(void **state)
{
    (void)state;
    deliver(from_envelope("apache.org", FIRST));
    deliver(from_envelope("stranger.example", EDIT));
    sweep_all();
    assert_mailbox("first: GitBox/kite, edit: INBOX");
    configure("forwarders = \"stranger.example\";");
    sweep_all();
    assert_mailbox("first: Folded \\Seen, edit: INBOX");
}

static void the_junk_withdraws_a_notice(void **state)
{
    (void)state;
    deliver(FIRST);
    deliver(EDIT);
    move("edit", "Junk");
    sweep_all();
    assert_mailbox("first: GitBox/kite, edit: Junk");
}

int doubt_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_first_established_sign_that_speaks_decides),
        WORLD_TEST(the_domain_that_is_named_ends_the_doubt),
        WORLD_TEST(neither_old_mail_nor_time_makes_a_forgery_believed),
        WORLD_TEST(a_doubted_edit_folds_nothing),
        WORLD_TEST(the_junk_withdraws_a_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
