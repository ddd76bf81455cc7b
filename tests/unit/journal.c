/* Undoing a sweep, and recovering from one that died. */
#include "world.h"

#include "gitbox/ledger/journal.h"

static const char *undo(void)
{
    int64_t run = undo_last_run(&world.session);
    assert_string_equal(undo_mailbox_of(&world.session, run), "memory");
    return sweep(.undo = run);
}

static void sweep_an_edit(void)
{
    lay("INBOX", FIRST);
    lay("INBOX", EDIT);
    sweep_all();
    assert_mailbox("first: Folded \\Seen, edit: INBOX");
}

static size_t count_entries(enum step_status status)
{
    return journal_list(world.session.ledger, scratch, ANY_RUN, status, INT64_MAX, 100).count;
}

static void undo_restores_places_and_labels(void **state)
{
    (void)state;
    configure("inboxes = \"Lists\";" RULE("folder = \"Mine\"; seen = true;"));
    lay("INBOX", FIRST);
    lay("Lists", EDIT);
    lay("Lists", EDIT);
    label("first", "\\Flagged");
    const char *before = mailbox_text(), *summary = sweep(.refile = true), *after = mailbox_text();
    assert_mailbox(
        "first: Folded \\Seen \\Flagged, edit: Mine \\Seen \\Flagged, edit: Folded \\Seen");
    undo();
    assert_mailbox(before);
    assert_int_equal(undo_last_run(&world.session), 0);

    assert_string_equal(sweep(.refile = true), summary);
    assert_mailbox(after);
}

static void runs_are_undone_last_first(void **state)
{
    (void)state;
    lay("INBOX", FIRST);
    configure(RULE("fold = true;"));
    sweep_all();
    configure(RULE("folder = \"Mine\";"));
    sweep_all();
    assert_mailbox("first: Mine");
    undo();
    assert_mailbox("first: Folded \\Seen");
    undo();
    assert_mailbox("first: INBOX");
}

static void what_undo_misses_can_be_tried_again(void **state)
{
    (void)state;
    sweep_an_edit();
    move("first", "Archive");
    assert_string_equal(undo(), "1 skipped");
    assert_mailbox("first: Archive \\Seen, edit: INBOX");
    assert_int_equal(undo_last_run(&world.session), 0);

    move("first", "Folded");
    assert_string_equal(undo(), "1 changed, 1 into INBOX");
    assert_mailbox("first: INBOX, edit: INBOX");
}

static void what_the_reader_has_put_back_counts_as_undone(void **state)
{
    (void)state;
    sweep_an_edit();
    move("first", "INBOX");
    assert_string_equal(undo(), "");
    assert_int_equal(count_entries(STEP_UNDONE), 1);
}

static void an_undo_that_fails_can_be_tried_again(void **state)
{
    (void)state;
    sweep_an_edit();
    catch_complaints();
    world.memory->is_silent = true;
    const char *unanswered = undo();
    world.memory->is_silent = false;
    world.memory->broken_folder = "INBOX";
    const char *refused = undo();
    assert_contains(complaints(), "INBOX takes no mail");
    assert_string_equal(unanswered, "1 failed");
    assert_string_equal(refused, "1 failed");

    world.memory->broken_folder = NULL;
    undo();
    assert_mailbox("first: INBOX, edit: INBOX");
}

/* A step that fails stays planned, just as if its process had died. */
static void leave_a_fold_planned(void)
{
    lay("INBOX", FIRST);
    lay("INBOX", EDIT);
    world.memory->broken_folder = "Folded";
    catch_complaints();
    sweep_all();
    assert_contains(complaints(), "Folded takes no mail");
    world.memory->broken_folder = NULL;
    assert_int_equal(count_entries(STEP_PLANNED), 1);
}

static void a_step_half_taken_is_finished_and_can_be_undone(void **state)
{
    (void)state;
    leave_a_fold_planned();
    move("first", "Folded");
    sweep_all();
    assert_mailbox("first: Folded \\Seen, edit: INBOX");
    assert_int_equal(count_entries(STEP_DONE), 1);
    undo();
    assert_mailbox("first: INBOX, edit: INBOX");
}

static void a_step_never_begun_needs_its_reason_anew(void **state)
{
    (void)state;
    leave_a_fold_planned();
    move("edit", "");
    sweep_all();
    assert_mailbox("first: INBOX");
    assert_int_equal(count_entries(STEP_DROPPED), 1);
}

static void a_step_stays_planned_until_the_store_answers(void **state)
{
    (void)state;
    leave_a_fold_planned();
    move("first", "");
    world.memory->is_silent = true;
    catch_complaints();
    sweep_all();
    assert_contains(complaints(), "does not answer");
    assert_int_equal(count_entries(STEP_PLANNED), 1);

    world.memory->is_silent = false;
    sweep_all();
    assert_int_equal(count_entries(STEP_MISSED), 1);
}

int journal_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(undo_restores_places_and_labels),
        WORLD_TEST(runs_are_undone_last_first),
        WORLD_TEST(what_undo_misses_can_be_tried_again),
        WORLD_TEST(what_the_reader_has_put_back_counts_as_undone),
        WORLD_TEST(an_undo_that_fails_can_be_tried_again),
        WORLD_TEST(a_step_half_taken_is_finished_and_can_be_undone),
        WORLD_TEST(a_step_never_begun_needs_its_reason_anew),
        WORLD_TEST(a_step_stays_planned_until_the_store_answers),
    };
    return cmocka_run_group_tests_name("journal", tests, NULL, NULL);
}
