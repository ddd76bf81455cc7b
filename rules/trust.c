/* The setting `trust`. */
#include "schema.h"

enum { TRUST_MILLISECONDS = 100 };

/* Only the topmost field counts: that one is the reader's own server's, and the rest anyone's. */
static bool header_matches(struct arena *arena, const struct entry *entry, const struct mail *mail,
                           struct allowance *allowance)
{
    struct span field = span_of(mail_field_text(arena, mail, entry->name));
    ARRAY_EACH (value, &entry->values)
        if (field.len && pattern_match(value->pattern, field, allowance) == MATCH_YES)
            return true;
    return false;
}

bool config_trusts(struct arena *arena, const struct config *config, const struct mail *mail)
{
    struct allowance allowance = {TRUST_MILLISECONDS};
    ARRAY_EACH (alternative, &config->trust->values) {
        bool all = true;
        ARRAY_EACH (entry, &alternative->group)
            all = all && header_matches(arena, entry, mail, &allowance);
        if (all)
            return true;
    }
    return config->trust->values.count == 0;
}
