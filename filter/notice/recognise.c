/* Offers a message to each sender's recogniser, as it was before any gateway rewrote it. */
#include "sender.h"

#include "gateway.h"

enum { PREVIEW_SIZE = NOTICE_MAX_HEADER + 65536, LEAD_SIZE = 16384 };

/* What tells a source's mail by its header. */
struct clue {
    const char *text;
    enum source source;
};

static const struct clue addresses[] = {
    {.text = "git@apache.org", .source = SOURCE_GITBOX},
    {.text = "git@git.apache.org", .source = SOURCE_GITBOX},
    {.text = "notifications@github.com", .source = SOURCE_GITHUB},
    {.text = "jira@apache.org", .source = SOURCE_JIRA},
};

/* A self-hosted forge has any address. Gitea comes before GitLab, whose fields it imitates. */
static const struct clue fields[] = {
    {.text = "X-Gerrit-MessageType", .source = SOURCE_GERRIT},
    {.text = "X-Gitea-Issue-Link", .source = SOURCE_GITEA},
    {.text = "X-GitLab-MergeRequest-IID", .source = SOURCE_GITLAB},
    {.text = "X-GitLab-Issue-IID", .source = SOURCE_GITLAB},
};

static const struct sender {
    enum source source;
    bool (*begins)(const struct reading *, struct span text);
    bool (*read)(const struct reading *, struct span text);
    void (*refine)(const struct reading *, struct span text); /* or NULL */
} senders[] = {
    {.source = SOURCE_GITBOX, .begins = gitbox_begins, .read = gitbox_read},
    {.source = SOURCE_GITBOX, .begins = mirror_begins, .read = mirror_read},
    {.source = SOURCE_GITBOX, .begins = discussion_begins, .read = discussion_read},
    {.source = SOURCE_GITHUB, .begins = github_begins, .read = github_read},
    {.source = SOURCE_JIRA, .begins = jira_begins, .read = jira_read},
    {.source = SOURCE_GERRIT,
     .begins = gerrit_begins,
     .read = gerrit_read,
     .refine = gerrit_refine},
    {.source = SOURCE_GITEA, .begins = gitea_begins, .read = gitea_read},
    {.source = SOURCE_GITLAB,
     .begins = gitlab_begins,
     .read = gitlab_read,
     .refine = gitlab_refine},
    {.source = SOURCE_GITHUB_ENTERPRISE, .begins = github_begins, .read = github_read},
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

static const struct clue *clue_in_address(struct arena *arena, const char *from)
{
    const char *address = mail_address(arena, from);
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        if (strcmp(address, addresses[i].text) == 0)
            return &addresses[i];
    return NULL;
}

static const struct clue *clue_in_field(const struct mail *mail)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (mail_field(mail, fields[i].text).len)
            return &fields[i];
    return NULL;
}

/* For mail that has neither of those: GitHub Enterprise sends from any address, and archives drop
 * Gerrit's fields. */
static const struct clue *clue_in_trait(const struct mail *mail, const char *from)
{
    static const struct clue gerrit = {.source = SOURCE_GERRIT};
    static const struct clue enterprise = {.source = SOURCE_GITHUB_ENTERPRISE};
    if (strstr(from, GERRIT_SENDER))
        return &gerrit;
    bool is_github = mail_field(mail, "X-GitHub-Sender").len;
    return is_github && !span_find(mail_field(mail, "Message-ID"), "@" DEFAULT_HOST) ? &enterprise
                                                                                     : NULL;
}

const char *notice_telling_fields(struct arena *arena)
{
    struct names names = {0};
    names_add(arena, &names, GATEWAY_FIELDS);
    names_add(arena, &names, "X-GitHub-Sender");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        names_add(arena, &names, fields[i].text);
    return names_join(arena, &names, " ");
}

/* A message that may be a notice, going by its header. */
struct candidate {
    struct mail mail; /* as much of it as has been loaded */
    struct spool *message;
    enum source source;
    const char *from, *subject; /* as they were sent */
    bool has_recovered_from;
};

static bool load(struct arena *arena, struct candidate *candidate, size_t limit)
{
    struct span bytes;
    if (!spool_load(arena, candidate->message, limit, &bytes))
        return false;
    if (bytes.len > candidate->message->head.len)
        candidate->mail = mail_split(bytes);
    return true;
}

static struct reading reading_of(struct arena *arena, const struct candidate *candidate,
                                 struct notice *notice)
{
    return (struct reading){.arena = arena,
                            .mail = &candidate->mail,
                            .from = candidate->from,
                            .subject = candidate->subject,
                            .source = candidate->source,
                            .notice = notice};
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
    const struct reading reading = reading_of(&scratch, candidate, NULL);
    bool fits = false;
    for (size_t i = 0; i < COUNT_OF(senders) && !fits; i++)
        fits = senders[i].source == candidate->source &&
               senders[i].begins(&reading, span_head(text, PREVIEW_SIZE));
    arena_free(&scratch);
    return fits;
}

