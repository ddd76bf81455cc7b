/* What `done` and `digest` change. Functions report their own failure. */
#ifndef GITBOX_WORK_ATTENTION_H
#define GITBOX_WORK_ATTENTION_H

#include "gitbox/work/session.h"

struct period {
    time_t since;
    int64_t serial; /* only mail that has arrived since that copy counts; 0 for all */
};

/* Whether the ledger knows no thread at all. */
bool attention_is_blank(struct session *session);

enum done_result {
    DONE_UNKNOWN, /* the ledger does not have the thread, or has failed */
    DONE_ENDED,
    DONE_IDLE, /* the thread does not wait for the user, nor did it */
    DONE_RENEWED,
};

/* Marks all the mail that a thread has so far as dealt with, or none of it. */
enum done_result attention_done(struct session *session, const struct thread_key *key,
                                bool is_done);

/* Whether that can change where the rules want mail, and moving it there. */
bool attention_moves_mail(const struct session *session);
bool attention_refile(struct session *session);

/* The mail since the last digest that is not more than `reach` seconds older than that digest. */
struct period attention_digest_period(struct session *session, time_t reach);

/* The period that starts now. Take it before reading what a digest is to tell. */
struct period attention_next_period(struct session *session);

/* Puts a digest in the inbox, and then notes the period of the next one. */
bool attention_store_digest(struct session *session, const char *mail, struct period next);

#endif
