/* What the recognisers share. A recogniser's `text` is the mail's decoded text, without CRs. */
#ifndef GITBOX_SENDER_H
#define GITBOX_SENDER_H

#include "gitbox/mail/scan.h"
#include "gitbox/notice.h"

enum { MAX_LOGIN = 100, MAX_EXTRAS = 1000 };

/* What follows the name in the From of Gerrit's mail. */
#define GERRIT_SENDER " (Code Review)"

struct reading {
    struct arena *arena;
    const struct mail *mail;
    const char *from, *subject; /* the text of those fields, as they were sent */
    enum source source;
    struct notice *notice; /* starts empty; is thrown away if the recogniser returns false */
};

/* Each sender has two functions. `begins` sees only the start of a large mail, and says whether the
 * rest is worth loading; a sender that is known by its header alone accepts even no text. `read`
 * fills in the notice, or returns false for ordinary mail. Both get the text as it was before any
 * gateway rewrote it. If the notice `is_unreadable`, `read` should do without the layout if it can.
 */
bool gitbox_begins(const struct reading *reading, struct span text);
bool gitbox_read(const struct reading *reading, struct span text);
bool mirror_begins(const struct reading *reading, struct span text);
bool mirror_read(const struct reading *reading, struct span text);
bool discussion_begins(const struct reading *reading, struct span text);
bool discussion_read(const struct reading *reading, struct span text);
bool github_begins(const struct reading *reading, struct span text);
bool github_read(const struct reading *reading, struct span text);
bool jira_begins(const struct reading *reading, struct span text);
bool jira_read(const struct reading *reading, struct span text);
bool gerrit_begins(const struct reading *reading, struct span text);
bool gerrit_read(const struct reading *reading, struct span text);
bool gitea_begins(const struct reading *reading, struct span text);
bool gitea_read(const struct reading *reading, struct span text);
bool gitlab_begins(const struct reading *reading, struct span text);
bool gitlab_read(const struct reading *reading, struct span text);

/* These follow complete_identity(), and so may change the text of mail that ledgers know. */
void gerrit_refine(const struct reading *reading, struct span text);
void gitlab_refine(const struct reading *reading, struct span text);

/* What follows `read`: all that is needed to tell one notice from another, and then the rest. */
void complete_identity(struct arena *arena, const struct mail *mail, struct notice *notice);
uint64_t complete_extras_digest(const struct notice *notice);
void complete_facts(struct arena *arena, const struct mail *mail, struct notice *notice,
                    time_t now);

/* One way for a lead line to go on after the login. */
struct phrase {
    const char *words;
    enum event event;
    enum state state;
    bool is_removal, is_edit;
};

/* Takes the words of the first that fits. If none does, it returns the NULL entry at the end. */
const struct phrase *phrase_take(struct span *text, const struct phrase *phrases);

struct lead {
    struct span actor;
    const struct phrase *phrase;
    struct span rest; /* of the line */
};

/* Takes the first line that is not blank, if it is PREFIX, a login, a space and one of `phrases`,
 * which end with a NULL entry. The prefix compares without case. */
bool lead_take(struct span *text, const char *prefix, const struct phrase *phrases,
               struct lead *lead);

/* Fills in all that a lead line and a link say. */
void lead_apply(const struct reading *reading, const struct lead *lead, const struct link *link);

/* Text as the person wrote it: up to `indent` spaces off each line, no trailing white space, and no
 * blank lines at either end. */
struct span layout_text(struct arena *arena, struct span lines, size_t indent);

/* What comes before the last line that starts with `marker`; everything if there is none. */
struct span layout_before_last(struct span text, const char *marker);

/* `text` without the trailer that ezmlm appends. */
struct span layout_without_list_trailer(struct span text);

void layout_add_path(const struct reading *reading, struct span path);

/* Adds a comment to a review: to its extras, and its file to the paths unless that is empty. */
void layout_add_comment(const struct reading *reading, struct span path, struct span hunk,
                        struct span text);

/* Adds whatever is left unread. A comment that has any on code becomes a review, and one without a
 * text of its own takes that of its first extra. */
void layout_end_review(const struct reading *reading, struct span rest);

/* Cuts off the last line of hyphens that has a link to a self-hosted `thread` below it, and all
 * that follows. Returns that link, or else `thread`. */
struct link layout_take_footer(struct arena *arena, struct span *text, const struct link *thread);

/* The login in a field; empty if there is none, or if it is too long to be one. */
struct span layout_login(const struct reading *reading, const char *field);

/* The display name in From. */
struct span layout_sender_name(const struct reading *reading);

/* Takes a commit message and the list of its files, which become the notice's paths. */
struct span gerrit_take_commit(const struct reading *reading, struct span *content);

/* Whether `content`, of which the above has left `rest`, surely holds nobody's comment. */
bool gerrit_is_only_patch(struct span title, struct span content, struct span rest);

/* Sets the text, the extras, and the event that the votes and comments make. */
void gerrit_read_review(const struct reading *reading, struct span content);

/* Reads the comments on code that follow a GitBox link. */
void review_read(const struct reading *reading, struct span body);

/* A title that the text of a mail gives. */
const char *title_from_text(const struct reading *reading, struct span line);

/* The title in the Subject of a GitBox mail about `link`. */
const char *title_from_subject(const struct reading *reading, const struct link *link);

/* The title in a Subject of "[OWNER/REPO] TITLE (#N)". */
const char *title_after_repo(const struct reading *reading, int64_t number);

/* What comes before the last "(#N)", "(!N)", "(PR #N)" or "(Issue #N)" in a part of a Subject. */
const char *title_before_number(const struct reading *reading, struct span title, int64_t number);

#endif
