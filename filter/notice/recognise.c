/* Offers a message to each sender's recogniser, as it was before any gateway rewrote it. */
#include "notice/sender.h"

#include "notice/gateway.h"

enum { PREVIEW_SIZE = NOTICE_MAX_HEADER + 65536, LEAD_SIZE = 16384 };

static const struct sender {
    enum source source;
    const char *addresses[3]; /* or, if it is self-hosted, fields that only its mail has */
    bool (*begins)(const struct reading *, struct span text);
    bool (*read)(const struct reading *, struct span text);
} senders[] = {
    {SOURCE_GITBOX, {"git@apache.org", "git@git.apache.org"}, gitbox_begins, gitbox_read},
    {SOURCE_GITBOX, {"git@git.apache.org", "git@apache.org"}, mirror_begins, mirror_read},
    {SOURCE_GITBOX, {"git@apache.org"}, discussion_begins, discussion_read},
    {SOURCE_GITHUB, {"notifications@github.com"}, github_begins, github_read},
    {SOURCE_JIRA, {"jira@apache.org"}, jira_begins, jira_read},
    {SOURCE_GERRIT, {"X-Gerrit-MessageType"}, gerrit_begins, gerrit_read},
    /* Before GitLab, whose fields it imitates. */
    {SOURCE_GITEA, {"X-Gitea-Issue-Link"}, gitea_begins, gitea_read},
    {SOURCE_GITLAB,
     {"X-GitLab-MergeRequest-IID", "X-GitLab-Issue-IID"},
     gitlab_begins,
     gitlab_read},
};

static const char unloadable[] = "it cannot be read";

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

static bool is_self_hosted(const struct sender *sender)
{
    return source_traits[sender->source].is_self_hosted;
}

/* The first field in the table that the mail has, or NULL. */
static const char *marking_field(const struct mail *mail)
{
    for (size_t i = 0; i < COUNT_OF(senders); i++)
        for (const char *const *field = senders[i].addresses; is_self_hosted(&senders[i]) && *field;
             field++)
            if (mail_field(mail, *field).len)
                return *field;
    return NULL;
}

const char *notice_marking_fields(struct arena *arena)
{
    struct names fields = {0};
    names_add(arena, &fields, GATEWAY_FIELDS);
    for (size_t i = 0; i < COUNT_OF(senders); i++)
        for (const char *const *field = senders[i].addresses; is_self_hosted(&senders[i]) && *field;
             field++)
            names_add(arena, &fields, *field);
    return names_join(arena, &fields, " ");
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

/* A message that may be a notice, going by its header. */
struct candidate {
    struct spool *message;
    const char *from;    /* as it was sent, if a list has replaced it; else NULL */
    const char *address; /* in that From; or the field that marks it */
    struct mail mail;    /* once it is loaded, with its header restored */
};

static bool load(struct arena *arena, struct candidate *candidate, size_t limit)
{
    struct span bytes;
    if (!spool_load(arena, candidate->message, limit, &bytes))
        return false;
    struct mail mail = mail_split(bytes);
    candidate->mail = gateway_restore_header(arena, &mail, candidate->from);
    return true;
}

/* Finds the plain text, or returns false with whatever HTML there is in its place. `*refusal` is
 * the answer if that is no notice. A warning may have a part of its own, which is passed over. */
static bool decode_text(struct arena *arena, const struct candidate *candidate, struct span *text,
                        struct recognition *refusal)
{
    const struct mail *mail = &candidate->mail;
    switch (mail_text(arena, mail, MAIL_PLAIN, gateway_below_warning, text)) {
    case MAIL_TEXT_FOUND:
        *refusal = ordinary("its text is not laid out as a notice");
        return true;
    case MAIL_TEXT_TOO_DEEP:
        *refusal = past_limit("its MIME depth is over the limit of 16");
        return false;
    case MAIL_TEXT_TOO_LONG_TO_CONVERT:
        *refusal = past_limit("its text is not in UTF-8, and over the limit of 4 MiB for that");
        return false;
    default:
        *refusal = ordinary("it has no plain text");
        mail_text(arena, mail, MAIL_HTML, gateway_below_warning, text);
        return false;
    }
}

static bool begins(const struct candidate *candidate, struct span text)
{
    struct arena scratch = {0};
    const struct reading reading = {&scratch, &candidate->mail};
    bool fits = false;
    for (size_t i = 0; i < COUNT_OF(senders) && !fits; i++)
        fits = sends_from(&senders[i], candidate->address) &&
               senders[i].begins(&reading, span_head(text, PREVIEW_SIZE));
    arena_free(&scratch);
    return fits;
}

static bool is_known_by_header(const struct candidate *candidate)
{
    return begins(candidate, span_of(""));
}

/* Moves `*text` to where the sender's own begins. A lead line shows that place whatever a gateway
 * has put above it. Without one, only the wording tells a warning from a person's first words. */
static bool find_start(const struct candidate *candidate, struct span *text)
{
    if (!is_known_by_header(candidate) && begins(candidate, *text))
        return true;
    const struct span starts[] = {gateway_below_warning(*text), *text};
    bool is_known = starts[0].data != starts[1].data;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        *text = starts[i];
        for (int lines = 0; lines < GATEWAY_MAX_LINES; lines++) {
            struct span above = span_between(starts[1].data, text->data);
            if (begins(candidate, span_head(*text, LEAD_SIZE)))
                return is_known || span_is_blank(above) || gateway_may_be_warning(above);
            if (!gateway_take_warning_line(text))
                break;
        }
    }
    return false;
}

