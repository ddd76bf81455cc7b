/* The steps that every command shares: recognise, recall, judge, apply rules, record. The result is
 * a plan, which the command carries out or prints. The caller owns the ledger's transaction. */
#ifndef GITBOX_PIPELINE_H
#define GITBOX_PIPELINE_H

#include "ledger/ledger.h"
#include "rules/marks.h"
#include "rules/rules.h"
#include "store/maildir/maildir.h"

/* What lasts for a whole command. */
struct session {
    struct arena *arena;
    const struct config *config;
    struct maildir maildir;
    const char *ledger_path;
    struct ledger *ledger; /* NULL until session_open_ledger() */
    struct marks marks;    /* read along with the ledger, as ordinary mail needs neither */
};

/* Closes any ledger that is open first. Returns ledger_ok(); the session works either way. */
bool session_open_ledger(struct session *session, enum ledger_mode mode);
void session_close(struct session *session);

struct thread_key session_thread_key(struct arena *arena, const struct session *session,
                                     const char *repo, int64_t number);

/* "apache/tvm#9126", after aliases. */
const char *session_thread_name(struct arena *arena, const struct session *session,
                                const char *repo, int64_t number);

/* Where a directory of the Maildir is, in all spellings. */
struct folder session_folder(struct arena *arena, const struct session *session, const char *dir);
bool session_is_folded_dir(const struct session *session, const char *dir);

/* As notice_recognise(), under `sources` and `trust`, and with a warning for a limit. */
struct recognition pipeline_recognise(struct arena *arena, const struct session *session,
                                      struct spool *message, time_t now);

enum occasion {
    OCCASION_ARRIVAL, /* a message that has been stored before is a duplicate */
    OCCASION_REVIEW,  /* it keeps the verdict that it got */
};

/* Everything in it belongs to the arena that it was made in. */
struct plan {
    const struct notice *notice;
    const char *thread_name;
    struct recall recall; /* its thread includes the notice */
    struct judgement judgement;
    struct copy copy; /* what the ledger is to remember */
    bool is_recordable;

    /* From pipeline_apply_rules(): */
    enum mark mark;
    struct outcome outcome;
    enum cause folded;
    struct folder folder; /* its name is NULL if nothing names one */
    struct names tags;
    struct labels labels;
};

/* If the ledger has failed, the verdict is `new` and only the notice itself is known. */
struct plan pipeline_judge(struct arena *arena, struct session *session,
                           const struct notice *notice, enum occasion occasion);

/* Where a notice goes that nothing else files, for the commands that must choose. */
#define DEFAULT_FOLDER "GitBox/{repo}"

/* `fallback` is a folder template, or NULL. */
void pipeline_apply_rules(struct arena *arena, const struct session *session, struct plan *plan,
                          const char *fallback);

/* Notes in the plan's copy that it lies in `file`. */
void plan_place(struct arena *arena, const struct session *session, struct plan *plan,
                const struct mailfile *file);

/* The base of the plan's file. It follows from the message, so that a retry finds its own. */
const char *plan_base(struct arena *arena, const struct plan *plan);

/* Writes the plan's copy to the ledger, and marks those that it displaces. With `retire`, notes
 * their retirement as pending. */
void pipeline_record(struct arena *arena, struct session *session, const struct plan *plan,
                     bool retire);

/* The header lines to add, each ending in "\n". */
const char *plan_headers(struct arena *arena, const struct plan *plan);

/* Appends a line to the `log` file, if one is set. A failure is only a warning. */
void plan_log(struct arena *arena, const struct session *session, const struct plan *plan);

#endif
