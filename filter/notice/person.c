#include "gitbox/notice/person.h"

#include <ctype.h>
#include <strings.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/names.h"

/* Empty if there is none. */
static struct span address_of(const char *person)
{
    const char *angle = strrchr(person, '<');
    struct span address = span_of(angle ? angle + 1 : "");
    bool is_whole = span_take_suffix(&address, ">") && angle > person && angle[-1] == ' ';
    return is_whole ? address : span_of("");
}

static struct span name_of(const char *person)
{
    struct span address = address_of(person);
    return address.len ? span_between(person, address.data - strlen(" <")) : span_of(person);
}

const char *person_name(struct arena *arena, const char *person)
{
    return address_of(person).len ? arena_string(arena, name_of(person)) : person;
}

bool person_is(const char *person, const char *other)
{
    bool by_address = address_of(person).len && address_of(other).len;
    struct span a = by_address ? address_of(person) : name_of(person);
    struct span b = by_address ? address_of(other) : name_of(other);
    return a.len == b.len && strncasecmp(a.data, b.data, a.len) == 0;
}

bool person_matches(const char *pattern, const char *person)
{
    struct span address = address_of(person);
    if (address.len == 0)
        return name_matches(pattern, person);
    struct arena scratch = {0};
    bool fits = name_matches(pattern, arena_string(&scratch, name_of(person))) ||
                name_matches(pattern, arena_string(&scratch, address));
    arena_free(&scratch);
    return fits;
}

bool person_is_team(const char *person)
{
    return strchr(person, '/') && !strchr(person, ' ');
}

uint64_t person_digest(uint64_t so_far, const char *person)
{
    char lower[64];
    size_t len = 0;
    for (; person[len] && len < sizeof lower; len++)
        lower[len] = (char)tolower((unsigned char)person[len]);
    so_far = digest_add(so_far, (struct span){.data = lower, .len = len});
    return person[len] ? person_digest(so_far, person + len) : so_far;
}
