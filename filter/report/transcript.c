#include "transcript.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/table.h"
#include "gitbox/notice/markdown.h"
#include "gitbox/report/output.h"

/* Two senders' mails of one merge or closing come within this time. */
enum { ECHO_SECONDS = 3600 };

enum { MAX_GIST = 300 };

/* The copies that make one passage, by date. */
struct copy_group {
    struct copy_list copies;
    bool is_reopening;
    bool is_retold; /* its text is that of an earlier opening */
};

struct grouping {
    struct arena *arena;
    ARRAY_OF(struct copy_group *) groups;
    struct table by_post;
    const struct copy_group *last_event;
    bool has_opened, has_ended;
};

static struct copy_group *begin_group(struct grouping *b, const struct copy *copy)
{
    struct copy_group *group = arena_alloc(b->arena, sizeof *group);
    *ARRAY_PUSH(b->arena, &group->copies) = copy;
    return *ARRAY_PUSH(b->arena, &b->groups) = group;
}

static bool reopens(const struct grouping *b, const struct copy_group *opening,
                    const struct copy *copy)
{
    if (copy->event != EVENT_OPENED || copy->ground != GROUND_NO_ID)
        return false;
    bool is_second = false;
    for (size_t i = 0; opening && i < opening->copies.count; i++)
        is_second |= opening->copies.items[i]->source == copy->source;
    return is_second || b->has_ended || !*copy->post;
}

static void add_event(struct grouping *b, const struct copy *copy, bool is_reopening)
{
    const struct copy *last = b->last_event ? b->last_event->copies.items[0] : NULL;
    bool is_echo = last && last->event == copy->event && last->source != copy->source &&
                   copy->date - last->date < ECHO_SECONDS;
    if (is_echo || verdict_is_repeat(copy->verdict))
        return;
    struct copy_group *group = begin_group(b, copy);
    group->is_reopening = is_reopening;
    group->is_retold = is_reopening && b->has_opened;
    b->last_event = group;
    b->has_ended |= copy->event == EVENT_CLOSED || copy->event == EVENT_MERGED;
}

static void add_copy(struct grouping *b, const struct copy *copy)
{
    /* Where there is only one sender, that is a comment which its review has too. */
    if (copy->standing == CAUSE_OUTRANKED && source_traits[copy->source].is_self_hosted)
        return;
    uint64_t key =
        digest_add(post_is_shared(copy->source, copy->post) ? 0 : person_digest(0, copy->actor),
                   span_of(copy->post));
    struct copy_group *group = table_get(&b->by_post, key);
    bool is_reopening = reopens(b, group, copy);
    if (is_reopening || !*copy->post)
        add_event(b, copy, is_reopening);
    else if (group)
        *ARRAY_PUSH(b->arena, &group->copies) = copy;
    else
        table_set(&b->by_post, key, begin_group(b, copy));
    b->has_opened |= copy->event == EVENT_OPENED;
}

/* A whole text comes before one that may be cut, and any sender's edit before a first wording. */
static int rank_of(const struct copy *copy)
{
    if (!copy->public_text.len)
        return 0;
    if (copy->verdict == VERDICT_STALE || copy->standing == CAUSE_SUPERSEDED)
        return 1;
    return source_traits[copy->source].may_be_cut ? 2 : copy->verdict == VERDICT_REVISED ? 4 : 3;
}

static const struct copy *latest_wording(const struct copy_group *group)
{
    const struct copy *best = group->copies.items[0];
    ARRAY_EACH (copy, &group->copies)
        if (rank_of(*copy) > rank_of(best) ||
            (rank_of(*copy) == rank_of(best) && (*copy)->confirmed.date >= best->confirmed.date))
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
    for (size_t part = 1; texts.len; part++) {
        struct remark remark = {.copy = copy->id,
                                .part = part,
                                .path = span_take_until(&paths, NOTICE_SEPARATOR),
                                .text = span_take_until(&texts, NOTICE_SEPARATOR)};
        uint64_t words = digest_add(0, notice_words(arena, remark.text));
        const struct copy *teller = table_get(taken, words);
        if (teller && teller != copy)
            continue;
        table_set(taken, words, (void *)copy);
        *ARRAY_PUSH(arena, &passage->remarks) = remark;
    }
}

