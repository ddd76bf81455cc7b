#include "transcript.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/table.h"
#include "gitbox/base/text.h"

/* Two senders' mails of one merge or closing come within this time. */
enum { ECHO_SECONDS = 3600 };

enum { MAX_GIST = 300 };

/* The copies that make one passage, by date. */
struct bundle {
    ARRAY_OF(const struct copy *) copies;
    bool is_reopening;
    bool is_retold; /* its text is that of an earlier opening */
};

struct bundling {
    struct arena *arena;
    ARRAY_OF(struct bundle *) bundles;
    struct table by_post;
    const struct bundle *last_event;
    bool has_opened, has_ended;
};

static struct bundle *begin_bundle(struct bundling *b, const struct copy *copy)
{
    struct bundle *bundle = arena_alloc(b->arena, sizeof *bundle);
    *ARRAY_PUSH(b->arena, &bundle->copies) = copy;
    return *ARRAY_PUSH(b->arena, &b->bundles) = bundle;
}

static bool reopens(const struct bundling *b, const struct bundle *opening, const struct copy *copy)
{
    if (copy->event != EVENT_OPENED || copy->row != GROUND_NO_ID)
        return false;
    bool is_second = false;
    for (size_t i = 0; opening && i < opening->copies.count; i++)
        is_second |= opening->copies.items[i]->source == copy->source;
    return is_second || b->has_ended || !*copy->post;
}

static void add_event(struct bundling *b, const struct copy *copy, bool is_reopening)
{
    const struct copy *last = b->last_event ? b->last_event->copies.items[0] : NULL;
    bool is_echo = last && last->event == copy->event && last->source != copy->source &&
                   copy->date - last->date < ECHO_SECONDS;
    if (is_echo || verdict_is_repeat(copy->verdict))
        return;
    struct bundle *bundle = begin_bundle(b, copy);
    bundle->is_reopening = is_reopening;
    bundle->is_retold = is_reopening && b->has_opened;
    b->last_event = bundle;
    b->has_ended |= copy->event == EVENT_CLOSED || copy->event == EVENT_MERGED;
}

static void add_copy(struct bundling *b, const struct copy *copy)
{
    /* Where there is only one sender, that is a comment which its review has too. */
    if (copy->covered == CAUSE_OUTRANKED && source_traits[copy->source].is_self_hosted)
        return;
    uint64_t key =
        digest_add(post_is_shared(copy->source, copy->post) ? 0 : person_digest(0, copy->actor),
                   span_of(copy->post));
    struct bundle *bundle = table_get(&b->by_post, key);
    bool is_reopening = reopens(b, bundle, copy);
    if (is_reopening || !*copy->post)
        add_event(b, copy, is_reopening);
    else if (bundle)
        *ARRAY_PUSH(b->arena, &bundle->copies) = copy;
    else
        table_set(&b->by_post, key, begin_bundle(b, copy));
    b->has_opened |= copy->event == EVENT_OPENED;
}

/* A whole text comes before one that may be cut, and any sender's edit before a first wording. */
static int standing_of(const struct copy *copy)
{
    if (!copy->public_text.len)
        return 0;
    if (copy->verdict == VERDICT_STALE || copy->covered == CAUSE_SUPERSEDED)
        return 1;
    return source_traits[copy->source].may_be_cut ? 2 : copy->verdict == VERDICT_REVISED ? 4 : 3;
}

static const struct copy *latest_wording(const struct bundle *bundle)
{
    const struct copy *best = bundle->copies.items[0];
    ARRAY_EACH (copy, &bundle->copies)
        if (standing_of(*copy) > standing_of(best) ||
            (standing_of(*copy) == standing_of(best) &&
             (*copy)->confirmed.date >= best->confirmed.date))
            best = *copy;
    return best;
}

/* Senders lay a text out differently, and only some collate reviews. */
static bool words_differ(const struct copy *a, const struct copy *b)
{
    if (!a->text_digest || !b->text_digest)
        return false;
    if (a->source == b->source)
        return a->text_digest != b->text_digest;
    return !source_traits[a->source].may_be_cut && !source_traits[b->source].may_be_cut &&
           !a->extras_digest && !b->extras_digest && a->words_digest != b->words_digest;
}

/* Two comments of one mail can be alike. Those of two mails are the same one, sent again. */
static void add_extras(struct arena *arena, struct passage *passage, const struct copy *copy,
                       struct table *taken)
{
    struct span texts = copy->public_text, paths = copy->paths;
    span_take_until(&texts, NOTICE_SEPARATOR);
    span_take_until(&paths, NOTICE_SEPARATOR);
    while (texts.len) {
        struct remark remark = {span_take_until(&paths, NOTICE_SEPARATOR),
                                span_take_until(&texts, NOTICE_SEPARATOR)};
        uint64_t words = digest_add(0, notice_words(arena, remark.text));
        const struct copy *teller = table_get(taken, words);
        if (teller && teller != copy)
            continue;
        table_set(taken, words, (void *)copy);
        *ARRAY_PUSH(arena, &passage->remarks) = remark;
    }
}

