/* Commands and their replies, and what a server may say in reply to any of them. */
#include "client.h"

#include <inttypes.h>
#include <stdio.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"

enum { USUAL_BACKOFF_SECONDS = 300, MAX_BACKOFF_SECONDS = 24 * 60 * 60 };

static void note_capabilities(struct client *client, struct span words)
{
    static const struct {
        const char *name;
        unsigned capabilities;
    } known[] = {
        {.name = "AUTH=PLAIN", .capabilities = CAN_PLAIN},
        {.name = "AUTH=XOAUTH2", .capabilities = CAN_XOAUTH2},
        {.name = "SASL-IR", .capabilities = CAN_SASL_IR},
        {.name = "LOGINDISABLED", .capabilities = CANNOT_LOGIN},
        {.name = "NAMESPACE", .capabilities = CAN_NAMESPACE},
        {.name = "SPECIAL-USE", .capabilities = CAN_SPECIAL_USE},
        {.name = "LIST-EXTENDED", .capabilities = CAN_LIST_EXTENDED},
        {.name = "MOVE", .capabilities = CAN_MOVE},
        {.name = "UIDPLUS", .capabilities = CAN_UIDPLUS},
        {.name = "IDLE", .capabilities = CAN_IDLE},
        {.name = "X-GM-EXT-1", .capabilities = CAN_GMAIL},
        {.name = "LIST-STATUS", .capabilities = CAN_LIST_STATUS},
        {.name = "ID", .capabilities = CAN_ID},
        {.name = "IMAP4rev2", .capabilities = CAN_NAMESPACE | CAN_MOVE | CAN_UIDPLUS | CAN_IDLE},
    };
    client->capabilities = CAPABILITIES_KNOWN;
    client->message_limit = 0;
    while (words.len) {
        struct span word = span_take_until(&words, ' ');
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (span_is_nocase(word, known[i].name))
                client->capabilities |= known[i].capabilities;
        if (span_is_nocase(span_take_until(&word, '='), "MESSAGELIMIT"))
            response_take_number(&word, &client->message_limit);
    }
}

static void note_code(struct client *client, struct span text)
{
    struct view *view = &client->view;
    struct span value;
    if (response_code(text, "CAPABILITY", &value))
        note_capabilities(client, value);
    if (response_code(text, "UIDNEXT", &value))
        response_take_number(&value, &view->next);
    if (!response_code(text, "UIDVALIDITY", &value))
        return;
    bool differs = view->validity && view->validity != grammar_validity(value);
    if (differs && client->sent - client->answered > 1)
        client->is_out_of_order = true; /* it is opening the next folder already */
    else if (differs && !client->is_out_of_order)
        health_lose(&client->health, TROUBLE_UNREACHABLE,
                    "the server renumbered a folder that was in use; try again");
    view->validity = grammar_validity(value);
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

bool client_mentions(const struct client *client, const char *phrase)
{
    return strcasestr(client->reply, phrase) != NULL;
}

bool client_is_over_quota(const struct client *client)
{
    return client_replied(client, "OVERQUOTA") || client_mentions(client, "over quota") ||
           client_mentions(client, "quota exceeded");
}

bool client_says_no_folder(const struct client *client)
{
    return client_replied(client, "NONEXISTENT") || client_mentions(client, "doesn't exist") ||
           client_mentions(client, "does not exist") || client_mentions(client, "mailbox name");
}

bool client_may_retry(const struct client *client)
{
    return client_replied(client, "UNAVAILABLE") || client_replied(client, "INUSE") ||
           client_replied(client, "LIMIT") || client_replied(client, "SERVERBUG") ||
           client_mentions(client, "try again") || client_mentions(client, "temporar");
}

/* How long the last reply asks us to stay away, or 0. The phrases are Microsoft's, Gmail's and
 * Stalwart's. */
static int backoff_seconds(const struct client *client)
{
    static const char label[] = "Backoff Time: ";
    const char *suggestion = strstr(client->reply, label);
    struct span figure = span_of(suggestion ? suggestion + strlen(label) : "");
    int64_t milliseconds;
    if (span_take_number(&figure, &milliseconds) && milliseconds > 0)
        return milliseconds / 1000 < MAX_BACKOFF_SECONDS ? (int)((milliseconds + 999) / 1000)
                                                         : MAX_BACKOFF_SECONDS;
    bool throttled = client_mentions(client, "[THROTTLED]") ||
                     client_mentions(client, "is throttled") ||
                     client_mentions(client, "bandwidth limits") ||
                     client_mentions(client, "too many requests") ||
                     client_mentions(client, "too many simultaneous connections");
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

static void note_complaint(struct client *client, struct span text)
{
    keep_reply(client, text);
    (void)snprintf(client->health.complaint, sizeof client->health.complaint, "%s", client->reply);
    heed_throttling(client);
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
            view->has_grown = view->has_changed = true;
        view->exists = response->number;
    } else if (response_is(response, "EXPUNGE")) {
        view->has_changed = true;
        view->exists -= view->exists > 0;
    } else if (response_is(response, "NO") || response_is(response, "BAD")) {
        note_complaint(client, response->rest);
    } else if (response_is(response, "BYE")) {
        keep_reply(client, response->rest);
        heed_throttling(client);
        client->has_said_bye = true;
        health_closed(&client->health, client->reply);
    }
}

static enum answer conclude(struct client *client, const struct response *response)
{
    client->health.is_barred = false;
    if (!span_is_nocase(response->name, "OK")) {
        note_complaint(client, response->rest);
        client->health.is_barred =
            span_is_nocase(response->name, "BAD") && !client_may_retry(client);
        return ANSWER_REFUSED;
    }
    keep_reply(client, response->rest);
    note_code(client, response->rest);
    *client->health.complaint = '\0';
    return ANSWER_OK;
}

bool client_can(const struct client *client, enum capability capability)
{
    return (client->capabilities & capability) != 0;
}

bool client_replied(const struct client *client, const char *code)
{
    return response_code(span_of(client->reply), code, NULL);
}

static enum answer protocol_error(struct client *client, const char *what)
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
    /* Any other line is passed over, such as the bare [COPYUID ...] of Exchange. */
    struct span tag = response->tag;
    uint32_t number;
    if (!span_take(&tag, "g") || !response_take_number(&tag, &number) || tag.len ||
        number > client->sent || client->answered == client->sent)
        return ANSWER_DATA;
    client->is_out_of_order |= number != ++client->answered;
    client->last_answer = health_clock();
    return conclude(client, response);
}

