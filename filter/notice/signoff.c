/* Sign-offs and objections. One counts only if nothing but harmless words lead up to it in its
 * clause, which rules out "not LGTM", "Concept ACK" and "thanks for your +1" alike. */
#include "prose.h"

#include <ctype.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/scan.h"

enum { MAX_WORDS = 200 };

static const char *const harmless[] = {
    "this",   "the",    "it",      "pr",     "patch",    "change",   "changes",   "code",
    "fix",    "latest", "overall", "all",    "i",        "am",       "i'm",       "so",
    "and",    "but",    "also",    "still",  "now",      "ok",       "yes",       "thanks",
    "review", "cr",     "re",      "tested", "lightly",  "untested", "otherwise", "post",
    "merge",  "big",    "strong",  "late",   "actually", NULL};
static const char *const before_objection[] = {"concept", "approach", "weak", NULL};
static const char *const approvals[] = {"lgtm", "tack", "utack", "reack", NULL};

/* After any other word, "+1" is a number, or agrees with one remark. */
static const char *const after_number[] = {"pending", "binding", "non",      "lgtm",  "thanks",
                                           "thank",   "once",    "after",    "again", "until",
                                           "because", "looks",   "assuming", NULL};
static const char *const whole_change[] = {"for the patch", "for this patch", "for the pr",
                                           "for this pr",   "for the change", "for this change",
                                           "for merg",      "to merg",        "on this pr",
                                           "from me",       "from my",        NULL};

/* Before one of these, "LGTM" or "ACK" is what the clause is about. */
static const char *const after_subject[] = {"is",     "isn't",   "was", "means", "handling",
                                            "packet", "packets", "com", NULL};

/* A comment with one of these approves nothing, whatever else it says. */
static const char *const not_approving[] = {
    "do not merge", "don't merge", "same here", "same issue", "same problem", "hit this", NULL};

static int is_in_clause(int c)
{
    return !strchr(",;:()", c) && c != 0xE2; /* which starts a dash or a sign */
}

static int is_gap(int c)
{
    return isspace(c) || c == '.' || c == '!' || c > 0x7F;
}

static int is_word_byte(int c)
{
    return !is_gap(c) && c != '-';
}

static struct span take_word(struct span *clause)
{
    span_take_while(clause, is_gap);
    const char *start = clause->data;
    span_take(clause, "-");
    span_take_while(clause, is_word_byte);
    struct span word = span_between(start, clause->data);
    if (span_take(clause, ".") && span_take_while(clause, isdigit).len) /* "+1.5" */
        return span_between(start, clause->data);
    span_take(clause, "-");
    span_take_while(clause, is_gap);
    return word;
}

static bool is_vote_by_number(struct span after)
{
    return !after.len || scan_starts_any(after, whole_change) || span_starts(after, "@") ||
           scan_is_any(take_word(&after), after_number);
}

static bool says_looks_good(struct span word, struct span after)
{
    if (span_is_nocase(word, "approved"))
        return !after.len;
    return (span_is_nocase(word, "looks") || span_is_nocase(word, "look")) &&
           span_is_nocase(take_word(&after), "good") &&
           (!after.len || span_starts_nocase(after, "to me"));
}

/* `may_echo` says that a bare number could be about what someone else has said. */
static enum vote vote_in(struct span clause, bool is_first, bool may_echo)
{
    static const char change[] = "changing my vote to";
    if (span_starts_nocase(clause, change))
        clause = span_from(clause, strlen(change));
    for (bool may_approve = true; clause.len;) {
        struct span word = take_word(&clause), after = clause;
        if (scan_is_any(take_word(&after), after_subject))
            return VOTE_NONE;
        bool is_number_vote =
            word.len == 2 && !may_echo && may_approve && is_vote_by_number(clause);
        if (span_is(word, "+1") && is_number_vote)
            return VOTE_APPROVAL;
        if (span_is_nocase(word, "nack") || (span_is(word, "-1") && is_number_vote && is_first))
            return VOTE_OBJECTION;
        if (span_is(word, "ACK") || scan_is_any(word, approvals) || says_looks_good(word, clause))
            return may_approve ? VOTE_APPROVAL : VOTE_NONE;
        if (span_starts(word, "@"))
            may_echo = true;
        else if (scan_is_any(word, before_objection))
            may_approve = false;
        else if (word.len && !scan_is_any(word, harmless))
            return VOTE_NONE;
    }
    return VOTE_NONE;
}

/* A question, a row of a pasted table, or what is struck out, supposed or someone else's. */
static bool is_no_statement(struct span sentence)
{
    static const char *const starts[] = {"~", "if ", "once ", "when ", "not ", NULL};
    return span_end(sentence)[-1] == '?' || span_find(sentence, "|") ||
           scan_starts_any(sentence, starts);
}

static bool has_any(struct arena *arena, struct span prose, const char *const *phrases)
{
    const char *lower = text_lower(arena, prose);
    while (*phrases && !strstr(lower, *phrases))
        phrases++;
    return *phrases;
}

bool signoff_is_withdrawn(const struct markdown *text)
{
    static const char *const starts[] = {"i withdraw my ", "i retract my ", "withdrawing my ",
                                         "retracting my ", NULL};
    static const char *const votes[] = {"+1",   "-1",       "lgtm", "ack",
                                        "nack", "approval", "veto", NULL};
    for (struct span rest = text->prose, sentence; (sentence = prose_take_sentence(&rest)).len;) {
        struct span clause = span_take_while(&sentence, is_in_clause);
        if (scan_starts_any(clause, starts) && scan_past(&clause, " my ") &&
            scan_is_any(take_word(&clause), votes))
            return true;
    }
    return false;
}

struct stated_vote signoff_find(struct arena *arena, const struct markdown *text)
{
    struct stated_vote stated = {0};
    struct span rest = text->prose, sentence;
    for (bool is_announced = false; (sentence = prose_take_sentence(&rest)).len;) {
        for (struct span left = is_no_statement(sentence) ? span_of("") : sentence; left.len;) {
            bool is_first = left.data == sentence.data;
            struct span clause = span_take_while(&left, is_in_clause);
            bool is_emoji = span_starts(left, ":") && span_is(clause, "+1") && !is_first;
            enum vote vote =
                is_emoji ? VOTE_NONE : vote_in(clause, is_first, text->quote.len || is_announced);
            left = span_from(left, 1);
            if (vote && stated.vote && vote != stated.vote)
                return (struct stated_vote){0};
            if (vote && !stated.vote)
                stated = (struct stated_vote){
                    .vote = vote, .words = text_line(arena, span_head(sentence, MAX_WORDS))};
        }
        is_announced = span_end(sentence)[-1] == ':'; /* as a result is */
    }
    bool is_in_doubt = stated.vote == VOTE_APPROVAL && has_any(arena, text->prose, not_approving);
    return is_in_doubt ? (struct stated_vote){0} : stated;
}
