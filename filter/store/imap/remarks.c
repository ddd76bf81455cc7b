#include "store/imap/remarks.h"

#include <stdio.h>

enum { USUAL_BACKOFF_SECONDS = 300, MAX_BACKOFF_SECONDS = 24 * 60 * 60 };

static void note_capabilities(struct session *session, struct span words)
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
    session->capabilities = CAPABILITIES_KNOWN;
    session->message_limit = 0;
    while (words.len) {
        struct span word = span_take_until(&words, ' ');
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (span_is_nocase(word, known[i].name))
                session->capabilities |= known[i].capability;
        if (span_is_nocase(span_take_until(&word, '='), "MESSAGELIMIT"))
            response_take_number(&word, &session->message_limit);
    }
}

static void note_code(struct session *session, struct span text)
{
    struct view *view = &session->view;
    struct span value;
    uint32_t validity;
    if (response_code(text, "CAPABILITY", &value))
        note_capabilities(session, value);
    if (response_code(text, "UIDNEXT", &value))
        response_take_number(&value, &view->next);
    if (response_code(text, "UIDVALIDITY", &value) && response_take_number(&value, &validity)) {
        if (view->validity && view->validity != validity)
            health_lose(&session->health, TROUBLE_UNREACHABLE,
                        "the server renumbered a folder that was in use; try again");
        view->validity = validity;
    }
}

static void keep_reply(struct session *session, struct span text)
{
    ARRAY_EACH (secret, &session->secrets)
        if (span_find(text, *secret)) {
            /* The code still tells a wrong password from a busy server. */
            const char *end = span_starts(text, "[") ? span_find(text, "]") : NULL;
            text = end ? span_between(text.data, end + 1) : span_of("");
            if (!text.len || span_find(text, *secret))
                text = span_of("no reason that can be shown");
        }
    text = span_head(text, sizeof session->reply - 1);
    (void)snprintf(session->reply, sizeof session->reply, "%.*s", (int)text.len, text.data);
}

static bool mentions(const struct session *session, const char *phrase)
{
    for (struct span rest = span_of(session->reply); rest.len; rest = span_from(rest, 1))
        if (span_starts_nocase(rest, phrase))
            return true;
    return false;
}

bool remarks_blame_quota(const struct session *session)
{
    return session_replied(session, "OVERQUOTA") || mentions(session, "over quota") ||
           mentions(session, "quota exceeded");
}

/* How long the last reply asks us to stay away, or 0. The phrases are Microsoft's and Gmail's. */
static int backoff_seconds(const struct session *session)
{
    static const char label[] = "Backoff Time: ";
    const char *suggestion = strstr(session->reply, label);
    struct span figure = span_of(suggestion ? suggestion + strlen(label) : "");
    int64_t milliseconds;
    if (span_take_number(&figure, &milliseconds) && milliseconds > 0)
        return milliseconds / 1000 < MAX_BACKOFF_SECONDS ? (int)((milliseconds + 999) / 1000)
                                                         : MAX_BACKOFF_SECONDS;
    bool throttled = mentions(session, "[THROTTLED]") || mentions(session, "is throttled") ||
                     mentions(session, "bandwidth limits") ||
                     mentions(session, "too many simultaneous connections");
    return throttled ? USUAL_BACKOFF_SECONDS : 0;
}

static void heed_throttling(struct session *session)
{
    int seconds = backoff_seconds(session);
    if (!seconds || !health_ok(&session->health))
        return;
    health_lose(&session->health, TROUBLE_THROTTLED,
                "the server is throttling this account (%s); wait %d seconds", session->reply,
                seconds);
    session->health.trouble.seconds = seconds;
}

void remarks_note(struct session *session, const struct response *response)
{
    struct view *view = &session->view;
    if (response_is(response, "CAPABILITY")) {
        note_capabilities(session, response->rest);
    } else if (response_is(response, "OK") || response_is(response, "PREAUTH")) {
        note_code(session, response->rest);
    } else if (response_is(response, "EXISTS")) {
        view->has_grown |= response->number != view->exists;
        view->exists = response->number;
    } else if (response_is(response, "EXPUNGE")) {
        view->is_stirred = true;
        view->exists -= view->exists > 0;
    } else if (response_is(response, "BYE")) {
        keep_reply(session, response->rest);
        heed_throttling(session);
        health_lose(&session->health, TROUBLE_UNREACHABLE,
                    "the server closed the connection (%s); try again later", session->reply);
    }
}

enum answer remarks_conclude(struct session *session, const struct response *response)
{
    keep_reply(session, response->rest);
    if (span_is_nocase(response->name, "OK")) {
        note_code(session, response->rest);
        return ANSWER_OK;
    }
    heed_throttling(session);
    return ANSWER_REFUSED;
}
