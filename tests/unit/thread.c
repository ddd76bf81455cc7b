/* What is known of a thread does not depend on the order in which its notices come. */
#include "units.h"

#include "gitbox/rules/review.h"
#include "mails.h"

enum { MAX_MAILS = 5, T0 = 1000000000 };

/* `second` is one digit, which counts from T0. */
#define AT(second, mail) "Date: 9 Sep 2001 01:46:4" #second " +0000\n" mail
#define SAYS(lead) GITBOX(lead, "", "")

static const struct history {
    const char *mails[MAX_MAILS];
    const char *title, *author, *last_actor, *reviewers;
    enum state state;
    time_t state_date, last_date;
} histories[] = {
    {{AT(0, SAYS("ann opened a new PR #7: First")), AT(1, REVIEW("")),
      AT(2, SAYS("Ann commented on code in PR #7:")), AT(3, SAYS("cy merged PR #7:")),
      AT(4, SAYS("di commented on PR #7: Last"))},
     "Last",
     "ann",
     "di",
     "bob",
     STATE_MERGED,
     T0 + 3,
     T0 + 4},
    /* A reopening outweighs an earlier closing. */
    {{AT(0, SAYS("cy closed PR #7:")), AT(1, GITHUB("pull/7/issue_event/5", "", "Reopened #7."))},
     "Tune it",
     "",
     "ann",
     "",
     STATE_OPEN,
     T0 + 1,
     T0 + 1},
    /* Within one second, the further state wins. */
    {{AT(0, SAYS("cy opened a new PR #7:")), AT(0, SAYS("cy closed PR #7:")),
      AT(0, SAYS("cy merged PR #7:"))},
     "Tune it",
     "cy",
     "cy",
     "",
     STATE_MERGED,
     T0,
     T0},
    /* A notice without a title takes none away, and a reviewer counts once. */
    {{AT(0, REVIEW("")), AT(1, GITHUB("pull/7/review/4", "", "@ann approved this pull request.")),
      AT(2, JIRA(JIRA_COMMENT GITBOX_BODY("bob commented on code in PR #7:", "", "")))},
     "Tune it",
     "",
     "bob",
     "ann bob",
     STATE_UNKNOWN,
     0,
     T0 + 2},
    /* Asking for a review is not giving one. */
    {{AT(0, GITHUB("pull/7/issue_event/5", "", "@ann requested your review on: it"))},
     "Tune it",
     "",
     "ann",
     "",
     STATE_UNKNOWN,
     0,
     T0},
};

static void check_order(const struct history *history, const struct notice **notices, size_t count)
{
    struct thread thread = thread_unknown();
    for (size_t i = 0; i < count; i++) {
        struct thread told = thread_of_notice(scratch, notices[i]);
        thread_merge(scratch, &thread, &told);
    }
    assert_string_equal(thread.title, history->title);
    assert_string_equal(thread.author, history->author);
    assert_string_equal(thread.last_actor, history->last_actor);
    assert_int_equal(thread.state, history->state);
    assert_int_equal(thread.state_date, history->state_date);
    assert_int_equal(thread.last_date, history->last_date);

    struct names reviewers = review_reviewers(scratch, &thread, &(struct review){0});
    names_sort(&reviewers);
    assert_string_equal(names_join(scratch, &reviewers, " "), history->reviewers);
}

static void swap(const struct notice **a, const struct notice **b)
{
    const struct notice *kept = *a;
    *a = *b;
    *b = kept;
}

/* Checks each order that leaves the first `fixed` notices where they are. */
static void check_orders(const struct history *history, const struct notice **notices, size_t count,
                         size_t fixed)
{
    if (fixed == count)
        check_order(history, notices, count);
    for (size_t i = fixed; i < count; i++) {
        swap(&notices[fixed], &notices[i]);
        check_orders(history, notices, count, fixed + 1);
        swap(&notices[fixed], &notices[i]);
    }
}

static void every_order_gives_the_same_thread(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(histories); i++) {
        const struct notice *notices[MAX_MAILS];
        size_t count = 0;
        for (; count < MAX_MAILS && histories[i].mails[count]; count++)
            notices[count] = notice_from(histories[i].mails[count]);
        check_orders(&histories[i], notices, count, 0);
    }
}

static void a_person_is_digested_whole_and_without_case(void **state)
{
    (void)state;
    const char *one = arena_printf(scratch, "%70s <a@example.org>", "Ann");
    const char *same = arena_printf(scratch, "%70s <A@example.org>", "ann");
    const char *other = arena_printf(scratch, "%70s <b@example.org>", "Ann");
    assert_int_equal(person_digest(0, one), person_digest(0, same));
    assert_int_not_equal(person_digest(0, one), person_digest(0, other));
}

int thread_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_order_gives_the_same_thread),
        cmocka_unit_test(a_person_is_digested_whole_and_without_case),
    };
    return cmocka_run_group_tests_name("thread", tests, NULL, NULL);
}
