/* What `sweep --restore` takes back, and what it leaves. */
#include "world.h"

#define FILE_AND_MARK RULE("folder = \"Mine\"; flag = true; seen = true;")

static void found_mail_goes_home_and_delivered_mail_to_the_named_folder(void **state)
{
    (void)state;
    configure("inboxes = \"Lists\";" FILE_AND_MARK);
    lay("Lists", FIRST);
    lay("INBOX", REPEAT);
    sweep(.refile = true);
    deliver(EDIT);
    assert_mailbox("first: Folded \\Seen \\Flagged, repeat: Folded \\Seen,"
                   " edit: Mine \\Seen \\Flagged");
    sweep(.restore = "Old");
    assert_mailbox("first: Lists, repeat: INBOX, edit: Old");
}

static void the_readers_marks_and_moves_stand(void **state)
{
    (void)state;
    configure(FILE_AND_MARK);
    lay("INBOX", POST("flagged", "a", 1, .comment = 1));
    lay("INBOX", POST("moved", "b", 2, .comment = 2));
    label("flagged", "\\Flagged");
    sweep(.refile = true);
    move("moved", "Kept");
    sweep(.restore = "INBOX");
    assert_mailbox("flagged: INBOX \\Flagged, moved: Kept \\Seen \\Flagged");
}

static void a_twin_comes_back_too(void **state)
{
    (void)state;
    lay("Lists", FIRST);
    lay("Lists", FIRST);
    sweep_all();
    assert_mailbox("first: Lists, first: Folded");
    sweep(.restore = "INBOX");
    assert_mailbox("first: Lists, first: Lists");
}

int restore_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(found_mail_goes_home_and_delivered_mail_to_the_named_folder),
        WORLD_TEST(the_readers_marks_and_moves_stand),
        WORLD_TEST(a_twin_comes_back_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
