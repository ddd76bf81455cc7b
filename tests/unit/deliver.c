/* Mail that arrives one message at a time. */
#include "world.h"

#include "filter/ledger/sql.h"
#include "gitbox/base/file.h"
#include "gitbox/ledger/due.h"

static void repeats_are_folded_and_edits_retire(void **state)
{
    (void)state;
    deliver(LETTER_FROM_A_FRIEND);
    deliver(FIRST);
    deliver(REPEAT);
    assert_mailbox("letter: INBOX, first: GitBox/kite, repeat: Folded \\Seen");
    assert_span(message_called("letter")->bytes, LETTER_FROM_A_FRIEND);

    label("first", "\\Seen \\Flagged todo");
    deliver(EDIT);
    deliver(POST("stale", "zero", 0));
    assert_mailbox("letter: INBOX, first: Folded \\Seen \\Flagged todo, repeat: Folded \\Seen, "
                   "edit: GitBox/kite \\Flagged todo, stale: Folded \\Seen");
}

static void a_repeat_is_shown_unless_its_cover_is_in_sight(void **state)
{
    (void)state;
    static const struct {
        const char *folder, *labels, *mailbox;
    } covers[] = {
        {"Archive", "", "first: Archive, repeat: Folded \\Seen"},
        {"", "", "repeat: GitBox/kite"},
        {"Trash", "", "first: Trash, repeat: GitBox/kite"},
        {"Junk", "", "first: Junk, repeat: GitBox/kite"},
        {"Folded", "", "first: Folded, repeat: GitBox/kite"},
        {"Archive", "\\Deleted", "first: Archive \\Deleted, repeat: GitBox/kite"},
    };
    for (size_t i = 0; i < COUNT_OF(covers); i++) {
        start_afresh();
        deliver(FIRST);
        label("first", covers[i].labels);
        move("first", covers[i].folder);
        deliver(REPEAT);
        assert_mailbox(covers[i].mailbox);
    }
}

static void a_stand_in_covers_and_is_retired_like_the_original(void **state)
{
    (void)state;
    deliver(FIRST);
    move("first", "");
    deliver(REPEAT);
    deliver(POST("third", "one", 2));
    assert_mailbox("repeat: GitBox/kite, third: Folded \\Seen");
    deliver(EDIT);
    assert_mailbox("repeat: Folded \\Seen, third: Folded \\Seen, edit: GitBox/kite");
}

static void what_the_reader_moved_is_not_retired(void **state)
{
    (void)state;
    deliver(FIRST);
    move("first", "Archive");
    deliver(EDIT);
    assert_mailbox("first: Archive, edit: GitBox/kite");
    assert_int_equal(due_list(world.session.ledger, scratch, TAKER_SWEEP, 1).count, 0);
}

static void a_twin_is_folded_unread_unless_it_is_all_there_is(void **state)
{
    (void)state;
    deliver(FIRST);
    deliver(FIRST);
    assert_mailbox("first: GitBox/kite, first: Folded");
    move("first", "");
    deliver(FIRST);
    assert_mailbox("first: Folded, first: GitBox/kite");
}

static void a_retry_finds_what_the_first_try_stored(void **state)
{
    (void)state;
    deliver(FIRST);
    struct copy *copy = ledger_copy(world.session.ledger, scratch, notice_from(FIRST)->id);
    copy->filing.placed_by = PLACED_BY_DELIVERY;
    ledger_file(world.session.ledger, copy->id, &copy->filing);
    deliver(FIRST);
    assert_mailbox("first: GitBox/kite");
    assert_int_equal(ledger_copy(world.session.ledger, scratch, copy->id)->filing.placed_by,
                     PLACED_BY_US);
}

static void a_better_sender_takes_over_with_the_read_state(void **state)
{
    (void)state;
    configure("sources = [\"gitbox\", \"github\"];");
    deliver(FIRST);
    label("first", "\\Seen");
    deliver(POST("github", "one", 2, .from_github = true));
    assert_mailbox("first: Folded \\Seen, github: GitBox/kite \\Seen");
}

