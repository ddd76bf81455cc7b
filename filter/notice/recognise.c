/* Offers a message to each sender's recogniser, and completes the notice with what all share. */
#include "notice/sender.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"
#include "base/text.h"

enum { PREVIEW_SIZE = NOTICE_MAX_HEADER + 65536, MAX_LIST_ID = 255 };

static const struct sender {
    enum source source;
    const char *addresses[3];
    bool (*begins)(const struct reading *, struct span text);
    bool (*read)(const struct reading *, struct span text);
} senders[] = {
    {SOURCE_GITBOX, {"git@apache.org", "git@git.apache.org"}, gitbox_begins, gitbox_read},
    {SOURCE_GITBOX, {"git@git.apache.org", "git@apache.org"}, mirror_begins, mirror_read},
    {SOURCE_GITBOX, {"git@apache.org"}, discussion_begins, discussion_read},
    {SOURCE_GITHUB, {"notifications@github.com"}, github_begins, github_read},
    {SOURCE_JIRA, {"jira@apache.org"}, jira_begins, jira_read},
};

static const char no_layout[] = "its text is not laid out as a notice";

static struct recognition ordinary(const char *why)
{
    return (struct recognition){.why_not = why};
}

static struct recognition past_limit(const char *which)
{
    return (struct recognition){.why_not = which, .past_limit = true};
}

static bool sends_from(const struct sender *sender, const char *address)
{
    return name_index(sender->addresses, address) >= 0;
}

/* Why no recogniser needs to see mail from `address`, or NULL if one does. */
static const char *dismiss_address(const char *address, unsigned sources)
{
    for (size_t i = 0; i < COUNT_OF(senders); i++)
        if (sends_from(&senders[i], address))
            return sources & (1U << senders[i].source) ? NULL
                                                       : "its sender is not listed in `sources`";
    return "it is not from a forge's robot";
}

static const char *read_list(struct arena *arena, const struct mail *mail)
{
    const char *field = mail_field_text(arena, mail, "List-Id");
    const char *angle = strrchr(field, '<');
    struct span id = span_of(angle ? angle + 1 : field);
    return text_lower(arena, span_head(span_trim(span_take_until(&id, '>')), MAX_LIST_ID));
}

static uint64_t digest_extras(const struct notice *notice)
{
    uint64_t digest = 0;
    ARRAY_EACH (extra, &notice->extras)
        digest = digest_add(digest_add(digest_add(digest, extra->path), extra->hunk), extra->text);
    return digest;
}

/* What tells one sending from another: the Date, or failing even a Message-ID, the first hop. */
static struct span sending_stamp(struct arena *arena, const struct mail *mail,
                                 const struct notice *notice)
{
    struct span stamp = mail_field(mail, "Date"), header = mail->header;
    if (stamp.len == 0 && !*notice->message_id)
        while (mail_next_field(&header, "Received", &stamp))
            ;
    return notice_words(arena, stamp);
}

static uint64_t identify(struct arena *arena, const struct mail *mail, const struct notice *notice)
{
    const char *fields = arena_printf(
        arena, "%s %s %s %s %s %s %s %d %" PRIx64 " %" PRIx64, notice->message_id,
        source_names[notice->source], thread_name(arena, &notice->key), type_names[notice->type],
        event_names[notice->event], notice->actor, notice->comment, notice->is_removal,
        notice->text_digest, notice->extras_digest);
    return digest_add(digest_of(span_of(fields)), sending_stamp(arena, mail, notice));
}

/* What is needed to tell one notice from another. */
static void complete_identity(struct arena *arena, const struct mail *mail, struct notice *notice)
{
    notice->message_id = mail_message_id(arena, mail);
    notice->text_digest = digest_of(notice->text);
    notice->extras_digest = digest_extras(notice);
    notice->id = identify(arena, mail, notice);
}

static void complete(struct arena *arena, const struct mail *mail, struct notice *notice,
                     time_t now)
{
    notice->list = read_list(arena, mail);
    notice->date = mail_date(mail, now);
    notice->claimed = mail_claimed_date(mail);
    notice->stated_date = mail_parse_date(mail_field(mail, "Date"));
    if (notice_is_writing(notice))
        mentions_scan(arena, notice->text, &notice->mentions);
    ARRAY_EACH (extra, &notice->extras)
        mentions_scan(arena, extra->text, &notice->mentions);
    notice->words = notice_own_words(arena, notice);
}

