/* Importing an mbox. */
#include "world.h"

#include <fcntl.h>
#include <unistd.h>

#include "gitbox/base/file.h"

static struct sources sources_of(const char *const *mails)
{
    struct buf text = {scratch};
    struct sources sources;
    for (; *mails; mails++)
        buf_add_string(&text,
                       arena_printf(scratch, "From x Wed Jan  1 10:00:00 2020\n%s\n", *mails));
    struct names paths = {&(const char *){temporary_file("mbox", buf_string(&text))}, 1};
    assert_int_equal(sources_open(scratch, &paths, &world.session.config->trash, &sources),
                     MBOX_OK);
    return sources;
}

static const char *import_mails(enum import_mode mode, const char *const *mails)
{
    struct summary summary = {scratch};
    struct sources sources = sources_of(mails);
    bool ok = import_mail(&world.session, &sources, mode, &summary);
    sources_close(&sources);
    assert_true(ok);
    return summary_text(&summary);
}

#define import(...) import_mails(IMPORT_STORE, (const char *const[]){__VA_ARGS__, NULL})
#define learn_from(...) import_mails(IMPORT_LEARN, (const char *const[]){__VA_ARGS__, NULL})

static const char *with_header(const char *line, const char *mail)
{
    return arena_printf(scratch, "%s\n%s", line, mail);
}

static void importing_is_delivering(void **state)
{
    (void)state;
    assert_string_equal(import(LETTER_FROM_A_FRIEND, FIRST, REPEAT, EDIT),
                        "4 read, 2 folded, 1 into GitBox/kite, 1 into INBOX, 2 into Folded");
    const char *imported = mailbox_text();
    start_afresh();
    deliver(LETTER_FROM_A_FRIEND);
    deliver(FIRST);
    deliver(REPEAT);
    deliver(EDIT);
    assert_mailbox(imported);
}

static void nothing_is_stored_twice_wherever_it_lies(void **state)
{
    (void)state;
    assert_string_equal(import(FIRST, FIRST, LETTER_FROM_A_FRIEND),
                        "3 read, 1 skipped, 1 into GitBox/kite, 1 into INBOX");
    move("first", "Trash");
    assert_string_equal(import(FIRST, LETTER_FROM_A_FRIEND), "2 read, 2 skipped");
    assert_mailbox("first: Trash, letter: INBOX");
}

static void another_body_is_another_message(void **state)
{
    (void)state;
    import(LETTER_FROM_A_FRIEND);
    assert_string_equal(import(LETTER_FROM_A_FRIEND "again\n"), "1 read, 1 into INBOX");
}

static void mail_that_is_there_already_can_be_a_cover(void **state)
{
    (void)state;
    lay("Archive", FIRST);
    assert_string_equal(import(FIRST, REPEAT), "2 read, 1 folded, 1 skipped, 1 into Folded");
    assert_mailbox("first: Archive, repeat: Folded \\Seen");
}

static void covers_from_earlier_runs_are_looked_for(void **state)
{
    (void)state;
    deliver(FIRST);
    deliver(POST("kept", "two", 1, .comment = 2));
    move("first", "");
    import(REPEAT, POST("echo", "two", 2, .comment = 2));
    assert_mailbox("kept: GitBox/kite, repeat: GitBox/kite, echo: Folded \\Seen");
}

static void saved_flags_stay_and_reach_the_cover(void **state)
{
    (void)state;
    import(with_header("Status: RO", FIRST), with_header("X-Status: F", REPEAT),
           with_header("X-Mozilla-Status: 0002", LETTER_FROM_A_FRIEND));
    assert_mailbox("first: GitBox/kite \\Seen \\Flagged, repeat: Folded \\Seen \\Flagged, "
                   "letter: INBOX \\Answered");
}

static void a_broken_folder_fails_only_its_own_mail(void **state)
{
    (void)state;
    world.memory->broken_folder = "INBOX";
    catch_complaints();
    const char *summary = import(FIRST, LETTER_FROM_A_FRIEND, REPEAT);
    assert_contains(complaints(), "mbox: message 2 is not imported");
    assert_string_equal(summary, "3 read, 1 folded, 1 failed, 1 into Folded, 1 into GitBox/kite");
    assert_mailbox("first: GitBox/kite, repeat: Folded \\Seen");
}

static void learning_gives_facts_but_no_covers(void **state)
{
    (void)state;
    configure(RULE("when = {participant = \"bob\";}; folder = \"Bob\";"));
    assert_string_equal(learn_from(FIRST, POST("bob", "two", 2, .comment = 2, .actor = "bob")),
                        "2 read");
    deliver(REPEAT);
    assert_mailbox("repeat: Bob");
}

static void deleted_mail_is_no_cover_and_supersedes_nothing(void **state)
{
    (void)state;
    import(with_header("X-Status: D", FIRST), REPEAT, with_header("X-Gmail-Labels: Spam", EDIT));
    assert_mailbox("first: Trash \\Deleted, repeat: GitBox/kite, edit: Junk");
}

static void a_dry_run_stores_nothing(void **state)
{
    (void)state;
    deliver(FIRST);
    assert_string_equal(import_mails(IMPORT_DRY_RUN, (const char *const[]){FIRST, EDIT, NULL}),
                        "2 read, 1 folded, 1 skipped, 1 into GitBox/kite");
    assert_mailbox("first: GitBox/kite");
}

static void collapsing_writes_what_stays_in_sight(void **state)
{
    (void)state;
    struct summary summary = {scratch};
    struct sources sources =
        sources_of((const char *const[]){FIRST, LETTER_FROM_A_FRIEND, EDIT, EDIT, NULL});
    const char *path = temporary_file("collapsed", "");
    struct outlet shown = {open(path, O_WRONLY), path};
    assert_true(collapse_gather(&world.session, &sources, &summary));
    assert_true(collapse_write(&world.session, shown, (struct outlet){-1}, &summary));
    sources_close(&sources);
    close(shown.fd);

    struct span text;
    assert_true(file_read_text(scratch, path, &text));
    assert_string_equal(summary_text(&summary), "4 read, 1 folded, 1 skipped");
    assert_int_equal(summary.written, 2);
    assert_contains(text.data,
                    "Hello\n\nFrom x Wed Jan  1 10:00:00 2020\nX-GitBox-Verdict: revised");
}

int import_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(importing_is_delivering),
        WORLD_TEST(nothing_is_stored_twice_wherever_it_lies),
        WORLD_TEST(another_body_is_another_message),
        WORLD_TEST(mail_that_is_there_already_can_be_a_cover),
        WORLD_TEST(covers_from_earlier_runs_are_looked_for),
        WORLD_TEST(saved_flags_stay_and_reach_the_cover),
        WORLD_TEST(a_broken_folder_fails_only_its_own_mail),
        WORLD_TEST(learning_gives_facts_but_no_covers),
        WORLD_TEST(deleted_mail_is_no_cover_and_supersedes_nothing),
        WORLD_TEST(a_dry_run_stores_nothing),
        WORLD_TEST(collapsing_writes_what_stays_in_sight),
    };
    return cmocka_run_group_tests_name("import", tests, NULL, NULL);
}
