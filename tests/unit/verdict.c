/* The verdict table, row by row. Texts and extras are small numbers, with 0 for none. */
#include "units.h"

#include "gitbox/decide/verdict.h"

struct said {
    uint64_t text, extras;
    time_t date;
};

static struct judgement judge_after(struct said before, struct said now)
{
    struct recall recall = {0};
    *ARRAY_PUSH(scratch, &recall.siblings) = (struct copy){.id = 1,
                                                           .source = SOURCE_GITBOX,
                                                           .revision = 1,
                                                           .text_digest = before.text,
                                                           .extras_digest = before.extras,
                                                           .confirmed = {before.date, before.date}};
    const struct notice notice = {.source = SOURCE_GITBOX,
                                  .revisable = true,
                                  .text_digest = now.text,
                                  .extras_digest = now.extras,
                                  .date = now.date,
                                  .claimed = now.date};
    return judge(scratch, &notice, &recall);
}

static void a_known_comment(void **state)
{
    (void)state;
    static const struct {
        struct said before, now;
        enum verdict verdict;
        bool supersedes, confirms;
    } rows[] = {
        {{1, 0, 5}, {1, 0, 6}, VERDICT_DUPLICATE, .confirms = true},
        {{1, 0, 5}, {1, 0, 4}, VERDICT_DUPLICATE},
        {{1, 0, 5}, {0, 0, 6}, VERDICT_DUPLICATE},
        {{1, 7, 5}, {1, 7, 5}, VERDICT_DUPLICATE},
        {{1, 7, 5}, {1, 0, 5}, VERDICT_DUPLICATE},
        {{1, 0, 5}, {2, 0, 4}, VERDICT_STALE},
        {{1, 0, 5}, {2, 7, 4}, VERDICT_NEW},
        {{1, 0, 5}, {0, 7, 6}, VERDICT_NEW},
        {{1, 0, 5}, {2, 0, 6}, VERDICT_REVISED, .supersedes = true},
        {{1, 0, 5}, {1, 7, 6}, VERDICT_REVISED, .supersedes = true},
        {{0, 0, 5}, {2, 0, 4}, VERDICT_REVISED, .supersedes = true},
        {{1, 0, 5}, {2, 0, 5}, VERDICT_REVISED},
        {{1, 7, 5}, {2, 0, 6}, VERDICT_REVISED},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct judgement judgement = judge_after(rows[i].before, rows[i].now);
        assert_int_equal(judgement.verdict, rows[i].verdict);
        assert_int_equal(judgement.displaced.count, rows[i].supersedes);
        assert_int_equal(judgement.confirms, rows[i].confirms);
        assert_int_equal(judgement.cover, verdict_is_repeat(rows[i].verdict));
    }
}

static void the_rows_before_that(void **state)
{
    (void)state;
    const struct recall nothing = {0}, seen = {&(struct copy){.verdict = VERDICT_STALE}};
    const struct notice removal = {.is_removal = true}, comment = {.revisable = true}, other = {0};
    assert_int_equal(judge(scratch, &removal, &seen).verdict, VERDICT_STALE);
    assert_int_equal(judge(scratch, &removal, &nothing).verdict, VERDICT_REMOVED);
    assert_int_equal(judge(scratch, &other, &nothing).ground, GROUND_NO_ID);
    assert_int_equal(judge(scratch, &comment, &nothing).revision, 1);
}

int verdict_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_comment),
        cmocka_unit_test(the_rows_before_that),
    };
    return cmocka_run_group_tests_name("verdict", tests, NULL, NULL);
}
