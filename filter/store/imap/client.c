/* Commands and their replies, and what a server may say in reply to any of them. */
#include "client.h"

#include <stdio.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/timeout.h"

enum { USUAL_BACKOFF_SECONDS = 300, MAX_BACKOFF_SECONDS = 24 * 60 * 60 };

static void note_capabilities(struct client *client, struct span words)
{
    static const struct {
        const char *name;
        enum capability capability;
    } known[] = {
        {"AUTH=PLAIN", CAN_PLAIN},
        {"AUTH=XOAUTH2", CAN_XOAUTH2},
        {"SASL-IR", CAN_SASL_IR},
        {"LOGINDISABLED", CANNOT_LOGIN},
        {"NAMESPACE", CAN_NAMESPACE},
        {"SPECIAL-USE", CAN_SPECIAL_USE},
        {"LIST-EXTENDED", CAN_LIST_EXTENDED},
        {"MOVE", CAN_MOVE},
        {"UIDPLUS", CAN_UIDPLUS},
        {"IDLE", CAN_IDLE},
        {"X-GM-EXT-1", CAN_GMAIL},
    };
    client->capabilities = CAPABILITIES_KNOWN;
    client->message_limit = 0;
    while (words.len) {
        struct span word = span_take_until(&words, ' ');
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (span_is_nocase(word, known[i].name))
                client->capabilities |= known[i].capability;
        if (span_is_nocase(span_take_until(&word, '='), "MESSAGELIMIT"))
            response_take_number(&word, &client->message_limit);
    }
}

static void note_code(struct client *client, struct span text)
{
    struct view *view = &client->view;
    struct span value;
    uint32_t validity;
    if (response_code(text, "CAPABILITY", &value))
        note_capabilities(client, value);
    if (response_code(text, "UIDNEXT", &value))
        response_take_number(&value, &view->next);
    if (response_code(text, "UIDVALIDITY", &value) && response_take_number(&value, &validity)) {
        if (view->validity && view->validity != validity)
            health_lose(&client->health, TROUBLE_UNREACHABLE,
                        "the server renumbered a folder that was in use; try again");
        view->validity = validity;
    }
}

static void keep_reply(struct client *client, struct span text)
{
    ARRAY_EACH (secret, &client->secrets)
        if (span_find(text, *secret)) {
            /* The code still tells a wrong password from a busy server. */
            const char *end = span_starts(text, "[") ? span_find(text, "]") : NULL;
            text = end ? span_between(text.data, end + 1) : span_of("");
            if (!text.len || span_find(text, *secret))
                text = span_of("no reason that can be shown");
        }
    text = span_head(text, sizeof client->reply - 1);
    (void)snprintf(client->reply, sizeof client->reply, "%.*s", (int)text.len, text.data);
}

static bool mentions(const struct client *client, const char *phrase)
{
    return strcasestr(client->reply, phrase) != NULL;
}

bool client_is_over_quota(const struct client *client)
{
    return client_replied(client, "OVERQUOTA") || mentions(client, "over quota") ||
           mentions(client, "quota exceeded");
}

/* How long the last reply asks us to stay away, or 0. The phrases are Microsoft's and Gmail's. */
static int backoff_seconds(const struct client *client)
{
    static const char label[] = "Backoff Time: ";
    const char *suggestion = strstr(client->reply, label);
    struct span figure = span_of(suggestion ? suggestion + strlen(label) : "");
    int64_t milliseconds;
    if (span_take_number(&figure, &milliseconds) && milliseconds > 0)
        return milliseconds / 1000 < MAX_BACKOFF_SECONDS ? (int)((milliseconds + 999) / 1000)
                                                         : MAX_BACKOFF_SECONDS;
    bool throttled = mentions(client, "[THROTTLED]") || mentions(client, "is throttled") ||
                     mentions(client, "bandwidth limits") ||
                     mentions(client, "too many simultaneous connections");
    return throttled ? USUAL_BACKOFF_SECONDS : 0;
}

static void heed_throttling(struct client *client)
{
    int seconds = backoff_seconds(client);
    if (!seconds || !health_ok(&client->health))
        return;
    health_lose(&client->health, TROUBLE_THROTTLED,
                "the server is throttling this account (%s); wait %d seconds", client->reply,
                seconds);
    client->health.trouble.seconds = seconds;
}

static void note_untagged(struct client *client, const struct response *response)
{
    struct view *view = &client->view;
    if (response_is(response, "CAPABILITY")) {
        note_capabilities(client, response->rest);
    } else if (response_is(response, "OK") || response_is(response, "PREAUTH")) {
        note_code(client, response->rest);
    } else if (response_is(response, "EXISTS")) {
        if (response->number != view->exists)
            view->has_grown = view->is_stirred = true;
        view->exists = response->number;
    } else if (response_is(response, "EXPUNGE")) {
        view->is_stirred = true;
        view->exists -= view->exists > 0;
    } else if (response_is(response, "BYE")) {
        keep_reply(client, response->rest);
        heed_throttling(client);
        health_lose(&client->health, TROUBLE_UNREACHABLE,
                    "the server closed the connection (%s); try again later", client->reply);
    }
}

