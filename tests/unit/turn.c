/* Whose turn it is, the transcript, and refiling, from mail that is delivered to memory. */
#include "world.h"

#include "filter/report/transcript.h"
#include "gitbox/rules/turn.h"
#include "mails.h"

#define ME "me = \"me\"; sources = [\"gitbox\", \"github\"];"

/* A step is "MINUTE ACTOR VERB [TEXT]". The verb is a word of this table, or a comment's id. */
static const char *mail_for(struct span step)
{
    static const char *const verbs[] = {"opens", "closes", "merges", NULL};
    static const char *const leads[] = {"opened a new pull request,", "closed PR", "merged PR"};
    const char *minute = arena_string(scratch, span_take_until(&step, ' '));
    const char *actor = arena_string(scratch, span_take_until(&step, ' '));
    const char *verb = arena_string(scratch, span_take_until(&step, ' '));
    const char *text = arena_string(scratch, step);
    const char *head =
        arena_printf(scratch, "Date: 1 Jan 2020 10:%s:00 +0000\nX-Name: %s\n", minute, minute);
    bool requests = strcmp(verb, "requests") == 0;
    if (requests || strcmp(verb, "follows-request") == 0)
        return arena_printf(
            scratch,
            "%s" FROM_GITHUB("pull/7/%s%s") "X-GitHub-Sender: %s\n"
                                            "X-GitHub-Reason: review_requested\n\n"
                                            "@x requested your review on: it\n\n-- \n" PULL "\n",
            head, requests ? "issue_event/" : "c", minute, actor);
    int lead = name_index(verbs, verb);
    return arena_printf(scratch,
                        "%sMessage-ID: <%s@example.org>\n" FROM_GITBOX "\n%s %s #7:\nURL: " PULL
                        "%s%s\n\n   %s\n" GITBOX_FOOTER,
                        head, minute, actor, lead < 0 ? "commented on PR" : leads[lead],
                        lead < 0 ? "#issuecomment-" : "", lead < 0 ? verb : "", text);
}

static void play(const char *steps)
{
    struct names all = names_split(scratch, steps, ';');
    ARRAY_EACH (step, &all)
        if (strcmp(*step, "done") == 0)
            done_mark(&world.session, key_of("kite#7"), true);
        else
            deliver(mail_for(span_of(*step)));
}

