/* The configuration, checked and compiled. It belongs to the arena that it was loaded in. */
#ifndef GITBOX_CONFIG_H
#define GITBOX_CONFIG_H

#include "gitbox/base/names.h"
#include "gitbox/base/table.h"
#include "gitbox/mail/folder.h"
#include "gitbox/mail/mail.h"
#include "gitbox/notice/link.h"
#include "gitbox/rules/account.h"

#define DEFAULT_FOLDED "GitBox/Folded"

/* What a condition asks about beyond the notice in hand. */
enum {
    NEEDS_FACTS = 1,
    NEEDS_THREAD = 2,
    NEEDS_MARKS = 4,
    NEEDS_TIMELINE = 8,
    NEEDS_TIMELINE_ONCE = 16, /* so that it is not worth keeping in memory */
    NEEDS_ATTENTION = 32,     /* the timeline, if a forge may have attention sets */
    NEEDS_HISTORY = 64,       /* who has opened the repository's other threads */
};

struct config {
    const char *path;
    /* NULL, unless whoever loads the site's file sets them to the user's own, which they lend. */
    const char *threads_path, *own_path; /* the second is to be read instead, once it exists */
    struct names errors; /* "FILE:LINE: what"; if there are any, the rest is not to be used */

    struct names me, bots, people;
    struct names forges;     /* the hosts to believe, besides DEFAULT_HOST */
    struct names forwarders; /* domains through which real notices come */
    struct table aliases;    /* private */
    unsigned sources;        /* bit 1 << source for each that is on */

    const struct imap_account *imap; /* or NULL */
    struct names watched;            /* its folders for `watch`; at least one if it is set */
    const char *ledger;              /* or NULL */
    const char *maildir;
    struct spelling spelling;
    const char *folder;                    /* a template, or NULL */
    const char *folded;                    /* or NULL, if folded mail stays in place */
    struct names trash;                    /* folders, besides those with the usual names */
    struct names inboxes;                  /* patterns for folders, besides INBOX and `watched` */
    const char *mute_folder, *done_folder; /* or NULL */
    bool refile, keywords;
    const char *log; /* or NULL */
    struct names doveadm;

    const struct entry *rules, *trust, *tests; /* private to rules/; never NULL */
    const struct entry *reports, *teams;       /* likewise */
    ARRAY_OF(struct pattern_use) patterns;     /* likewise */
    unsigned needs;                            /* a set of NEEDS_ bits, for all rules */
    bool has_keep, names_reviewer;             /* the latter in a template */
};

/* Reads `path`. A missing file gives the defaults, unless it `must_exist`. */
struct config *config_load(struct arena *arena, const char *path, bool must_exist);

/* The same for text in hand; `path` is for messages and for relative file names. */
struct config *config_parse(struct arena *arena, const char *path, struct span text);

/* Whether this is a robot: one in `bots` or `reports`, or else one that is well known or
 * named like one, and is not in `people`. */
bool config_is_bot(const struct config *config, const char *login);
bool config_is_me(const struct config *config, const char *login);

/* Whether two names give the same directory, and whether this is the folded folder. */
bool config_same_folder(struct arena *arena, const struct config *config, const char *a,
                        const char *b);
bool config_is_folded(struct arena *arena, const struct config *config, const char *folder);

/* The name of a thread's repository after aliases. */
const char *config_canonical_repo(const struct config *config, const struct thread_key *key);

/* The key under that name, with all the others as its `aliases`: what the ledger is asked for. */
struct thread_key config_resolve(struct arena *arena, const struct config *config,
                                 const struct thread_key *key);

/* thread_name() after aliases. */
const char *config_thread_name(struct arena *arena, const struct config *config,
                               const struct thread_key *key);

/* Whether any name of the thread's repository fits "NAME", "OWNER/NAME" or "HOST/OWNER/NAME", in
 * which `*` is special. */
bool config_repo_fits(const struct config *config, const char *pattern,
                      const struct thread_key *key);

/* The same for what the user has typed, which may also be a name from before "incubator-" was lost.
 */
bool config_repo_is_meant(struct arena *arena, const struct config *config, const char *typed,
                          const struct thread_key *key);

/* Whether the mail meets `trust`. All mail does if that is not set. */
bool config_trusts(struct arena *arena, const struct config *config, const struct mail *mail);

#endif
