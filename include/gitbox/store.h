/* A store: one kind of mailbox, behind a table of operations. It has no policy. It finds, reads,
 * moves and labels what it is told to, and never removes or rewrites a message.
 *
 * Operations take batches, so that a store across a network needs few round trips. They report
 * their own failure. Results belong to the arena that is passed. */
#ifndef GITBOX_STORE_H
#define GITBOX_STORE_H

#include "gitbox/mail/place.h"
#include "gitbox/mail/spool.h"
#include "gitbox/store/server.h"

struct listed_folder {
    const char *name;
    enum role role;
};

struct listed_folders {
    struct listed_folder *items;
    size_t count;
    bool warns; /* set by the caller: say so if mail lies where it cannot be listed */
};

enum extent {
    EXTENT_HEADER,
    EXTENT_WHOLE,
    EXTENT_FLAGS, /* of what has just been listed or located: its `struct found`, and no bytes */
};

/* A message that is wanted. read() needs only its `place`. For locate(), any of this may be out of
 * date, or "". */
struct lookup {
    struct place place;
    struct labels labels; /* that it was given */
    const char *message_id;
    const char *stamp; /* its X-GitBox-Copy, if it has one */
    bool anywhere;     /* look in other folders too, if it is not in its own */
    void *owner;       /* the caller's */

    struct places candidates; /* of locate(); only reading tells whether they are the message */
    enum result result;       /* of read() */
};

struct lookups {
    struct lookup *items;
    size_t count;
    bool for_unread;    /* locate() may pass over read mail, which lets it look further */
    enum extent extent; /* read() may hand over more than is asked for */

    /* read() calls this for each message that is there, in any order. `found` and `message` last
     * for the call, during which the store must not be used. */
    void (*take)(const struct lookups *, const struct lookup *, const struct found *found,
                 struct spool *message);
    void *context;
};

struct changes {
    struct change *items;
    size_t count;
};

struct new_message {
    struct spool *spool;
    const char *headers; /* lines to put on top, each ending in "\n" */
    const char *folder;
    struct labels labels;
    time_t arrival; /* or 0 for now */

    /* If `stamp` is not "", a retry of the message has the same `stamp` and `date`, and the store
     * takes what an earlier try left, provided that its body is the same byte for byte. In
     * a Maildir the stamp is part of the key. */
    const char *stamp;
    time_t date;

    struct place place; /* set by put() */
    bool is_stored;     /* set by sync() */
};

struct store {
    const struct store_ops *ops;
    const char *name;     /* of the mailbox, for people and to tell it from another */
    struct names trash;   /* set by the caller, before any operation: the setting */
    bool lists_all;       /* list() gives all of a folder, or nothing if that has not changed */
    bool always_keywords; /* they need no `keywords` setting here */
    bool is_dry_run;      /* nothing that is done to it reaches a mailbox */
    bool cannot_move;     /* it can only label */

    /* The caller sets these three at any time, and only a server heeds them. */
    int timeout; /* seconds of silence after which it fails, or 0 for the usual */

    /* Our name in the claim, or NULL. With one, apply() makes sure that the claim is ours before it
     * starts, and before each command that moves or copies mail. It fails the changes that are left
     * if the claim is lost. Both it and read() renew a claim that is a minute old. */
    const char *claimant;

    /* Unless it is "", each change of the claim passes it on: "=", then letters, digits and "=". */
    char swept[CLAIM_SWEPT_SIZE];
};

/* `folders`, `list`, `token` and `describe` are NULL in a store that cannot be swept. */
struct store_ops {
    /* All folders that can hold mail, sorted by name. False if some could not be listed. */
    bool (*folders)(struct store *, struct arena *, struct listed_folders *);

    /* The name under which folders() would list a folder. */
    const char *(*canonical)(struct store *, struct arena *, const char *folder);

    /* Appends the messages of a folder, which borrow its name, and updates `*cursor`. It may leave
     * out those that were there when that cursor was given out; "" is the start. A server's keys
     * are "SERIES.NUMBER", with rising numbers, and its cursor is the next key. */
    bool (*list)(struct store *, struct arena *, const char *folder, const char **cursor,
                 struct places *);

    /* A number for a place that stays the same from run to run, and is never 0. */
    uint64_t (*token)(struct store *, const struct place *);

    /* Reading sets no flag. */
    void (*read)(struct store *, struct lookups *);

    /* False if the store did not answer, as opposed to finding nothing. */
    bool (*locate)(struct store *, struct arena *, struct lookups *);

    /* Why mail must not be moved between these folders, or NULL. The operation may be NULL. */
    const char *(*objection)(struct store *, struct arena *, const char *from, const char *to);

    /* Makes each change, and any folder that it needs. No message occurs twice among moves. */
    void (*apply)(struct store *, struct arena *, struct changes *);

    /* Makes an empty folder, and subscribes to it by the next sync(). It may be NULL. */
    bool (*create)(struct store *, struct arena *, const char *folder);

    /* Takes a new message, which must last until sync(). On failure nothing of it is left. NULL in
     * a store that takes no mail. */
    bool (*put)(struct store *, struct arena *, struct new_message *);

    /* Makes what was put visible, in order and stopping at a failure, and makes that and all
     * changes last. Of a message that is not marked as stored, nothing is left. */
    bool (*sync)(struct store *);

    /* A message's place as people or scripts can use it, such as a file's path. */
    const char *(*describe)(struct store *, struct arena *, const struct found *);

    /* The next nine are NULL unless the store is a server. Its other operations connect on first
     * use. Once a connection is lost, or could not be made, they fail at once and silently until
     * disconnect(), which forgets all that was learnt over it, and any trouble. */
    bool (*connect)(struct store *);
    void (*disconnect)(struct store *);
    struct trouble (*trouble)(struct store *); /* the last failure */

    /* All but `missing`. NULL after a failure. */
    struct inspection *(*inspect)(struct store *, struct arena *);

    /* Between rounds of work: drops what was kept from reading, the list of folders, and any
     * trouble but a loss. */
    void (*forget)(struct store *);

    /* Waits until `folder` has mail that its last list() on this connection did not see, or for so
     * many seconds. That mail may have left again. It ends early after the computer has slept, and
     * then fails within 15 seconds if the connection is dead. False after a failure or an
     * interruption. */
    bool (*wait)(struct store *, const char *folder, int seconds);

    /* The claim as it was when the folders were listed, or as the next two have left it. It costs
     * nothing after folders(), which never lists the claim's folder. */
    bool (*read_claim)(struct store *, struct claim *);

    /* Takes or renews the claim for `claimant`, provided that it is still exactly as `seen`. It
     * finishes any move that the last holder left between its copy and its expunge. */
    enum claim_result (*take_claim)(struct store *, const struct claim *seen);

    /* Frees the claim if it is ours. After an interruption it connects again to do so. False if it
     * may still be ours. */
    bool (*release_claim)(struct store *);

    /* Releases the store itself too. */
    void (*close)(struct store *);
};

/* None of these touches the mailbox yet, so none fails. They borrow their arguments. */
struct store *maildir_open(const char *root, enum layout layout);

/* How a file that starts so is compressed or encrypted, or NULL. A Maildir's read() names the first
 * such file, and hands them over as they are. */
const char *maildir_packing(struct span start);

/* Whatever Dovecot stores, through its doveadm: `command` is the program and its first arguments.
 */
struct store *doveadm_open(const struct names *command, const struct spelling *spelling);

/* Looks into `real`, or with NULL into an empty mailbox, and only pretends to change it. Closing it
 * leaves `real` open. */
struct store *dryrun_open(struct store *real);

#endif
