/* A notice is judged twice. First against what its own sender has said of the comment, since only
 * one sender's dates put edits in order; then against other senders' copies, by their words. */
#include "gitbox/decide/verdict.h"

#include <string.h>

#include "gitbox/base/digest.h"

enum { YEAR = 365 * 24 * 3600 };

static struct judgement ruling(enum verdict verdict, enum ground ground, const struct copy *earlier)
{
    struct judgement judgement = {.verdict = verdict, .ground = ground, .earlier = earlier};
    if (verdict_is_repeat(verdict)) {
        judgement.standing = CAUSE_REPEAT;
        judgement.cover = earlier ? earlier->id : 0;
    }
    return judgement;
}

static void displace(struct arena *arena, struct judgement *judgement, const struct copy *copy,
                     enum cause cause)
{
    *ARRAY_PUSH(arena, &judgement->displaced) = (struct displacement){.copy = copy, .cause = cause};
}

/* A mail that claims to be from the future has a wrong date, or we have a wrong clock. So it is
 * before another only if both say so, or if the other shows our clock to be right within a year. */
static bool is_surely_before(struct dating a, struct dating b)
{
    bool claim_is_absurd = b.claimed <= b.date && a.claimed - b.claimed > YEAR;
    return a.date < b.date && (!b.claimed || a.claimed < b.claimed || claim_is_absurd);
}

static bool is_credible(struct dating dating)
{
    return dating.claimed && dating.claimed - dating.date <= YEAR;
}

static struct dating dating_of(const struct notice *notice)
{
    return (struct dating){.date = notice->date, .claimed = notice->claimed};
}

static bool is_later_revision(const struct copy *copy, const struct copy *than)
{
    /* Until an alias joined them, each name of a repository counted revisions by itself. */
    if (strcmp(copy->key.repo, than->key.repo) != 0 && copy->confirmed.date != than->confirmed.date)
        return copy->confirmed.date > than->confirmed.date;
    return copy->revision > than->revision;
}

static const struct copy *current_copy(const struct notice *notice, const struct recall *recall)
{
    const struct copy *current = NULL;
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->source == notice->source && copy->revision &&
            (!current || is_later_revision(copy, current)))
            current = copy;
    return current;
}

/* Once a duplicate has had to stand in for the current copy, it is the one to look for. */
static uint64_t cover_for_repeats(const struct recall *recall, const struct copy *current)
{
    uint64_t cover = current->id;
    ARRAY_EACH (copy, &recall->siblings)
        if (copy_stands_in(copy) && copy->ground == GROUND_SAME_TEXT &&
            copy->text_digest == current->text_digest &&
            copy->extras_digest == current->extras_digest)
            cover = copy->id;
    return cover;
}

static struct judgement compare(const struct notice *notice, const struct copy *current)
{
    bool has_text = notice->text_digest != 0, has_extras = notice->extras_digest != 0;
    bool nothing_new = !has_text || notice->text_digest == current->text_digest;
    if (nothing_new && (!has_extras || notice->extras_digest == current->extras_digest)) {
        struct judgement judgement =
            ruling(VERDICT_DUPLICATE, has_text ? GROUND_SAME_TEXT : GROUND_NO_TEXT, current);
        judgement.confirms = has_text && (notice->date > current->confirmed.date ||
                                          notice->claimed > current->confirmed.claimed);
        return judgement;
    }
    /* Our clock alone never makes mail stale. */
    bool is_older = current->text_digest && notice->claimed && is_credible(current->confirmed) &&
                    is_surely_before(dating_of(notice), current->confirmed);
    if (!has_text || is_older)
        return has_extras ? ruling(VERDICT_NEW, GROUND_HAS_EXTRAS, current)
                          : ruling(VERDICT_STALE, GROUND_OLDER, current);
    struct judgement judgement = ruling(VERDICT_REVISED, GROUND_CHANGED, current);
    judgement.revision = current->revision + 1;
    return judgement;
}

