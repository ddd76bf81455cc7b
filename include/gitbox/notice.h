/* A notice: what a forge's robot said in one mail. Everything in it belongs to the arena that it
 * was recognised in. Strings are printable UTF-8 and never NULL; spans may hold any bytes. */
#ifndef GITBOX_NOTICE_H
#define GITBOX_NOTICE_H

#include <time.h>

#include "gitbox/base/names.h"
#include "gitbox/mail/mail.h"
#include "gitbox/mail/spool.h"
#include "gitbox/notice/link.h"
#include "gitbox/notice/person.h"

/* In rising rank: of two mails that say the same, the higher stays. */
enum source {
    SOURCE_JIRA,
    SOURCE_GITBOX,
    SOURCE_GITHUB,
    SOURCE_GERRIT,
    SOURCE_GITEA,
    SOURCE_GITLAB,
    SOURCE_GITHUB_ENTERPRISE,
};
enum event {
    EVENT_OPENED,
    EVENT_CLOSED,
    EVENT_MERGED,
    EVENT_COMMENT,
    EVENT_REVIEW,
    EVENT_APPROVED,
    EVENT_CHANGES_REQUESTED,
    EVENT_REVIEW_REQUESTED,
    EVENT_PUSHED,
    EVENT_OTHER,
};
/* Of two notices with one date, the later state in this order wins. */
enum state { STATE_UNKNOWN, STATE_OPEN, STATE_CLOSED, STATE_MERGED };

enum verdict { VERDICT_NEW, VERDICT_REVISED, VERDICT_DUPLICATE, VERDICT_STALE, VERDICT_REMOVED };

/* The spellings of the above, NULL-terminated. The ledger stores them. */
extern const char *const source_names[];
extern const char *const type_names[];
extern const char *const event_names[];
extern const char *const state_names[];
extern const char *const verdict_names[];

/* Duplicate, stale or removed. */
bool verdict_is_repeat(enum verdict verdict);

/* All that the rest of the program may know of a source. */
struct source_traits {
    bool by_default;     /* it is recognised without being named in `sources` */
    bool is_self_hosted; /* it is known by a field, and believed if `forges` has its host */
    bool may_be_cut;     /* its text may be only the beginning of what was written */
    bool dates_edits; /* it mails edits as they are made, so its copies tell a comment's history */
    bool shares_opening; /* others than the author edit a thread's opening, under their own names */
    bool is_relay; /* it passes on a forge's posts and ends, but no reason, label or other event */
    const char *const *domains; /* through which its mail comes, NULL-terminated; or NULL */
};
extern const struct source_traits source_traits[];

/* The source that this one is an edition of, and is turned on with; mostly itself. */
enum source source_family(enum source source);

/* The `post` of a thread's opening text, which has no comment id. */
#define POST_OPENING "opening"

/* A later comment of a collated review. */
struct extra {
    struct span path, hunk, text;
};

/* What tells one of an actor's comments in a conversation from another, as digests; 0 for none. */
struct report_kind {
    uint32_t job, first_line;
};

enum vote { VOTE_NONE, VOTE_APPROVAL, VOTE_OBJECTION, VOTE_PASS, VOTE_FAIL };
extern const char *const vote_names[];

/* A sign-off or a robot's result, and the words that say so. Whose counts is for rules/ to say. */
struct stated_vote {
    enum vote vote;
    const char *words; /* NULL for VOTE_NONE */
};

/* What a post says, as far as turns and the state of a review go. */
struct remarks {
    struct stated_vote stated;
    struct names named;      /* the mentions that only thank, credit or cc */
    struct names addressed;  /* the other mentions, */
    struct names questioned; /* and those of them with a question or request */
    bool asks;               /* it has a question or request, for whomever */
    bool has_news;           /* it says that something has been fixed, pushed or the like */
    bool is_directed;        /* it starts by naming those whom it is for */
    bool is_thanks;          /* it has nothing but thanks or a cc */
    uint32_t start, quote;   /* digests of its first words, and of the first that it quotes; or 0 */
};

struct notice {
    enum source source;
    struct thread_key key; /* before aliases */
    const char *url;       /* the thread's, where its key does not tell; else "" */
    enum thread_type type;
    enum event event;
    enum state state;         /* if this notice says */
    const char *actor;        /* see person.h */
    const char *comment;      /* the link's anchor, or "" */
    const char *post;         /* what it is a copy of: the comment, POST_OPENING, or "" */
    bool revisable;           /* another notice of the same post is an edit or a repeat */
    bool is_removal, is_edit; /* the mail says so */
    bool has_recovered_from;  /* its From was another's, and the sender's is in a further field */
    /* "@READER" if the text has that, and a review's comment with it also comes alone; or NULL. */
    const char *twice_for;
    bool is_unreadable; /* `text` is only what could be made of HTML, if anything */
    struct span text;
    struct span path; /* of the file that the text is on, if it is a comment on code */
    struct span hunk; /* of the diff that it is on, where the mail has that */
    ARRAY_OF(struct extra) extras;