/* Decodes the text within the first `limit` bytes. If there is none, says why in `*refusal`. */
static bool load_text(struct arena *arena, struct spool *message, size_t limit, struct mail *mail,
                      struct span *text, struct recognition *refusal)
{
    struct span bytes;
    *refusal = ordinary("it cannot be read");
    if (!spool_load(arena, message, limit, &bytes))
        return false;
    *mail = mail_split(bytes);
    enum mail_text_result result = mail_text(arena, mail, text);
    *refusal = result == MAIL_TEXT_TOO_DEEP ? past_limit("its MIME depth is over the limit of 16")
                                            : ordinary("it has no plain text");
    if (result == MAIL_TEXT_TOO_LONG_TO_CONVERT)
        *refusal = past_limit("its text is not in UTF-8, and over the limit of 4 MiB for that");
    return result == MAIL_TEXT_FOUND;
}

/* Looks at the start of a large message, so that ordinary mail is never loaded whole. */
static bool worth_loading(struct spool *message, const char *address, struct recognition *refusal)
{
    struct arena scratch = {0};
    struct mail mail;
    struct span text;
    bool begins = false;
    if (load_text(&scratch, message, PREVIEW_SIZE, &mail, &text, refusal)) {
        const struct reading reading = {&scratch, &mail};
        for (size_t i = 0; i < COUNT_OF(senders) && !begins; i++)
            begins = sends_from(&senders[i], address) && senders[i].begins(&reading, text);
        *refusal =
            begins ? past_limit("its size is over the limit of 32 MiB") : ordinary(no_layout);
    }
    arena_free(&scratch);
    return begins && message->size <= NOTICE_MAX_SIZE;
}

static struct notice *offer(struct arena *arena, const struct mail *mail, struct span text,
                            const char *address)
{
    struct notice *notice = arena_alloc(arena, sizeof *notice);
    const struct reading reading = {arena, mail, notice};
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        *notice = (struct notice){.source = senders[i].source, .url = "", .reason = ""};
        if (!sends_from(&senders[i], address) || !senders[i].read(&reading, text))
            continue;
        complete_identity(arena, mail, notice);
        return notice;
    }
    return NULL;
}

/* Why a message is ordinary by its header, or NULL. */
static const char *dismiss_header(struct arena *arena, const struct mail *mail, unsigned sources,
                                  const char **address)
{
    /* A first line that begins with a space would continue the last header that we add. */
    if (!mail_begins_field(mail->header) && !span_starts(mail->header, ">From "))
        return "it does not start with a header";
    *address = mail_sender(arena, mail);
    return dismiss_address(*address, sources);
}

/* The result has an identity, but is not complete. */
static struct recognition read_notice(struct arena *arena, struct spool *message, unsigned sources)
{
    struct mail mail = mail_split(buf_span(&message->head));
    const char *address, *dismissal = dismiss_header(arena, &mail, sources, &address);
    if (dismissal)
        return ordinary(dismissal);
    if (!mail.has_body && message->size > NOTICE_MAX_HEADER)
        return past_limit("its header is over the limit of 1 MiB");
    struct recognition result;
    if (message->size > PREVIEW_SIZE && !worth_loading(message, address, &result))
        return result;

    struct arena scratch = {0};
    struct span text;
    if (load_text(&scratch, message, NOTICE_MAX_SIZE, &mail, &text, &result)) {
        struct notice *notice = offer(arena, &mail, text, address);
        result = notice ? (struct recognition){.notice = notice} : ordinary(no_layout);
    }
    arena_free(&scratch);
    return result;
}

struct recognition notice_recognise(struct arena *arena, struct spool *message, unsigned sources,
                                    time_t now)
{
    struct recognition result = read_notice(arena, message, sources);
    if (result.notice) {
        struct mail mail = mail_split(buf_span(&message->head));
        complete(arena, &mail, result.notice, now);
    }
    return result;
}

bool notice_is_possible(const struct mail *mail, unsigned sources)
{
    struct arena scratch = {0};
    const char *address;
    bool possible = !dismiss_header(&scratch, mail, sources, &address);
    arena_free(&scratch);
    return possible;
}

uint64_t notice_identify(struct spool *message)
{
    struct arena scratch = {0};
    const struct notice *notice = read_notice(&scratch, message, ~0U).notice;
    uint64_t id = notice ? notice->id : 0;
    arena_free(&scratch);
    return id;
}
