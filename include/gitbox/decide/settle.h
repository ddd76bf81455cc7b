/* The one rule for hiding and showing mail: from what is wanted for a copy, and what was found of
 * it and of its cover, to the changes that are due. No I/O. Results belong to the arena, and borrow
 * from the arguments. */
#ifndef GITBOX_SETTLE_H
#define GITBOX_SETTLE_H

#include "gitbox/decide/step.h"
#include "gitbox/rules.h"

#define FOLDED_KEYWORD "folded"

/* How this mailbox folds. */
struct folding {
    const char *folder; /* NULL to fold in place */
    bool keyword;       /* what is folded in place gets FOLDED_KEYWORD */
};

/* The copy at the end of a chain of covers. */
struct cover {
    const struct copy *copy;   /* NULL if there is none */
    const struct found *found; /* NULL if it was not found */
    bool is_wished_away;       /* the user's cause for folding it still holds */

    const struct notice *notice; /* if it has been read, with the answers of rules_search() */
    const enum match *answers;
    bool is_kept;    /* it has only just been decided that `keep` applies to it */
    bool is_assumed; /* `found` is only the ledger's word */
};

struct wanted {
    enum cause standing; /* why the cover may stand for it, if it may */
    bool by_rules;       /* the rest is known; otherwise it is only to be retired */

    enum cause wish;      /* the user's cause to fold it, if there is one */
    bool keeps_latest;    /* `keep` still applies to it */
    const char *folder;   /* that the configuration names; or NULL */
    const char *fallback; /* where it goes if it must go somewhere; or NULL */
    struct labels labels;
    bool refile;          /* shown mail moves to `folder` too */
    bool by_rule;         /* `folder` is a rule's */
    struct labels noted;  /* these count as given, since the reader may have removed them */
    struct labels lapsed; /* keywords that the rules gave it, and no longer do */
    bool may_be_unmarked; /* it may have been folded in place, and been marked unread since */
    bool shares_name;     /* a shown copy has its Message-ID */
    bool is_readers;      /* its folder is, so a cover counts only if it lies there too */
    bool has_lost_cover;  /* it was folded for a copy that is withdrawn, or never came */
};

bool folding_has_folder(const struct folding *folding, const char *folder);

/* Whether a message lies in the folded folder or, where mail is folded in place, has the keyword.
 * It may be the reader's doing. */
bool looks_folded(const struct folding *folding, const char *folder, const struct labels *labels);

/* Whether a message is where the copy was put, so that it is ours to change. */
bool is_where_it_was_put(const struct filing *filing, const struct found *found);

/* Whether the reader can see a message, which is the copy or a twin of it. */
bool is_in_sight(const struct folding *folding, const struct copy *copy, const struct found *found);

/* Whether a copy may be hidden for this cover, now. */
bool cover_holds(const struct folding *folding, const struct copy *copy, enum cause standing,
                 const struct cover *cover);

/* The steps for a copy: what its cover inherits, if anything, and then its own, which is always
 * the last. There are none if it is not ours to change. A copy that is placed by nobody is
 * arriving: `found` has no key, and the labels that it brings along. */
struct steps settle(struct arena *arena, const struct folding *folding, const struct wanted *wanted,
                    const struct copy *copy, const struct found *found, const struct cover *cover);

#endif
