/* A notice is judged twice. First against what its own sender has said of the comment, since only
 * one sender's dates put edits in order; then against other senders' copies, by their words. */
#include "decide/verdict.h"

#include "base/digest.h"

static struct judgement ruling(enum verdict verdict, enum ground ground, const struct copy *earlier)
{
    struct judgement judgement = {.verdict = verdict, .ground = ground, .earlier = earlier};
    if (verdict_is_repeat(verdict))
        judgement.standing = CAUSE_REPEAT;
    if (verdict_is_repeat(verdict) && earlier)
        judgement.cover = earlier->cover ? earlier->cover : earlier->id;
    return judgement;
}

static void displace(struct arena *arena, struct judgement *judgement, const struct copy *copy,
                     enum cause cause)
{
    *ARRAY_PUSH(arena, &judgement->displaced) = (struct displacement){copy, cause};
}

static const struct copy *current_copy(const struct notice *notice, const struct recall *recall)
{
    const struct copy *current = NULL;
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->source == notice->source && copy->revision > (current ? current->revision : 0))
            current = copy;
    return current;
}

static struct judgement compare(const struct notice *notice, const struct copy *current)
{
    bool has_text = notice->text_digest != 0, has_extras = notice->extras_digest != 0;
    bool nothing_new = !has_text || notice->text_digest == current->text_digest;
    if (nothing_new && (!has_extras || notice->extras_digest == current->extras_digest)) {
        struct judgement judgement =
            ruling(VERDICT_DUPLICATE, has_text ? GROUND_SAME_TEXT : GROUND_NO_TEXT, current);
        judgement.confirms = has_text && notice->date > current->confirmed;
        return judgement;
    }
    if (!has_text || (current->text_digest && notice->date < current->confirmed))
        return has_extras ? ruling(VERDICT_NEW, GROUND_HAS_EXTRAS, current)
                          : ruling(VERDICT_STALE, GROUND_OLDER, current);
    struct judgement judgement = ruling(VERDICT_REVISED, GROUND_CHANGED, current);
    judgement.revision = current->revision + 1;
    return judgement;
}

/* Besides the current copy this takes any earlier one that had to stay for want of a later date. */
static void supersede_earlier(struct arena *arena, const struct notice *notice,
                              const struct recall *recall, struct judgement *judgement)
{
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->source == notice->source && copy->revision && copy->standing == CAUSE_NONE &&
            !copy->extras_digest && (!copy->text_digest || copy->confirmed < notice->date))
            displace(arena, judgement, copy, CAUSE_SUPERSEDED);
}

static struct judgement judge_within_sender(struct arena *arena, const struct notice *notice,
                                            const struct recall *recall)
{
    if (notice->is_removal)
        return ruling(VERDICT_REMOVED, GROUND_REMOVAL, NULL);
    if (!notice->revisable)
        return ruling(VERDICT_NEW, GROUND_NO_ID, NULL);
    const struct copy *current = current_copy(notice, recall);
    if (!current)
        return (struct judgement){VERDICT_NEW, GROUND_UNKNOWN_COMMENT, .revision = 1};
    struct judgement judgement = compare(notice, current);
    if (judgement.verdict == VERDICT_REVISED)
        supersede_earlier(arena, notice, recall, &judgement);
    return judgement;
}

/* Whether `words` hold all of a lesser sender's, which are known by their digest and length. */
static bool says_all_of(struct span words, enum source lesser, uint64_t digest, size_t length)
{
    bool may_be_cut = lesser == SOURCE_JIRA;
    return digest_of(may_be_cut ? span_head(words, length) : words) == digest;
}

static bool is_shown(const struct copy *copy)
{
    return copy->standing == CAUSE_NONE && copy->folded == CAUSE_NONE;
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
static bool is_reopening(const struct recall *recall, enum source source, const struct copy *self)
{
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->source == source)
            return copy != self;
    return false;
}

static void judge_across_senders(struct arena *arena, const struct notice *notice,
                                 const struct recall *recall, struct judgement *judgement)
{
    if (!notice->revisable && is_reopening(recall, notice->source, NULL))
        return;
    ARRAY_EACH (copy, &recall->siblings) {
        if (copy->source > notice->source &&
            makes_redundant(arena, copy, notice, judgement->verdict)) {
            struct judgement duplicate = ruling(VERDICT_DUPLICATE, GROUND_OTHER_SENDER, copy);
            duplicate.revision = judgement->revision;
            duplicate.displaced = judgement->displaced;
            *judgement = duplicate;
            return;
        }
    }
    ARRAY_EACH (copy, &recall->siblings)
        if (copy->source < notice->source && copy->standing == CAUSE_NONE &&
            (notice->revisable || !is_reopening(recall, copy->source, copy)) &&
            says_all_of(notice->words, copy->source, copy->words_digest, copy->words_length))
            displace(arena, judgement, copy, CAUSE_OUTRANKED);
}

struct judgement judge(struct arena *arena, const struct notice *notice,
                       const struct recall *recall)
{
    const struct copy *seen = recall->seen;
    if (seen)
        return (struct judgement){seen->verdict, seen->ground, seen->revision,
                                  .standing = seen->standing, .cover = seen->cover};
    struct judgement judgement = judge_within_sender(arena, notice, recall);
    if (!verdict_is_repeat(judgement.verdict))
        judge_across_senders(arena, notice, recall, &judgement);
    return judgement;
}

struct judgement judge_resent(const struct copy *seen)
{
    return ruling(VERDICT_DUPLICATE, GROUND_RESENT, seen);
}

static int64_t conversation_comment_id(const char *post)
{
    struct span rest = span_of(post);
    int64_t id;
    return span_take(&rest, "issuecomment-") && span_take_number(&rest, &id) ? id : 0;
}

void judge_keep_latest(struct arena *arena, const struct notice *notice,
                       const struct recall *recall, struct judgement *judgement)
{
    int64_t own = conversation_comment_id(notice->comment), highest = own;
    if (!own || judgement->standing != CAUSE_NONE)
        return;
    ARRAY_EACH (report, &recall->reports) {
        int64_t id = conversation_comment_id(report->post);
        if (id < own)
            displace(arena, judgement, report, CAUSE_OUTDATED);
        if (id > highest) {
            highest = id;
            judgement->standing = CAUSE_OUTDATED;
            judgement->cover = report->id;
        }
    }
}