static void an_edit_that_a_rule_folds_retires_nothing(void **state)
{
    (void)state;
    configure(RULE("when = {text = \"two\";}; fold = true;"));
    deliver(FIRST);
    deliver(EDIT);
    deliver(POST("again", "two", 4));
    assert_mailbox("first: GitBox/kite, edit: Folded \\Seen, again: Folded \\Seen");

    configure("");
    deliver(POST("later", "two", 5));
    assert_string_equal(message_called("later")->place.folder, "GitBox/kite");
}

static void only_the_latest_is_kept_in_any_order(void **state)
{
    (void)state;
    configure(RULE("keep = \"latest\";"));
    deliver(POST("b", "two", 2, .comment = 2));
    deliver(POST("c", "three", 3, .comment = 3));
    deliver(POST("a", "one", 1, .comment = 1));
    deliver(POST("bob", "four", 4, .comment = 4, .actor = "bob"));
    assert_mailbox("b: Folded \\Seen, c: GitBox/kite, a: Folded \\Seen, bob: GitBox/kite");
}

static void a_broken_folder_sends_mail_to_the_inbox_or_back(void **state)
{
    (void)state;
    catch_complaints();
    world.memory->broken_folder = "GitBox/kite";
    bool first = try_to_deliver(FIRST);
    configure("folder = \"INBOX\";");
    world.memory->broken_folder = "INBOX";
    bool edit = try_to_deliver(EDIT);
    assert_contains(complaints(), "trying the inbox instead of GitBox/kite");
    assert_true(first);
    assert_false(edit);
    assert_mailbox("first: INBOX");

    world.memory->broken_folder = NULL;
    deliver(EDIT);
    assert_mailbox("first: Folded \\Seen, edit: INBOX");
}

static void a_retirement_that_fails_is_left_to_the_next_delivery(void **state)
{
    (void)state;
    deliver(FIRST);
    world.memory->broken_folder = "Folded";
    catch_complaints();
    deliver(EDIT);
    assert_contains(complaints(), "Folded takes no mail");
    assert_mailbox("first: GitBox/kite, edit: GitBox/kite");

    world.memory->broken_folder = NULL;
    deliver(POST("other", "three", 4, .comment = 2));
    assert_mailbox("first: Folded \\Seen, edit: GitBox/kite, other: GitBox/kite");
}

static void a_silent_store_hides_nothing(void **state)
{
    (void)state;
    deliver(FIRST);
    world.memory->is_silent = true;
    catch_complaints();
    deliver(REPEAT);
    deliver(EDIT);
    assert_contains(complaints(), "memory does not answer");
    assert_mailbox("first: GitBox/kite, repeat: GitBox/kite, edit: GitBox/kite");

    world.memory->is_silent = false;
    assert_true(due_for_host(&world.session));
    assert_mailbox("first: Folded \\Seen, repeat: Folded \\Seen, edit: GitBox/kite");
}

static void a_damaged_ledger_hides_nothing(void **state)
{
    (void)state;
    deliver(FIRST);
    sql_script(world.session.ledger, "UPDATE copies SET source = 'pigeon'");
    catch_complaints();
    deliver(REPEAT);
    assert_contains(complaints(), "cannot use the ledger");
    assert_mailbox("first: GitBox/kite, repeat: GitBox/kite");
}

static void retiring_waits_until_the_host_has_stored_the_edit(void **state)
{
    (void)state;
    assert_string_equal(filter(LETTER_FROM_A_FRIEND), LETTER_FROM_A_FRIEND);
    lay("INBOX", filter(FIRST));
    assert_contains(filter(REPEAT), "X-GitBox-Folder: Folded\n");
    const char *edit = filter(EDIT);
    assert_contains(edit, "Supersedes: <first@example.org>\n");
    assert_true(due_for_host(&world.session));
    assert_mailbox("first: INBOX");

    lay("INBOX", edit);
    assert_true(due_for_host(&world.session));
    assert_mailbox("first: Folded \\Seen, edit: INBOX");
}

