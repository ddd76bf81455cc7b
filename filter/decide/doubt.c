#include "gitbox/decide/doubt.h"

const char *const doubt_names[] = {"", "authentication", "relay", "envelope", "From", "junk", NULL};

enum { ESTABLISHING = 10 }; /* notices */
enum { DAY = 24 * 3600 };

enum agreement { SIGN_IS_SILENT, SIGN_AGREES, SIGN_DISAGREES };

bool doubt_applies_to(const struct notice *notice)
{
    return source_traits[notice->source].domains && strcmp(notice->key.host, DEFAULT_HOST) == 0;
}

static bool names_any(const struct names *named, const struct names *domains)
{
    ARRAY_EACH (name, named)
        ARRAY_EACH (domain, domains)
            if (route_is_within(*name, *domain))
                return true;
    return false;
}

static enum agreement agreement_of(const struct config *config, const struct notice *notice,
                                   const struct route *route, enum doubt_cause cause)
{
    if (cause == DOUBT_FROM) {
        const struct names domain = {.items = (const char **)&route->from, .count = 1};
        bool agrees = !notice->has_recovered_from || names_any(&domain, &config->forwarders);
        return agrees ? SIGN_AGREES : SIGN_DISAGREES;
    }
    const struct route_sign *sign = &route->signs[cause - DOUBT_AUTHENTICATION];
    const struct names senders = names_of(source_traits[notice->source].domains);
    /* The check that could not be made may be the one that real mail passes. */
    if (!sign->speaks || names_any(&sign->unchecked, &senders) ||
        names_any(&sign->unchecked, &config->forwarders))
        return SIGN_IS_SILENT;
    if (names_any(&sign->domains, &senders) || names_any(&sign->domains, &config->forwarders))
        return SIGN_AGREES;
    /* A forwarder that keeps the envelope breaks SPF, and is then named only as the relay. */
    bool is_forwarded = cause == DOUBT_AUTHENTICATION &&
                        names_any(&route->signs[SIGN_RELAY].domains, &config->forwarders);
    return is_forwarded ? SIGN_AGREES : SIGN_DISAGREES;
}

/* "alumni.example" for "mx3.alumni.example", but never so little as "co.uk". */
static const char *domain_of_host(const char *host)
{
    const char *parent = strchr(host, '.');
    return parent && strchr(parent + 1, '.') && strlen(parent) > strlen(".com.au") ? parent + 1
                                                                                   : host;
}

static const char *domain_to_add(const struct route *route, enum doubt_cause cause)
{
    const struct names *relay = &route->signs[SIGN_RELAY].domains;
    if (cause == DOUBT_FROM)
        return route->from;
    const struct names *named = &route->signs[cause - DOUBT_AUTHENTICATION].domains;
    if (named->count && cause != DOUBT_RELAY)
        return named->items[0];
    return relay->count && cause != DOUBT_ENVELOPE ? domain_of_host(relay->items[0]) : "";
}

static enum doubt_cause find_cause(const enum agreement *agreements,
                                   const struct route_history *history, enum doubt_cause before)
{
    bool is_decided = false;
    for (enum doubt_cause cause = DOUBT_AUTHENTICATION; cause < DOUBT_JUNK; cause++) {
        bool is_established =
            cause == before || (history->notices && history->agreeing[cause] == history->notices);
        /* Anyone who can post to the list can add a field, whatever the route says. */
        if (!is_established || agreements[cause] == SIGN_IS_SILENT ||
            (is_decided && cause != DOUBT_FROM))
            continue;
        if (agreements[cause] == SIGN_DISAGREES)
            return cause;
        is_decided = true;
    }
    return DOUBT_NONE;
}

static int one_more(int count)
{
    return count < ESTABLISHING ? count + 1 : count;
}

struct doubt doubt_judge(struct arena *arena, const struct config *config,
                         const struct notice *notice, const struct route *route,
                         const struct route_history *history, enum doubt_cause before)
{
    enum agreement agreements[DOUBT_JUNK] = {0};
    for (enum doubt_cause cause = DOUBT_AUTHENTICATION; cause < DOUBT_JUNK; cause++)
        agreements[cause] = agreement_of(config, notice, route, cause);
    struct doubt doubt = {
        .cause = find_cause(agreements, history, before), .domain = "", .history = *history};
    if (doubt.cause)
        doubt.domain = arena_copy(arena, domain_to_add(route, doubt.cause));
    /* Old mail says nothing of how mail comes now. */
    if (doubt.cause || notice->date < history->date)
        return doubt;
    doubt.history.notices = one_more(history->notices);
    doubt.history.date = notice->date;
    for (enum doubt_cause cause = DOUBT_AUTHENTICATION; cause < DOUBT_JUNK; cause++)
        doubt.history.agreeing[cause] =
            agreements[cause] == SIGN_AGREES ? one_more(history->agreeing[cause]) : 0;
    doubt.changes_history =
        doubt.history.notices != history->notices || notice->date - history->date > DAY ||
        memcmp(doubt.history.agreeing, history->agreeing, sizeof history->agreeing) != 0;
    return doubt;
}

struct route_history doubt_withdraw(struct route_history history)
{
    int longest = 0;
    for (enum doubt_cause cause = DOUBT_AUTHENTICATION; cause < DOUBT_FROM; cause++)
        longest = history.agreeing[cause] > longest ? history.agreeing[cause] : longest;
    if (history.notices == ESTABLISHING || history.notices == longest)
        return history;
    history.notices--;
    history.agreeing[DOUBT_FROM] -= history.agreeing[DOUBT_FROM] > history.notices;
    return history;
}

const char *doubt_explain(struct arena *arena, const struct doubt *doubt)
{
    static const char *const sentences[] = {
        [DOUBT_NONE] = "",
        [DOUBT_AUTHENTICATION] =
            "its authentication has no SPF or DKIM pass for the sender's domain",
        [DOUBT_RELAY] = "the relay that handed it to your server is not the sender's",
        [DOUBT_ENVELOPE] = "its envelope, in Return-Path, is not the sender's",
        [DOUBT_FROM] = "its From is not the sender's own",
    };
    if (doubt->cause == DOUBT_JUNK)
        return "you have moved it to the junk, which withdraws it";
    const char *remedy =
        *doubt->domain
            ? arena_printf(arena,
                           ". If it is real, add \"%s\" to the setting `forwarders`, and sweep",
                           doubt->domain)
            : "";
    return arena_printf(arena, "%s, unlike in this repository's other mail%s",
                        sentences[doubt->cause], remedy);
}
