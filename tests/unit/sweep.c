/* Sweeping mail that others have stored. */
#include "world.h"

#include <unistd.h>

static void lay_a_history(void)
{
    lay("INBOX", EDIT);
    lay("INBOX", FIRST);
    lay("Lists", REPEAT);
    lay("INBOX", LETTER_FROM_A_FRIEND);
}

static void a_sweep_goes_by_date_and_is_needed_once(void **state)
{
    (void)state;
    configure("inboxes = \"Lists\";");
    lay_a_history();
    label("first", "\\Flagged");
    assert_string_equal(sweep_all(), "4 read, 3 changed, 2 folded, 1 labelled, 2 into Folded");
    assert_mailbox("edit: INBOX \\Flagged, first: Folded \\Seen \\Flagged, repeat: Folded \\Seen, "
                   "letter: INBOX");
    assert_string_equal(sweep_all(), "4 read");
}

static void shown_mail_moves_only_when_refiling(void **state)
{
    (void)state;
    configure("keywords = true;" RULE("folder = \"Mine\"; tags = [\"mine\", \"by-{actor}\"];"));
    lay("INBOX", FIRST);
    sweep_all();
    assert_mailbox("first: INBOX mine");
    assert_string_equal(sweep(.refile = true), "1 read, 1 changed, 1 into Mine");
    assert_mailbox("first: Mine mine");
}

static void special_folders_are_swept_only_by_name(void **state)
{
    (void)state;
    const char *sent = "Sent";
    lay("INBOX", FIRST);
    lay(sent, REPEAT);
    assert_string_equal(sweep_all(), "1 read");
    assert_string_equal(sweep(.folders = {&sent, 1}), "1 read, 1 changed, 1 folded, 1 into Folded");
}

static void a_folder_is_named_as_the_user_likes(void **state)
{
    (void)state;
    lay("Lists/Café", FIRST);
    struct names folders = sweep_folders(&world.session, scratch);
    static const char *const spellings[] = {"Lists/Café", "Lists/Café/", ".Lists.Caf&AOk-"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(sweep_find_folder(&world.session, scratch, &folders, spellings[i]),
                            "Lists/Café");
    assert_string_equal(sweep_find_folder(&world.session, scratch, &folders, "inbox"), "INBOX");
    assert_null(sweep_find_folder(&world.session, scratch, &folders, "Lists"));
}

static void a_dry_run_counts_the_same_and_changes_nothing(void **state)
{
    (void)state;
    for (int only_new = 0; only_new < 2; only_new++) {
        start_afresh();
        configure("inboxes = \"Lists\";" RULE("folder = \"Mine\"; flag = true;"));
        lay_a_history();
        lay("INBOX", EDIT);
        label("first", "\\Answered");
        const char *before = mailbox_text();
        const char *rehearsed = sweep(.refile = true, .only_new = only_new, .is_dry_run = true);
        assert_mailbox(before);
        lose_ledger();
        assert_string_equal(sweep(.refile = true, .only_new = only_new), rehearsed);
        assert_contains(rehearsed, "1 into Mine, 3 into Folded");
    }
}

static void nothing_is_folded_for_an_edit_that_is_out_of_sight(void **state)
{
    (void)state;
    static const char *const folders[] = {"", "Trash", "Junk", "Folded"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        start_afresh();
        lay("INBOX", filter(FIRST));
        lay(folders[i], filter(EDIT));
        sweep_all();
        assert_string_equal(message_called("first")->place.folder, "INBOX");
    }
}

static void of_twins_the_one_in_sight_stays(void **state)
{
    (void)state;
    lay("Folded", FIRST);
    lay("INBOX", FIRST);
    lay("INBOX", FIRST);
    lay("Saved", FIRST);
    sweep_all();
    assert_mailbox("first: Folded, first: INBOX, first: Folded, first: Saved");
    assert_string_equal(sweep_all(), "4 read");
}

static void what_the_reader_moved_or_unflagged_stays_so(void **state)
{
    (void)state;
    configure(RULE("folder = \"Mine\"; flag = true;"));
    deliver(FIRST);
    deliver(REPEAT);
    deliver(POST("other", "three", 4, .comment = 2));
    move("repeat", "INBOX");
    move("other", "Archive");
    label("first", "");
    assert_string_equal(sweep(.refile = true), "3 read");
    lose_ledger();
    move("repeat", "");
    sweep(.rebuilds = true);
    assert_mailbox("first: Mine, other: Archive \\Flagged");
}

static void what_the_reader_moves_back_is_ours_again(void **state)
{
    (void)state;
    deliver(FIRST);
    move("first", "Archive");
    deliver(EDIT);
    assert_string_equal(sweep_all(), "2 read");
    move("first", "GitBox/kite");
    sweep_all();
    assert_mailbox("first: Folded \\Seen, edit: GitBox/kite");
}

static void an_alias_joins_what_has_been_delivered(void **state)
{
    (void)state;
    deliver(POST("first", "one", 1, .repo = "glider"));
    deliver(EDIT);
    configure("aliases = ({from = \"glider\"; to = \"kite\";});");
    sweep_all();
    assert_mailbox("first: Folded \\Seen, edit: GitBox/kite");
}

static void only_new_mail_is_read_but_old_mail_is_retired(void **state)
{
    (void)state;
    lay("INBOX", FIRST);
    lay("INBOX", LETTER_FROM_A_FRIEND);
    assert_string_equal(sweep(.only_new = true), "2 read");
    assert_string_equal(sweep(.only_new = true), "");
    lay("INBOX", EDIT);
    assert_string_equal(sweep(.only_new = true), "1 read, 1 changed, 1 folded, 1 into Folded");
    assert_mailbox("first: Folded \\Seen, letter: INBOX, edit: INBOX");
    assert_string_equal(sweep(.only_new = true), "");
}

static void the_cursor_does_not_pass_a_failure(void **state)
{
    (void)state;
    static const struct {
        const char *broken_folder;
        bool is_silent;
        const char *complaint;
    } troubles[] = {{"Folded", false, "takes no mail"}, {NULL, true, "does not answer"}};
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        start_afresh();
        lay("INBOX", FIRST);
        lay("INBOX", troubles[i].is_silent ? FIRST : REPEAT); /* only a twin is searched for */
        world.memory->broken_folder = troubles[i].broken_folder;
        world.memory->is_silent = troubles[i].is_silent;
        catch_complaints();
        const char *summary = sweep(.only_new = true);
        assert_contains(complaints(), troubles[i].complaint);
        assert_string_equal(summary, "2 read, 1 failed");
        assert_mailbox(troubles[i].is_silent ? "first: INBOX, first: INBOX"
                                             : "first: INBOX, repeat: INBOX");

        world.memory->broken_folder = NULL;
        world.memory->is_silent = false;
        assert_string_equal(sweep(.only_new = true), "1 read, 1 changed, 1 folded, 1 into Folded");
    }
}