/* Looks at the start of a large message, so that ordinary mail is never loaded whole. */
static bool worth_loading(struct candidate *candidate, struct recognition *refusal)
{
    struct arena scratch = {0};
    struct span text;
    bool fits = false;
    *refusal = ordinary(unloadable);
    if (load(&scratch, candidate, PREVIEW_SIZE)) {
        decode_text(&scratch, candidate, &text, refusal);
        text = gateway_unwrap_links(&scratch, text);
        fits = !refusal->past_limit && find_start(candidate, &text);
    }
    arena_free(&scratch);
    if (fits)
        *refusal = past_limit("its size is over the limit of 32 MiB");
    return fits && candidate->message->size <= NOTICE_MAX_SIZE;
}

static struct notice *offer(struct arena *arena, const struct candidate *candidate,
                            struct span text, bool is_unreadable)
{
    if (!find_start(candidate, &text))
        return NULL;
    struct notice *notice = arena_alloc(arena, sizeof *notice);
    const struct reading reading = {arena, &candidate->mail, notice};
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        *notice = (struct notice){.source = senders[i].source, .url = "", .reason = ""};
        notice->is_unreadable = is_unreadable;
        if (!sends_from(&senders[i], candidate->address) || !senders[i].read(&reading, text))
            continue;
        complete_identity(arena, &candidate->mail, notice);
        return notice;
    }
    return NULL;
}

/* The identity of the notice that `text` is as it stands, or 0. */
static uint64_t identify_text(const struct candidate *candidate, struct span text)
{
    struct arena scratch = {0};
    const struct notice *notice = offer(&scratch, candidate, text, false);
    uint64_t id = notice ? notice->id : 0;
    arena_free(&scratch);
    return id;
}

static struct notice *read_plain(struct arena *arena, struct arena *scratch,
                                 const struct candidate *candidate, struct span text)
{
    struct span unwrapped = gateway_unwrap_links(scratch, text);
    /* People paste wrapped links too. Ledgers know such a notice by its text as it was sent. */
    bool may_be_known = unwrapped.data != text.data && !marking_field(&candidate->mail);
    uint64_t id = may_be_known ? identify_text(candidate, text) : 0;
    struct notice *notice = offer(arena, candidate, unwrapped, false);
    if (notice && id)
        notice->id = id;
    return notice;
}

static struct recognition read_body(struct arena *arena, struct arena *scratch,
                                    const struct candidate *candidate)
{
    struct recognition result;
    struct span text;
    if (decode_text(scratch, candidate, &text, &result))
        result.notice = read_plain(arena, scratch, candidate, text);
    else if (!result.past_limit)
        result.notice = offer(arena, candidate, gateway_unwrap_links(scratch, text), true);
    return result.notice ? (struct recognition){.notice = result.notice} : result;
}

/* Why a message is ordinary by its header, or NULL. */
static const char *dismiss_header(struct arena *arena, const struct mail *mail, unsigned sources,
                                  struct candidate *candidate)
{
    /* A first line that begins with a space would continue the last header that we add. */
    if (!mail_begins_field(mail->header) && !span_starts(mail->header, ">From "))
        return "it does not start with a header";
    const char *from = mail_field_text(arena, mail, "From"), *mark = marking_field(mail);
    const char *address = mail_address(arena, from);
    if (dismiss_address(address, ~0U))
        candidate->from = gateway_original_from(arena, mail, from);
    candidate->address = mark              ? mark
                         : candidate->from ? mail_address(arena, candidate->from)
                                           : address;
    return dismiss_address(candidate->address, sources);
}

/* The result has an identity, but is not complete. */
static struct recognition read_notice(struct arena *arena, struct spool *message, unsigned sources)
{
    struct mail mail = mail_split(buf_span(&message->head));
    struct candidate candidate = {message};
    const char *dismissal = dismiss_header(arena, &mail, sources, &candidate);
    if (dismissal)
        return ordinary(dismissal);
    if (!mail.has_body && message->size > NOTICE_MAX_HEADER)
        return past_limit("its header is over the limit of 1 MiB");
    struct recognition result;
    if (message->size > PREVIEW_SIZE && !worth_loading(&candidate, &result))
        return result;

    struct arena scratch = {0};
    result = load(&scratch, &candidate, NOTICE_MAX_SIZE) ? read_body(arena, &scratch, &candidate)
                                                         : ordinary(unloadable);
    arena_free(&scratch);
    return result;
}

struct recognition notice_recognise(struct arena *arena, struct spool *message, unsigned sources,
                                    time_t now)
{
    struct recognition result = read_notice(arena, message, sources);
    if (result.notice) {
        struct mail mail = mail_split(buf_span(&message->head));
        complete_facts(arena, &mail, result.notice, now);
    }
    return result;
}

bool notice_is_possible(const struct mail *mail, unsigned sources)
{
    struct arena scratch = {0};
    bool possible = !dismiss_header(&scratch, mail, sources, &(struct candidate){0});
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
