/* Enough of HTML to find a notice's lead line and link in it, and whom its text mentions. */
#include "gitbox/mail/decode.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistr.h>

#include "gitbox/mail/scan.h"

enum { MAX_ENTITY = 10, NO_BREAK_SPACE = 0xA0 };

/* The character that "&NAME;" stands for, or 0. */
static ucs4_t entity_value(struct span name)
{
    static const struct {
        const char *name;
        ucs4_t value;
    } named[] = {{"amp", '&'},   {"lt", '<'},   {"gt", '>'},      {"quot", '"'},
                 {"apos", '\''}, {"nbsp", ' '}, {"mdash", 0x2014}};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (span_is(name, named[i].name))
            return named[i].value;
    if (!span_take(&name, "#"))
        return 0;
    bool is_hex = span_take(&name, "x") || span_take(&name, "X");
    struct span digits = span_take_while(&name, is_hex ? isxdigit : isdigit);
    /* The semicolon stops it. */
    ucs4_t value =
        digits.len && !name.len ? (ucs4_t)strtoul(digits.data, NULL, is_hex ? 16 : 10) : 0;
    return value == NO_BREAK_SPACE ? ' ' : value;
}

void decode_entities(struct buf *text, struct span input)
{
    for (const char *at; (at = span_find(input, "&"));) {
        buf_add(text, span_between(input.data, at));
        input = span_between(at + 1, span_end(input));
        const char *end = span_find(span_head(input, MAX_ENTITY), ";");
        ucs4_t value = end ? entity_value(span_between(input.data, end)) : 0;
        uint8_t bytes[4];
        int len = value ? u8_uctomb(bytes, value, sizeof bytes) : 0;
        buf_add(text,
                len > 0 ? (struct span){.data = (char *)bytes, .len = (size_t)len} : span_of("&"));
        if (len > 0)
            input = span_between(end + 1, span_end(input));
    }
    buf_add(text, input);
}

struct page {
    struct buf *text;
    bool flows;           /* the source's line ends are mere spaces */
    bool is_preformatted; /* except here */
    bool is_tight;        /* as Outlook's paragraphs, each of which is a line */
    bool is_hidden, starts_block;
    int quotes;
};

static bool is_at_line_start(const struct page *page)
{
    return !page->text->len || page->text->data[page->text->len - 1] == '\n';
}

static void add_line(struct page *page, struct span line)
{
    if (page->starts_block && !page->is_preformatted)
        span_take_while(&line, isspace);
    if (line.len && page->quotes > 0 && is_at_line_start(page))
        buf_add_string(page->text, "> ");
    page->starts_block &= !line.len;
    decode_entities(page->text, line);
}

static void add_words(struct page *page, struct span words)
{
    for (const char *end; (end = span_find(words, "\n"));) {
        add_line(page, span_between(words.data, end));
        words = span_between(end + 1, span_end(words));
        if (page->is_preformatted || (!page->flows && !page->starts_block))
            buf_add_byte(page->text, '\n');
        else if (!is_at_line_start(page) && page->text->data[page->text->len - 1] != ' ')
            buf_add_byte(page->text, ' ');
    }
    add_line(page, words);
}

/* `tag` is what stands between the angle brackets. */
static void follow_tag(struct page *page, struct span tag)
{
    static const char *const hidden[] = {"script", "style", "title", NULL};
    static const char *const lines[] = {"div", "li", "tr", NULL};
    static const char *const paragraphs[] = {"p",  "pre", "blockquote", "table", "ul", "ol",
                                             "hr", "h1",  "h2",         "h3",    "h4", NULL};
    bool closes = span_take(&tag, "/");
    struct span name = span_take_while(&tag, isalnum);
    bool is_paragraph = scan_is_any(name, paragraphs);
    if (is_paragraph || scan_is_any(name, lines)) {
        if (!is_at_line_start(page))
            buf_add_string(page->text, is_paragraph && !page->is_tight ? "\n\n" : "\n");
        page->is_tight = span_find(tag, "Mso");
        page->starts_block = true;
        page->is_preformatted = !closes && (span_is_nocase(name, "pre") || span_find(tag, "pre-"));
    }
    if (scan_is_any(name, hidden))
        page->is_hidden = !closes;
    if (span_is_nocase(name, "blockquote"))
        page->quotes += closes ? -1 : 1;
    if (span_is_nocase(name, "br"))
        buf_add_byte(page->text, '\n');
    if (span_is_nocase(name, "code"))
        add_line(page, span_of("`"));
    /* As Gitea's own plain text has it, around the login in a lead line. */
    if (span_is_nocase(name, "b"))
        add_line(page, span_of("*"));
}

void decode_html(struct buf *text, struct span html)
{
    /* Some gateways only put tags around plain text, and leave its line ends as they are. */
    bool is_only_framed =
        span_find(html, "</") && !span_find(html, "<br") && !span_find(html, "<BR");
    struct page page = {.text = text, .flows = !is_only_framed, .starts_block = true};
    while (html.len) {
        struct span words = span_take_until(&html, '<');
        if (!page.is_hidden)
            add_words(&page, words);
        if (span_starts(html, "!--"))
            html = span_from(html, scan_before(html, "-->").len);
        follow_tag(&page, span_take_until(&html, '>'));
    }
}
