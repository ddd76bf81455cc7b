/* What a sweep brings back once the user's reason to fold it has ended. */
#include "world.h"

#define FOLD_ALL RULE("fold = true;")
#define KEEP_LATEST RULE("keep = \"latest\";")

static void mail_returns_to_its_folder_with_its_read_state(void **state)
{
    (void)state;
    lay("INBOX", FIRST);
    lay("Lists", POST("read", "two", 2, .comment = 2));
    label("read", "\\Seen");
    configure("inboxes = \"Lists\";" FOLD_ALL);
    sweep_all();
    assert_mailbox("first: Folded \\Seen, read: Folded \\Seen");
    assert_string_equal(sweep_all(), "2 read");

    configure("");
    assert_string_equal(sweep_all(), "2 read, 2 changed, 2 unfolded, 1 into INBOX, 1 into Lists");
    assert_mailbox("first: INBOX, read: Lists \\Seen");
    assert_string_equal(sweep_all(), "2 read");
}

static void mail_goes_where_the_rules_now_want_it(void **state)
{
    (void)state;
    configure(FOLD_ALL);
    deliver(FIRST);
    configure(RULE("folder = \"Mine\"; flag = true;"));
    sweep_all();
    assert_mailbox("first: Mine \\Flagged");
}

static void unmuting_brings_back_only_the_latest_wording(void **state)
{
    (void)state;
    mute_thread(true);
    deliver(FIRST);
    deliver(REPEAT);
    deliver(EDIT);
    assert_mailbox("first: Folded \\Seen, repeat: Folded \\Seen, edit: Folded \\Seen");
    mute_thread(false);
    sweep_all();
    assert_mailbox("first: Folded \\Seen, repeat: Folded \\Seen, edit: GitBox/kite");
}

static void the_end_of_keep_brings_back_earlier_comments(void **state)
{
    (void)state;
    lay("INBOX", POST("a", "one", 1, .comment = 1));
    lay("INBOX", POST("b", "two", 2, .comment = 2));
    lay("INBOX", POST("c", "three", 3, .comment = 3));
    configure(KEEP_LATEST);
    sweep_all();
    assert_mailbox("a: Folded \\Seen, b: Folded \\Seen, c: INBOX");
    assert_string_equal(sweep_all(), "3 read");

    configure(RULE("when = {actor = \"bob\";}; keep = \"latest\";"));
    sweep_all();
    assert_mailbox("a: INBOX, b: INBOX, c: INBOX");
}

static void deleting_a_cover_brings_nothing_back(void **state)
{
    (void)state;
    configure(KEEP_LATEST);
    deliver(FIRST);
    deliver(REPEAT);
    deliver(POST("later", "two", 3, .comment = 2));
    move("later", "");
    assert_string_equal(sweep_all(), "2 read");
    assert_mailbox("first: Folded \\Seen, repeat: Folded \\Seen");
}

static void what_the_reader_folded_stays_folded(void **state)
{
    (void)state;
    deliver(FIRST);
    move("first", "Folded");
    lay("Folded", POST("unknown", "two", 2, .comment = 2));
    assert_string_equal(sweep_all(), "2 read");
}

static void our_headers_tell_a_new_ledger_what_a_rule_folded(void **state)
{
    (void)state;
    configure(FOLD_ALL);
    deliver(FIRST);
    lose_ledger();
    configure("");
    sweep(.rebuilds = true);
    assert_mailbox("first: GitBox/kite");
}

static void mail_folded_in_place_loses_its_marks(void **state)
{
    (void)state;
    configure("folded = \"\"; keywords = true;" FOLD_ALL);
    deliver(FIRST);
    assert_mailbox("first: GitBox/kite \\Seen folded");
    configure("folded = \"\"; keywords = true;");
    assert_string_equal(sweep_all(), "1 read, 1 changed, 1 unfolded, 1 labelled");
    assert_mailbox("first: GitBox/kite");
}

static void a_rule_that_named_the_folded_folder_ends(void **state)
{
    (void)state;
    configure(RULE("folder = \"Folded\";"));
    deliver(FIRST);
    configure("");
    sweep_all();
    sweep(.refile = true);
    assert_mailbox("first: GitBox/kite");
}

static void unfolding_goes_where_the_rules_now_want_it(void **state)
{
    (void)state;
    configure(RULE("folder = \"Trash\"; fold = true;"));
    deliver(FIRST);
    configure("");
    sweep_all();
    assert_mailbox("first: GitBox/kite");
}

static void mail_that_fell_back_to_the_inbox_is_unread_after_unmute(void **state)
{
    (void)state;
    mute_thread(true);
    world.memory->broken_folder = "Folded";
    deliver(FIRST);
    world.memory->broken_folder = NULL;
    sweep_all();
    mute_thread(false);
    sweep_all();
    assert_int_equal(message_called("first")->labels.flags, 0);
}

int unfold_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(mail_returns_to_its_folder_with_its_read_state),
        WORLD_TEST(mail_goes_where_the_rules_now_want_it),
        WORLD_TEST(unmuting_brings_back_only_the_latest_wording),
        WORLD_TEST(the_end_of_keep_brings_back_earlier_comments),
        WORLD_TEST(deleting_a_cover_brings_nothing_back),
        WORLD_TEST(what_the_reader_folded_stays_folded),
        WORLD_TEST(our_headers_tell_a_new_ledger_what_a_rule_folded),
        WORLD_TEST(mail_folded_in_place_loses_its_marks),
        WORLD_TEST(a_rule_that_named_the_folded_folder_ends),
        WORLD_TEST(unfolding_goes_where_the_rules_now_want_it),
        WORLD_TEST(mail_that_fell_back_to_the_inbox_is_unread_after_unmute),
    };
    return cmocka_run_group_tests_name("unfold", tests, NULL, NULL);
}
