/* All that is derived from a notice's text, so that nothing else need read it. */
#include "prose.h"

#include "gitbox/mail/scan.h"

/* A sign-off on a line of code is about that line. GitHub's mail of a review has such comments in
 * one text with the summary. */
static bool is_about_whole_change(const struct notice *notice)
{
    bool is_summary = notice->event == EVENT_REVIEW && !notice->path.len &&
                      (post_position(notice->post) || !span_find(notice->text, "\n> ")) &&
                      !source_traits[notice->source].is_relay &&
                      !span_starts(span_of(notice->post), "discussion_r");
    return notice->type == TYPE_PR && (notice->event == EVENT_COMMENT || is_summary);
}

/* All up to the end of the last line that could have a mention. */
static struct span with_all_mentions(struct span text)
{
    struct span rest = text;
    size_t len = 0;
    while (scan_past(&rest, "@")) {
        span_take_until(&rest, '\n');
        len = text.len - rest.len;
    }
    return span_head(text, len);
}

/* Whether any of it could be code, a quotation or a hidden comment. */
static bool may_hide(struct span text)
{
    return span_count(text, '`') || span_count(text, '>') || span_count(text, '~') ||
           span_count(text, '\t') || span_starts(text, "    ") || span_find(text, "\n    ");
}

/* What the parser leaves is taken for prose: a mention can only make mail more visible. */
static struct markdown read_text(struct arena *scratch, struct arena *arena, struct span text,
                                 size_t *allowance, struct notice *notice)
{
    struct markdown parsed = markdown_read(scratch, text, allowance);
    prose_read(arena, &parsed, notice);
    size_t known = notice->mentions.count;
    prose_add_mentions(arena, notice->key.host, parsed.rest, &notice->mentions);
    while (known < notice->mentions.count)
        names_add(arena, &notice->remarks.addressed, notice->mentions.items[known++]);
    return parsed;
}

static void read_post(struct arena *scratch, struct arena *arena, size_t *allowance,
                      struct notice *notice)
{
    struct remarks *remarks = &notice->remarks;
    struct markdown text = read_text(scratch, arena, notice->text, allowance, notice);
    struct stated_vote stated =
        is_about_whole_change(notice) ? signoff_find(arena, &text) : (struct stated_vote){0};
    remarks->stated = stated.vote ? stated : remarks->stated;
    if (is_about_whole_change(notice) && signoff_is_withdrawn(&text))
        names_add(arena, &notice->retracted, notice->actor);
    remarks->is_thanks = !notice->extras.count && !text.rest.len && !stated.vote &&
                         (notice->event == EVENT_COMMENT || notice->event == EVENT_REVIEW) &&
                         prose_is_thanks(text.prose);
    remarks->start = notice->event == EVENT_COMMENT ? prose_start(text.prose) : 0;
    remarks->quote = prose_start(text.quote);
}

void notice_read_remarks(struct arena *arena, struct notice *notice)
{
    struct arena scratch = {0};
    struct remarks *remarks = &notice->remarks;
    size_t allowance = MARKDOWN_ALLOWANCE;
    if (post_position(notice->post))
        notice->kind = report_kind_of(notice->actor, notice->text);
    if (notice->event == EVENT_COMMENT)
        remarks->stated = robots_find_result(arena, notice);
    /* On Gerrit a person may verify too; and a message comes with abandoning and restoring. */
    bool is_on_gerrit = notice->source == SOURCE_GERRIT;
    bool is_robots = (remarks->stated.vote && !is_on_gerrit) || strstr(notice->actor, "[bot]");
    bool has_message =
        is_on_gerrit && (notice->event == EVENT_CLOSED || notice->event == EVENT_OTHER);
    struct span head = with_all_mentions(notice->text);
    if (notice_is_writing(notice) && notice->event != EVENT_OPENED && !is_robots)
        read_post(&scratch, arena, &allowance, notice);
    else if (notice_is_writing(notice) || has_message)
        read_text(&scratch, arena, head, is_robots && !may_hide(head) ? &(size_t){0} : &allowance,
                  notice);
    ARRAY_EACH (extra, &notice->extras)
        read_text(&scratch, arena, extra->text, &allowance, notice);
    arena_free(&scratch);
}

void notice_restore(struct arena *arena, struct notice *notice, struct span public_text,
                    struct span paths)
{
    notice->text = span_take_until(&public_text, NOTICE_SEPARATOR);
    notice->path = span_take_until(&paths, NOTICE_SEPARATOR);
    while (public_text.len) {
        struct extra *extra = ARRAY_PUSH(arena, &notice->extras);
        extra->text = span_take_until(&public_text, NOTICE_SEPARATOR);
        extra->path = span_take_until(&paths, NOTICE_SEPARATOR);
    }
    notice_read_remarks(arena, notice);
}
