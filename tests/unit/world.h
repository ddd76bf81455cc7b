/* A mailbox in memory, its ledger and its reader, for the tests of work/. A message is called by
 * the `name` that it was made with. The folded folder is "Folded". */
#ifndef GITBOX_UNITS_WORLD_H
#define GITBOX_UNITS_WORLD_H

#include "units.h"

#include "gitbox/work/session.h"
#include "memory.h"

extern struct world {
    struct session session;
    struct memory *memory;
} world;

/* Each test starts with an empty mailbox and ledger, and no rules. */
#define WORLD_TEST(test) cmocka_unit_test_setup_teardown(test, world_begin, world_end)
int world_begin(void **state);
int world_end(void **state);
void start_afresh(void);

void configure(const char *text);
void mute_thread(bool muted);
void lose_ledger(void);

/* A notice about apache/kite#7. Those without a `comment` are all of one comment. */
struct post {
    const char *name, *text;
    int minute, comment;
    const char *actor, *repo;
    bool from_github;
};
#define POST(...) mail_of((struct post){__VA_ARGS__})
const char *mail_of(struct post post);

/* A comment, its repeat and its edit; and a person's mail. */
#define FIRST POST("first", "one", 1)
#define REPEAT POST("repeat", "one", 2)
#define EDIT POST("edit", "two", 3)
#define LETTER_FROM_A_FRIEND "From: bob@example.org\nMessage-ID: <letter@example.org>\n\nHello\n"

#define RULE(body) "rules = ({" body "});"

/* The commands. Those that return a summary fail the test if they give up. */
bool try_to_deliver(const char *mail);
#define deliver(mail) assert_true(try_to_deliver(mail))
const char *filter(const char *mail);
const char *sweep_with(struct sweep_options options);
#define sweep(...) sweep_with((struct sweep_options){__VA_ARGS__})
#define sweep_all() sweep(.only_new = false)

/* The counts that are not 0, as in "2 read, 1 changed, 1 folded, 1 into Folded". */
const char *summary_text(const struct summary *summary);

/* What others do to the mailbox. A folder of "" deletes. */
void lay(const char *folder, const char *mail);
void move(const char *name, const char *folder);
void label(const char *name, const char *labels);

struct spool *spool_of(const char *mail);
struct memory_message *message_called(const char *name);

/* Each message in the order of arrival, as in "first: Folded \\Seen, edit: INBOX". */
const char *mailbox_text(void);
#define assert_mailbox(expected) assert_string_equal(mailbox_text(), expected)

#endif
