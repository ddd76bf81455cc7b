/* Waiting for mail. What came since the folder was listed shows in its UIDNEXT. From then on the
 * server owes us an EXISTS for each arrival, and every line is looked at for one. */
#include "base/patience.h"
#include "store/imap/internal.h"

enum { POLL_MS = 5000 };

static bool has_unlisted_mail(struct imap *imap, const struct imap_folder *folder)
{
    const struct watermark now = folder->seen, then = folder->listed;
    if (!then.next || !imap->session.view.exists)
        return false;
    if (now.validity != then.validity || now.next)
        return now.validity != then.validity || now.next > then.next;
    struct arena arena = {0};
    struct uids uids;
    bool found = uids_from(&imap->session, &arena, folder->name, then.next, &uids) && uids.count;
    arena_free(&arena);
    return found;
}

/* False if the server refuses to idle. */
static bool idle(struct session *session, int64_t deadline)
{
    const struct command command = {"IDLE"};
    enum answer answer = session_begin(session, command.text) ? ANSWER_DATA : ANSWER_LOST;
    while (answer == ANSWER_DATA)
        answer = session_step(session, &command);
    if (answer != ANSWER_CONTINUE)
        return false;
    while (!session->view.has_grown && monotonic_milliseconds() < deadline &&
           channel_listen(&session->channel, deadline - monotonic_milliseconds()))
        if (session_step(session, &command) != ANSWER_DATA)
            return false;
    if (session_continue(session, "DONE"))
        while ((answer = session_step(session, &command)) == ANSWER_DATA ||
               answer == ANSWER_CONTINUE)
            continue;
    return true;
}

static void sleep_until(struct session *session, int64_t deadline)
{
    health_await(&session->health, -1, 0, &(int64_t){deadline - monotonic_milliseconds()});
}

static void poll_folder(struct session *session, int64_t deadline)
{
    int64_t interval = health_allowance(&session->health) / 4;
    if (interval > POLL_MS)
        interval = POLL_MS;
    while (health_ok(&session->health) && !session->view.has_grown &&
           monotonic_milliseconds() < deadline) {
        int64_t next = monotonic_milliseconds() + interval;
        sleep_until(session, next < deadline ? next : deadline);
        session_say(session, "NOOP");
    }
}

static enum imap_news await_mail(struct imap *imap, const char *name, int64_t deadline)
{
    struct session *session = &imap->session;
    struct imap_folder *folder = directory_folder(&imap->directory, name);
    enum result opened = imap_reselect(imap, folder);
    if (opened == RESULT_GONE)
        session_fail(session, TROUBLE_NAME, name, "there is no folder %s; check imap.watch", name);
    if (opened != RESULT_DONE)
        return NEWS_FAILED;
    session->view.has_grown = false;
    if (has_unlisted_mail(imap, folder))
        return NEWS_MAIL;
    if (!session_can(session, CAN_IDLE) || !idle(session, deadline))
        poll_folder(session, deadline);
    return session->view.has_grown ? NEWS_MAIL : NEWS_NONE;
}

enum imap_news imap_wait(struct store *store, const char *folder, int seconds)
{
    struct imap *imap = imap_of(store);
    struct health *health = &imap->session.health;
    enum imap_news news = NEWS_FAILED;
    if (imap_connect(store))
        news = await_mail(imap, folder, monotonic_milliseconds() + (int64_t)seconds * 1000);
    if (health_ok(health))
        return news;
    return health->trouble.kind == TROUBLE_INTERRUPTED ? NEWS_INTERRUPTED : NEWS_FAILED;
}
