/* Only what we need of a response is looked at. libetpan's parser rejects all of one for any item
 * that it does not know or that is slightly wrong, and servers send many such. */
#include <stdlib.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/text.h"
#include "response.h"

/* Takes an atom, a quoted string or a list, as it is written. */
static struct span take_value(struct span *text)
{
    while (span_take(text, " "))
        continue;
    size_t len = 0, depth = 0;
    for (bool is_quoted = false; len < text->len;) {
        char c = text->data[len];
        if (c == ' ' && !is_quoted && !depth)
            break;
        len += is_quoted && c == '\\' ? 2 : 1;
        is_quoted ^= c == '"';
        depth += c == '(' && !is_quoted;
        if (c == ')' && !is_quoted && depth && !--depth)
            break;
    }
    struct span value = span_head(*text, len);
    *text = span_from(*text, len);
    return value;
}

/* Takes a list, and gives what is inside. Its `data` is NULL if the value is no list. */
static struct span take_list(struct span *text)
{
    struct span list = take_value(text);
    return span_take(&list, "(") && span_take_suffix(&list, ")") ? list : (struct span){0};
}

/* The text of a quoted string, or "" for any other value. */
static const char *unquote(struct arena *arena, struct span value)
{
    struct buf text = {.arena = arena};
    if (!span_take(&value, "\"") || !span_take_suffix(&value, "\""))
        return "";
    for (size_t i = 0; i < value.len; i++) {
        i += value.data[i] == '\\' && i + 1 < value.len;
        buf_add_byte(&text, value.data[i]);
    }
    return buf_string(&text);
}

/* Some servers fail to quote a folder's name that has spaces or tabs. */
static const char *take_name(struct arena *arena, struct span *text)
{
    while (span_take(text, " "))
        continue;
    if (span_starts(*text, "\""))
        return unquote(arena, take_value(text));
    const char *list = span_find(*text, " (");
    struct span name = list ? span_between(text->data, list) : *text;
    *text = span_from(*text, name.len);
    span_take_suffix(&name, " ");
    return arena_string(arena, name);
}

static bool is_readable(const struct response *response)
{
    return !response->is_garbled && response->line.len <= IMAP_MAX_PARSED_LINE;
}

static struct labels labels_of(struct arena *arena, struct span flags)
{
    static const struct {
        const char *name;
        uint64_t flag;
    } known[] = {{.name = "\\Answered", .flag = FLAG_ANSWERED},
                 {.name = "\\Flagged", .flag = FLAG_FLAGGED},
                 {.name = "\\Deleted", .flag = FLAG_TRASHED},
                 {.name = "\\Seen", .flag = FLAG_SEEN}};
    struct labels labels = {0};
    while (flags.len) {
        struct span word = span_take_until(&flags, ' ');
        if (word.len && *word.data != '\\')
            names_add(arena, &labels.keywords, text_line(arena, word));
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (span_is_nocase(word, known[i].name))
                labels.flags |= known[i].flag;
    }
    return labels;
}

static time_t time_of(const char *date)
{
    struct tm fields = {0};
    const char *rest = strptime(date, " %d-%b-%Y %H:%M:%S", &fields);
    long zone = rest ? strtol(rest, NULL, 10) % 10000 : 0;
    return rest ? timegm(&fields) - zone / 100 * 3600 - zone % 100 * 60 : 0;
}