static const struct {
    const char *steps, *turn;
} histories[] = {
    {"01 ann opens; 02 bob 1", ""},
    {"01 ann opens @me", "mention ann"},
    {"01 ann opens; 02 bob 1 @ME; 03 cy 2 @me; 04 dee 3", "mention cy"},
    {"01 ann opens; 02 ci[bot] 1 @me; 03 me 2 @me", ""},
    {"01 me opens; 02 bob 1", "reply bob"},
    {"01 me opens; 02 ci[bot] 1", ""},
    {"01 me opens; 02 bob 1; 03 me 2", ""},
    {"01 me opens; 02 bob 1 @me; 03 cy 2", "mention bob"},
    {"01 ann opens; 02 ann 1", ""},
    {"01 ann opens; 02 me 1; 03 bob 2", ""},
    {"01 ann opens; 02 me 1; 03 ann 2", "answer ann"},
    {"01 ci[bot] opens; 02 me 1; 03 ci[bot] 2", "answer ci[bot]"},
    {"02 me 1; 03 bob 2; 04 ci[bot] 3", "answer bob"},
    /* Edits, whichever mail comes first. */
    {"01 me opens; 02 bob 1 a; 03 me 2; 04 bob 1 b", ""},
    {"01 me opens; 04 bob 1 b; 03 me 2; 02 bob 1 a", ""},
    {"01 me opens; 02 me 1 a; 03 bob 2; 04 me 1 b", "reply bob"},
    {"01 ann opens; 02 bob 1 a; 03 me 2; 04 bob 1 @me", "mention bob"},
    {"01 ann opens; 02 bob 1 @me a; 03 me 2; 04 bob 1 @me b", ""},
    /* Mail can overtake. */
    {"01 bob 1; 02 me opens", "reply bob"},
    {"02 ci[bot] opens; 01 me 1", ""},
    {"01 me opens; 02 bob 2; 02 me 1", "reply bob"},
    {"01 me opens; 02 me 2; 02 bob 1", ""},
    /* A reopening is nobody's post. */
    {"01 me opens; 02 bob 1 @me; 03 cy merges", ""},
    {"01 me opens; 02 bob 1; 03 cy closes; 04 me opens", "reply bob"},
    {"01 ann opens; 02 me 1; 03 cy closes; 04 ann opens", ""},
    {"02 me 1; 03 cy closes; 04 ann opens", ""},
    {"01 ann opens @me; 02 ci[bot] requests", "review ci[bot]"},
    {"01 me opens; 02 me requests", ""},
    {"01 ann requests; 02 me 1; 03 bob requests", "review bob"},
    {"01 ann opens; 02 bob follows-request", "review bob"},
    {"01 ann opens; 02 ci[bot] follows-request", ""},
    {"01 ann opens; 02 ann requests; 03 me 1; 04 bob follows-request", ""},
    {"01 me opens; 03 bob 1; done; 04 bob 1 edited", ""},
    {"01 me opens; 03 bob 1; done; 02 cy 2", "reply cy"},
    /* Thanks, credit and a cc wait for nobody. */
    {"01 ann opens; 02 bob 1 Thanks @me for the review!", ""},
    {"01 ann opens; 02 bob 1 cc @cy @me", ""},
    {"01 ann opens; 02 bob 1 As @me said, it leaks. Why does it?", ""},
    {"01 ann opens; 02 bob 1 Thanks @me. @cy could you look?", ""},
    {"01 ann opens; 02 bob 1 Thanks @me. Any thoughts", "mention bob"},
    {"01 ann opens; 02 ann 1 Thanks @me, I have fixed it.", "mention ann"},
    {"01 ann opens; 02 bob 1 cc @me, is this right?", "mention bob"},
    {"01 ann opens; 02 bob 1 @me why?; 03 bob 2 cc @me", "mention bob"},
    {"01 ann opens; 02 bob 1 FYI @me, we need your approval.", "mention bob"},
    {"01 ann opens; 02 bob 1 Thanks @me, but it still leaks.", "mention bob"},
    {"01 ann opens; 02 bob 1 @cy/@me can you look?", "mention bob"},
    {"01 ann opens; 02 bob 1 Is it https://blog.example/@me or not?", ""},
    {"01 me opens; 02 cy merges; 03 cy 1 @me we need a backport.", "mention cy"},
    {"01 me opens; 02 bob 1 Thanks, tests fail.", "reply bob"},
    {"01 me opens; 02 bob 1 Nice work, thanks!", ""},
    {"01 me opens; 02 bob 1 Thanks @me, @cy for the work.", ""},
    {"01 me opens; 02 bob 1 Thank you!", ""},
    {"01 me opens; 02 bob 1 Thank you, but it leaks.", "reply bob"},
    {"01 me opens; 02 bob 1 @me Thanks for this. One of the three loops never comes to an end.",
     "reply bob"},
    {"01 me opens; 02 bob 1 @cy it is like yours.", ""},
    /* A question counts in a finished thread too, if it came after the end. */
    {"01 me opens; 02 cy merges; 03 cy 1 Can you backport it", "reply cy"},
    {"01 me opens; 02 cy merges; 03 cy 1 It is in trunk.", ""},
    {"01 ann opens; 02 cy merges; 03 cy 1 @me is it needed in 2.1?", "mention cy"},
    {"01 ann opens; 02 cy 1 @me is it needed in 2.1?; 03 cy merges", ""},
    {"01 ann opens; 02 cy merges; 03 cy 1 @me why?; 04 me 2", ""},
    /* Whom the author answers. */
    {"01 ann opens; 02 me 1; 03 bob 2; 04 ann 3 Because of the cache.", ""},
    {"01 ann opens; 02 me 1; 03 ann 2 @bob it is like yours.", ""},
    {"01 ann opens; 02 me 1; 03 ann 2 Thanks!", ""},
    {"01 ann opens; 02 me 1; 03 ann 2; 04 bob 3; 05 ann 4", "answer ann"},
    {"01 ann opens; 02 me 1; 03 bob 2; 04 ann 3 Rebased.", "answer ann"},
    {"01 ann opens; 02 me 1 Why is the cache so very large; 03 bob 2;"
     "04 ann 3 > Why is the cache so very large\n\n   It has to be.",
     "answer ann"},
    /* A plain mention fades, and a question does not. */
    {"01 ann 1 @me odd; 02 bob 2; 03 cy 3; 04 bob 4; 05 cy 5; 06 bob 6", "mention ann"},
    {"01 ann 1 @me odd; 02 bob 2; 03 cy 3; 04 bob 4; 05 cy 5; 06 bob 6; 07 cy 7", ""},
    {"01 ann 1 @me odd?; 02 bob 2; 03 cy 3; 04 bob 4; 05 cy 5; 06 bob 6; 07 cy 7", "mention ann"},
    /* Checks. */
    {"01 me opens; 02 tez-yetus 1 -1 overall", "checks tez-yetus"},
    {"01 me opens; 02 tez-yetus 1 -1 overall; 03 tez-yetus 2 +1 overall", ""},
    {"01 me opens; 02 tez-yetus 1 -1 overall; 03 tez-yetus 1 +1 overall", ""},
    {"01 me opens; 02 tez-yetus 1 -1 overall; 03 me 2", ""},
    {"01 me opens; 02 bob 1; 03 tez-yetus 2 -1 overall", "reply bob"},
    {"01 ann opens; 02 me 1; 03 tez-yetus 2 -1 overall", ""},
};

