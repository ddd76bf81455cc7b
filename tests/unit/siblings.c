/* Verdicts that depend on more than one earlier copy, on clocks, or on other senders. */
#include "units.h"

#include <inttypes.h>

#include "gitbox/base/digest.h"
#include "gitbox/decide.h"

enum { DAY = 24 * 3600, YEAR = 365 * DAY };

static struct notice saying(enum source source, const char *text, time_t date)
{
    return (struct notice){source,
                           {.repo = "apache/kite"},
                           .revisable = true,
                           .date = date,
                           .claimed = date,
                           .id = 99,
                           .text_digest = digest_of(span_of(text)),
                           .words = span_of(text)};
}

/* Copies are numbered from 1. The result is valid until the next call. */
static struct copy *remember(struct recall *recall, enum source source, const char *text,
                             time_t date)
{
    uint64_t digest = digest_of(span_of(text)), id = recall->siblings.count + 1;
    struct copy *copy = ARRAY_PUSH(scratch, &recall->siblings);
    *copy = (struct copy){id,
                          .source = source,
                          {.repo = "apache/kite"},
                          .confirmed = {date, date},
                          digest,
                          .words_digest = digest,
                          strlen(text),
                          span_of(text),
                          .revision = 1};
    return copy;
}

static const char *judgement_text(struct judgement judgement)
{
    const char *text = verdict_names[judgement.verdict];
    if (judgement.cover)
        text = arena_printf(scratch, "%s, covered by %" PRIu64, text, judgement.cover);
    ARRAY_EACH (displacement, &judgement.displaced)
        text = arena_printf(scratch, "%s, %" PRIu64 " %s", text, displacement->copy->id,
                            cause_names[displacement->cause]);
    return text;
}

static const char *judged(const struct recall *recall, struct notice notice)
{
    return judgement_text(judge(scratch, &notice, recall));
}

