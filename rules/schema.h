/* The configuration is described by tables of keys, and loaded into a tree of checked values.
 * A new setting, condition or action is a row in one of those tables. */
#ifndef GITBOX_SCHEMA_H
#define GITBOX_SCHEMA_H

#include "gitbox/rules.h"
#include "pattern.h"

enum value_type {
    VALUE_TEXT,   /* one line */
    VALUE_PROSE,  /* any number of lines */
    VALUE_LOGIN,  /* a login, team, display name or address, with * and "@me" */
    VALUE_LIST,   /* a List-Id, with *; an address is stored as one */
    VALUE_HOST,   /* in lower case, with * if it is a condition */
    VALUE_REPO,   /* with *; stored in lower case and without "incubator-" */
    VALUE_CHOICE, /* `number` is the position among the key's choices */
    VALUE_NUMBER,
    VALUE_BOOL,     /* in `number` */
    VALUE_DURATION, /* in `number`, as seconds */
    VALUE_GLOB,
    VALUE_PATTERN,
    VALUE_FOLDER,
    VALUE_TAG,
    VALUE_GROUP,
};

struct group {
    struct entry *items;
    size_t count;
};

struct value {
    const char *text;
    int64_t number;
    const struct pattern *pattern;
    bool has_at;   /* a login was written with "@", and so may be a team */
    size_t answer; /* the position of its pattern in `config->patterns` */
    struct group group;
    int line;
};

struct entry {
    const struct key *key;
    const char *name;
    ARRAY_OF(struct value) values;
    int line;
};

/* A pattern that rules_search() runs, and the condition that says on what. */
struct pattern_use {
    const struct key *key;
    const struct pattern *pattern;
};

struct acting {
    struct arena *arena;
    const struct situation *situation;
    struct outcome *outcome;
};

/* A table of these ends with a NULL name. The name "*" accepts any. */
struct key {
    const char *name;
    enum value_type type;
    enum { ONE, ONE_OR_MORE, ANY_NUMBER } count;
    const char *const *choices;
    const struct key *members;

    /* A condition holds if this says so of any of its values. */
    enum match (*holds)(const struct situation *, const struct value *);
    unsigned needs; /* a set of NEEDS_ bits */
    bool is_mixed;  /* it needs those, and yet differs between the mails of a thread */

    /* Runs a condition's pattern on the notice, ahead of the rules; `holds` gets the answer. */
    enum match (*search)(const struct notice *, const struct pattern *, struct allowance *);

    /* An action is applied for each of its values. */
    void (*apply)(const struct acting *, const struct value *);
    bool hides; /* then it is left out where the rules are in doubt */
};

extern const struct key condition_keys[], rule_keys[], test_keys[], imap_keys[];

/* Gives the outcome a folder, unless the rules are in doubt and mail would be out of sight there.
 */
bool outcome_name_folder(const struct acting *acting, const char *template);

/* Look-ups in a loaded group. An entry that is absent has no values. */
const struct entry *group_entry(const struct group *group, const char *name);
const char *group_text(const struct group *group, const char *name, const char *otherwise);
int64_t group_number(const struct group *group, const char *name, int64_t otherwise);
struct names group_names(struct arena *arena, const struct group *group, const char *name);

/* A rule's or a test's name, or "line N". */
const char *value_title(struct arena *arena, const struct value *value);

struct loader {
    struct arena *arena;
    struct config *config;
    int uses_me_at; /* the first line that says "@me", or 0 */
};

void loader_error(struct loader *loader, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void loader_check_me(struct loader *loader); /* once all is loaded */

/* A setting that names a file, with "~/" expanded. Hosts start a filter in directories of their own
 * choosing, so a relative one is an error. */
const char *group_path(struct loader *loader, const struct group *group, const char *name,
                       const char *otherwise);

/* Checks the `imap` group, and sets the configuration's `imap` and `watched`. */
void account_read(struct loader *loader, const struct value *imap);

/* Why that group lacks a key that other mail programs have; or NULL. */
const char *account_why_no_key(const char *name);

/* Replaces each "@team" with its members, at any depth of a group. */
void teams_expand(struct arena *arena, const struct entry *teams, struct group *group);

/* What to tell someone who has written `name`, which is not among `keys`. */
const char *advice_on_key(struct arena *arena, const struct key *keys, const char *name);

/* Parses NUL-terminated `text` against `keys`, noting every error that can be found. */
struct group schema_load(struct loader *loader, struct span text, const struct key *keys);

/* Checks and compiles a string into `value`. Returns what is wrong with it, or NULL. */
const char *value_compile(struct loader *loader, const struct key *key, struct span written,
                          struct value *value);

struct slip {
    int line; /* 0 for none */
    const char *what;
};

struct slips {
    struct slip hazard;   /* something that libconfig would misread without a word */
    struct slip hint;     /* a likely cause, should libconfig report a syntax error */
    const char *portable; /* the text for libconfig, line for line, if there is no hazard */
};

/* `text` must be NUL-terminated. */
struct slips syntax_scan(struct arena *arena, struct span text);

/* aliases.c. `from` has no alias yet, and `to` does not lead to it. It borrows their strings. */
void aliases_add(struct loader *loader, const struct thread_key *from, const struct thread_key *to);

#endif
