#include "hop.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "gitbox/mail/mail.h"
#include "gitbox/mail/scan.h"

/* IPv4 is mapped into IPv6. */
static const struct network {
    unsigned char prefix[16];
    unsigned bits;
} private_networks[] = {
    {.prefix = {[10] = 0xFF, 0xFF, 10}, .bits = 96 + 8},
    {.prefix = {[10] = 0xFF, 0xFF, 100, 64}, .bits = 96 + 10},
    {.prefix = {[10] = 0xFF, 0xFF, 127}, .bits = 96 + 8},
    {.prefix = {[10] = 0xFF, 0xFF, 169, 254}, .bits = 96 + 16},
    {.prefix = {[10] = 0xFF, 0xFF, 172, 16}, .bits = 96 + 12},
    {.prefix = {[10] = 0xFF, 0xFF, 192, 168}, .bits = 96 + 16},
    {.prefix = {0}, .bits = 127},
    {.prefix = {0xFC}, .bits = 7},
    {.prefix = {0xFE, 0x80}, .bits = 10},
};

static bool is_in_network(const unsigned char *address, const struct network *network)
{
    size_t whole = network->bits / 8;
    return memcmp(address, network->prefix, whole) == 0 &&
           (address[whole] ^ network->prefix[whole]) >> (8 - network->bits % 8) == 0;
}

static int is_address_byte(int c)
{
    return isxdigit(c) || c == '.' || c == ':';
}

/* Takes "192.0.2.1", "[192.0.2.1]:25" or "[IPv6:2001:db8::1]". What is no address is not public. */
static bool is_public(struct span text)
{
    span_take(&text, "[");
    text = span_from(text, span_starts_nocase(text, "IPv6:") ? strlen("IPv6:") : 0);
    text = span_head(span_take_while(&text, is_address_byte), INET6_ADDRSTRLEN);
    char string[INET6_ADDRSTRLEN + 1] = "";
    memcpy(string, text.data, text.len);
    unsigned char address[16] = {[10] = 0xFF, 0xFF};
    if (inet_pton(AF_INET, string, address + 12) != 1 && inet_pton(AF_INET6, string, address) != 1)
        return false;
    for (size_t i = 0; i < COUNT_OF(private_networks); i++)
        if (is_in_network(address, &private_networks[i]))
            return false;
    return true;
}

/* The word after `keyword`, outside comments. */
static struct span clause(struct span field, const char *keyword)
{
    while (field.len && !span_is_nocase(scan_word(&field), keyword))
        continue;
    return scan_word(&field);
}

static bool is_by_exim(struct span field)
{
    for (struct span comment; field.len; scan_word(&field))
        while (scan_comment(&field, &comment))
            if (span_starts(comment, "Exim "))
                return true;
    return false;
}

/* A step within the reader's own mail system, even if its address is public. */
static bool is_internal(struct span server, struct span protocol)
{
    static const char *const protocols[] = {"LMTP", "IMAP", "POP3", NULL};
    static const char *const servers[] = {".prod.outlook.com", ".outlook.office365.com", NULL};
    for (const char *const *end = servers; *end; end++)
        if (server.len > strlen(*end) &&
            span_is_nocase(span_from(server, server.len - strlen(*end)), *end))
            return true;
    return scan_starts_any(protocol, protocols);
}

/* Returns the client's address. `first` is the word after "from", and `rest` what follows it. */
static struct span read_client(struct hop *hop, struct span first, struct span rest)
{
    static const char *const greetings[] = {"HELO ", "EHLO ", NULL};
    struct span comment = span_head(rest, 0);
    scan_comment(&rest, &comment);
    if (scan_starts_any(comment, greetings)) {
        /* qmail and qpsmtpd: NAME (HELO x) (ADDRESS). Yahoo: ADDRESS (EHLO x). */
        hop->tells_client = scan_comment(&rest, &comment);
        hop->client = first;
        scan_past(&comment, "@");
        return hop->tells_client ? comment : first;
    }
    if (is_by_exim(rest)) {
        /* NAME ([ADDRESS] helo=x), or [ADDRESS] (helo=x) */
        hop->tells_client = true;
        hop->client = first;
        return span_starts(first, "[") ? first : comment;
    }
    /* Most: x (NAME [ADDRESS]). Microsoft: x (ADDRESS). The client chooses what is before an "@",
     * which Sendmail has from ident. */
    comment = span_after_last(comment, '@');
    hop->tells_client = span_find(comment, "[");
    if (hop->tells_client)
        hop->client = span_trim(span_take_until(&comment, '['));
    if (span_find(comment, "forged)"))
        hop->client.len = 0;
    return comment.len ? comment : first;
}

struct hop hop_find(struct span header)
{
    for (struct span below = header, field; mail_next_field(&below, "Received", &field);) {
        struct hop hop = {
            .exists = true, .above = span_between(header.data, field.data), .below = below};
        if (!span_is_nocase(span_take_while(&field, isgraph), "from"))
            continue;
        span_take_while(&field, isspace);
        struct span first = span_take_while(&field, isgraph);
        if (!is_public(read_client(&hop, first, field)))
            continue;
        hop.server = clause(field, "by");
        if (!hop.tells_client || span_is_nocase(hop.client, "unknown"))
            hop.client.len = 0;
        if (!is_internal(hop.server, clause(field, "with")))
            return hop;
    }
    return (struct hop){.above = span_head(header, 0), .below = header};
}