/* The condition sees the last notice before the ledger has it, and must come to the same. */
static void the_turn_follows_from_the_timeline(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(histories); i++) {
        start_afresh();
        configure(ME "refile = true;" RULE("when = {turn = true;}; folder = \"Turn\";"));
        play(histories[i].steps);
        struct thread thread =
            ledger_thread(world.session.ledger, scratch, key_of("kite#7"), NEEDS_TIMELINE);
        struct turn turn = turn_of(scratch, world.session.config, &thread);
        const char *found =
            turn.act ? arena_printf(scratch, "%s %s", reason_names[turn.reason], turn.act->actor)
                     : "";
        if (strcmp(found, histories[i].turn) != 0)
            fail_msg("%s: \"%s\"", histories[i].steps, found);
        /* A stale copy changes no thread, and `done` leaves the refiling to its caller. */
        bool is_settled =
            !strstr(histories[i].steps, "done") && !strstr(histories[i].steps, "02 bob 1 a");
        if (is_settled && strstr(mailbox_text(), *found ? "GitBox/kite" : "Turn"))
            fail_msg("%s: %s", histories[i].steps, mailbox_text());
    }
}

static void done_covers_much_older_mail_that_comes_later(void **state)
{
    (void)state;
    configure(ME);
    play("01 me opens; 02 cy 2 @me why?");
    struct thread thread =
        ledger_thread(world.session.ledger, scratch, key_of("kite#7"), NEEDS_TIMELINE);
    thread.done_date = thread.last_date;
    assert_int_equal(turn_of(scratch, world.session.config, &thread).reason, REASON_MENTION);
    thread.done_date++;
    thread.done_next = 3;
    assert_int_equal(turn_of(scratch, world.session.config, &thread).reason, REASON_NONE);
    /* It has come since that mail was put in the folder, so it may only have been held up. */
    thread.done_next = 2;
    assert_int_equal(turn_of(scratch, world.session.config, &thread).reason, REASON_MENTION);
    thread.done_date += DONE_LATE_SECONDS;
    assert_int_equal(turn_of(scratch, world.session.config, &thread).reason, REASON_NONE);
}

static void a_removal_can_be_learned(void **state)
{
    (void)state;
    configure(ME);
    const char *const mails[] = {COMMENT("   @me why?"),
                                 GITBOX("ann removed a comment on PR #7:", "#issuecomment-1", "")};
    for (size_t i = 0; i < COUNT_OF(mails); i++) {
        session_lock(&world.session);
        ledger_learn(world.session.ledger, notice_from(mails[i]));
        assert_true(session_unlock(&world.session));
        struct thread thread =
            ledger_thread(world.session.ledger, scratch, key_of("kite#7"), NEEDS_TIMELINE);
        assert_int_equal(turn_of(scratch, world.session.config, &thread).reason,
                         i ? REASON_NONE : REASON_MENTION);
    }
}

static void addressed_and_reopening_are_about_one_mail(void **state)
{
    (void)state;
    configure(ME "rules = ({when = {addressed = true;}; folder = \"Me\";},"
                 "{when = {reopening = true;}; folder = \"Again\";}); folder = \"Rest\";");
    play("01 ann opens; 02 bob 1 @me; 03 me 2; 04 bob 3; 05 ann 4; 06 ann opens; 07 cy merges;"
         "08 bob 5 @me");
    assert_mailbox("01: Rest, 02: Me, 03: Rest, 04: Rest, 05: Me, 06: Again, 07: Rest, 08: Me");
}