static void a_store_that_cannot_move_folds_in_place(void **state)
{
    (void)state;
    world.memory->store.cannot_move = world.memory->store.always_keywords = true;
    configure(RULE("folder = \"Mine\";"));
    lay("INBOX", FIRST);
    lay("INBOX", EDIT);
    sweep(.refile = true);
    assert_mailbox("first: INBOX \\Seen folded, edit: INBOX");
}

static const char *object(struct store *store, struct arena *arena, const char *from,
                          const char *to)
{
    (void)store;
    return arena_printf(arena, "no way from %s to %s", from, to);
}

static void a_move_that_the_store_objects_to_is_not_made(void **state)
{
    (void)state;
    static struct store_ops ops;
    const struct sweep_options options = {0};
    struct summary summary = {scratch};
    ops = *world.memory->store.ops;
    ops.objection = object;
    world.memory->store.ops = &ops;
    lay("INBOX", FIRST);
    lay("INBOX", EDIT);
    assert_true(sweep_run(&world.session, &options, &summary));
    assert_string_equal(names_join(scratch, &summary.objections, ""),
                        "no way from INBOX to Folded");
    assert_mailbox("first: INBOX, edit: INBOX");
}

static void a_ledger_notices_another_mailbox(void **state)
{
    (void)state;
    assert_true(session_open_ledger(&world.session, LEDGER_WRITE));
    deliver(FIRST);
    world.memory = memory_open(scratch);
    world.session.store = &world.memory->store;
    world.session.store->name = "another";
    lay("INBOX", REPEAT);
    int lock = sweep_lock(&world.session, false);
    assert_true(lock >= 0);
    catch_complaints();
    sweep_all();
    close(lock);
    assert_contains(complaints(), "this ledger was last used with memory");
    assert_mailbox("repeat: INBOX");
}

static void trash_the_original(const struct step *step, void *context)
{
    (void)context;
    if (step->action == ACTION_LABEL)
        move("first", "Trash");
}

static void a_twin_is_not_its_own_cover(void **state)
{
    (void)state;
    configure(RULE("flag = true;"));
    lay("INBOX", FIRST);
    lay("INBOX", FIRST);
    sweep(.on_step = trash_the_original);
    assert_mailbox("first: Trash \\Flagged, first: INBOX");
}

static void a_sweep_reports_what_a_silent_store_left_undone(void **state)
{
    (void)state;
    lay("INBOX", FIRST);
    lay("INBOX", FIRST);
    world.memory->is_silent = true;
    assert_string_equal(sweep_all(), "2 read, 1 failed");
}

int sweep_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_sweep_goes_by_date_and_is_needed_once),
        WORLD_TEST(shown_mail_moves_only_when_refiling),
        WORLD_TEST(special_folders_are_swept_only_by_name),
        WORLD_TEST(a_folder_is_named_as_the_user_likes),
        WORLD_TEST(a_dry_run_counts_the_same_and_changes_nothing),
        WORLD_TEST(nothing_is_folded_for_an_edit_that_is_out_of_sight),
        WORLD_TEST(of_twins_the_one_in_sight_stays),
        WORLD_TEST(what_the_reader_moved_or_unflagged_stays_so),
        WORLD_TEST(what_the_reader_moves_back_is_ours_again),
        WORLD_TEST(an_alias_joins_what_has_been_delivered),
        WORLD_TEST(only_new_mail_is_read_but_old_mail_is_retired),
        WORLD_TEST(the_cursor_does_not_pass_a_failure),
        WORLD_TEST(a_store_that_cannot_move_folds_in_place),
        WORLD_TEST(a_move_that_the_store_objects_to_is_not_made),
        WORLD_TEST(a_ledger_notices_another_mailbox),
        WORLD_TEST(a_twin_is_not_its_own_cover),
        WORLD_TEST(a_sweep_reports_what_a_silent_store_left_undone),
    };
    return cmocka_run_group_tests_name("sweep", tests, NULL, NULL);
}
