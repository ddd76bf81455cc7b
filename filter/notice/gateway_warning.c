/* The warning that a gateway puts above mail from outside. Each company words its own. */
#include "gateway.h"

#include <ctype.h>

#include "gitbox/mail/scan.h"

enum { MAX_WARNING = 4096, MAX_LINE = 1024, WRAPPED_LINE = 55, MIN_CAPITALS = 5 };

/* A comment may begin with any of these words, so a warning needs a cue of each kind. Its tone
 * is that it alerts, or says where the mail is from: "This message links to an external site" does
 * neither. */
enum { ORIGIN = 1, MAIL = 2, ADVICE = 4, TONE = 8, WARNING = ORIGIN | MAIL | ADVICE | TONE };

/* Above a lead line any cue will do, and so will a mere hint. */
enum { HINT = 16 };

/* English, and then German, French, Spanish and Dutch. */
static const struct {
    unsigned kinds;
    const char *words[20];
} cues[] = {
    {ORIGIN,
     {"extern", "untrusted", "from outside", "an outside", "originated outside", "outside of",
      "someone outside", "outside your", "outside our", "outside the org", "outside the comp",
      "außerhalb", "ausserhalb", "extérieur", "fuera de", "van buiten"}},
    {MAIL,
     {"this email", "this e-mail", "this mail", "this message", "external email", "external e-mail",
      "external mail", "external message", "recognize the sender", "recognise the sender",
      "trust the sender"}},
    {MAIL,
     {"diese e-mail", "diese nachricht", "externe e-mail", "ce message", "ce courriel",
      "cet e-mail", "este correo", "este mensaje", "deze e-mail", "dit bericht"}},
    {MAIL | ADVICE, {"external sender"}},
    {ADVICE, {"links", "attachment", "is safe", "organi", "company"}},
    {TONE, {" from ", "was sent", "not open", "careful", "take care", "unless you"}},
    {ADVICE | TONE,
     {"caution", "warning:", "attention", "clic", "phishing", "originated", "sent from",
      "an external email"}},
    {ADVICE | TONE,
     {"achtung", "vorsicht", "klik", "klick", "absender", "cliquez", "expéditeur", "remitente",
      "let op"}},
    {ORIGIN | MAIL | ADVICE, {"or open attachments", "or opening attachments"}},
    {WARNING, {"often get email from", "aka.ms/learnaboutsenderidentification"}},
    {HINT, {"outside", "sender", "estern", "外部", "e-mail", "warning", "suspicious", "security"}},
};

static unsigned cues_in(struct span line)
{
    char bytes[MAX_LINE];
    struct span lower = {.data = bytes, .len = span_head(line, sizeof bytes).len};
    for (size_t i = 0; i < lower.len; i++)
        bytes[i] = (char)tolower((unsigned char)line.data[i]);
    unsigned kinds = 0;
    for (size_t i = 0; i < COUNT_OF(cues); i++)
        for (const char *const *words = cues[i].words; *words; words++)
            kinds |= span_find(lower, *words) ? cues[i].kinds : 0;
    /* "External:" or "**External**" may as well be a person's heading. */
    bool is_prominent = span_starts(line, "[") || span_find(line, "EXTERNAL") || (kinds & MAIL);
    if (!is_prominent || !(kinds & ORIGIN))
        return kinds;
    if (span_is(line, "EXTERNAL") || span_is_nocase(line, "External Email") ||
        span_is_nocase(line, "External Sender"))
        return WARNING;
    return !gateway_take_tag(&line) ? kinds : line.len ? kinds | MAIL | TONE : WARNING;
}

/* A row of dashes, stars or the like. "-- " and "---" begin footers. */
static bool is_rule(struct span line)
{
    return line.len > strlen("---") && scan_is_all(line, ispunct);
}

/* Where a warning was made from HTML, a no-break space holds the line after it open. */
static bool is_empty(struct span line)
{
    line = span_trim(line);
    return !line.len || span_is(line, "\xC2\xA0");
}

/* A quotation, Jira's link, or a discussion's lead line: what follows is anybody's text. */
static bool begins_others_text(struct span line)
{
    return span_starts(line, ">") || span_starts(line, "[ http") || span_is(line, "[") ||
           span_starts_nocase(line, "GitHub user ");
}

static bool is_by_person(struct span line)
{
    return begins_others_text(line) || span_starts(line, "@") || span_find(line, " @") ||
           span_find(line, "`");
}

/* Takes one paragraph, or as much of it as reads like a warning: the text may follow at once. */
static bool take_warning(struct span *text)
{
    struct span rest = *text, after = rest, line;
    unsigned kinds = 0;
    bool goes_on = false;
    while (span_take_line(&rest, &line) && rest.data - text->data <= MAX_WARNING) {
        line = span_trim(line);
        bool is_layout = is_empty(line) || is_rule(line);
        unsigned more = is_layout ? 0 : cues_in(line) & WARNING;
        if ((kinds && is_empty(line)) || is_by_person(line) ||
            !((more && more != TONE) || is_layout || goes_on))
            break;
        kinds |= more;
        goes_on = !is_layout && line.len >= WRAPPED_LINE && !strchr(".!]", span_end(line)[-1]);
        after = rest;
    }
    if (kinds == WARNING)
        *text = after;
    return kinds == WARNING;
}

struct span gateway_below_warning(struct span text)
{
    /* Proofpoint marks the end of its own. */
    static const char marker[] = "\nZjQcmQRYFpfptBannerEnd";
    const char *end = span_find(span_head(text, MAX_WARNING), marker);
    struct span rest = end ? span_between(end + strlen(marker), span_end(text)) : text, line;
    while (rest.data - text.data < MAX_WARNING && take_warning(&rest))
        ;
    if (rest.data == text.data)
        return text;
    for (text = rest; span_take_line(&rest, &line) && (is_empty(line) || is_rule(line));)
        text = rest;
    return text;
}

bool gateway_may_be_warning(struct span text)
{
    for (struct span line; span_take_line(&text, &line);) {
        struct span rest = line = span_trim(line);
        bool is_set_off = span_take_while(&rest, ispunct).len;
        if (is_set_off || span_take_while(&rest, isupper).len >= MIN_CAPITALS ||
            cues_in(line) & ~(unsigned)TONE)
            return true;
    }
    return false;
}

bool gateway_take_warning_line(struct span *text)
{
    struct span line = span_trim(span_take_until(text, '\n'));
    bool is_field = span_starts(line, "From: ") || span_starts(line, "Subject: ");
    bool is_forward = span_starts(line, "--") &&
                      (span_find(line, "orwarded") || span_find(line, "Original Message"));
    struct span rest = line;
    bool is_in_capitals = span_take_while(&rest, isupper).len >= MIN_CAPITALS && span_is(rest, ":");
    bool introduces = line.len && span_end(line)[-1] == ':' && !is_in_capitals;
    return text->len && line.len <= MAX_WARNING && !begins_others_text(line) && !is_field &&
           !is_forward && !introduces;
}
