/* What becomes of a copy's filing: after a step, after its reverse, and when it turns up. */
#include "units.h"

#include "gitbox/decide/finding.h"

static const char *filing_text(struct filing filing)
{
    return arena_printf(scratch, "%s %s:%s from '%s' folded '%s' given '%s'",
                        placed_by_names[filing.placed_by], filing.place.folder, filing.place.key,
                        filing.origin, cause_names[filing.folded],
                        labels_text(scratch, &filing.given));
}

#define assert_filing(filing, expected) assert_string_equal(filing_text(filing), expected)

static const struct step fold = {
    ACTION_FOLD,
    .change = {{"INBOX", "1"}, "Folded", {FLAG_SEEN}},
    .before = {PLACED_BY_US, {"INBOX", "1"}, ""},
    .after = {PLACED_BY_US, {"Folded", "1"}, "INBOX", CAUSE_RULE, .given = {FLAG_SEEN}},
};

static const struct step flag = {
    ACTION_INHERIT,
    .change = {{"Lists", "5"}, "Lists", {FLAG_FLAGGED}},
    .before = {PLACED_BY_HOST, {"", ""}, ""},
    .after = {PLACED_BY_HOST, {"", ""}, "", .given = {FLAG_FLAGGED}},
};

static void a_move_gives_a_new_place(void **state)
{
    (void)state;
    struct filing now = fold.before;
    assert_filing(step_result(scratch, &fold, &now, "2"),
                  "us Folded:2 from 'INBOX' folded 'rule' given '\\Seen'");
    now.given.flags = FLAG_FLAGGED;
    assert_filing(step_result(scratch, &fold, &now, ""),
                  "us Folded:1 from 'INBOX' folded 'rule' given '\\Seen \\Flagged'");
}

static void a_label_does_not_say_where_a_copy_belongs(void **state)
{
    (void)state;
    assert_filing(step_result(scratch, &flag, &flag.before, "5"),
                  "host : from '' folded '' given '\\Flagged'");
    assert_filing(step_result(scratch, &flag, &fold.after, "5"),
                  "us Folded:1 from 'INBOX' folded 'rule' given '\\Seen \\Flagged'");
}

static void a_reverse_takes_back_only_its_own_step(void **state)
{
    (void)state;
    const struct found found = {{"Folded", "9"}, .labels = {FLAG_SEEN}};
    struct filing now = fold.after;
    now.given.flags |= FLAG_FLAGGED;
    struct step back = step_reverse(scratch, &fold, &found, &now);
    assert_string_equal(back.change.from.key, "9");
    assert_string_equal(back.change.to, "INBOX");
    assert_int_equal(back.change.add.flags, 0);
    assert_int_equal(back.change.remove.flags, FLAG_SEEN);
    assert_filing(step_result(scratch, &back, &now, "10"),
                  "us INBOX:10 from '' folded '' given '\\Flagged'");
}

static void a_copy_turns_up(void **state)
{
    (void)state;
    static const struct {
        struct filing was;
        const char *folder, *filing;
        struct headers headers;
        bool untouched;
    } cases[] = {
        {{PLACED_BY_NOBODY, {"", ""}, ""}, "A", "unknown A:2 from '' folded '' given ''"},
        {{PLACED_BY_US, {"A", "1"}, ""}, "A", "us A:2 from '' folded '' given ''"},
        {{PLACED_BY_US, {"A", "1"}, ""}, "B", "reader B:2 from 'A' folded '' given ''"},
        {{PLACED_BY_READER, {"B", "1"}, "A"}, "C", "reader C:2 from 'A' folded '' given ''"},
        {{PLACED_BY_READER, {"B", "1"}, "A"}, "A", "unknown A:2 from '' folded '' given ''"},
        {{PLACED_BY_US, {"Folded", "1"}, "A", CAUSE_RULE},
         "A",
         "reader A:2 from 'Folded' folded '' given ''"},
        {{PLACED_BY_NOBODY, {"", ""}, ""},
         "Folded",
         "unknown Folded:2 from '' folded 'found' given '\\Seen'"},
        {{PLACED_BY_NOBODY, {"", ""}, ""},
         "Folded",
         "unknown Folded:2 from '' folded 'rule' given '\\Seen'",
         {.wished_folded = true}},
        {{PLACED_BY_NOBODY, {"", ""}, ""},
         "A",
         "unknown A:2 from '' folded '' given '\\Flagged'",
         {.labels = {FLAG_FLAGGED}}},
        {{PLACED_BY_HOST, {"", ""}, "", .given = {FLAG_FLAGGED}},
         "A",
         "unknown A:2 from '' folded '' given ''",
         {.labels = {FLAG_FLAGGED}},
         true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct found found = {{cases[i].folder, "2"}, .untouched = cases[i].untouched};
        assert_filing(
            finding_filing(scratch,
                           &(struct policy){.config = config_from(""), .folding.folder = "Folded"},
                           &cases[i].was, &found, &cases[i].headers),
            cases[i].filing);
    }
}

static void every_row_and_cause_has_a_sentence_of_its_own(void **state)
{
    (void)state;
    struct names sentences = {0};
    for (int row = 0; ground_names[row]; row++)
        names_add_once(scratch, &sentences, ground_explain((enum ground)row));
    for (int cause = 0; cause_names[cause]; cause++)
        names_add_once(scratch, &sentences, cause_explain((enum cause)cause));
    assert_int_equal(sentences.count, names_of(ground_names).count + names_of(cause_names).count);
}

int step_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_move_gives_a_new_place),
        cmocka_unit_test(a_label_does_not_say_where_a_copy_belongs),
        cmocka_unit_test(a_reverse_takes_back_only_its_own_step),
        cmocka_unit_test(a_copy_turns_up),
        cmocka_unit_test(every_row_and_cause_has_a_sentence_of_its_own),
    };
    return cmocka_run_group_tests_name("step", tests, NULL, NULL);
}