static void take_item(struct response *response, struct span *items, struct fetched *fetched)
{
    struct span name = take_value(items);
    bool is_mail = span_starts_nocase(name, "BODY[") || span_starts_nocase(name, "BODY.PEEK[");
    while (is_mail && items->len && !span_count(name, ']'))
        name = take_value(items);
    if (span_is_nocase(name, "FLAGS")) {
        fetched->labels = labels_of(response->arena, take_list(items));
        fetched->parts |= PART_LABELS;
        return;
    }
    struct span value = take_value(items);
    int64_t size;
    if (span_is_nocase(name, "UID")) {
        response_take_number(&value, &fetched->uid);
    } else if (span_is_nocase(name, "INTERNALDATE")) {
        fetched->arrival = time_of(unquote(response->arena, value));
        fetched->parts |= PART_ARRIVAL;
    } else if (span_is_nocase(name, "RFC822.SIZE")) {
        fetched->size = span_take_number(&value, &size) ? (uint64_t)size : 0;
        fetched->parts |= PART_SIZE;
    } else if (is_mail && span_starts(value, "\"") &&
               spool_append(&response->mail, span_of(unquote(response->arena, value)))) {
        fetched->mail = &response->mail;
        fetched->parts |= PART_MAIL;
    }
}

bool grammar_fetch(struct response *response, struct fetched *fetched)
{
    struct span items = span_trim(response->rest);
    if (!is_readable(response) || !span_take(&items, "(") || !span_take_suffix(&items, ")"))
        return false;
    while (items.len)
        take_item(response, &items, fetched);
    return true;
}

bool grammar_list(struct response *response, struct mailbox_entry *entry)
{
    struct arena *arena = response->arena;
    struct span rest = response->rest, attributes = take_list(&rest);
    if (!is_readable(response) || !attributes.data)
        return false;
    *entry = (struct mailbox_entry){.separator = *unquote(arena, take_value(&rest))};
    entry->name = take_name(arena, &rest);
    while (attributes.len) {
        struct span word = span_take_until(&attributes, ' ');
        if (span_take(&word, "\\"))
            names_add(arena, &entry->attributes, arena_string(arena, word));
    }
    entry->holds_mail =
        !names_has(&entry->attributes, "Noselect") && !names_has(&entry->attributes, "NonExistent");
    return true;
}

/* Returns the separator of the first. */
static char add_prefixes(struct arena *arena, struct names *prefixes, struct span list)
{
    char separator = 0;
    while (list.len) {
        struct span space = take_list(&list);
        if (!space.len)
            continue;
        names_add(arena, prefixes, unquote(arena, take_value(&space)));
        if (prefixes->count == 1)
            separator = *unquote(arena, take_value(&space));
    }
    return separator;
}

bool grammar_namespace(struct response *response, struct namespaces *namespaces)
{
    struct span rest = response->rest;
    if (!is_readable(response))
        return false;
    *namespaces = (struct namespaces){0};
    namespaces->separator = add_prefixes(response->arena, &namespaces->personal, take_list(&rest));
    while (rest.len)
        add_prefixes(response->arena, &namespaces->foreign, take_list(&rest));
    return true;
}

uint32_t grammar_validity(struct span digits)
{
    uint32_t validity;
    digits = span_trim(digits);
    uint32_t digest = (uint32_t)digest_of(digits) | 1;
    return response_take_number(&digits, &validity) && validity ? validity : digest;
}

const char *grammar_status(struct response *response, struct folder_status *status)
{
    struct span rest = response->rest;
    if (!is_readable(response))
        return NULL;
    const char *folder = take_name(response->arena, &rest);
    *status = (struct folder_status){0};
    for (struct span items = take_list(&rest); items.len;) {
        struct span name = take_value(&items), value = take_value(&items);
        if (span_is_nocase(name, "UIDVALIDITY"))
            status->mark.validity = grammar_validity(value);
        if (span_is_nocase(name, "UIDNEXT"))
            response_take_number(&value, &status->mark.next);
        if (span_is_nocase(name, "MESSAGES")) {
            status->is_empty = span_is(value, "0");
            status->has_mail = !status->is_empty;
        }
    }
    return folder;
}

struct span grammar_esearch(const struct response *response)
{
    struct span rest = response->rest;
    while (rest.len && !span_is_nocase(take_value(&rest), "ALL"))
        continue;
    return take_value(&rest);
}