static void a_robot_that_is_the_author_may_be_answering_until_the_end(void **state)
{
    (void)state;
    configure(ME RULE("when = {addressed = true;}; folder = \"Me\";") "folder = \"Rest\";");
    play("01 ci[bot] opens; 02 ci[bot] 1; 03 lint[bot] 2; 04 cy merges; 05 ci[bot] 3");
    assert_mailbox("01: Rest, 02: Me, 03: Rest, 04: Rest, 05: Rest");
}

static void a_long_thread_is_remembered_between_its_mails(void **state)
{
    (void)state;
    configure(ME RULE("when = {turn = true;}; flag = true;"));
    for (int i = 0; i < 70; i++)
        play(arena_printf(scratch, "01 user%d %d", i, i + 1));
    play("02 bob 80 @me; 03 bob 81; 04 me 82");
    assert_contains(mailbox_text(), "01: GitBox/kite, 02: GitBox/kite \\Flagged, "
                                    "03: GitBox/kite \\Flagged, 04: GitBox/kite");
    assert_false(message_called("04")->labels.flags);
}

static void the_mute_folder_mutes_while_a_mail_is_in_it(void **state)
{
    (void)state;
    configure(ME "mute_folder = \"Mute\";");
    play("01 ann opens");
    move("01", "Mute");
    play("02 bob 1; 03 bob requests");
    label("01", "\\Deleted");
    play("04 bob 2");
    assert_mailbox("01: Mute \\Deleted, 02: Folded \\Seen, 03: GitBox/kite, 04: GitBox/kite");
}

static struct transcript transcript(void)
{
    struct copies copies = ledger_copies(world.session.ledger, scratch, key_of("kite#7"));
    ledger_read_texts(world.session.ledger, scratch, &copies);
    struct transcript all = transcript_of(scratch, &copies);
    transcript_drop_earlier_reports(scratch, &all, world.session.config);
    return all;
}

static void a_transcript_has_each_post_once(void **state)
{
    (void)state;
    configure(ME);
    play("01 ann opens o; 05 bob 1 new; 02 bob 1 old; 06 bob 1 new; 03 ci[bot] 2 red;"
         "04 ci[bot] 3 green; 07 ci[bot] 2 redder; 08 cy closes; 09 ann opens o");
    deliver(POST("echo", "old", 2, .actor = "bob", .from_github = true));
    struct transcript all = transcript();
    struct names lines = {0};
    ARRAY_EACH (passage, &all)
        names_add(scratch, &lines,
                  arena_printf(scratch, "%s%s%s%.*s %s", passage->first->actor,
                               passage->is_edited ? "*" : "", passage->is_reopening ? "^" : "",
                               passage->earlier_reports, "+++",
                               passage_gist(scratch, passage, "")));
    assert_string_equal(names_join(scratch, &lines, "|"),
                        "ann o|bob* new|ci[bot]*+ redder|cy |ann^ ");
}

static void a_review_keeps_the_file_of_each_comment(void **state)
{
    (void)state;
    configure(ME);
    deliver(REVIEW(BLOCK("a.c", "> Quote\n   <!-- a\n   hint -->\n   First.") BLOCK("b.c", "Same")
                       BLOCK("c.c", "Same")));
    deliver(REVIEW(BLOCK("a.c", "First.") BLOCK("b.c", "Same") BLOCK("d.c", "Hi\n   So  @Me?")));
    const struct passage *passage = transcript().items;
    struct names paths = {0};
    ARRAY_EACH (remark, &passage->remarks)
        names_add(scratch, &paths, arena_string(scratch, remark->path));
    assert_string_equal(names_join(scratch, &paths, " "), "a.c b.c c.c d.c");
    assert_string_equal(passage_gist(scratch, passage, ""), "First. Same Same Hi So @Me?");
    assert_string_equal(passage_gist(scratch, passage, "me"), "So @Me?");
}

int turn_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_turn_follows_from_the_timeline),
        WORLD_TEST(done_covers_much_older_mail_that_comes_later),
        WORLD_TEST(a_removal_can_be_learned),
        WORLD_TEST(addressed_and_reopening_are_about_one_mail),
        WORLD_TEST(a_robot_that_is_the_author_may_be_answering_until_the_end),
        WORLD_TEST(a_long_thread_is_remembered_between_its_mails),
        WORLD_TEST(the_mute_folder_mutes_while_a_mail_is_in_it),
        WORLD_TEST(a_transcript_has_each_post_once),
        WORLD_TEST(a_review_keeps_the_file_of_each_comment),
    };
    return cmocka_run_group_tests_name("turn", tests, NULL, NULL);
}