    const char *title, *list, *message_id, *reason;
    struct names paths, mentions, labels;

    /* What some senders say of the thread's people. */
    const char *author;            /* or NULL */
    struct names reviewers, asked; /* all so far, and those whom this mail asks */
    struct names attention;        /* whose turn it is, if it `states_attention` */
    struct names assigned;         /* by this mail; "" is the reader */
    struct names retracted;        /* whose approvals or objections it says are gone */
    bool states_attention;

    time_t date;        /* no later than its arrival */
    time_t claimed;     /* the same, unchecked against our clocks; or 0 */
    time_t stated_date; /* the Date header's; or 0 */

    uint64_t id;                         /* the same for a retry of this message, and only then */
    uint64_t text_digest, extras_digest; /* 0 where there is none */
    uint64_t escaped_digest; /* of the text as sent, which `id` rests on, if it came escaped */
    struct report_kind kind;
    struct remarks remarks;
    struct span words; /* see notice_words() */
};

enum { NOTICE_MAX_HEADER = SPOOL_MEMORY, NOTICE_MAX_SIZE = 32 << 20 };

struct recognition {
    struct notice *notice; /* NULL for ordinary mail */
    const char *why_not;   /* then the reason, for people */
    bool past_limit;       /* it may be a notice, but is too large to read */
};

/* `sources` has bit 1 << source set for each sender to recognise. `now` bounds the date. A message
 * that cannot be read is ordinary. */
struct recognition notice_recognise(struct arena *arena, struct spool *message, unsigned sources,
                                    time_t now);

/* Whether notice_recognise() could take a message for a notice, going by its header alone. */
bool notice_is_possible(const struct mail *mail, unsigned sources);

/* The `id` of the notice in a message, from any source; 0 for ordinary mail. */
uint64_t notice_identify(struct spool *message);

/* The fields besides From that notice_is_possible() reads, with spaces between. */
const char *notice_telling_fields(struct arena *arena);

/* A notice as bytes that are good for this process alone, and back. It loses its `text`, its
 * `words` and what its extras say, so rules_apply() and thread_of_notice() must not need those. */
void notice_pack(struct buf *packed, const struct notice *notice);
struct notice *notice_unpack(struct arena *arena, struct span packed);

/* Derives `mentions`, `kind` and `remarks` from the text. notice_recognise() does that itself. */
void notice_read_remarks(struct arena *arena, struct notice *notice);

/* The same for a notice that is made up from a stored copy, whose public text and paths it borrows.
 * It needs `source`, `key`, `type`, `event`, `actor` and `post`. */
void notice_restore(struct arena *arena, struct notice *notice, struct span public_text,
                    struct span paths);

struct report_kind report_kind_of(const char *actor, struct span text);

/* Whether two of an actor's reports are of one kind, which they are unless they plainly differ; and
 * whether they plainly are. */
bool report_kinds_agree(const char *actor, struct report_kind a, struct report_kind b);
bool report_kinds_are_alike(const char *actor, struct report_kind a, struct report_kind b);

/* Whether copies of this post are of the same one whoever their actor is. */
bool post_is_shared(enum source source, const char *post);

/* Whether it is a comment in the thread's main conversation, and has nothing on the code. */
bool post_is_in_conversation(const char *post, enum event event, bool has_extras);

/* Whether the actor wrote something, as opposed to pressing a button. */
bool event_is_writing(enum event event);
bool notice_is_writing(const struct notice *notice);

/* Whether it is a comment on code, or a verdict on the whole. */
bool event_is_review(enum event event);

/* Whether the forge mails it because the thread is assigned to the reader. */
bool notice_is_for_assignee(const struct notice *notice);

/* Whether a mail of this event can be the request for the reader's review, and whether this one is.
 * Later mail may only say that there has been one. */
bool event_can_request(enum event event);
bool notice_requests_review(const struct notice *notice);

/* Merged or closed. */
bool state_is_finished(enum state state);

/* The text and those of the extras, with NOTICE_SEPARATOR between, and forges' personal reply and
 * unsubscribe tokens blanked, up to `limit` bytes. This is the only form in which text may be kept
 * or shown. */
#define NOTICE_SEPARATOR '\036'
struct span notice_public_text(struct arena *arena, const struct notice *notice, size_t limit);

/* The file that each part of that text is on, separated likewise; "" if there is none. */
const char *notice_text_paths(struct arena *arena, const struct notice *notice);

/* Public text without white space: the form in which different senders' copies compare. */
struct span notice_words(struct arena *arena, struct span text);
struct span notice_own_words(struct arena *arena, const struct notice *notice);

/* Adds the logins, teams and addresses that plain text on `host` @-mentions. */
void prose_add_mentions(struct arena *arena, const char *host, struct span prose,
                        struct names *mentions);

#endif