static struct passage passage_of(struct arena *arena, const struct copy_group *group)
{
    struct passage passage = {.first = group->copies.items[0],
                              .copies = group->copies,
                              .is_reopening = group->is_reopening};
    if (group->is_retold)
        return passage;
    const struct copy *latest = latest_wording(group);
    passage.date = latest->date;
    struct span texts = latest->public_text;
    struct remark remark = {.copy = latest->id, .text = span_take_until(&texts, NOTICE_SEPARATOR)};
    ARRAY_EACH (copy, &group->copies) {
        struct span paths = (*copy)->paths;
        remark.path = remark.path.len ? remark.path : span_take_until(&paths, NOTICE_SEPARATOR);
        passage.is_removed |= (*copy)->verdict == VERDICT_REMOVED;
        passage.is_edited |= (*copy)->verdict != VERDICT_REMOVED && words_differ(*copy, latest);
    }
    if (remark.text.len)
        *ARRAY_PUSH(arena, &passage.remarks) = remark;
    struct table taken = {.arena = arena};
    ARRAY_EACH (copy, &group->copies)
        if (!source_traits[(*copy)->source].may_be_cut || *copy == latest)
            add_extras(arena, &passage, *copy, &taken);
    return passage;
}

bool passage_is_report(const struct config *config, const struct passage *passage)
{
    const struct copy *copy = passage->first;
    return post_is_in_conversation(copy->post, copy->event, copy->extras_digest) &&
           config_is_bot(config, copy->actor);
}

/* A fresh edit is the newest. */
static int newest_first(const void *a, const void *b)
{
    const struct passage *left = *(struct passage *const *)a, *right = *(struct passage *const *)b;
    int64_t own = post_position(left->first->post), other = post_position(right->first->post);
    if (left->is_removed != right->is_removed)
        return left->is_removed ? 1 : -1;
    if (left->date != right->date)
        return left->date > right->date ? -1 : 1;
    return (own < other) - (own > other);
}

struct report {
    struct passage *passage;
    struct report_kind kind;
};

/* Drops the passages that have been left without a `first`. */
static void close_gaps(struct transcript *all)
{
    size_t kept = 0;
    ARRAY_EACH (passage, all)
        if (passage->first)
            all->items[kept++] = *passage;
    all->count = kept;
}

void transcript_drop_earlier_reports(struct arena *arena, struct transcript *all,
                                     const struct config *config)
{
    ARRAY_OF(struct passage *) reports = {0};
    ARRAY_OF(struct report) kept = {0};
    ARRAY_EACH (passage, all)
        if (passage_is_report(config, passage))
            *ARRAY_PUSH(arena, &reports) = passage;
    if (reports.count)
        qsort(reports.items, reports.count, sizeof(struct passage *), newest_first);
    ARRAY_EACH (each, &reports) {
        struct passage *passage = *each;
        const char *robot = passage->first->actor;
        struct report_kind kind = report_kind_of(
            robot, passage->remarks.count ? passage->remarks.items[0].text : span_of(""));
        ARRAY_EACH (newer, &kept)
            if (passage->first && person_is(newer->passage->first->actor, robot) &&
                report_kinds_agree(robot, newer->kind, kind)) {
                newer->passage->earlier_reports++;
                passage->first = NULL;
            }
        if (passage->first)
            *ARRAY_PUSH(arena, &kept) = (struct report){.passage = passage, .kind = kind};
    }
    close_gaps(all);
}

/* An edit may add a question. */
static bool is_edited_since(const struct passage *passage, const struct copy *mine,
                            const struct thread *thread)
{
    ARRAY_EACH (copy, &passage->copies)
        if ((*copy)->verdict == VERDICT_REVISED && !passage->is_removed &&
            (!mine || (*copy)->date > mine->date) &&
            !thread_is_done_with(thread, (*copy)->serial, (*copy)->date))
            return true;
    return false;
}

