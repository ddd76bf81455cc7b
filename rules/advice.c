/* What was meant by a key that does not exist: it is misplaced, misspelt, or another filter's. */
#include "schema.h"

#include <string.h>

/* The words of procmail, maildrop, Sieve and Gmail. `key` does their job, unless there is a `why`.
 */
static const struct foreign {
    const char *words, *key, *why;
} foreign_words[] = {
    {.words = "subject", .key = "title"},
    {.words = "from sender user login", .key = "actor"},
    {.words = "to cc recipient address envelope listid mailinglist", .key = "list"},
    {.words = "body content contains match matches regex regexp pattern hastheword haswords",
     .key = "text"},
    {.words = "project repository", .key = "repo"},
    {.words = "file files", .key = "path"},
    {.words = "status", .key = "state"},
    {.words = "label labels", .key = "label"},
    {.words = "age olderthan", .key = "idle"},
    {.words = "if match matches condition conditions allof anyof criteria", .key = "when"},
    {.words = "not except exclude doesnothavetheword", .key = "unless"},
    {.words = "move moveto fileinto file to mailbox maildir destination dest deliver",
     .key = "folder"},
    {.words = "label labels addlabel applylabel keyword keywords addflag setflag", .key = "tags"},
    {.words = "read markread markasread markseen shouldmarkasread", .key = "seen"},
    {.words = "star starred shouldstar important markimportant", .key = "flag"},
    {.words = "archive shouldarchive skipinbox hide mute ignore", .key = "fold"},
    {.words = "last final halt break", .key = "stop"},
    {.words = "filters recipes", .key = "rules"},
    {.words = "login user username", .key = "me"},
    {.words = "default", .key = "folder"},
    {.words = "logfile", .key = "log"},
    {.words = "state database", .key = "ledger"},
    {.words = "server hostname", .key = "host"},
    {.words = "login username", .key = "user"},
    {.words = "passcmd passwordeval", .key = "password_command"},
    {.words = "delete discard drop reject trash shouldtrash",
     .key = "fold",
     .why = "no rule deletes mail; `fold` hides it"},
    {.words = "forward forwardto redirect pipe",
     .key = "tags",
     .why = "no rule sends mail on; give it `tags`, for the host to act on"},
    {.words = "copy", .key = "tags", .why = "a mail has one folder; `tags` can mark it for more"},
    {.words = "header headers size",
     .key = "text",
     .why = "rules look at a notice's fields, such as `title` and `text`"},
    {.words = "then action actions",
     .key = "folder",
     .why = "actions such as `folder` stand in the rule itself"},
};

static struct names key_names(struct arena *arena, const struct key *keys)
{
    struct names names = {0};
    for (const struct key *key = keys; key->name; key++)
        names_add(arena, &names, key->name);
    return names;
}

/* "Mark_as-read" is "markasread". */
static const char *without_separators(struct arena *arena, const char *name)
{
    struct buf letters = {.arena = arena};
    for (; *name; name++)
        if (*name != '_' && *name != '-')
            buf_add_byte(&letters, *name);
    return buf_string(&letters);
}

static const struct foreign *find_foreign(struct arena *arena, const struct names *known,
                                          const char *name)
{
    for (size_t i = 0; i < COUNT_OF(foreign_words); i++) {
        struct names words = names_split(arena, foreign_words[i].words, ' ');
        if (names_has(known, foreign_words[i].key) &&
            names_has(&words, without_separators(arena, name)))
            return &foreign_words[i];
    }
    return NULL;
}

/* NULL if none of `known` is the one. `where` says where they go, if not here. */
static const char *suggest(struct arena *arena, const struct names *known, const char *name,
                           bool may_be_misspelt, const char *where)
{
    const struct foreign *foreign = find_foreign(arena, known, name);
    const char *meant = foreign ? foreign->key : may_be_misspelt ? name_near(known, name) : NULL;
    if (foreign && foreign->why)
        return arena_printf(arena, "unknown key `%s`: %s", name, foreign->why);
    return meant ? arena_printf(arena, "unknown key `%s`; did you mean `%s`%s?", name, meant, where)
                 : NULL;
}

static const char *misplaced(struct arena *arena, const struct key *keys, const char *name)
{
    if (keys == condition_keys)
        return arena_printf(arena, "`%s` is no condition; put it after the closing }", name);
    return arena_printf(arena, "`%s` is a condition; put it inside when = { }%s", name,
                        strcmp(name, "label") == 0 ? ", or label mail with `tags`" : "");
}

const char *advice_on_key(struct arena *arena, const struct key *keys, const char *name)
{
    struct names here = key_names(arena, keys), beside = {0};
    if (keys == rule_keys || keys == condition_keys)
        beside = key_names(arena, keys == rule_keys ? condition_keys : rule_keys);
    if (names_has(&beside, name))
        return misplaced(arena, keys, name);
    if (keys == imap_keys && account_why_no_key(name))
        return arena_printf(arena, "`%s` is no setting: %s", name, account_why_no_key(name));

    const char *where = keys == rule_keys ? ", inside when = { }" : ", after the closing }";
    const char *advice = NULL;
    for (int may_be_misspelt = 0; may_be_misspelt <= 1 && !advice; may_be_misspelt++) {
        advice = suggest(arena, &here, name, may_be_misspelt, "");
        advice = advice ? advice : suggest(arena, &beside, name, may_be_misspelt, where);
    }
    return advice ? advice
                  : arena_printf(arena, "unknown key `%s`; gitbox-filter.conf(5) lists them", name);
}
