#include "gitbox/mail/route.h"

#include <ctype.h>
#include <strings.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/scan.h"
#include "hop.h"

#define RESULTS "Authentication-Results"

enum { MAX_DOMAIN = 255 };
enum { SPF = 1, DKIM = 2 };

static const struct method {
    unsigned bit;
    const char *prefix;
    const char *identities[3]; /* the properties that say for whom it passed */
} methods[] = {
    {.bit = SPF, .prefix = "spf=", .identities = {"smtp.mailfrom=", "smtp.mail="}},
    {.bit = DKIM, .prefix = "dkim=", .identities = {"header.d=", "header.i="}},
};

bool route_is_within(const char *name, const char *domain)
{
    size_t len = strlen(name), tail = strlen(domain);
    if (tail == 0 || tail > len || strcasecmp(name + len - tail, domain) != 0)
        return false;
    return len == tail || name[len - tail - 1] == '.';
}

/* Of an address or a host's name, perhaps in quotes or angle brackets; or "". */
static const char *domain_of(struct arena *arena, struct span word)
{
    word = span_after_last(word, '@');
    span_take(&word, "\"");
    span_take_suffix(&word, "\"");
    span_take_suffix(&word, ">");
    span_take_suffix(&word, ".");
    bool is_valid = word.len <= MAX_DOMAIN && scan_is_all(word, scan_is_name_byte);
    return is_valid ? text_lower(arena, word) : "";
}

static void add_domain(struct arena *arena, struct names *domains, struct span word)
{
    const char *domain = domain_of(arena, word);
    if (*domain)
        names_add(arena, domains, domain);
}

/* A host's name without its first label, unless only one would be left. */
static const char *site_of(const char *host)
{
    const char *dot = strchr(host, '.');
    return dot && strchr(dot + 1, '.') ? dot + 1 : host;
}

static bool are_of_one_site(const char *a, const char *b)
{
    return route_is_within(a, site_of(b)) || route_is_within(b, site_of(a));
}

/* Takes a field up to its next SPF or DKIM result. `*result` starts at the outcome, as "pass". */
static const struct method *take_result(struct span *field, struct span *result)
{
    while (field->len) {
        struct span first = scan_word(field), word = first;
        while (word.len && !span_is(word, ";"))
            word = scan_word(field);
        for (const struct method *method = methods; method < methods + COUNT_OF(methods); method++)
            if (span_starts_nocase(first, method->prefix)) {
                *result = span_between(first.data + strlen(method->prefix), word.data);
                return method;
            }
    }
    return NULL;
}

static unsigned methods_in(struct span field)
{
    unsigned found = 0;
    struct span result;
    for (const struct method *method; (method = take_result(&field, &result));)
        found |= method->bit;
    return found;
}

/* A receiver writes its fields above its Received, where no sender can. Or it writes them right
 * below, as Gmail and iCloud do, and the sender's follow with nothing between. Such receivers put
 * SPF in their last field, and none gives a method's first result twice. */
static struct route_block find_block(struct arena *arena, const struct hop *hop)
{
    struct span region = hop->above, rest = region, field;
    bool is_above = mail_next_field(&rest, RESULTS, &field);
    if (!is_above) {
        region = rest = hop->below;
        if (hop->exists && mail_next_field(&rest, "Received", &field))
            region = span_between(region.data, field.data);
    }
    struct route_block block = {0};
    const char *receiver = "";
    for (unsigned seen = 0;
         (is_above || !(seen & SPF)) && mail_next_field(&region, RESULTS, &field);) {
        rest = field;
        const char *writer = domain_of(arena, scan_word(&rest)); /* Microsoft names none */
        if (block.count == 0)
            receiver = writer;
        else if (!are_of_one_site(writer, receiver))
            break;
        unsigned found = methods_in(field);
        if (!(found & seen))
            *ARRAY_PUSH(arena, &block) = field;
        seen |= found;
    }
    /* Below a receiver that writes none, the topmost may be those of the server before it. */
    bool is_clients = !is_above && are_of_one_site(receiver, domain_of(arena, hop->client)) &&
                      !are_of_one_site(receiver, domain_of(arena, hop->server));
    return is_clients ? (struct route_block){0} : block;
}

struct route_block route_block(struct arena *arena, const struct mail *mail)
{
    struct hop hop = hop_find(mail->header);
    return find_block(arena, &hop);
}

static void add_identities(struct arena *arena, struct names *domains, const struct method *method,
                           struct span properties)
{
    while (properties.len) {
        struct span word = scan_word(&properties);
        if (!scan_starts_any(word, method->identities))
            continue;
        span_take_until(&word, '=');
        add_domain(arena, domains, word);
    }
}

static struct route_sign read_authentication(struct arena *arena, const struct hop *hop)
{
    static const char *const temporary[] = {"temperror", "tempfail", "error", "timeout", NULL};
    struct route_sign sign = {0};
    struct route_block block = find_block(arena, hop);
    ARRAY_EACH (field, &block) {
        struct span result;
        for (const struct method *method; (method = take_result(field, &result));) {
            struct span outcome = scan_word(&result);
            size_t known = sign.unchecked.count;
            if (scan_is_any(outcome, temporary)) {
                add_identities(arena, &sign.unchecked, method, result);
                if (sign.unchecked.count == known)
                    return (struct route_sign){0}; /* it may have been for any domain */
                continue;
            }
            sign.speaks = true;
            if (span_is_nocase(outcome, "pass"))
                add_identities(arena, &sign.domains, method, result);
        }
    }
    return sign;
}

struct route route_read(struct arena *arena, const struct mail *mail)
{
    struct hop hop = hop_find(mail->header);
    struct span envelope = mail_field(mail, "Return-Path");
    struct route route = {.signs = {
                              [SIGN_AUTHENTICATION] = read_authentication(arena, &hop),
                              [SIGN_RELAY] = {.speaks = hop.tells_client},
                              [SIGN_ENVELOPE] = {.speaks = envelope.len > 0},
                          }};
    add_domain(arena, &route.signs[SIGN_RELAY].domains, hop.client);
    struct span sender = scan_word(&envelope);
    if (span_find(sender, "@"))
        add_domain(arena, &route.signs[SIGN_ENVELOPE].domains, sender);
    return route;
}