static void a_forecast_changes_nothing(void **state)
{
    (void)state;
    deliver(FIRST);
    deliver(EDIT);
    const struct forecast *next = forecast_make(&world.session, spool_of(REPEAT));
    assert_int_equal(next->plan.judgement.verdict, VERDICT_STALE);
    assert_string_equal(plan_step(&next->plan)->change.to, "Folded");
    assert_null(ledger_copy(world.session.ledger, scratch, notice_from(REPEAT)->id));

    const struct forecast *past = forecast_make(&world.session, spool_of(FIRST));
    assert_string_equal(past->cover->message_id, "edit@example.org");
    assert_mailbox("first: Folded \\Seen, edit: GitBox/kite");
}

static void the_log_says_where_mail_went(void **state)
{
    (void)state;
    const char *path = temporary_file("log", "");
    struct span log = span_of("");
    configure(arena_printf(scratch, "log = \"%s\";" RULE("name = \"all\"; folder = \"A\";"), path));
    deliver(FIRST);
    deliver(REPEAT);
    assert_true(file_read_text(scratch, path, &log));
    assert_contains(log.data, "Z\t<first@example.org>\tapache/kite#7\tnew\tall\tA\n");
    assert_contains(log.data, "Z\t<repeat@example.org>\tapache/kite#7\tduplicate\t-\tFolded\n");
}

static void recovery_does_not_take_a_delivered_twin_for_the_move(void **state)
{
    (void)state;
    deliver(FIRST);
    deliver(FIRST);
    world.memory->broken_folder = "Folded";
    deliver(EDIT);
    world.memory->broken_folder = NULL;
    deliver(POST("other", "x", 4, .comment = 2));
    sweep_all();
    assert_string_equal(message_called("first")->place.folder, "Folded");
}

static void a_repeat_is_not_hidden_for_a_keep_that_has_ended(void **state)
{
    (void)state;
    configure(RULE("keep = \"latest\";"));
    deliver(FIRST);
    deliver(POST("later", "two", 2, .comment = 2));
    move("first", "");
    configure(RULE("when = {actor = \"bob\";}; keep = \"latest\";"));
    deliver(POST("repeat", "one", 3));
    sweep_all();
    assert_mailbox("later: GitBox/kite, repeat: GitBox/kite");
}

int deliver_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(repeats_are_folded_and_edits_retire),
        WORLD_TEST(a_repeat_is_shown_unless_its_cover_is_in_sight),
        WORLD_TEST(a_stand_in_covers_and_is_retired_like_the_original),
        WORLD_TEST(what_the_reader_moved_is_not_retired),
        WORLD_TEST(a_twin_is_folded_unread_unless_it_is_all_there_is),
        WORLD_TEST(a_retry_finds_what_the_first_try_stored),
        WORLD_TEST(a_better_sender_takes_over_with_the_read_state),
        WORLD_TEST(an_edit_that_a_rule_folds_retires_nothing),
        WORLD_TEST(only_the_latest_is_kept_in_any_order),
        WORLD_TEST(a_broken_folder_sends_mail_to_the_inbox_or_back),
        WORLD_TEST(a_retirement_that_fails_is_left_to_the_next_delivery),
        WORLD_TEST(a_silent_store_hides_nothing),
        WORLD_TEST(a_damaged_ledger_hides_nothing),
        WORLD_TEST(retiring_waits_until_the_host_has_stored_the_edit),
        WORLD_TEST(a_forecast_changes_nothing),
        WORLD_TEST(the_log_says_where_mail_went),
        WORLD_TEST(recovery_does_not_take_a_delivered_twin_for_the_move),
        WORLD_TEST(a_repeat_is_not_hidden_for_a_keep_that_has_ended),
    };
    return cmocka_run_group_tests_name("deliver", tests, NULL, NULL);
}
