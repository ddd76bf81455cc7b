/* What the ledger gives back. */
#include "world.h"

#include "filter/ledger/sql.h"

static void a_filing_comes_back_as_it_was_written(void **state)
{
    (void)state;
    const struct filing filing = {PLACED_BY_READER,
                                  {"Lists/Café", "17"},
                                  "INBOX",
                                  CAUSE_MUTED,
                                  true,
                                  labels_from_text(scratch, "\\Seen \\Flagged mine")};
    uint64_t id = notice_from(FIRST)->id;
    deliver(FIRST);
    ledger_file(world.session.ledger, id, &filing);
    assert_true(filing_equal(&ledger_copy(world.session.ledger, scratch, id)->filing, &filing));
}

static void an_unknown_value_in_a_column_is_an_error(void **state)
{
    (void)state;
    static const char *const columns[] = {"source",   "verdict",   "ground",
                                          "standing", "placed_by", "folded"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        start_afresh();
        deliver(FIRST);
        struct ledger *ledger = world.session.ledger;
        sql_script(ledger, arena_printf(scratch, "UPDATE copies SET %s = 'pigeon'", columns[i]));
        catch_complaints();
        const struct copy *copy = ledger_copy(ledger, scratch, notice_from(FIRST)->id);
        assert_contains(
            complaints(),
            arena_printf(scratch, "`%s` holds the unknown value \"pigeon\"", columns[i]));
        assert_null(copy);
        assert_false(ledger_commit(ledger));
    }
}

static void a_scratch_copy_leaves_the_file_alone(void **state)
{
    (void)state;
    assert_true(session_open_ledger(&world.session, LEDGER_WRITE));
    deliver(FIRST);
    assert_true(session_open_ledger(&world.session, LEDGER_SCRATCH));
    deliver(REPEAT);
    assert_mailbox("first: GitBox/kite, repeat: Folded \\Seen");
    assert_true(session_open_ledger(&world.session, LEDGER_READ));
    assert_non_null(ledger_copy(world.session.ledger, scratch, notice_from(FIRST)->id));
    assert_null(ledger_copy(world.session.ledger, scratch, notice_from(REPEAT)->id));
}

static size_t facts_in(struct ledger *ledger, const struct notice *notice)
{
    assert_true(ledger_begin(ledger));
    size_t count = ledger_thread(ledger, scratch, &notice->key, NEEDS_FACTS).known->facts.count;
    assert_true(ledger_commit(ledger));
    return count;
}

static void what_is_kept_in_memory_follows_every_write(void **state)
{
    (void)state;
    const struct notice *ann = notice_from(FIRST);
    const struct notice *bob = notice_from(POST("bob", "two", 9, .actor = "bob", .comment = 2));
    struct ledger *own = ledger_open(world.session.ledger_path, LEDGER_WRITE, world.session.config);
    struct ledger *other =
        ledger_open(world.session.ledger_path, LEDGER_WRITE, world.session.config);
    for (int round = 0; round < 3; round++)
        assert_int_equal(facts_in(own, ann), 0);

    ledger_begin(own);
    ledger_learn(own, ann);
    assert_int_equal(ledger_thread(own, scratch, &ann->key, NEEDS_FACTS).known->facts.count, 1);
    ledger_roll_back(own);
    assert_int_equal(facts_in(own, ann), 0);

    ledger_begin(other);
    ledger_learn(other, bob);
    assert_true(ledger_commit(other));
    assert_int_equal(facts_in(own, ann), 1);

    ledger_begin(own);
    ledger_set_done(own, &ann->key, 5, 0);
    struct thread thread = ledger_thread(own, scratch, &ann->key, 0);
    assert_string_equal(thread.last_actor, "bob");
    assert_int_equal(thread.done, 5);
    ledger_close(other);
    ledger_close(own);
}

int ledger_tests(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_filing_comes_back_as_it_was_written),
        WORLD_TEST(an_unknown_value_in_a_column_is_an_error),
        WORLD_TEST(a_scratch_copy_leaves_the_file_alone),
        WORLD_TEST(what_is_kept_in_memory_follows_every_write),
    };
    return cmocka_run_group_tests_name("ledger", tests, NULL, NULL);
}