static struct passage passage_of(struct arena *arena, const struct bundle *bundle)
{
    struct passage passage = {bundle->copies.items[0], .is_reopening = bundle->is_reopening};
    if (bundle->is_retold)
        return passage;
    const struct copy *latest = latest_wording(bundle);
    struct span texts = latest->public_text;
    struct remark remark = {.text = span_take_until(&texts, NOTICE_SEPARATOR)};
    ARRAY_EACH (copy, &bundle->copies) {
        struct span paths = (*copy)->paths;
        remark.path = remark.path.len ? remark.path : span_take_until(&paths, NOTICE_SEPARATOR);
        passage.is_removed |= (*copy)->verdict == VERDICT_REMOVED;
        passage.is_edited |= (*copy)->verdict != VERDICT_REMOVED && words_differ(*copy, latest);
    }
    if (remark.text.len)
        *ARRAY_PUSH(arena, &passage.remarks) = remark;
    struct table taken = {arena};
    ARRAY_EACH (copy, &bundle->copies)
        if (!source_traits[(*copy)->source].may_be_cut || *copy == latest)
            add_extras(arena, &passage, *copy, &taken);
    return passage;
}

static bool is_report(const struct config *config, const struct copy *copy)
{
    return post_is_in_conversation(copy->post, copy->event, copy->extras_digest) &&
           config_is_bot(config, copy->actor);
}

/* By id, as under `keep`: a late edit does not make a report the newest. */
static struct table newest_reports(struct arena *arena, const struct config *config,
                                   const struct transcript *all)
{
    struct table newest = {arena};
    ARRAY_EACH (passage, all) {
        if (!is_report(config, passage->first))
            continue;
        uint64_t robot = person_digest(0, passage->first->actor);
        struct passage *rival = table_get(&newest, robot);
        bool wins =
            !rival || post_position(passage->first->post) > post_position(rival->first->post);
        struct passage *winner = wins ? passage : rival;
        winner->earlier_reports = rival ? rival->earlier_reports + 1 : 0;
        table_set(&newest, robot, winner);
    }
    return newest;
}

static int by_date(const void *a, const void *b)
{
    const struct copy *left = a, *right = b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

struct transcript transcript_of(struct arena *arena, const struct config *config,
                                struct copies *copies)
{
    struct bundling bundling = {arena, .by_post = {arena}};
    struct transcript all = {0}, kept = {0};
    if (copies->count)
        qsort(copies->items, copies->count, sizeof *copies->items, by_date);
    ARRAY_EACH (copy, copies)
        add_copy(&bundling, copy);
    ARRAY_EACH (bundle, &bundling.bundles)
        *ARRAY_PUSH(arena, &all) = passage_of(arena, *bundle);
    struct table newest = newest_reports(arena, config, &all);
    ARRAY_EACH (passage, &all)
        if (!is_report(config, passage->first) ||
            table_get(&newest, person_digest(0, passage->first->actor)) == passage)
            *ARRAY_PUSH(arena, &kept) = *passage;
    return kept;
}

/* Appends the lines that are the writer's own prose. One that mentions `whom` starts afresh. */
static void add_prose(struct buf *gist, const char *host, struct span text, const char **whom)
{
    bool in_comment = false;
    for (struct span line; span_take_line(&text, &line) && (gist->len < MAX_GIST || **whom);) {
        line = span_trim(line);
        bool is_hidden = in_comment || span_starts(line, "<!--");
        in_comment = is_hidden && !span_find(line, "-->");
        if (is_hidden || span_starts(line, ">") || span_starts(line, "```"))
            continue;
        struct names mentions = {0};
        if (**whom)
            mentions_scan(gist->arena, host, line, &mentions);
        if (names_has(&mentions, *whom)) {
            gist->len = 0;
            *whom = "";
        }
        while (line.len && gist->len < MAX_GIST) {
            buf_add_string(gist, gist->len ? " " : "");
            const char *start = line.data;
            while (line.len && !isspace((unsigned char)*line.data))
                line = span_from(line, 1);
            buf_add(gist, span_head(span_between(start, line.data), MAX_GIST));
            span_take_while(&line, isspace);
        }
    }
}

const char *passage_gist(struct arena *arena, const struct passage *passage, const char *whom)
{
    struct buf gist = {arena};
    ARRAY_EACH (remark, &passage->remarks)
        add_prose(&gist, passage->first->key.host, remark->text, &whom);
    return text_line(arena, buf_span(&gist));
}