/* Mail without a credible date is known to be later only than what had arrived before it. */
static bool may_follow(const struct copy *seen, const struct copy *other)
{
    return !seen || is_credible(seen->confirmed) || other->serial < seen->serial;
}

/* Besides the current copy this takes any earlier one that had to stay for want of a later date. */
static void supersede_earlier(struct arena *arena, const struct notice *notice,
                              const struct recall *recall, struct judgement *judgement)
{
    struct dating own = recall->seen ? recall->seen->confirmed : dating_of(notice);
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->id != notice->id && copy->source == notice->source &&
            (copy->revision || copy_stands_in(copy)) && copy->standing != CAUSE_SUPERSEDED &&
            !copy->extras_digest &&
            (!copy->text_digest ||
             (is_surely_before(copy->confirmed, own) && may_follow(recall->seen, copy))))
            displace(arena, judgement, copy, CAUSE_SUPERSEDED);
}

static struct judgement judge_within_sender(struct arena *arena, const struct notice *notice,
                                            const struct recall *recall)
{
    const struct copy *current = current_copy(notice, recall);
    if (notice->is_unreadable)
        return ruling(VERDICT_NEW, GROUND_UNREADABLE, NULL);
    if (notice->is_removal)
        return ruling(VERDICT_REMOVED, GROUND_REMOVAL, current);
    if (!notice->revisable)
        return ruling(VERDICT_NEW, GROUND_NO_ID, NULL);
    if (!current)
        return (struct judgement){
            .verdict = VERDICT_NEW, .ground = GROUND_UNKNOWN_COMMENT, .revision = 1};
    struct judgement judgement = compare(notice, current);
    if (judgement.verdict == VERDICT_REVISED)
        supersede_earlier(arena, notice, recall, &judgement);
    else if (judgement.standing)
        judgement.cover = cover_for_repeats(recall, current);
    return judgement;
}

/* Whether `words` hold all of a lesser sender's, which are known by their digest and length. */
static bool says_all_of(struct span words, enum source lesser, uint64_t digest, size_t length)
{
    return digest_of(source_traits[lesser].may_be_cut ? span_head(words, length) : words) == digest;
}

static bool is_shown(const struct copy *copy)
{
    return !copy->standing && !copy->filing.folded && !verdict_is_repeat(copy->verdict) &&
           copy->ground != GROUND_DISCARDED;
}

static bool makes_redundant(struct arena *arena, const struct copy *better,
                            const struct notice *notice, enum verdict verdict)
{
    uint64_t digest = digest_of(notice->words);
    if (is_shown(better))
        return digest == better->words_digest ||
               (better->public_text.len && says_all_of(notice_words(arena, better->public_text),
                                                       notice->source, digest, notice->words.len));
    /* A sender's first word on a comment may be a late echo of a wording that has been edited
     * since. An edit may not: it could be a return to that wording. */
    return verdict == VERDICT_NEW && better->standing == CAUSE_SUPERSEDED &&
           digest == better->words_digest;
}

/* A second opening from one sender is a reopening, which no other mail stands for. */
static bool is_reopening(const struct notice *notice, const struct recall *recall,
                         enum source source, uint64_t id)
{
    ARRAY_EACH (copy, &recall->siblings)
        if (!notice->revisable && copy->source == source)
            return copy->id != id;
    return false;
}

static void outrank_lesser(struct arena *arena, const struct notice *notice,
                           const struct recall *recall, struct judgement *judgement)
{
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->source < notice->source && !copy->standing &&
            !is_reopening(notice, recall, copy->source, copy->id) &&
            says_all_of(notice->words, copy->source, copy->words_digest, copy->words_length))
            displace(arena, judgement, copy, CAUSE_OUTRANKED);
}

static bool has_comment(struct arena *arena, struct span review, const char *mention,
                        uint64_t words_digest)
{
    while (review.len) {
        struct span comment = span_take_until(&review, NOTICE_SEPARATOR);
        if (span_find(comment, mention) && digest_of(notice_words(arena, comment)) == words_digest)
            return true;
    }
    return false;
}