static void one_wrong_clock_hides_nothing(void **state)
{
    (void)state;
    static const struct {
        struct dating known, edit;
        const char *judgement;
    } cases[] = {
        {{20, 20}, {10, 10}, "stale, covered by 1"},
        {{20, 20}, {10, 30}, "revised"}, /* our clock was set back */
        {{20, 20}, {10, 0}, "revised"},  /* it has no date */
        {{20, 0}, {10, 10}, "revised"},
        {{10, DAY}, {20, 20}, "revised"}, /* either clock may have been wrong */
        {{10, 2 * YEAR}, {20, 20}, "revised, 1 superseded"},
        {{10, 2 * YEAR}, {20, YEAR / 2}, "revised"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct recall recall = {0};
        remember(&recall, SOURCE_GITBOX, "one", 0)->confirmed = cases[i].known;
        struct notice edit = saying(SOURCE_GITBOX, "two", cases[i].edit.date);
        edit.claimed = cases[i].edit.claimed;
        assert_string_equal(judged(&recall, edit), cases[i].judgement);
    }
}

static void a_stand_in_takes_the_place_of_its_cover(void **state)
{
    (void)state;
    struct recall recall = {0};
    remember(&recall, SOURCE_GITBOX, "one", 1);
    struct copy *stand_in = remember(&recall, SOURCE_GITBOX, "one", 2);
    stand_in->verdict = VERDICT_DUPLICATE;
    stand_in->ground = GROUND_SAME_TEXT;
    stand_in->revision = 0;
    assert_string_equal(judged(&recall, saying(SOURCE_GITBOX, "one", 3)),
                        "duplicate, covered by 2");
    assert_string_equal(judged(&recall, saying(SOURCE_GITBOX, "two", 3)),
                        "revised, 1 superseded, 2 superseded");
}

static void across_an_alias_dates_count_and_not_revisions(void **state)
{
    (void)state;
    struct recall recall = {0};
    struct copy *old = remember(&recall, SOURCE_GITBOX, "one", 1);
    old->key.repo = "apache/glider";
    old->revision = 5;
    remember(&recall, SOURCE_GITBOX, "two", 2);
    assert_string_equal(judged(&recall, saying(SOURCE_GITBOX, "two", 3)),
                        "duplicate, covered by 2");
}

static void the_better_sender_stays(void **state)
{
    (void)state;
    static const struct {
        enum source first, second;
        const char *first_text, *second_text, *judgement;
        enum cause standing, folded;
    } cases[] = {
        {SOURCE_GITHUB, SOURCE_GITBOX, "one", "one", "duplicate, covered by 1"},
        {SOURCE_GITBOX, SOURCE_GITHUB, "one", "one", "new, 1 outranked"},
        {SOURCE_GITHUB, SOURCE_GITBOX, "one", "two", "new"},
        {SOURCE_GITHUB, SOURCE_GITBOX, "onetwo", "one", "new"},
        {SOURCE_GITBOX, SOURCE_JIRA, "onetwo", "one", "duplicate, covered by 1"},
        {SOURCE_JIRA, SOURCE_GITBOX, "one", "onetwo", "new, 1 outranked"},
        {SOURCE_JIRA, SOURCE_GITBOX, "onetwo", "one", "new"},
        {SOURCE_GITHUB, SOURCE_GITBOX, "one", "one", "new", .folded = CAUSE_RULE},
        {SOURCE_GITBOX, SOURCE_JIRA, "one", "one", "duplicate, covered by 1", CAUSE_SUPERSEDED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct recall recall = {0};
        struct copy *first = remember(&recall, cases[i].first, cases[i].first_text, 1);
        first->standing = cases[i].standing;
        first->filing.folded = cases[i].folded;
        assert_string_equal(judged(&recall, saying(cases[i].second, cases[i].second_text, 2)),
                            cases[i].judgement);
    }
}

static void a_reopening_is_the_same_as_no_other_mail(void **state)
{
    (void)state;
    struct recall recall = {0};
    struct notice opening = saying(SOURCE_GITBOX, "why", 2);
    opening.revisable = false;
    remember(&recall, SOURCE_GITHUB, "why", 1);
    assert_string_equal(judged(&recall, opening), "duplicate, covered by 1");
    remember(&recall, SOURCE_GITBOX, "why", 1);
    assert_string_equal(judged(&recall, opening), "new");
}

static void a_removal_is_covered_once_its_comment_has_come(void **state)
{
    (void)state;
    struct recall recall = {&(struct copy){.verdict = VERDICT_REMOVED}};
    assert_string_equal(judged(&recall, saying(SOURCE_GITBOX, "one", 2)), "removed");
    remember(&recall, SOURCE_GITBOX, "one", 1);
    assert_string_equal(judged(&recall, saying(SOURCE_GITBOX, "one", 2)), "removed, covered by 1");
}

static void keep_goes_by_position_and_only_for_what_is_shown(void **state)
{
    (void)state;
    struct copy others[] = {{1, .post = "issuecomment-9"},
                            {2, .post = "issuecomment-30"},
                            {3, .post = "issuecomment-40", .filing.folded = CAUSE_RULE}};
    struct plan plan = {.notice = &(struct notice){0},
                        .copy = {.actor = "ann", .post = "issuecomment-10"}};
    plan_keep(scratch, &plan, &(struct copies){others, COUNT_OF(others)});
    assert_string_equal(judgement_text(plan.judgement), "new, covered by 2, 1 outdated");
}

static void a_wording_is_restored_by_a_mail_folded_for_no_known_cause(void **state)
{
    (void)state;
    struct recall recall = {0};
    remember(&recall, SOURCE_GITBOX, "one", 1);
    struct copy *later = remember(&recall, SOURCE_GITBOX, "one", 3);
    assert_false(judge_is_restored(recall.siblings.items, &recall.siblings));
    later->filing.folded = CAUSE_FOUND_FOLDED;
    assert_true(judge_is_restored(recall.siblings.items, &recall.siblings));
}

static void a_review_covers_the_mail_for_its_comment_with_a_mention(void **state)
{
    (void)state;
    struct recall recall = {0};
    remember(&recall, SOURCE_GITEA, "@me?", 1)->post = "issuecomment-7";
    remember(&recall, SOURCE_GITEA, "No", 1)->post = "issuecomment-6";
    remember(&recall, SOURCE_GITEA, "@me?", 1)->post = "issuecomment-9";
    struct notice notice = saying(SOURCE_GITEA, "No\036@me?", 1);
    notice.text = notice.words;
    notice.event = EVENT_REVIEW;
    notice.post = "issuecomment-8";
    notice.twice_for = "@me";
    struct recall beside = {.beside = recall.siblings};
    assert_string_equal(judgement_text(judge(scratch, &notice, &beside)), "new, 1 outranked");
    notice.event = EVENT_COMMENT;
    notice.words = span_of("@me?");
    assert_string_equal(judgement_text(judge(scratch, &notice, &beside)), "new, covered by 3");
}

int siblings_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_review_covers_the_mail_for_its_comment_with_a_mention),
        cmocka_unit_test(one_wrong_clock_hides_nothing),
        cmocka_unit_test(a_stand_in_takes_the_place_of_its_cover),
        cmocka_unit_test(across_an_alias_dates_count_and_not_revisions),
        cmocka_unit_test(the_better_sender_stays),
        cmocka_unit_test(a_reopening_is_the_same_as_no_other_mail),
        cmocka_unit_test(a_removal_is_covered_once_its_comment_has_come),
        cmocka_unit_test(keep_goes_by_position_and_only_for_what_is_shown),
        cmocka_unit_test(a_wording_is_restored_by_a_mail_folded_for_no_known_cause),
    };
    return cmocka_run_group_tests_name("siblings", tests, NULL, NULL);
}
