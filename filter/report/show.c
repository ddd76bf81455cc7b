/* A thread's transcript, as text or JSON. */
#include "gitbox/report.h"

#include <string.h>

#include "gitbox/notice/markdown.h"
#include "gitbox/work/session.h"
#include "transcript.h"

enum { INDENT = 4 };

struct showing {
    struct arena *arena;
    const struct thread_key *key;
    struct thread thread;
    struct transcript transcript;
};

static const char *deed_of(const struct passage *passage)
{
    static const char *const deeds[] = {
        [EVENT_OPENED] = "opened this",
        [EVENT_CLOSED] = "closed this",
        [EVENT_MERGED] = "merged this",
        [EVENT_COMMENT] = "commented",
        [EVENT_REVIEW] = "reviewed",
        [EVENT_APPROVED] = "approved",
        [EVENT_CHANGES_REQUESTED] = "requested changes",
        [EVENT_REVIEW_REQUESTED] = "asked for your review",
        [EVENT_OTHER] = "updated this",
    };
    enum event event = passage->first->event;
    return event < COUNT_OF(deeds) && deeds[event] ? deeds[event] : event_names[event];
}

static void print_heading(const struct showing *showing, const struct passage *passage)
{
    struct arena *arena = showing->arena;
    const struct copy *first = passage->first;
    const char *url = printable_url(arena, showing->key, &showing->thread, first->post);
    const char *date = hyperlink(arena, url, text_local_time(arena, "%Y-%m-%d %H:%M", first->date));
    /* The mail names the author, whoever did it. */
    if (passage->is_reopening)
        printf("\nReopened, %s", date);
    else
        printf("\n%s %s, %s", paint(arena, BOLD, printable_name(arena, first->actor)),
               deed_of(passage), date);
    if (passage->is_edited || passage->is_removed)
        printf(" %s", paint(arena, YELLOW, passage->is_removed ? "(removed)" : "(edited)"));
    if (passage->earlier_reports)
        printf(" (%s left out)", counted(arena, passage->earlier_reports, "earlier report"));
    printf("\n");
}

/* Indented, so that no text can pass for a heading. What the forge hides is left out. */
static void print_text(struct arena *arena, struct span text)
{
    struct markdown parsed =
        markdown_read(arena, span_of(printable_block(arena, text)), &(size_t){MARKDOWN_ALLOWANCE});
    for (struct span line; span_take_line(&parsed.rest, &line);)
        *ARRAY_PUSH(arena, &parsed.lines) = (struct markdown_line){.text = line, .kind = LINE_CODE};
    bool was_blank = true;
    ARRAY_EACH (each, &parsed.lines) {
        struct span line = each->text;
        if (each->kind == LINE_HIDDEN || (was_blank && !line.len && each->kind == LINE_PROSE))
            continue;
        was_blank = !line.len;
        bool is_prose = each->kind == LINE_PROSE && line.len && !strchr(" \t|", *line.data);
        printf("%*s", line.len ? INDENT : 0, "");
        if (is_prose && output_is_terminal())
            print_wrapped(arena_string(arena, line), INDENT);
        else
            printf("%.*s\n", (int)line.len, line.data);
    }
}

static void print_remarks(struct arena *arena, const struct passage *passage)
{
    ARRAY_EACH (remark, &passage->remarks) {
        printf("%s", remark == passage->remarks.items ? "" : "\n");
        if (remark->path.len)
            printf("  %s\n", paint(arena, GREEN, text_line(arena, remark->path)));
        print_text(arena, remark->text);
    }
}

static void print_transcript(const struct showing *showing)
{
    struct arena *arena = showing->arena;
    const struct thread *thread = &showing->thread;
    printf("%s\n", paint(arena, BOLD,
                         arena_printf(arena, "%s  %s", thread_name(arena, showing->key),
                                      printable(arena, thread->title))));
    printf("%s%s%s\n", printable_url(arena, showing->key, thread, ""), thread->state ? "  " : "",
           thread->state ? state_names[thread->state] : "");
    ARRAY_EACH (passage, &showing->transcript) {
        print_heading(showing, passage);
        print_remarks(arena, passage);
    }
}

static json_t *passage_json(const struct showing *showing, const struct passage *passage)
{
    struct arena *arena = showing->arena;
    const struct copy *first = passage->first;
    json_t *remarks = json_array();
    ARRAY_EACH (remark, &passage->remarks) {
        json_append(remarks,
                    JSON_OBJECT({"path", json_text(text_line(arena, remark->path))},
                                {"text", json_text(printable_block(arena, remark->text))}));
    }
    const struct field fields[] = {
        {"date", json_time(first->date)},
        {"actor", json_text(passage->is_reopening ? NULL : person_name(arena, first->actor))},
        {"event", json_text(passage->is_reopening ? "reopened" : event_names[first->event])},
        {"url", json_text(thread_url(arena, showing->key, &showing->thread, first->post))},
        {"edited", json_boolean(passage->is_edited)},
        {"removed", json_boolean(passage->is_removed)},
        {"comments", remarks},
        {NULL},
    };
    return json_fields(fields);
}

static json_t *transcript_json(const struct showing *showing)
{
    struct arena *arena = showing->arena;
    json_t *posts = json_array();
    ARRAY_EACH (passage, &showing->transcript)
        json_append(posts, passage_json(showing, passage));
    const struct field fields[] = {
        {"thread", json_text(thread_name(arena, showing->key))},
        {"title", json_text(showing->thread.title)},
        {"url", json_text(thread_url(arena, showing->key, &showing->thread, ""))},
        {"state", json_text(state_names[showing->thread.state])},
        {"posts", posts},
        {NULL},
    };
    return json_fields(fields);
}

bool report_thread(struct session *session, const struct thread_key *key, bool json)
{
    struct arena *arena = session->arena;
    ledger_look(session->ledger);
    struct showing showing = {
        .arena = arena, .key = key, .thread = ledger_thread(session->ledger, arena, key, 0)};
    struct copies copies = ledger_copies(session->ledger, arena, key);
    ledger_read_texts(session->ledger, arena, &copies);
    if (!ledger_commit(session->ledger) || !copies.count)
        return false;
    texts_recover(session, &copies);
    showing.transcript = transcript_of(arena, session->config, &copies);
    if (json)
        print_json(transcript_json(&showing), "\n");
    else
        print_transcript(&showing);
    return true;
}
