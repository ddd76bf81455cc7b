#include "gitbox/mail/folder.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unistr.h>

const char *const layout_names[] = {"maildir++", "fs", NULL};

bool folder_is_inbox(const char *name)
{
    return strcasecmp(name, "INBOX") == 0;
}

const char *folder_check(const char *name)
{
    struct span whole = span_of(name);
    if (whole.len == 0)
        return "is empty";
    if (strchr("/.~-", name[0]))
        return "must not start with / . ~ or -: it is a name inside the Maildir, not a path";
    if (strpbrk(name, "*%?\\\"`"))
        return "must not hold any of * % ? \\ \" `";
    if (span_find(whole, "//") || span_find(whole, "..") || span_find(whole, "/.") ||
        span_find(whole, "./") || strchr("/.", name[whole.len - 1]))
        return "has an empty level";
    return NULL;
}

static char *replace_byte(struct arena *arena, const char *text, char from, char to)
{
    char *copy = arena_string(arena, span_of(text));
    for (char *c = copy; *c; c++)
        if (*c == from)
            *c = to;
    return copy;
}

const char *folder_plain_dir(struct arena *arena, enum layout layout, const char *name)
{
    if (folder_is_inbox(name))
        return "";
    if (layout == LAYOUT_FS)
        return name;
    return arena_printf(arena, ".%s", replace_byte(arena, name, '/', '.'));
}

const char *folder_dir(struct arena *arena, enum layout layout, const char *name)
{
    return folder_plain_dir(arena, layout, folder_utf7(arena, name));
}

const char *folder_of_dir(struct arena *arena, const char *dir)
{
    if (!*dir)
        return "INBOX";
    /* Only Maildir++ starts a directory with a dot. */
    return folder_of_utf7(arena, dir[0] == '.' ? replace_byte(arena, dir + 1, '.', '/') : dir);
}

const char *folder_host(struct arena *arena, const struct spelling *spelling, const char *name)
{
    if (folder_is_inbox(name))
        return "INBOX";
    if (!*name)
        return "";
    return arena_printf(arena, "%s%s", spelling->prefix,
                        replace_byte(arena, name, '/', spelling->separator));
}

const char *folder_of_host(struct arena *arena, const struct spelling *spelling, const char *host)
{
    struct span name = span_of(host);
    span_take(&name, spelling->prefix);
    return replace_byte(arena, name.data, spelling->separator, '/');
}

bool folder_level_is_reserved(struct span level)
{
    static const char *const names[] = {"cur", "new", "tmp", "maildirsize", "subscriptions"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(level, names[i]))
            return true;
    return span_starts(level, "dovecot-") || span_starts(level, "dovecot.");
}

static bool is_separator(char c)
{
    return c == '/' || c == '.';
}

/* Whether `name` is `top` or lies under it, whichever separators the two are written with. */
static bool is_within(const char *name, const char *top)
{
    for (; *top; name++, top++)
        if (tolower(*name & 0xFF) != tolower(*top & 0xFF) &&
            !(is_separator(*name) && is_separator(*top)))
            return false;
    return !*name || is_separator(*name);
}

static const char *without_inbox(const char *name)
{
    return is_within(name, "INBOX") && name[strlen("INBOX")] ? name + strlen("INBOX/") : name;
}

/* The rest of a name that lies among Gmail's own folders, or NULL. A mirror may have them at any
 * depth, and with any separator. */
static const char *among_gmails(const char *name)
{
    static const char *const parents[] = {"[Gmail]", "[Google Mail]"};
    for (const char *c = name; (c = strchr(c, '[')); c++)
        for (size_t i = 0; i < COUNT_OF(parents); i++)
            if (span_starts_nocase(span_of(c), parents[i]) && c[strlen(parents[i])])
                return c + strlen(parents[i]) + strspn(c + strlen(parents[i]), "/._-");
    return NULL;
}

bool folder_is_within(const char *name, const char *top)
{
    const char *gmails = among_gmails(name);
    return is_within(without_inbox(name), without_inbox(top)) || (gmails && is_within(gmails, top));
}

/* The setting `trash` takes junk folders too. */
static enum role role_of_named(const char *name)
{
    bool is_junk = strcasestr(name, "junk") || strcasestr(name, "spam") ||
                   strcasestr(name, "ind\u00e9sirable");
    return is_junk ? ROLE_JUNK : ROLE_TRASH;
}