enum answer client_read(struct client *client, const struct reader *reader)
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
        return protocol_error(client, "a reply without end");
    return client->health.trouble.lost ? ANSWER_LOST : answer;
}

/* The line may hold a secret, so it is built in one piece of memory, which is wiped. */
static void send_line(struct client *client, bool is_command, const char *text)
{
    INSIST(!strpbrk(text, "\r\n"));
    struct arena arena = {0};
    if (is_command && client->sent == client->answered)
        client->is_out_of_order = false;
    char *line = is_command ? arena_printf(&arena, "g%" PRIu32 " %s\r\n", ++client->sent, text)
                            : arena_printf(&arena, "%s\r\n", text);
    channel_write(&client->channel, span_of(line));
    secret_wipe(line, strlen(line));
    arena_free(&arena);
}

static enum answer read_reply(struct client *client, const struct reader *reader)
{
    enum answer answer = health_ok(&client->health) ? ANSWER_DATA : ANSWER_LOST;
    client->received = 0;
    client->channel.allowance = health_allowance(&client->health);
    while (answer == ANSWER_DATA)
        answer = client_read(client, reader);
    return answer;
}

enum answer client_begin(struct client *client, const char *line)
{
    send_line(client, true, line);
    return read_reply(client, NULL);
}

enum answer client_continue(struct client *client, const char *line)
{
    send_line(client, false, line);
    return read_reply(client, NULL);
}

enum answer client_finish(struct client *client, enum answer answer)
{
    return answer == ANSWER_CONTINUE
               ? protocol_error(client, "a request for more of a complete command")
               : answer;
}

void client_send(struct client *client, const char *format, ...)
{
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    send_line(client, true, arena_vprintf(&arena, format, args));
    va_end(args);
    arena_free(&arena);
}

enum answer client_await(struct client *client, const struct reader *reader)
{
    return client_finish(client, read_reply(client, reader));
}

enum answer client_ask(struct client *client, const struct reader *reader, const char *format, ...)
{
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    send_line(client, true, arena_vprintf(&arena, format, args));
    va_end(args);
    arena_free(&arena);
    return client_await(client, reader);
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
    bool may_retry = client_may_retry(client);
    return client_fail(client, may_retry ? TROUBLE_UNREACHABLE : TROUBLE_PROTOCOL, folder,
                       "the server would not %s %s (%s); %s", verb, folder, client->reply,
                       may_retry ? "try again later" : "check your rights there");
}

void client_forget(struct client *client)
{
    arena_free(&client->round);
    client->refusals = (struct table){.arena = &client->round};
    if (!client->health.trouble.lost)
        client->health.trouble.kind = TROUBLE_NONE;
}
