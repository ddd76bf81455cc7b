#include "world.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "filter/ledger/sql.h"
#include "gitbox/base/file.h"
#include "mails.h"

struct world world;

int world_begin(void **state)
{
    (void)state;
    static int count;
    const char *path = temporary_file(arena_printf(scratch, "world%d.db", ++count), NULL);
    world.memory = memory_open(scratch);
    world.session = (struct session){scratch, .ledger_path = path, .store = &world.memory->store};
    configure("");
    lose_ledger();
    return 0;
}

int world_end(void **state)
{
    (void)state;
    session_close(&world.session);
    return 0;
}

void configure(const char *text)
{
    const char *folded = strstr(text, "folded =") ? "" : "folded = \"Folded\";";
    world.session.config = config_from(arena_printf(scratch, "%s %s", folded, text));
    /* A command would open the ledger anew, but this one has no file. */
    if (world.session.ledger) {
        world.session.ledger->config = world.session.config;
        world.session.ledger->memo.is_stale = true;
    }
}

void mute_thread(bool muted)
{
    world.session.file_marks = (struct marks){0};
    marks_add(scratch, &world.session.file_marks, key_of("kite#7"))->mark =
        muted ? MARK_MUTE : MARK_NONE;
}

void lose_ledger(void)
{
    assert_true(session_open_ledger(&world.session, LEDGER_BLANK));
}

const char *mail_of(struct post post)
{
    const char *actor = post.actor ? post.actor : "ann";
    const char *date = arena_printf(scratch, "Date: 1 Jan 2020 10:%02d:00 +0000\n", post.minute);
    const char *link =
        arena_printf(scratch, "https://github.com/apache/%s/pull/7#issuecomment-%d",
                     post.repo ? post.repo : "kite", post.comment ? post.comment : 1);
    if (post.from_github)
        return arena_printf(
            scratch,
            "%sX-Name: %s\n" FROM_GITHUB("pull/7/c1") "X-GitHub-Sender: %s\n\n"
                                                      "%s\n\n-- \nView it on GitHub:\n%s\n",
            date, post.name, actor, post.text, link);
    return arena_printf(scratch,
                        "%sMessage-ID: <%s@example.org>\n" FROM_GITBOX "\n"
                        "%s commented on PR #7:\nURL: %s\n\n   %s\n" GITBOX_FOOTER,
                        date, post.name, actor, link, post.text);
}

struct spool *spool_of(const char *mail)
{
    struct spool *spool = arena_alloc(scratch, sizeof *spool);
    *spool = spool_new(scratch);
    assert_true(spool_append(spool, span_of(mail)));
    return spool;
}

bool try_to_deliver(const char *mail)
{
    bool ok = receive_for_store(&world.session, spool_of(mail), false);
    world.session.host_waits = false;
    return ok;
}

/* From here on the ledger is a file, so a test must not have used the private one. */
const char *filter(const char *mail)
{
    struct session *session = &world.session;
    struct spool *message = spool_of(mail);
    struct span output = span_of("");
    const char *path = temporary_file("filtered", "");
    int fd = open(path, O_WRONLY);
    session->store = NULL;
    assert_true(file_close(fd, receive_for_host(session, message, fd)));
    session->host_waits = false;
    session->store = &world.memory->store;
    assert_true(file_read_text(scratch, path, &output));
    return output.data;
}

const char *summary_text(const struct summary *summary)
{
    const struct {
        size_t count;
        const char *what;
    } counts[] = {
        {summary->read, "read"},         {summary->changes, "changed"},
        {summary->folded, "folded"},     {summary->unfolded, "unfolded"},
        {summary->labelled, "labelled"}, {summary->skipped, "skipped"},
        {summary->failed, "failed"},
    };
    struct names parts = {0}, folders = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i].count)
            names_add(scratch, &parts,
                      arena_printf(scratch, "%zu %s", counts[i].count, counts[i].what));
    ARRAY_EACH (folder, &summary->filed)
        if ((*folder)->mails)
            names_add(
                scratch, &folders,
                arena_printf(scratch, "%" PRId64 " into %s", (*folder)->mails, (*folder)->name));
    names_sort(&folders);
    names_add_all(scratch, &parts, &folders);
    return names_join(scratch, &parts, ", ");
}

const char *sweep_with(struct sweep_options options)
{
    struct summary summary = {scratch};
    assert_true(sweep_run(&world.session, &options, &summary));
    return summary_text(&summary);
}

static const char *name_of(const struct memory_message *message)
{
    struct mail mail = mail_split(message->bytes);
    struct span id = span_of(mail_message_id(scratch, &mail)), name = mail_field(&mail, "X-Name");
    return arena_string(scratch, name.len ? name : span_take_until(&id, '@'));
}

struct memory_message *message_called(const char *name)
{
    ARRAY_EACH (message, &world.memory->messages)
        if (*(*message)->place.folder && strcmp(name_of(*message), name) == 0)
            return *message;
    fail_msg("no message is called %s", name);
    abort();
}

void lay(const char *folder, const char *mail)
{
    memory_add(world.memory, folder, span_of(mail));
}

void move(const char *name, const char *folder)
{
    memory_move(world.memory, message_called(name), folder);
}

void label(const char *name, const char *labels)
{
    message_called(name)->labels = labels_from_text(scratch, labels);
}

const char *mailbox_text(void)
{
    struct names entries = {0};
    ARRAY_EACH (each, &world.memory->messages) {
        const struct memory_message *message = *each;
        const char *labels = labels_text(scratch, &message->labels);
        if (*message->place.folder)
            names_add(scratch, &entries,
                      arena_printf(scratch, "%s: %s%s%s", name_of(message), message->place.folder,
                                   *labels ? " " : "", labels));
    }
    return names_join(scratch, &entries, ", ");
}

void start_afresh(void)
{
    world_end(NULL);
    world_begin(NULL);
}
