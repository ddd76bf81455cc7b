/* The only user of cmark-gfm. */
#include "gitbox/notice/markdown.h"

#include <cmark-gfm.h>
#include <stdlib.h>

#include "gitbox/mail/scan.h"

enum { BYTES_PER_MARK = 32 };

struct rendering {
    struct markdown *result;
    struct buf prose, shown, quote;
    int quotes;  /* how deep in them */
    size_t line; /* of the source, from 0 */
};

/* Unlike the library's own, these end the program as the rest of it does when memory runs out. */
static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

static void *allocate(size_t count, size_t size)
{
    return checked(calloc(count, size));
}

static void *resize(void *memory, size_t size)
{
    return checked(realloc(memory, size));
}

static size_t cost_of(struct span line)
{
    static const bool is_mark[256] = {['['] = 1, [']'] = 1, ['<'] = 1, ['>'] = 1, ['*'] = 1,
                                      ['_'] = 1, ['-'] = 1, ['+'] = 1, ['`'] = 1, [')'] = 1};
    size_t cost = 1 + line.len / BYTES_PER_MARK;
    for (size_t i = 0; i < line.len && cost <= MARKDOWN_ALLOWANCE; i++)
        cost += is_mark[(unsigned char)line.data[i]];
    return cost;
}

/* Markdown lets a quotation run on without ">", but people mean such a line as their answer. */
static bool is_quoted(const struct rendering *r)
{
    return r->quotes && (r->line >= r->result->lines.count ||
                         span_find(r->result->lines.items[r->line].text, ">"));
}

static void add_words(struct rendering *r, struct span words, bool is_code)
{
    if (is_quoted(r)) {
        buf_add(&r->quote, is_code ? span_of("`") : words);
        return;
    }
    buf_add(&r->prose, is_code ? span_of("`") : words);
    buf_add(&r->shown, words);
}

static void mark_lines(struct rendering *r, size_t count, enum line_kind kind)
{
    for (size_t i = r->line; i < r->line + count && i < r->result->lines.count; i++)
        r->result->lines.items[i].kind = kind;
}

static void add_html(struct rendering *r, struct span html)
{
    struct span after = html;
    if (span_starts(span_trim(html), "<!--") && (!scan_past(&after, "-->") || span_is_blank(after)))
        mark_lines(r, span_count(html, '\n'), LINE_HIDDEN);
    while (html.len) {
        add_words(r, span_take_until(&html, '<'), false);
        if (!scan_past(&html, span_starts(html, "!--") ? "-->" : ">"))
            break;
    }
}

static void enter(struct rendering *r, cmark_node *node)
{
    cmark_node_type type = cmark_node_get_type(node);
    const char *literal = cmark_node_get_literal(node);
    bool is_break = type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK;
    bool is_block = (type & CMARK_NODE_TYPE_MASK) == CMARK_NODE_TYPE_BLOCK;
    r->quotes += type == CMARK_NODE_BLOCK_QUOTE;
    r->line = is_block ? (size_t)cmark_node_get_start_line(node) - 1 : r->line + is_break;
    if (is_block || is_break)
        add_words(r, span_of("\n"), false);
    if (type == CMARK_NODE_CODE_BLOCK)
        mark_lines(r, (size_t)cmark_node_get_end_line(node) - r->line, LINE_CODE);
    if (type == CMARK_NODE_HTML_BLOCK)
        add_html(r, span_of(literal));
    else if (type == CMARK_NODE_HTML_INLINE) /* it may be a type's parameter, as in List<T> */
        buf_add_string(&r->shown, is_quoted(r) || literal[1] == '!' ? "" : literal);
    else if (literal)
        add_words(r, span_of(literal), type != CMARK_NODE_TEXT);
}

static void parse(struct rendering *r, struct span text)
{
    static cmark_mem memory = {.calloc = allocate, .realloc = resize, .free = free};
    cmark_parser *parser = cmark_parser_new_with_mem(CMARK_OPT_DEFAULT, &memory);
    cmark_parser_feed(parser, text.data, text.len);
    cmark_node *document = cmark_parser_finish(parser);
    cmark_iter *nodes = cmark_iter_new(document);
    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(nodes);
        if (event == CMARK_EVENT_ENTER)
            enter(r, node);
        else
            r->quotes -= cmark_node_get_type(node) == CMARK_NODE_BLOCK_QUOTE;
    }
    cmark_iter_free(nodes);
    cmark_node_free(document);
    cmark_parser_free(parser);
}

struct markdown markdown_read(struct arena *arena, struct span text, size_t *allowance)
{
    struct markdown result = {.rest = text};
    struct span rest = text, line;
    for (size_t cost; span_take_line(&rest, &line) && (cost = cost_of(line)) <= *allowance;) {
        *allowance -= cost;
        ARRAY_PUSH(arena, &result.lines)->text = line;
        result.rest = rest;
    }
    struct rendering r = {
        .result = &result, .prose.arena = arena, .shown.arena = arena, .quote.arena = arena};
    if (result.lines.count)
        parse(&r, span_head(text, text.len - result.rest.len));
    result.prose = buf_span(&r.prose);
    result.shown = buf_span(&r.shown);
    result.quote = buf_span(&r.quote);
    return result;
}
