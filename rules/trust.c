/* The setting `trust`. */
#include "schema.h"

#include <strings.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/route.h"

enum { TRUST_MILLISECONDS = 100 };

/* Neither decoded nor cut short: by either, an address could be made to end like another. */
static struct span unfolded(struct arena *arena, struct span field)
{
    struct buf text = {.arena = arena};
    for (struct span line; span_take_line(&field, &line);) {
        span_take_suffix(&line, "\r");
        buf_add(&text, line);
    }
    return span_of(text_line(arena, buf_span(&text)));
}

static bool field_matches(const struct entry *entry, struct span field, struct allowance *allowance)
{
    ARRAY_EACH (value, &entry->values)
        if (field.len && pattern_match(value->pattern, field, allowance) == MATCH_YES)
            return true;
    return false;
}

/* Only the topmost field or block counts: that is the reader's own server's, and the rest anyone's.
 */
static bool header_matches(struct arena *arena, const struct entry *entry, const struct mail *mail,
                           struct allowance *allowance)
{
    if (strcasecmp(entry->name, "Authentication-Results") != 0)
        return field_matches(entry, unfolded(arena, mail_field(mail, entry->name)), allowance);
    struct route_block block = route_block(arena, mail);
    ARRAY_EACH (field, &block)
        if (field_matches(entry, unfolded(arena, *field), allowance))
            return true;
    return false;
}

bool config_trusts(struct arena *arena, const struct config *config, const struct mail *mail)
{
    struct allowance allowance = {.milliseconds = TRUST_MILLISECONDS};
    ARRAY_EACH (alternative, &config->trust->values) {
        bool all = true;
        ARRAY_EACH (entry, &alternative->group)
            all = all && header_matches(arena, entry, mail, &allowance);
        if (all)
            return true;
    }
    return config->trust->values.count == 0;
}
