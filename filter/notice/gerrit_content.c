/* What lies below the row of dots in Gerrit's mail. For a patch set and for a review it is:
 *
 *     commit message                       Patch Set N: VOTES
 *     ---                                  (N comments)
 *     M PATH                               text
 *     1 file changed, ...                  File PATH:
 *       git pull ...                       LINK :
 *     diff --git ...                       PS1, Line 3: code
 *                                          text
 */
#include "sender.h"

#include <ctype.h>

#include "gitbox/mail/scan.h"

enum { MAX_FILES = 10000 };

static bool is_summary(struct span line)
{
    return isdigit((unsigned char)(line.len ? line.data[0] : 0)) &&
           (span_find(line, " file changed, ") || span_find(line, " files changed, "));
}

/* Takes the lines below a "---", if they are a list of files. */
static bool take_files(const struct reading *reading, struct span *text)
{
    struct span rest = *text, line = span_of("");
    while (span_take_line(&rest, &line) && line.len > 2 && isupper((unsigned char)line.data[0]) &&
           line.data[1] == ' ')
        ;
    if (!is_summary(line))
        return false;
    for (struct span files = span_between(text->data, line.data); span_take_line(&files, &line);)
        if (reading->notice->paths.count < MAX_FILES)
            layout_add_path(reading, span_from(line, 2));
    *text = rest;
    return true;
}

struct span gerrit_take_commit(const struct reading *reading, struct span *content)
{
    struct span rest = *content, commit = *content, line;
    while (span_take_line(&rest, &line))
        if (span_is(line, "---") && take_files(reading, &rest))
            commit = span_between(content->data, rest.data);
    *content = span_from(*content, commit.len);
    return commit;
}

static bool is_count(struct span line)
{
    return span_take(&line, "(") && span_take_while(&line, isdigit).len &&
           span_starts(line, " comment");
}

/* "PS1, Line 3: code", or "PS1:" for a whole file. */
static bool is_place(struct span line)
{
    return span_take(&line, "PS") && span_take_while(&line, isdigit).len &&
           (span_starts(line, ", Line ") || span_is(span_trim_end(line), ":"));
}

static bool is_of_diff(struct span line)
{
    static const char *const starts[] = {" ",
                                         "+",
                                         "-",
                                         "@@",
                                         "\\",
                                         "diff ",
                                         "index ",
                                         "new ",
                                         "old mode",
                                         "deleted file ",
                                         "rename ",
                                         "similarity ",
                                         "dissimilarity ",
                                         "copy ",
                                         "Binary files ",
                                         NULL};
    return scan_take_any(&line, starts) >= 0;
}

bool gerrit_is_only_patch(struct span title, struct span content, struct span rest)
{
    struct span commit = span_head(content, content.len - rest.len), line;
    span_skip_blank_lines(&content);
    line = span_trim(span_take_until(&content, '\n'));
    if (!span_equal(line, span_head(title, line.len)) || !is_summary(span_last_line(commit)))
        return false;
    while (span_take_line(&commit, &line))
        if (is_count(line) || is_place(line))
            return false;
    for (bool in_diff = false; span_take_line(&rest, &line);) {
        in_diff = in_diff || span_starts(line, "diff --git ");
        if (!span_is_blank(line) &&
            !(in_diff ? is_of_diff(line) : span_starts(span_trim(line), "git pull ")))
            return false;
    }
    return true;
}

/* +1 agrees but does not approve, and other labels are mostly robots'. */
static enum event event_of_votes(struct span votes)
{
    while (votes.len) {
        struct span vote = span_take_until(&votes, ' ');
        if (span_is(vote, "Code-Review+2"))
            return EVENT_APPROVED;
        if (span_is(vote, "Code-Review-1") || span_is(vote, "Code-Review-2"))
            return EVENT_CHANGES_REQUESTED;
    }
    return EVENT_COMMENT;
}

struct review {
    const struct reading *reading;
    struct buf general; /* the votes, and all that is not about the code */
    bool on_code;       /* what follows is */
    struct span path;
};

static bool take_heading(struct review *review, struct span line)
{
    bool is_general = span_is(line, "Patchset:");
    bool is_message = span_is(line, "Commit Message:") || span_is(line, "Merge List:");
    if (!is_general && !is_message && !(span_take(&line, "File ") && span_take_suffix(&line, ":")))
        return false;
    review->on_code = !is_general;
    review->path = is_message ? span_of("") : line;
    return true;
}

static bool is_link(struct span line)
{
    span_take_suffix(&line, " :");
    return span_starts(line, "http") && !span_find(line, " ");
}

/* Takes the lines, blank ones aside, that lead up to a comment: headings, links and code. */
static bool take_start(struct review *review, struct span *text, struct span *hunk)
{
    enum { MAX_LINES = 4 };
    struct review then = *review;
    struct span rest = *text, line = span_of("");
    for (int i = 0; i < MAX_LINES && span_take_line(&rest, &line); i++) {
        if (!take_heading(&then, span_trim_end(line)) && !is_link(span_trim_end(line)))
            break;
        span_skip_blank_lines(&rest);
    }
    if (!is_place(line))
        return false;
    while (span_starts(rest, " ") && span_starts(span_trim(span_head(rest, 40)), ":"))
        span_take_until(&rest, '\n');
    *hunk = span_between(line.data, rest.data);
    *text = rest;
    *review = then;
    return true;
}

static void add_block(struct review *review, struct span hunk, struct span text)
{
    if (review->on_code) {
        layout_add_comment(review->reading, review->path, hunk, text);
    } else if (!span_is_blank(text)) {
        buf_add(&review->general, layout_text(review->reading->arena, text, 0));
        buf_add_string(&review->general, "\n\n");
    }
}

void gerrit_read_review(const struct reading *reading, struct span content)
{
    struct notice *notice = reading->notice;
    struct review review = {.reading = reading, .general.arena = reading->arena};
    struct span hunk = span_of(""), next_hunk;
    span_skip_blank_lines(&content);
    struct span rest = content, line = span_take_until(&rest, '\n');
    if (span_take(&line, "Patch Set ") && span_take_while(&line, isdigit).len &&
        span_take(&line, ":")) {
        notice->event = event_of_votes(span_trim(line));
        add_block(&review, hunk, span_trim(line));
        span_skip_blank_lines(&rest);
        content = rest;
        content = is_count(span_take_until(&rest, '\n')) ? rest : content;
    }
    for (rest = content; rest.len && notice->extras.count < MAX_EXTRAS;) {
        struct review next = review;
        const char *end = rest.data;
        if (span_starts(rest, "\n") || !take_start(&next, &rest, &next_hunk)) {
            span_take_until(&rest, '\n');
            continue;
        }
        add_block(&review, hunk, span_between(content.data, end));
        review.on_code = next.on_code;
        review.path = next.path;
        hunk = next_hunk;
        content = rest;
    }
    add_block(&review, hunk, content);
    notice->text = span_trim_end(buf_span(&review.general));
    layout_end_review(reading, span_of(""));
}