/* A review covers the mail that was sent with it for one of its comments, which has a lower id. */
static void judge_beside(struct arena *arena, const struct notice *notice,
                         const struct recall *recall, struct judgement *judgement)
{
    bool is_review = notice->event != EVENT_COMMENT;
    struct span own =
        recall->beside.count ? notice_public_text(arena, notice, SIZE_MAX) : span_of("");
    ARRAY_EACH (copy, &recall->beside) {
        if (judgement->standing ||
            (post_position(copy->post) < post_position(notice->post)) != is_review)
            continue;
        if (is_review && has_comment(arena, own, notice->twice_for, copy->words_digest))
            displace(arena, judgement, copy, CAUSE_OUTRANKED);
        if (!is_review && is_shown(copy) &&
            has_comment(arena, copy->public_text, notice->twice_for, digest_of(notice->words))) {
            judgement->standing = CAUSE_OUTRANKED;
            judgement->cover = copy->id;
        }
    }
}

static void judge_across_senders(struct arena *arena, const struct notice *notice,
                                 const struct recall *recall, struct judgement *judgement)
{
    if (is_reopening(notice, recall, notice->source, notice->id))
        return;
    ARRAY_EACH (copy, &recall->siblings) {
        if (!recall->seen && copy->source > notice->source &&
            makes_redundant(arena, copy, notice, judgement->verdict)) {
            struct judgement duplicate = ruling(VERDICT_DUPLICATE, GROUND_OTHER_SENDER, copy);
            duplicate.revision = judgement->revision;
            duplicate.displaced = judgement->displaced;
            *judgement = duplicate;
            return;
        }
    }
    outrank_lesser(arena, notice, recall, judgement);
    judge_beside(arena, notice, recall, judgement);
}

struct judgement judge_as_recorded(const struct notice *notice, const struct recall *recall)
{
    const struct copy *seen = recall->seen, *current = current_copy(notice, recall);
    struct judgement judgement = {.verdict = seen->verdict,
                                  .ground = seen->ground,
                                  .revision = seen->revision,
                                  .standing = copy_stands_in(seen) ? CAUSE_REPEAT : seen->standing,
                                  .cover = seen->cover};
    /* A comment's mail may have followed the notice of its removal. */
    if (seen->verdict == VERDICT_REMOVED && !seen->cover && current)
        judgement.cover = current->id;
    return judgement;
}

/* Since then an alias may have joined two threads, or a copy been unfolded. */
static struct judgement judge_again(struct arena *arena, const struct notice *notice,
                                    const struct recall *recall)
{
    const struct copy *seen = recall->seen;
    struct judgement judgement = judge_as_recorded(notice, recall);
    if (judgement.standing)
        return judgement;
    if (seen->revision && seen->text_digest)
        supersede_earlier(arena, notice, recall, &judgement);
    judge_across_senders(arena, notice, recall, &judgement);
    return judgement;
}

struct judgement judge(struct arena *arena, const struct notice *notice,
                       const struct recall *recall)
{
    if (recall->seen)
        return judge_again(arena, notice, recall);
    struct judgement judgement = judge_within_sender(arena, notice, recall);
    if (!verdict_is_repeat(judgement.verdict))
        judge_across_senders(arena, notice, recall, &judgement);
    return judgement;
}

struct judgement judge_twin(const struct copy *seen)
{
    return ruling(VERDICT_DUPLICATE, GROUND_RESENT, seen);
}

bool judge_is_restored(const struct copy *copy, const struct copies *siblings)
{
    ARRAY_EACH (other, siblings)
        if (other->id != copy->id && !other->standing &&
            other->filing.folded == CAUSE_FOUND_FOLDED &&
            (other->text_digest == copy->text_digest || other->words_digest == copy->words_digest))
            return true;
    return false;
}
