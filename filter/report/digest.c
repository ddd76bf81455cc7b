/* The board as a mail, with a part in text and one in HTML. The latter loads nothing. */
#include "gitbox/report/board.h"

#include <string.h>
#include <unistd.h>

#include "gitbox/report/output.h"
#include "gitbox/work/session.h"

enum { MAX_LISTED = 15, MAX_TURNS = 100, TITLE_COLUMNS = 160, ENCODED_LINE = 72 };

/* Quoted-printable has no "=_", so no text can imitate this. */
#define BOUNDARY "=_digest"

/* Many phone clients drop a style sheet, and keep these. */
#define SMALL "style=\"font-size:14px;opacity:.75\""
static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"color-scheme\" content=\"light dark\">\n<title>Digest</title></head>\n"
    "<body style=\"font:16px/1.4 system-ui,sans-serif;max-width:40em;margin:0 auto;"
    "padding:4px 12px;overflow-wrap:anywhere;word-break:break-word\">\n";

struct parts {
    struct arena *arena;
    time_t now;
    struct buf text, html;
};

static const char *escaped(struct arena *arena, const char *text)
{
    struct buf html = {.arena = arena};
    for (; *text; text++)
        if (strchr("&<>\"'", *text))
            buf_add_string(&html, arena_printf(arena, "&#%d;", *text));
        else
            buf_add_byte(&html, *text);
    return buf_string(&html);
}

/* "mention from alice, 3d ago, 2 unread" */
static const char *facts_of(const struct parts *parts, const struct card *card)
{
    struct arena *arena = parts->arena;
    const char *reason = card->reason != REASON_NONE ? card_reason(arena, card) : "";
    const char *remarks = card_remarks(arena, card);
    return arena_printf(arena, "%s%s%s%s%s ago%s", reason, *reason ? ", " : "", remarks,
                        *remarks ? ", " : "", age_in_brief(arena, parts->now - card->date),
                        card->unread > 0 ? arena_printf(arena, ", %d unread", card->unread) : "");
}

static void add_card(struct parts *parts, const struct card *card)
{
    struct arena *arena = parts->arena;
    const char *name = thread_short_name(card->name), *facts = facts_of(parts, card);
    const char *title = *card->title ? shortened(arena, card->title, TITLE_COLUMNS) : name;
    const char *said = shortened(arena, card->said, TITLE_COLUMNS);
    buf_add_string(&parts->text, arena_printf(arena, "\n* %s\n  %s: %s\n", title, name, facts));
    const char *const more[] = {*said ? arena_printf(arena, "\"%s\"", said) : "", card->url};
    for (size_t i = 0; i < COUNT_OF(more); i++)
        if (*more[i])
            buf_add_string(&parts->text, arena_printf(arena, "  %s\n", more[i]));

    title = escaped(arena, title);
    if (*card->url)
        title = arena_printf(arena, "<a href=\"%s\" style=\"text-decoration:none\">%s</a>",
                             escaped(arena, card->url), title);
    buf_add_string(&parts->html, arena_printf(arena,
                                              "<div style=\"margin:14px 0\"><div>%s</div>\n"
                                              "<div " SMALL ">%s: %s</div>\n",
                                              title, escaped(arena, name), escaped(arena, facts)));
    if (*said)
        buf_add_string(&parts->html,
                       arena_printf(arena,
                                    "<div style=\"margin-top:4px;padding-left:8px;font-size:15px;"
                                    "border-left:3px solid #999\">%s</div>\n",
                                    escaped(arena, said)));
    buf_add_string(&parts->html, "</div>\n");
}

/* `line` is our own, and needs no escaping. */
static void add_note(struct parts *parts, const char *line)
{
    buf_add_string(&parts->text, arena_printf(parts->arena, "\n%s\n", line));
    buf_add_string(&parts->html, arena_printf(parts->arena, "<p " SMALL ">%s</p>\n", line));
}

static void add_list(struct parts *parts, enum list list, const struct cards *cards)
{
    struct arena *arena = parts->arena;
    const char *heading = arena_printf(arena, "%s (%zu)", list_names[list].title, cards->count);
    buf_add_string(&parts->text,
                   arena_printf(arena, "%s%s\n%.*s\n", parts->text.len ? "\n" : "", heading,
                                (int)strlen(heading), "--------------------------------"));
    buf_add_string(&parts->html, arena_printf(arena,
                                              "<h2 style=\"font-size:18px;margin:22px 0 0;"
                                              "border-bottom:1px solid #999\">%s</h2>\n",
                                              heading));
    size_t left_out = 0;
    ARRAY_EACH (card, cards)
        if (card->is_shown)
            add_card(parts, card);
        else
            left_out++;
    if (left_out)
        add_note(parts, arena_printf(arena, "%zu not listed.", left_out));
}

