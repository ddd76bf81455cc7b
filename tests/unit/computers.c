/* Whose move it was, on an account where another computer files. */
#include "units.h"

#include "gitbox/decide/finding.h"
#include "mails.h"

#define OURS "GitBox/kite"
#define FOLDED "GitBox/Folded"

struct move {
    const char *from, *to;
    enum cause folded;
    bool is_muted, is_alone, was_readers;
};

static struct filing filing_after(struct move move)
{
    const struct config *config = config_from("rules = ({folder = \"ToDo\";});");
    const struct notice *notice = notice_from(COMMENT("   one"));
    const struct policy policy = {.config = config,
                                  .marks = &(struct marks){0},
                                  .folding.folder = FOLDED,
                                  .done_folder = "Done",
                                  .others_have_filed = !move.is_alone,
                                  .now = UNITS_NOW};
    struct plan plan =
        plan_judge(scratch, &policy, notice, &(struct recall){.thread = thread_unknown()}, 0);
    plan.mark = move.is_muted ? MARK_MUTE : MARK_NONE;
    plan.copy.standing = cause_is_wish(move.folded) ? CAUSE_NONE : move.folded;
    plan.copy.filing =
        (struct filing){.placed_by = move.was_readers ? PLACED_BY_READER : PLACED_BY_UNKNOWN,
                        .place = {.folder = move.from, .key = "1"},
                        .origin = "",
                        .folded = move.folded};
    const struct found found = {.place = {.folder = move.to, .key = "2"}, .undo_data = ""};
    const struct filing before = plan_filing_before(scratch, &plan, &found);
    return finding_filing(scratch, &policy, &before, &found, &(struct headers){0});
}

static void moves_that_a_computer_makes_are_not_the_readers(void **state)
{
    (void)state;
    static const struct move moves[] = {
        {.from = "INBOX", .to = OURS},
        {.from = OURS, .to = "ToDo"},
        {.from = "Archive", .to = FOLDED},
        {.from = FOLDED, .to = OURS, .folded = CAUSE_RULE},
        {.from = FOLDED, .to = "INBOX", .folded = CAUSE_MUTED},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        struct filing filing = filing_after(moves[i]);
        assert_int_equal(filing.placed_by, PLACED_BY_UNKNOWN);
        assert_string_equal(filing.place.folder, moves[i].to);
        assert_int_equal(filing.folded != CAUSE_NONE, strcmp(moves[i].to, FOLDED) == 0);
    }
}

static void all_other_moves_are(void **state)
{
    (void)state;
    static const struct move moves[] = {
        {.from = "INBOX", .to = OURS, .is_alone = true},
        {.from = "INBOX", .to = OURS, .was_readers = true},
        {.from = OURS, .to = "INBOX"},
        {.from = OURS, .to = "Archive"},
        {.from = OURS, .to = "Done"},
        {.from = "Archive", .to = OURS},
        {.from = FOLDED, .to = OURS, .folded = CAUSE_SUPERSEDED},
        {.from = FOLDED, .to = "INBOX", .folded = CAUSE_RULE},
        {.from = FOLDED, .to = "INBOX", .folded = CAUSE_MUTED, .is_muted = true},
        {.from = FOLDED, .to = OURS, .folded = CAUSE_MUTED, .is_muted = true},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        assert_int_equal(filing_after(moves[i]).placed_by, PLACED_BY_READER);
}

static void what_another_has_folded_remembers_where_it_was(void **state)
{
    (void)state;
    assert_string_equal(filing_after((struct move){.from = "INBOX", .to = FOLDED}).origin, "INBOX");
}

int computers_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_that_a_computer_makes_are_not_the_readers),
        cmocka_unit_test(all_other_moves_are),
        cmocka_unit_test(what_another_has_folded_remembers_where_it_was),
    };
    return cmocka_run_group_tests_name("computers", tests, NULL, NULL);
}
