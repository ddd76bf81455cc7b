#include "separator.h"

#include <ctype.h>
#include <regex.h>

#include "gitbox/mail/mail.h"
#include "gitbox/mail/scan.h"

enum { MAX_LINE = 1000, MAX_FIELDS = 16, MAX_HEADER = 16384 };

struct span take_any_line(struct span *text)
{
    size_t len = 0;
    while (len < text->len && text->data[len] != '\r' && text->data[len] != '\n')
        len++;
    struct span line = span_head(*text, len);
    *text = span_from(*text, len);
    if (!span_take(text, "\r\n") && !span_take(text, "\r\r\n"))
        *text = span_from(*text, 1);
    return line;
}

static bool is_mail_field(struct span line)
{
    static const char *const starts[] = {
        "From:",     "To:",          "Cc:",           "Subject:",      "Date:",     "Message-ID:",
        "Sender:",   "Reply-To:",    "In-Reply-To:",  "References:",   "Status:",   "List-",
        "Received:", "Return-Path:", "Delivered-To:", "MIME-Version:", "Content-T", "X-",
        NULL};
    return scan_starts_any(line, starts) && mail_begins_field(line);
}

/* Some forwarders leave a second envelope, quoted. A link is no field. */
static bool starts_header(struct span text)
{
    if (!mail_begins_field(text))
        return span_starts(text, ">From ");
    span_take_until(&text, ':');
    return !span_starts(text, "//");
}

/* It stops at two, which prose does not have by chance; and soon, as any line may ask for this. */
static int count_mail_fields(struct span text)
{
    int count = 0;
    text = span_head(text, MAX_HEADER);
    for (int n = 0; n < MAX_FIELDS && count < 2 && starts_header(text); n++) {
        count += is_mail_field(take_any_line(&text));
        while (text.len && isblank((unsigned char)*text.data))
            take_any_line(&text);
    }
    return count;
}

bool starts_like_mail(struct span text)
{
    if (!starts_header(text))
        return false;
    for (struct span line; (line = take_any_line(&text)).len;)
        if (is_mail_field(line))
            return true;
    return false;
}

#define CLOCK "[0-9]:[0-9]{2}:[0-9]{2}"
#define YEAR "[0-9]{4}"

enum separator_form separator_form(struct span text)
{
    static struct {
        enum separator_form form;
        const char *pattern;
        bool is_compiled;
        regex_t regex;
    } forms[] = {
        {.form = SEPARATOR_CLASSIC,
         .pattern = "^From [^ ]* +[A-Z][a-z]{2} [A-Z][a-z]{2} +[0-9]+ +[0-9]+(:[0-9]{2})+"
                    "( +[-+A-Z0-9]+)+$"},
        {.form = SEPARATOR_DATED,
         .pattern = "^From [^ :]* .*(" CLOCK ".*" YEAR "|" YEAR ".*" CLOCK ")"},
        {.form = SEPARATOR_UNDATED,
         .pattern = "^From( -| MAILER-DAEMON| [^ ]+@[^ ]*[[:alnum:]])?$"},
    };
    text = span_head(text, MAX_LINE);
    struct span line = span_trim_end(take_any_line(&text));
    /* git format-patch always writes this date, and its output gets pasted into mail. */
    if (!line.len || span_find(line, " Mon Sep 17 00:00:00 2001"))
        return SEPARATOR_UNKNOWN;
    char string[MAX_LINE + 1] = "";
    memcpy(string, line.data, line.len);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!forms[i].is_compiled &&
            regcomp(&forms[i].regex, forms[i].pattern, REG_EXTENDED | REG_NOSUB) != 0)
            out_of_memory();
        forms[i].is_compiled = true;
        if (regexec(&forms[i].regex, string, 0, NULL, 0) == 0)
            return forms[i].form;
    }
    return SEPARATOR_UNKNOWN;
}

enum likeness separator_likeness(struct span text, bool any_form)
{
    span_skip_bom(&text);
    if (!mail_has_envelope(text))
        return UNLIKE_SEPARATOR;
    enum separator_form form = separator_form(text);
    take_any_line(&text);
    span_skip_bom(&text);
    if (form == SEPARATOR_CLASSIC && starts_header(text))
        return IS_SEPARATOR;
    int fields = count_mail_fields(text);
    if (fields > 1 && (form || any_form))
        return IS_SEPARATOR;
    return form || fields ? LIKE_SEPARATOR : UNLIKE_SEPARATOR;
}

const char *separator_within(struct span line, struct span text)
{
    line = span_trim_end(line);
    if (!line.len || !isdigit((unsigned char)line.data[line.len - 1]))
        return NULL;
    struct span tail = span_from(line, line.len > MAX_LINE ? line.len - MAX_LINE : 1);
    const char *last = NULL;
    for (const char *at; (at = span_find(tail, "From ")); last = at)
        tail = span_between(at + 1, span_end(tail));
    if (!last || last[-1] == '>' || isspace((unsigned char)last[-1]))
        return NULL;
    struct span before = span_between(line.data, last), rest = span_between(last, span_end(text));
    bool is_classic = separator_form(rest) == SEPARATOR_CLASSIC;
    take_any_line(&rest);
    span_take_suffix(&before, "\xEF\xBB\xBF");
    return is_classic && before.len && count_mail_fields(rest) > 1 ? span_end(before) : NULL;
}

int separator_quotes(struct span text)
{
    int quotes = 0;
    while (quotes < MAX_LINE && span_take(&text, ">"))
        quotes++;
    return span_starts(text, "From ") ? quotes : -1;
}