static void add_encoded(struct buf *mail, const char *type, const char *content)
{
    buf_add_string(mail, arena_printf(mail->arena,
                                      "\n--" BOUNDARY "\nContent-Type: text/%s; charset=utf-8\n"
                                      "Content-Transfer-Encoding: quoted-printable\n\n",
                                      type));
    size_t start = mail->len;
    for (const unsigned char *c = (const unsigned char *)content; *c; c++) {
        if (mail->len - start >= ENCODED_LINE && *c != '\n') {
            buf_add_string(mail, "=\n");
            start = mail->len;
        }
        /* A line that starts with "From " would be altered in an mbox. */
        bool is_fragile = (*c == ' ' && c[1] == '\n') || (*c == 'F' && mail->len == start);
        if (*c == '=' || *c > '~' || is_fragile)
            buf_add_string(mail, arena_printf(mail->arena, "=%02X", *c));
        else
            buf_add_byte(mail, (char)*c);
        start = *c == '\n' ? mail->len : start;
    }
}

static const char *subject_of(struct arena *arena, const struct board *board)
{
    static const char *const words[LIST_COUNT] = {"for you", "waiting", "new", "finished", "other"};
    struct names counts = {0};
    for (enum list list = 0; list < LIST_COUNT; list++)
        if (board->lists[list].count && (list != LIST_OTHER || !counts.count))
            names_add(arena, &counts,
                      arena_printf(arena, "%zu %s", board->lists[list].count, words[list]));
    if (board->doubted.count)
        names_add(arena, &counts, arena_printf(arena, "%zu doubted", board->doubted.count));
    return names_join(arena, &counts, ", ");
}

static const char *header_of(struct arena *arena, const struct board *board)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return arena_printf(arena,
                        "From: gitbox-filter <digest@gitbox-filter.invalid>\n"
                        "To: undisclosed-recipients:;\nSubject: Review digest: %s\nDate: %s\n"
                        "Message-ID: <%lld.%ld.%ld@gitbox-filter.invalid>\n"
                        "Auto-Submitted: auto-generated\nMIME-Version: 1.0\n"
                        "Content-Type: multipart/alternative; boundary=\"" BOUNDARY "\"\n",
                        subject_of(arena, board),
                        text_time(arena, "%a, %d %b %Y %H:%M:%S +0000", board->now),
                        (long long)now.tv_sec, now.tv_nsec, (long)getpid());
}

/* A turn that the last digest told of is listed again, but is no reason to send another. */
static bool choose_cards(struct board *board)
{
    bool has_news = false;
    for (enum list list = 0; list < LIST_COUNT; list++) {
        size_t room = list == LIST_TURN ? MAX_TURNS : MAX_LISTED;
        ARRAY_EACH (card, &board->lists[list]) {
            card->is_shown = !card->is_muted && room > 0;
            room -= card->is_shown;
            has_news |= !card->is_muted && card->last_serial >= board->period.serial;
        }
    }
    return has_news;
}

const char *digest_compose(struct session *session, struct board *board)
{
    struct arena *arena = session->arena;
    bool has_new_doubts = board->doubted.count && board->doubted.items->date >= board->period.told;
    if (!choose_cards(board) && !has_new_doubts)
        return NULL;
    bool is_counted = board_complete(session, board);
    struct parts parts = {
        .arena = arena, .now = board->now, .text.arena = arena, .html.arena = arena};
    buf_add_string(&parts.html, page_start);
    for (enum list list = 0; list < LIST_COUNT; list++)
        if (board->lists[list].count)
            add_list(&parts, list, &board->lists[list]);
    if (board->doubted.count)
        add_note(&parts, board_doubts(arena, board));
    if (!is_counted)
        add_note(&parts, "The mailbox could not be read, so unread mail is not counted.");
    buf_add_string(&parts.html, "</body></html>\n");

    struct buf mail = {.arena = arena};
    buf_add_string(&mail, header_of(arena, board));
    add_encoded(&mail, "plain", buf_string(&parts.text));
    add_encoded(&mail, "html", buf_string(&parts.html));
    buf_add_string(&mail, "\n--" BOUNDARY "--\n");
    return buf_string(&mail);
}
