/* The From and Subject that a mail was sent with. */
#include "gateway.h"

#include <ctype.h>

#include "gitbox/mail/scan.h"

enum { MAX_TAGS = 8, MAX_TAG = 60 };

static const char *const shared_fields[] = {"Reply-To", "Cc"};

/* The letters and digits of a name, which lists quote in different ways. */
static const char *letters_of(struct arena *arena, struct span name)
{
    struct buf letters = {.arena = arena};
    for (size_t i = 0; i < name.len; i++)
        if (isalnum((unsigned char)name.data[i]) || (unsigned char)name.data[i] > 0x7F)
            buf_add_byte(&letters, name.data[i]);
    return buf_string(&letters);
}

/* NAME in "NAME via LIST" or "NAME (via LIST)"; it has no data if From is in neither form. */
static struct span relayed_name(struct span from)
{
    struct span name = {0}, rest = from;
    for (const char *via; (via = span_find(rest, "via "));) {
        if (via > from.data && (via[-1] == ' ' || via[-1] == '('))
            name = span_between(from.data, via - 1);
        rest = span_between(via + 1, span_end(rest));
    }
    return name;
}

static struct span take_mailbox(struct span *list)
{
    size_t len = 0;
    for (bool quoted = false; len < list->len && (quoted || list->data[len] != ','); len++)
        quoted ^= list->data[len] == '"';
    struct span mailbox = span_trim(span_head(*list, len));
    *list = span_from(*list, len + 1);
    return mailbox;
}

/* A list may add a second field instead of adding to the first. */
static struct span all_mailboxes(struct arena *arena, const struct mail *mail, const char *name)
{
    struct mail rest = *mail;
    mail_next_field(&rest.header, name, &(struct span){0});
    const char *first = mail_field_text(arena, mail, name);
    const char *second = mail_field_text(arena, &rest, name);
    return span_of(*second ? arena_printf(arena, "%s,%s", first, second) : first);
}

/* The author's is the mailbox with the same name. Lacking one, it is what the list added last to
 * Reply-To, or all of Cc: a person's reply may well have a robot among others there. */
static const char *find_author(struct arena *arena, const struct mail *mail, const char *from,
                               struct span name)
{
    const char *wanted = letters_of(arena, name), *guess = NULL;
    for (size_t i = 0; i < COUNT_OF(shared_fields); i++) {
        struct span list = all_mailboxes(arena, mail, shared_fields[i]);
        const char *mailbox = NULL;
        size_t count = 0;
        for (; list.len; count++) {
            mailbox = arena_string(arena, take_mailbox(&list));
            struct span rest = span_of(mailbox);
            if (strcmp(letters_of(arena, span_take_until(&rest, '<')), wanted) == 0)
                return mailbox;
        }
        if (!guess && mailbox && (i == 0 || count == 1) &&
            strcmp(mail_address(arena, mailbox), mail_address(arena, from)) != 0)
            guess = mailbox;
    }
    return guess;
}

/* Reads USER@DOMAIN.INVALID, USER=DOMAIN@LIST and USER=40DOMAIN@LIST. */
static const char *disguised_address(struct arena *arena, struct span from)
{
    scan_past(&from, "<");
    struct span address = span_trim(span_take_until(&from, '>'));
    struct span suffix = span_from(address, address.len - strlen(".INVALID"));
    if (span_is_nocase(suffix, ".INVALID"))
        return arena_string(arena, span_between(address.data, suffix.data));
    struct span domain = span_take_until(&address, '@');
    struct span user = span_take_until(&domain, '=');
    span_take(&domain, "40");
    return span_find(domain, ".") ? arena_printf(arena, "%.*s@%.*s", (int)user.len, user.data,
                                                 (int)domain.len, domain.data)
                                  : NULL;
}

const char *gateway_original_from(struct arena *arena, const struct mail *mail, const char *present)
{
    if (mail_field(mail, "X-Original-From").len)
        return mail_field_text(arena, mail, "X-Original-From");
    struct span from = span_of(present), rest = from;
    struct span name = relayed_name(from);
    const char *address = disguised_address(arena, from);
    if (!address && name.data && mail_field(mail, "X-Original-Sender").len)
        address = mail_address(arena, mail_field_text(arena, mail, "X-Original-Sender"));
    const char *author = !address && name.data ? find_author(arena, mail, present, name) : NULL;
    address = author ? mail_address(arena, author) : address;
    if (!address)
        return NULL;
    name = name.data ? name : span_take_until(&rest, '<');
    return arena_printf(arena, "%.*s <%s>", (int)name.len, name.data, address);
}

static int is_opener(int c)
{
    return c && strchr("[({<*! ", c);
}

static int is_closer(int c)
{
    return c && strchr("])}>*!:-", c);
}

static int is_separator(int c)
{
    return c && strchr(" :-_", c);
}

bool gateway_take_tag(struct span *text)
{
    static const char *const marks[] = {"external", "extern",  "externe",    "externo", "ext",
                                        "spam",     "caution", "suspicious", NULL};
    static const char *const others[] = {"e",      "email",   "mail",      "message",  "sender",
                                         "source", "warning", "suspected", "possible", NULL};
    struct span rest = span_head(*text, MAX_TAG);
    const char *end = NULL;
    bool is_marked = false;
    span_take_while(&rest, is_opener);
    for (;; span_take_while(&rest, is_separator)) {
        struct span word = span_take_while(&rest, isalpha), tail = rest;
        if (!scan_is_any(word, marks) && !scan_is_any(word, others))
            break;
        is_marked |= scan_is_any(word, marks);
        span_take_while(&tail, isblank);
        struct span closer = span_take_while(&tail, is_closer);
        /* A hyphen may as well join words, as in "[ext-tools/kite]". */
        if (is_marked && closer.len && (!span_is(closer, "-") || span_starts(tail, " ")))
            end = tail.data;
    }
    if (!end)
        return false;
    *text = span_between(end, span_end(*text));
    span_take_while(text, isblank);
    return true;
}

/* Gateways put a tag first, after "Re: ", or last. */
const char *gateway_original_subject(struct arena *arena, const char *present)
{
    struct span subject = span_of(present), rest = subject;
    for (int i = 0; i < MAX_TAGS; i++) {
        if (gateway_take_tag(&rest))
            subject = rest;
        else if (span_starts_nocase(rest, "Re: "))
            rest = span_from(rest, strlen("Re: "));
        else
            break;
    }
    const char *bracket = strrchr(subject.data, '[');
    rest = span_of(bracket ? bracket : "");
    if (gateway_take_tag(&rest) && !rest.len)
        return arena_string(arena, span_trim(span_between(subject.data, bracket)));
    return subject.data;
}