static enum answer conclude(struct client *client, const struct response *response)
{
    keep_reply(client, response->rest);
    if (span_is_nocase(response->name, "OK")) {
        note_code(client, response->rest);
        return ANSWER_OK;
    }
    heed_throttling(client);
    return ANSWER_REFUSED;
}

bool client_can(const struct client *client, enum capability capability)
{
    return (client->capabilities & capability) != 0;
}

bool client_replied(const struct client *client, const char *code)
{
    return response_code(span_of(client->reply), code, NULL);
}

static enum answer nonsense(struct client *client, const char *what)
{
    health_lose(&client->health, TROUBLE_PROTOCOL,
                "the server sent %s; check that imap.port is for IMAP, or tell its administrator",
                what);
    return ANSWER_LOST;
}

static enum answer handle(struct client *client, const struct reader *reader,
                          struct response *response)
{
    if (span_starts(response->tag, "+"))
        return ANSWER_CONTINUE;
    if (span_is(response->tag, "*")) {
        note_untagged(client, response);
        if (reader && (!reader->name || response_is(response, reader->name)))
            reader->take(reader->context, response);
        return ANSWER_DATA;
    }
    if (!response->line.len)
        return ANSWER_DATA;
    if (!client->commands || !span_is(response->tag, client->tag))
        return nonsense(client, "a line that answers no command");
    client->last_answer = monotonic_milliseconds();
    return conclude(client, response);
}

enum answer client_step(struct client *client, const struct reader *reader)
{
    struct arena arena = {0};
    struct response response;
    enum answer answer = ANSWER_LOST;
    if (response_read(&client->channel, &arena, &response))
        answer = handle(client, reader, &response);
    if (!response.was_asked_for)
        client->received += response.size;
    spool_close(&response.mail);
    arena_free(&arena);
    if (client->received > IMAP_MAX_REPLY)
        return nonsense(client, "a reply without end");
    return client->health.trouble.lost ? ANSWER_LOST : answer;
}

/* The line may hold a secret, so it is built in one piece of memory, which is wiped. */
static enum answer exchange(struct client *client, const struct reader *reader, const char *tag,
                            const char *text)
{
    INSIST(!strpbrk(text, "\r\n"));
    struct arena arena = {0};
    char *line = arena_printf(&arena, "%s%s%s\r\n", tag, *tag ? " " : "", text);
    enum answer answer = channel_write(&client->channel, span_of(line)) ? ANSWER_DATA : ANSWER_LOST;
    secret_wipe(line, strlen(line));
    arena_free(&arena);
    while (answer == ANSWER_DATA)
        answer = client_step(client, reader);
    return answer;
}

static const char *start_command(struct client *client)
{
    client->received = 0;
    (void)snprintf(client->tag, sizeof client->tag, "g%u", ++client->commands);
    return client->tag;
}

enum answer client_begin(struct client *client, const char *line)
{
    return exchange(client, NULL, start_command(client), line);
}

enum answer client_continue(struct client *client, const char *line)
{
    return exchange(client, NULL, "", line);
}

enum answer client_finish(struct client *client, enum answer answer)
{
    return answer == ANSWER_CONTINUE ? nonsense(client, "a request for more of a complete command")
                                     : answer;
}

enum answer client_ask(struct client *client, const struct reader *reader, const char *format, ...)
{
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    const char *line = arena_vprintf(&arena, format, args);
    va_end(args);
    enum answer answer = exchange(client, reader, start_command(client), line);
    arena_free(&arena);
    return client_finish(client, answer);
}

bool client_fail(struct client *client, enum trouble_kind kind, const char *subject,
                 const char *format, ...)
{
    if (!health_ok(&client->health))
        return false;
    client->health.trouble.kind = kind;
    uint64_t key = digest_add(kind, span_of(subject));
    if (table_get(&client->refusals, key))
        return false;
    table_set(&client->refusals, key, client);
    va_list args;
    va_start(args, format);
    complain("%s: %s", client->health.host, arena_vprintf(&client->round, format, args));
    va_end(args);
    return false;
}

bool client_refused(struct client *client, const char *verb, const char *folder)
{
    if (client_is_over_quota(client))
        return client_fail(client, TROUBLE_QUOTA, "",
                           "the mailbox is full (%s); free some space and try again",
                           client->reply);
    return client_fail(client, TROUBLE_PROTOCOL, folder,
                       "the server would not %s %s (%s); check your rights there, or try again "
                       "later",
                       verb, folder, client->reply);
}

void client_forget(struct client *client)
{
    arena_free(&client->round);
    client->refusals = (struct table){&client->round};
    if (!client->health.trouble.lost)
        client->health.trouble.kind = TROUBLE_NONE;
}
