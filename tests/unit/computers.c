/* Whose move it was, on an account where another computer files. */
#include "units.h"

#include "gitbox/decide/finding.h"
#include "gitbox/decide/others.h"
#include "gitbox/decide/swept.h"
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
                                  .swept = "",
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
    const struct filing before = others_filing_before(scratch, &plan, &found);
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

enum { LATEST = 1000 };

/* A comment that turns up after another computer has swept INBOX up to the key 7.10. */
struct sighting {
    const char *rules, *folder, *key;
    time_t arrival;
    uint64_t flags;
    bool is_repeat, has_swept_before, is_muted, was_muted, is_folded;
};

static const struct marks *marks_of(const struct notice *notice, bool is_muted)
{
    struct marks *marks = arena_alloc(scratch, sizeof *marks);
    marks_add(scratch, marks, &notice->key)->has_mail_in_mute_folder = is_muted;
    return marks;
}

static struct step step_for(struct sighting seen)
{
    const struct notice *notice = notice_from(COMMENT("   one"));
    struct policy *policy = arena_alloc(scratch, sizeof *policy);
    *policy = (struct policy){
        .config =
            config_from(arena_printf(scratch, "folder = \"" OURS "\"; refile = true; rules = (%s);",
                                     seen.rules ? seen.rules : "")),
        .marks = marks_of(notice, seen.is_muted),
        .folding.folder = FOLDED,
        .others_have_filed = true,
        .has_swept_before = seen.has_swept_before,
        .swept = arena_printf(scratch, "%s%s",
                              swept_begin(scratch, marks_of(notice, seen.was_muted), "", LATEST),
                              swept_mark(scratch, "INBOX", "7.10", REACH_FOLDERS)),
        .now = UNITS_NOW};
    const struct found found = {
        .place = {.folder = seen.folder, .key = seen.key ? seen.key : "7.20"},
        .arrival = seen.arrival,
        .labels.flags = seen.flags,
        .undo_data = ""};
    struct recall recall = {.thread = thread_unknown()};
    struct copy copy = plan_judge(scratch, policy, notice, &recall, 0).copy, first = copy;
    copy.filing = (struct filing){.placed_by = PLACED_BY_UNKNOWN,
                                  .place = found.place,
                                  .origin = "",
                                  .folded = seen.is_folded ? CAUSE_FOUND_FOLDED : CAUSE_NONE};
    copy.verdict = seen.is_repeat ? VERDICT_DUPLICATE : VERDICT_NEW;
    copy.standing = seen.is_repeat ? CAUSE_REPEAT : CAUSE_NONE;
    recall.seen = &copy;
    const struct found of_first = {.place = {.folder = OURS, .key = "7.1"}, .arrival = LATEST};
    const struct cover cover =
        seen.is_repeat ? (struct cover){.copy = &first, .found = &of_first} : (struct cover){0};
    struct plan plan = plan_resume(scratch, policy, notice, &recall, NULL, REACH_FOLDERS);
    plan.follows_others = true;
    plan_rules(scratch, &plan, NULL, &cover);
    plan_settle(scratch, &plan, &found, &cover);
    return *plan_step(&plan);
}

static void what_another_would_have_moved_was_put_back_by_the_reader(void **state)
{
    (void)state;
    static const struct sighting sightings[] = {
        {.folder = "INBOX", .key = "7.9", .arrival = LATEST},
        {.folder = "INBOX", .key = "7.9", .arrival = LATEST, .is_repeat = true},
        {.folder = "INBOX", .arrival = LATEST, .flags = FLAG_SEEN, .is_repeat = true},
        {.folder = OURS, .arrival = LATEST, .is_repeat = true},
        {.folder = OURS, .arrival = LATEST, .is_muted = true, .was_muted = true},
    };
    for (size_t i = 0; i < COUNT_OF(sightings); i++) {
        struct step step = step_for(sightings[i]);
        assert_true(change_is_empty(&step.change));
        assert_int_equal(step.after.placed_by, PLACED_BY_READER);
    }
}

static void what_may_have_been_is_left_to_a_full_sweep(void **state)
{
    (void)state;
    static const struct sighting sightings[] = {
        {.folder = "INBOX", .arrival = LATEST - 1, .flags = FLAG_SEEN},
        {.rules = "{fold = true;}", .folder = OURS, .arrival = LATEST, .flags = FLAG_SEEN},
    };
    for (size_t i = 0; i < COUNT_OF(sightings); i++) {
        struct step step = step_for(sightings[i]);
        assert_true(change_is_empty(&step.change) && step.after.is_undone);
    }
}

static void new_mail_and_new_wishes_are_acted_on(void **state)
{
    (void)state;
    static const struct {
        struct sighting sighting;
        const char *to;
    } cases[] = {
        {.sighting = {.folder = "INBOX", .arrival = LATEST - 1}, .to = OURS},
        {.sighting = {.folder = "INBOX", .key = "8.1", .arrival = 1}, .to = OURS},
        {.sighting = {.folder = "INBOX", .arrival = LATEST, .is_repeat = true}, .to = FOLDED},
        {.sighting = {.folder = OURS, .arrival = LATEST, .is_muted = true}, .to = FOLDED},
        {.sighting = {.rules = "{fold = true;}",
                      .folder = OURS,
                      .arrival = LATEST,
                      .flags = FLAG_SEEN,
                      .has_swept_before = true},
         .to = FOLDED},
        {.sighting = {.folder = FOLDED, .is_folded = true, .was_muted = true}, .to = OURS},
        {.sighting = {.folder = FOLDED, .is_folded = true}, .to = FOLDED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(step_for(cases[i].sighting).change.to, cases[i].to);
}

int computers_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_that_a_computer_makes_are_not_the_readers),
        cmocka_unit_test(all_other_moves_are),
        cmocka_unit_test(what_another_has_folded_remembers_where_it_was),
        cmocka_unit_test(what_another_would_have_moved_was_put_back_by_the_reader),
        cmocka_unit_test(what_may_have_been_is_left_to_a_full_sweep),
        cmocka_unit_test(new_mail_and_new_wishes_are_acted_on),
    };
    return cmocka_run_group_tests_name("computers", tests, NULL, NULL);
}