enum role folder_role(const struct names *trash, const char *name)
{
    static const struct {
        enum role role;
        const char *names[6];
    } usual[] = {
        {ROLE_TRASH, {"Trash", "Bin", "Deleted", "Deleted Items", "Deleted Messages"}},
        {ROLE_JUNK, {"Junk", "Junk Email", "Junk E-mail", "Spam"}},
        {ROLE_SENT, {"Sent", "Sent Items", "Sent Mail", "Sent Messages"}},
        {ROLE_DRAFTS, {"Drafts", "Draft"}},
        {ROLE_ALL, {"All Mail"}},
    };
    ARRAY_EACH (named, trash)
        if (folder_is_within(name, *named))
            return role_of_named(*named);
    /* Only at the top, so that a repository called "spam" does not hide its folder. */
    const char *gmails = among_gmails(name), *top = gmails ? gmails : without_inbox(name);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        for (const char *const *known = usual[i].names; *known; known++)
            if (is_within(top, *known))
                return usual[i].role;
    /* In any language, each of Gmail's own is a view or else no place for a cover. None has
     * folders under it. */
    return gmails && !strchr(gmails, '/') ? ROLE_ALL : ROLE_PLAIN;
}

bool role_discards(enum role role)
{
    return role == ROLE_TRASH || role == ROLE_JUNK;
}

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,";

struct sextets {
    struct buf *out;
    uint32_t bits;
    int count;
};

static void add_bits(struct sextets *sextets, uint32_t bits, int count)
{
    sextets->bits = sextets->bits << count | bits;
    for (sextets->count += count; sextets->count >= 6; sextets->count -= 6)
        buf_add_byte(sextets->out, digits[sextets->bits >> (sextets->count - 6) & 0x3F]);
}

/* Takes a run of characters outside ASCII and adds it as base64 of UTF-16. */
static void add_shifted(struct buf *out, struct span *text)
{
    struct sextets sextets = {.out = out};
    buf_add_byte(out, '&');
    while (text->len && (unsigned char)text->data[0] >= 0x80) {
        ucs4_t character;
        uint16_t units[2];
        int taken = u8_mbtouc(&character, (const uint8_t *)text->data, text->len);
        *text = span_from(*text, (size_t)taken);
        int count = u16_uctomb(units, character, 2);
        for (int i = 0; i < count; i++)
            add_bits(&sextets, units[i], 16);
    }
    add_bits(&sextets, 0, (6 - sextets.count) % 6);
    buf_add_byte(out, '-');
}

const char *folder_utf7(struct arena *arena, const char *utf8)
{
    struct buf out = {.arena = arena};
    buf_reserve(&out, strlen(utf8));
    for (struct span rest = span_of(utf8); rest.len;) {
        if ((unsigned char)rest.data[0] >= 0x80) {
            add_shifted(&out, &rest);
            continue;
        }
        buf_add(&out, rest.data[0] == '&' ? span_of("&-") : span_head(rest, 1));
        rest = span_from(rest, 1);
    }
    return buf_string(&out);
}

/* Adds the characters of a run of base64 of UTF-16. */
static void add_unshifted(struct buf *out, struct span run)
{
    ARRAY_OF(uint16_t) units = {0};
    uint32_t bits = 0;
    for (size_t i = 0, count = 0; i < run.len && strchr(digits, run.data[i]); i++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, run.data[i]) - digits);
        if ((count += 6) >= 16)
            *ARRAY_PUSH(out->arena, &units) = (uint16_t)(bits >> (count -= 16));
    }
    for (size_t i = 0; i < units.count;) {
        ucs4_t character;
        uint8_t bytes[4];
        i += (size_t)u16_mbtouc(&character, units.items + i, units.count - i);
        int len = u8_uctomb(bytes, character, sizeof bytes);
        buf_add(out, (struct span){.data = (const char *)bytes, .len = len > 0 ? (size_t)len : 0});
    }
}

const char *folder_of_utf7(struct arena *arena, const char *utf7)
{
    struct buf out = {.arena = arena};
    for (struct span rest = span_of(utf7); rest.len;) {
        buf_add(&out, span_take_until(&rest, '&'));
        if (span_take(&rest, "-"))
            buf_add_byte(&out, '&');
        else
            add_unshifted(&out, span_take_until(&rest, '-'));
    }
    const char *name = buf_string(&out);
    return strcmp(folder_utf7(arena, name), utf7) == 0 ? name : arena_copy(arena, utf7);
}