/* Moves `*text` to where the sender's own begins. A lead line shows that place whatever a gateway
 * has put above it. Without one, only the wording tells a warning from a person's first words. */
static bool find_start(const struct candidate *candidate, struct span *text)
{
    bool is_known_by_header = begins(candidate, span_of(""));
    if (!is_known_by_header && begins(candidate, *text))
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
static bool worth_loading(struct candidate candidate, struct recognition *refusal)
{
    struct arena scratch = {0};
    struct span text;
    bool fits = false;
    *refusal = ordinary(unloadable);
    if (load(&scratch, &candidate, PREVIEW_SIZE)) {
        decode_text(&scratch, &candidate, &text, refusal);
        text = gateway_unwrap_links(&scratch, text);
        fits = !refusal->past_limit && find_start(&candidate, &text);
    }
    arena_free(&scratch);
    if (fits)
        *refusal = past_limit("its size is over the limit of 32 MiB");
    return fits && candidate.message->size <= NOTICE_MAX_SIZE;
}

static struct notice *offer(struct arena *arena, const struct candidate *candidate,
                            struct span text, bool is_unreadable)
{
    if (!find_start(candidate, &text))
        return NULL;
    struct notice *notice = arena_alloc(arena, sizeof *notice);
    const struct reading reading = reading_of(arena, candidate, notice);
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        if (senders[i].source != candidate->source)
            continue;
        *notice = (struct notice){.source = senders[i].source, .url = "", .reason = ""};
        notice->is_unreadable = is_unreadable;
        if (senders[i].read(&reading, text)) {
            complete_identity(arena, &candidate->mail, notice);
            if (senders[i].refine)
                senders[i].refine(&reading, text);
            return notice;
        }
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
    bool may_be_known =
        unwrapped.data != text.data && !source_traits[candidate->source].is_self_hosted;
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

/* Why a message is ordinary by its header; or NULL, and then it has a `source` and a `from`. */
static const char *dismiss_header(struct arena *arena, struct candidate *candidate,
                                  unsigned sources)
{
    const struct mail *mail = &candidate->mail;
    /* A first line that begins with a space would continue the last header that we add. */
    if (!mail_begins_field(mail->header) && !span_starts(mail->header, ">From "))
        return "it does not start with a header";
    const char *from = mail_field_text(arena, mail, "From");
    const struct clue *field = clue_in_field(mail), *address = clue_in_address(arena, from);
    const char *original = address ? NULL : gateway_original_from(arena, mail, from);
    const struct clue *clue = field ? field : original ? clue_in_address(arena, original) : address;
    candidate->has_recovered_from = clue && original && !field;
    clue = clue ? clue : clue_in_trait(mail, from);
    if (!clue)
        return "it is not from a forge's robot";
    candidate->source = clue->source;
    candidate->from = original ? original : from;
    return sources & (1U << clue->source) ? NULL : "its sender is not listed in `sources`";
}

/* `mail` is the head of the message. The result has an identity, but is not complete. */
static struct recognition read_notice(struct arena *arena, struct spool *message,
                                      const struct mail *mail, unsigned sources)
{
    struct candidate candidate = {.mail = *mail, .message = message};
    const char *dismissal = dismiss_header(arena, &candidate, sources);
    if (dismissal)
        return ordinary(dismissal);
    if (!mail->has_body && message->size > NOTICE_MAX_HEADER)
        return past_limit("its header is over the limit of 1 MiB");
    candidate.subject = gateway_original_subject(arena, mail_field_text(arena, mail, "Subject"));
    struct recognition result;
    if (message->size > PREVIEW_SIZE && !worth_loading(candidate, &result))
        return result;

    struct arena scratch = {0};
    result = load(&scratch, &candidate, NOTICE_MAX_SIZE) ? read_body(arena, &scratch, &candidate)
                                                         : ordinary(unloadable);
    if (result.notice)
        result.notice->has_recovered_from = candidate.has_recovered_from;
    arena_free(&scratch);
    return result;
}

struct recognition notice_recognise(struct arena *arena, struct spool *message, unsigned sources,
                                    time_t now)
{
    struct mail mail = mail_split(buf_span(&message->head));
    struct recognition result = read_notice(arena, message, &mail, sources);
    if (result.notice)
        complete_facts(arena, &mail, result.notice, now);
    return result;
}

bool notice_is_possible(const struct mail *mail, unsigned sources)
{
    struct arena scratch = {0};
    bool possible = !dismiss_header(&scratch, &(struct candidate){.mail = *mail}, sources);
    arena_free(&scratch);
    return possible;
}

uint64_t notice_identify(struct spool *message)
{
    struct arena scratch = {0};
    struct mail mail = mail_split(buf_span(&message->head));
    const struct notice *notice = read_notice(&scratch, message, &mail, ~0U).notice;
    uint64_t id = notice ? notice->id : 0;
    arena_free(&scratch);
    return id;
}
