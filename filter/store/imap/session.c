#include "store/imap/session.h"

#include <stdio.h>

#include "base/complain.h"
#include "base/digest.h"
#include "base/patience.h"
#include "store/imap/remarks.h"
#include "store/imap/secret.h"

enum { TAG_SIZE = 16 };

bool session_can(const struct session *session, enum capability capability)
{
    return (session->capabilities & capability) != 0;
}

bool session_replied(const struct session *session, const char *code)
{
    return response_code(span_of(session->reply), code, NULL);
}

/* The line may hold a secret, so it is built in one piece of memory, which is wiped. */
static bool send_line(struct session *session, const char *tag, const char *text)
{
    INSIST(!strpbrk(text, "\r\n"));
    struct arena arena = {0};
    char *line = arena_printf(&arena, "%s%s%s\r\n", tag, *tag ? " " : "", text);
    bool sent = channel_write(&session->channel, span_of(line));
    secret_wipe(line, strlen(line));
    arena_free(&arena);
    return sent;
}

static const char *current_tag(const struct session *session, char tag[static TAG_SIZE])
{
    (void)snprintf(tag, TAG_SIZE, "g%u", session->tag);
    return tag;
}

bool session_begin(struct session *session, const char *text)
{
    char tag[TAG_SIZE];
    session->tag++;
    session->received = 0;
    return send_line(session, current_tag(session, tag), text);
}

bool session_continue(struct session *session, const char *text)
{
    return send_line(session, "", text);
}

static enum answer nonsense(struct session *session, const char *what)
{
    health_lose(&session->health, TROUBLE_PROTOCOL,
                "the server sent %s; check that imap.port is for IMAP, or tell its administrator",
                what);
    return ANSWER_LOST;
}

static enum answer handle(struct session *session, const struct command *command,
                          struct response *response)
{
    char tag[TAG_SIZE];
    if (span_starts(response->tag, "+"))
        return ANSWER_CONTINUE;
    if (span_is(response->tag, "*")) {
        remarks_note(session, response);
        if (command->take && command->take(command->context, response))
            response->size = 0;
        return ANSWER_DATA;
    }
    if (!response->line.len)
        return ANSWER_DATA;
    if (!span_is(response->tag, current_tag(session, tag)))
        return nonsense(session, "a line that answers no command");
    session->last_answer = monotonic_milliseconds();
    return remarks_conclude(session, response);
}

enum answer session_step(struct session *session, const struct command *command)
{
    struct arena arena = {0};
    struct response response;
    enum answer answer = ANSWER_LOST;
    if (response_read(&session->channel, &arena, &response))
        answer = handle(session, command, &response);
    session->received += response.size;
    spool_close(&response.mail);
    arena_free(&arena);
    if (session->received > IMAP_MAX_REPLY)
        return nonsense(session, "a reply without end");
    return session->health.trouble.lost ? ANSWER_LOST : answer;
}

enum answer session_run(struct session *session, const struct command *command)
{
    if (!session_begin(session, command->text))
        return ANSWER_LOST;
    for (size_t continued = 0;;) {
        enum answer answer = session_step(session, command);
        if (answer == ANSWER_DATA)
            continue;
        if (answer != ANSWER_CONTINUE)
            return answer;
        if (continued == command->more.count)
            return nonsense(session, "a request for more of a complete command");
        if (!session_continue(session, command->more.items[continued++]))
            return ANSWER_LOST;
    }
}

enum answer session_say(struct session *session, const char *text)
{
    return session_run(session, &(struct command){text});
}

bool session_fail(struct session *session, enum trouble_kind kind, const char *subject,
                  const char *format, ...)
{
    if (!health_ok(&session->health))
        return false;
    session->health.trouble.kind = kind;
    uint64_t key = digest_add(kind, span_of(subject));
    if (table_get(&session->refusals, key))
        return false;
    table_set(&session->refusals, key, session);
    va_list args;
    va_start(args, format);
    complain("%s: %s", session->health.host, arena_vprintf(&session->round, format, args));
    va_end(args);
    return false;
}

bool session_refused(struct session *session, const char *verb, const char *folder)
{
    if (remarks_blame_quota(session))
        return session_fail(session, TROUBLE_QUOTA, "",
                            "the mailbox is full (%s); free some space and try again",
                            session->reply);
    return session_fail(session, TROUBLE_PROTOCOL, folder,
                        "the server would not %s %s (%s); check your rights there, or try again "
                        "later",
                        verb, folder, session->reply);
}

void session_forget(struct session *session)
{
    arena_free(&session->round);
    session->refusals = (struct table){&session->round};
    if (!session->health.trouble.lost)
        session->health.trouble.kind = TROUBLE_NONE;
}