void transcript_keep_new(struct transcript *all, const struct config *config,
                         const struct thread *thread)
{
    const struct copy *mine = NULL;
    for (size_t i = all->count; i-- > 0;) {
        struct passage *passage = &all->items[i];
        const struct copy *first = passage->first;
        bool is_post = event_is_writing(first->event) && !first->is_edit && !passage->is_removed &&
                       !passage->is_reopening;
        bool is_own = config_is_me(config, first->actor);
        mine = !mine && is_post && is_own ? first : mine;
        if ((mine || thread_is_done_with(thread, first->serial, first->date)) &&
            (is_own || !is_edited_since(passage, mine, thread)))
            passage->first = NULL;
    }
    close_gaps(all);
}

static int by_date(const void *a, const void *b)
{
    const struct copy *left = a, *right = b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

void copies_sort_by_date(struct copies *copies)
{
    if (copies->count)
        qsort(copies->items, copies->count, sizeof *copies->items, by_date);
}

struct transcript transcript_of(struct arena *arena, struct copies *copies)
{
    struct grouping grouping = {.arena = arena, .by_post = {.arena = arena}};
    struct transcript all = {0};
    copies_sort_by_date(copies);
    ARRAY_EACH (copy, copies)
        add_copy(&grouping, copy);
    ARRAY_EACH (group, &grouping.groups)
        *ARRAY_PUSH(arena, &all) = passage_of(arena, *group);
    return all;
}

const struct notice *notice_of_copy(struct arena *arena, const struct copy *copy,
                                    const struct thread *thread)
{
    struct notice *notice = arena_alloc(arena, sizeof *notice);
    *notice = (struct notice){.source = copy->source,
                              .key = copy->key,
                              .type = thread->type,
                              .event = copy->event,
                              .actor = copy->actor,
                              .post = copy->post,
                              .date = copy->date,
                              .id = copy->id,
                              .is_edit = copy->is_edit,
                              .url = "",
                              .comment = "",
                              .title = "",
                              .list = "",
                              .message_id = "",
                              .reason = ""};
    if (copy->public_text.len)
        notice_restore(arena, notice, copy->public_text, copy->paths);
    if (copy->paths.len)
        notice->paths = names_split(arena, arena_string(arena, copy->paths), NOTICE_SEPARATOR);
    return notice;
}

static int is_no_space(int c)
{
    return !isspace(c);
}

/* Appends the writer's own words. A line that mentions `whom` starts afresh. */
static void add_words(struct buf *gist, const char *host, struct span text, const char **whom)
{
    for (struct span line; span_take_line(&text, &line) && (gist->len < MAX_GIST || **whom);) {
        struct names mentions = {0};
        if (**whom)
            prose_add_mentions(gist->arena, host, line, &mentions);
        if (names_has(&mentions, *whom)) {
            gist->len = 0;
            *whom = "";
        }
        while (span_take_while(&line, isspace), line.len && gist->len < MAX_GIST) {
            buf_add_string(gist, gist->len ? " " : "");
            buf_add(gist, span_head(span_take_while(&line, is_no_space), MAX_GIST));
        }
    }
}

const char *passage_gist(struct arena *arena, const struct passage *passage, const char *whom)
{
    struct arena scratch = {0};
    struct buf gist = {.arena = &scratch};
    size_t allowance = MARKDOWN_ALLOWANCE;
    ARRAY_EACH (remark, &passage->remarks) {
        struct markdown text = markdown_read(&scratch, remark->text, &allowance);
        add_words(&gist, passage->first->key.host, text.shown, &whom);
        add_words(&gist, passage->first->key.host, text.rest, &whom);
    }
    const char *line = printable(arena, printable_block(&scratch, buf_span(&gist)));
    arena_free(&scratch);
    return line;
}
