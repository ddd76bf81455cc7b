/* Answers to the reader's questions, printed on standard output as text or JSON. Whoever calls
 * these checks that the output was written, and asks ledger_ok() whether it is complete.
 * A thread's key is one from config_resolve(), and JSON that is returned is the caller's. */
#ifndef GITBOX_REPORT_H
#define GITBOX_REPORT_H

#include "gitbox/report/output.h"
#include "gitbox/rules/query.h"

/* Opens the ledger for reading, if the message is a notice. */
void report_explanation(struct session *session, struct spool *message, bool json);

/* False, and nothing is printed, if the ledger has no text of the post. */
bool report_history(struct session *session, const struct link *link, const char *post, bool json);

struct view {
    bool is_whole; /* with all that robots have written */
    bool only_new; /* since the user's latest post or `done` */
    bool json;
};

/* False, and nothing is printed, if the ledger has no mail of the thread. */
bool report_thread(struct session *session, const struct thread_key *key, struct view view);

struct thread_choice {
    time_t since;     /* of the last mail; or of the end, if `state` is a finished one */
    const char *repo; /* or NULL */
    bool only_mine;
    bool only_done;                     /* marked so, and not waiting for the user again */
    const struct where *where, *unless; /* or NULL */
    unsigned needs;                     /* the NEEDS_ bits of those */
    enum state state; /* STATE_UNKNOWN for any. A thread that is not known to have ended is open. */
    enum mark mark;   /* if set, the threads that have it, be they in the ledger or not */
};
void report_threads(struct session *session, const struct thread_choice *choice, bool json);

struct search {
    const struct pattern *pattern; /* from pattern_compile_search() */
    time_t since;
    const char *repo; /* or NULL */
};
void report_search(struct session *session, const struct search *search, bool json);

/* The threads that have this number. Unless that is exactly one, it complains and lists them. */
struct thread_keys report_numbered_threads(struct session *session, int64_t number);

/* Warns if the ledger knows other threads but not this one, and names the nearest. */
void report_unknown_thread(struct session *session, const struct thread_key *key);

void report_stats(struct session *session, time_t since, bool json);

/* Lines for `notmuch tag --batch`, for the mail that has changed since a time. */
void report_tags(struct session *session, time_t since, bool json);

/* The ends of `import`, `collapse` and `sweep`. */
enum summary_kind {
    SUMMARY_IMPORT,
    SUMMARY_LEARN,
    SUMMARY_COLLAPSE,
    SUMMARY_SWEEP,
    SUMMARY_UNDO,
    SUMMARY_RESTORE
};
void report_summary(const struct summary *summary, enum summary_kind kind, bool would, bool json);
json_t *summary_json(const struct summary *summary);

/* The reader's own folders that hold notices. If only a `sample` of each was read, that is not 0.
 */
void summary_print_spared(const struct summary *summary, int64_t sample);
json_t *summary_folders_json(struct arena *arena, const struct folder_counts *folders);

/* "2 moves and 1 change of flags" */
const char *summary_changes(const struct summary *summary);

/* The plan of a dry run. It belongs to the session's arena. Give it each step, as `context`, and
 * then print it with its summary. */
struct preview;
struct preview *preview_begin(struct session *session, bool json);
void preview_add(const struct step *step, void *context);
void preview_end(struct preview *preview, const struct summary *summary, enum summary_kind kind);

/* What each rule matches in a mailbox. It belongs to the arena. matches_add() is a sweep's
 * `on_trial`, with the matches as `context`. */
struct matches;
struct matches *matches_begin(struct arena *arena, const struct config *config);
void matches_add(const struct plan *plan, void *context);
void matches_print(const struct matches *matches, const char *mailbox);
json_t *matches_json(const struct matches *matches);

/* What a server can do, and what will therefore differ. */
void server_print(const struct session *session, const struct inspection *server);
json_t *server_json(const struct session *session, const struct inspection *server);

/* Lines of `watch`'s log. Each has the time, and is written at once. `run` may be 0. */
void report_event(const char *text);
void report_step(const struct session *session, const struct step *step, int64_t run);

#endif
