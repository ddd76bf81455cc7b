/* The command line. Commands return a status from sysexits.h; nothing else in the program chooses
 * one. They print with stdio, and main() checks that all of it was written. */
#ifndef GITBOX_CLI_H
#define GITBOX_CLI_H

#include <sysexits.h>

#include "gitbox/base/complain.h"
#include "gitbox/report.h"
#include "options.h"

struct invocation {
    struct arena *arena;
    const struct command *command;
    const char *option[OPTION_COUNT]; /* NULL if not given; "" for a switch */
    time_t when;                      /* that --since or --older-than means; or 0 */
    struct names arguments;
    char **argv; /* the whole command line */
    /* start.c sets these. */
    const struct config *config;
    const char *ledger_path;
    struct session *session;

    /* Set by cli_hand_over(), for `watch`. */
    struct store *(*open_server)(struct store *present, const struct imap_account *);
};

struct command {
    const char *name;
    int (*run)(struct invocation *);
    const char *arguments; /* for the usage line */
    size_t max_arguments;
    uint64_t options;               /* besides the common ones */
    const char *help[OPTION_COUNT]; /* what an option means here; "" if it has no use */
    const char *summary;
    int (*start)(struct invocation *); /* readies the session for `run`; NULL if that does it */
    bool in_mail_path;                 /* it exits 0 or EX_TEMPFAIL, and nothing else */
};

int run_filter(struct invocation *);
int run_deliver(struct invocation *);
int run_retire(struct invocation *);
int run_explain(struct invocation *);
int run_check(struct invocation *);
int run_init(struct invocation *);
int run_import(struct invocation *);
int run_collapse(struct invocation *);
int run_sweep(struct invocation *);
int run_watch(struct invocation *);
int run_status(struct invocation *);
int run_show(struct invocation *);
int run_done(struct invocation *);
int run_digest(struct invocation *);
int run_history(struct invocation *);
int run_threads(struct invocation *);
int run_search(struct invocation *);
int run_stats(struct invocation *);
int run_mark(struct invocation *);
int run_tags(struct invocation *);
int run_prune(struct invocation *);

/* options.c. `argv[0]` is the command's name. Reports its own failure. */
bool options_parse(struct invocation *call, int argc, char **argv);
void options_print_help(const struct command *command);

/* Complains, points to --help and returns EX_USAGE. */
int cli_usage_error(const struct invocation *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* start.c */

/* The user's own, which need not exist. The file in use, which may be the site's, is
 * `config->path`. */
const char *cli_config_path(const struct invocation *call);

/* The file that an option names, or NULL. */
const char *cli_option_path(const struct invocation *call, enum option_id id);

/* A file in the directory where ledgers go by default. */
const char *cli_default_ledger(const struct invocation *call, const char *name);

const char *cli_quoted(struct arena *arena, const char *word); /* for the shell */

/* The options that name files, for a command that the user is to type in any directory. It is "",
 * or starts with a space. */
const char *cli_places(const struct invocation *call);

/* Gives the session its configuration, errors and all, and no store. */
void cli_load_config(struct invocation *call);

/* The same, but if there are errors it reports them, leaves the defaults, and returns false. */
bool cli_configure(struct invocation *call);

/* Makes this Maildir the store. */
void cli_use_maildir(struct invocation *call, const char *root);

/* As cli_configure(), with the Maildir as the store. */
bool cli_start(struct invocation *call);

/* Makes the server, if there is one, or else the Maildir the store. Returns as cli_hand_over(). */
int cli_use_mailbox(struct invocation *call);

/* A command's `start`. Each returns a status, and warns of a ledger that is missing. */
int cli_start_on_maildir(struct invocation *call);
int cli_start_on_mailbox(struct invocation *call); /* without connecting yet */
int cli_start_on_ledger(struct invocation *call);  /* on the Maildir, and cli_read_ledger() */

/* EX_OK, unless the ledger has failed, which has then been reported. */
int cli_ledger_status(const struct invocation *call);

/* Whether the configuration names a server, and --maildir does not overrule it. */
bool cli_is_for_server(const struct invocation *call);

/* EX_OK, unless a server has caused a failure, which has then been reported. */
int cli_server_status(struct invocation *call);

/* For a command that stores in the Maildir: warns if its ledger is meant for a server. */
void cli_warn_of_server(const struct invocation *call);

/* A mistyped name would pass for a ledger with nothing in it. */
void cli_warn_of_missing_ledger(const struct invocation *call);

/* handover.c, or hosted.c. Makes the configuration's server the session's
 * store, without connecting. Returns a status. In the first program the command starts again
 * instead, so nothing may have been printed or changed yet. */
int cli_hand_over(struct invocation *call);

/* init.c. As a string in libconfig's syntax. */
const char *init_quoted(struct arena *arena, const char *text);

/* init_imap.c. All but the first are only for a valid call that has --imap. */
bool init_imap_is_valid(const struct invocation *call); /* reports its own failure */
const char *init_imap_ledger(const struct invocation *call);
const char *init_imap_adapt(const struct invocation *call, const char *line); /* of a preset */
void init_imap_advise(const struct invocation *call);

/* sweep.c. Connects if need be, and lists the folders that can be swept. Returns a status. */
int cli_list_folders(struct invocation *call, struct names *folders);

/* status.c. Connects, or looks whether the Maildir is there. If not, it says so, and leaves the
 * session without a store. */
bool cli_reach_mailbox(struct invocation *call);

/* For a report that may be about another ledger than the mailbox's: if it is not, learns from what
 * is new there, as `status` does. */
void cli_catch_up_if_own(struct invocation *call);
void cli_warn_of_no_mail(struct invocation *call);

/* ask.c. `done --list`. Returns a status. */
int cli_list_done(struct invocation *call);

/* undo.c. Sets `*run`, and gives the session that run's mailbox. Returns a status. */
int cli_choose_run(struct invocation *call, int64_t *run);

/* input.c. But for the first, each returns a status. */

/* Reads all of standard input as one message. Reports its own failure. */
bool cli_take_delivery(const struct invocation *call, struct spool *message);

/* Reads the first message of a file, or of standard input for "-". */
int cli_read_message(struct invocation *call, const char *path, struct spool *message);

/* Opens the mail that the arguments name. The caller closes `sources`, even after a failure. */
int cli_open_sources(struct invocation *call, struct sources *sources);

/* The thread or comment that each argument names, or else a piped message, after aliases. */
struct target {
    struct link link;
    const char *post;
};
struct targets {
    struct target *items;
    size_t count;
};
int cli_read_targets(struct invocation *call, struct targets *targets);

/* import.c. The status after a long command, with a message unless all went well. */
int cli_summary_status(struct invocation *call, const struct summary *summary, bool completed);

/* pager.c. On a terminal, what is printed between these goes through the user's pager, which takes
 * this process over: close the session first. Otherwise pager_end() returns a status. */
struct pager {
    FILE *file;
    int terminal; /* -1 if there is to be no pager */
};
struct pager pager_begin(void);
int pager_end(struct pager *pager);

#endif
