/* A thread's transcript, as text or JSON. */
#include "gitbox/report.h"

#include <string.h>

#include "gitbox/rules/review.h"
#include "gitbox/work/session.h"
#include "transcript.h"

enum { INDENT = 4 };

struct showing {
    struct arena *arena;
    const struct config *config;
    const struct thread_key *key;
    bool is_whole;
    struct thread thread;
    struct copies copies;
    const int *unread; /* for each of those; NULL if that is not known */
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

static bool is_unread(const struct showing *showing, const struct passage *passage)
{
    ARRAY_EACH (copy, &passage->copies)
        if (showing->unread && showing->unread[*copy - showing->copies.items])
            return true;
    return false;
}

/* Whether a robot's report passes or fails. */
static struct finding finding_of(const struct showing *showing, const struct passage *passage)
{
    if (!passage->remarks.count || !passage_is_report(showing->config, passage))
        return (struct finding){0};
    struct copy latest = *passage->first;
    latest.public_text = passage->remarks.items[0].text;
    return review_finding_of(showing->config, &showing->thread,
                             notice_of_copy(showing->arena, &latest, &showing->thread));
}

static void print_heading(const struct showing *showing, const struct passage *passage,
                          const char *deed, int indent)
{
    struct arena *arena = showing->arena;
    const struct copy *first = passage->first;
    enum vote vote = finding_of(showing, passage).vote;
    struct names marks = {0};
    if (vote)
        names_add(arena, &marks, checks_names[vote == VOTE_FAIL ? CHECKS_FAILING : CHECKS_PASSING]);
    if (passage->is_edited || passage->is_removed)
        names_add(arena, &marks, passage->is_removed ? "removed" : "edited");
    if (is_unread(showing, passage))
        names_add(arena, &marks, "unread");
    /* The mail of a reopening names the author, whoever did it. */
    const char *actor = paint(arena, BOLD, printable_name(arena, first->actor));
    printf("\n%*s%s, %s", indent, "",
           passage->is_reopening ? "Reopened" : arena_printf(arena, "%s %s", actor, deed),
           text_local_time(arena, "%Y-%m-%d %H:%M", first->date));
    if (marks.count)
        printf(" (%s)", paint(arena, YELLOW, names_join(arena, &marks, ", ")));
    if (passage->earlier_reports)
        printf(" (%s left out)", counted(arena, passage->earlier_reports, "earlier report"));
    const char *url = printable_url(arena, showing->key, &showing->thread, first->post);
    if (strchr(url, '#') && output_is_terminal())
        printf("\n%*s%s", indent, "", hyperlink(arena, url, paint(arena, DIM, url)));
    else if (strchr(url, '#'))
        printf("  %s", url);
    printf("\n");
}

static void print_remark(const struct showing *showing, const struct passage *passage,
                         const struct remark *remark)
{
    struct arena *arena = showing->arena;
    if (remark->path.len)
        printf("  %s\n", paint(arena, GREEN, text_line(arena, remark->path)));
    if (!showing->is_whole && passage_is_report(showing->config, passage))
        comment_print_report(arena, remark->text, finding_of(showing, passage), INDENT);
    else
        comment_print(arena, remark->text, INDENT);
    /* Less deep than any text, which could otherwise pass for a reply. */
    for (const struct remark *reply = remark->reply; reply; reply = reply->reply) {
        print_heading(showing, reply->passage, "replied", INDENT / 2);
        comment_print(arena, reply->text, INDENT + INDENT / 2);
    }
}

/* Its replies are elsewhere, and it may have nothing else. */
static void print_passage(const struct showing *showing, const struct passage *passage)
{
    bool has_begun = false;
    ARRAY_EACH (remark, &passage->remarks) {
        if (remark->is_reply)
            continue;
        if (has_begun)
            printf("\n");
        else
            print_heading(showing, passage, deed_of(passage), 0);
        has_begun = true;
        print_remark(showing, passage, remark);
    }
    bool says_more = !passage->remarks.count || passage->first->event != EVENT_REVIEW;
    if (!has_begun && says_more)
        print_heading(showing, passage, deed_of(passage), 0);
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
    ARRAY_EACH (passage, &showing->transcript)
        print_passage(showing, passage);
    if (!showing->transcript.count)
        printf("\nNothing new.\n");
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
        {"actor", json_person(passage->is_reopening ? "" : first->actor)},
        {"event", json_text(passage->is_reopening ? "reopened" : event_names[first->event])},
        {"url", json_text(thread_url(arena, showing->key, &showing->thread, first->post))},
        {"edited", json_boolean(passage->is_edited)},
        {"removed", json_boolean(passage->is_removed)},
        {"unread", showing->unread ? json_boolean(is_unread(showing, passage)) : json_null()},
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

bool report_thread(struct session *session, const struct thread_key *key, struct view view)
{
    struct arena *arena = session->arena;
    if (!session_connect(session))
        session_use_store(session, NULL);
    if (view.only_new && ledger_ok(session->ledger))
        marking_read(session);
    ledger_look(session->ledger);
    struct showing showing = {.arena = arena,
                              .config = session->config,
                              .key = key,
                              .is_whole = view.is_whole,
                              .thread = ledger_thread(session->ledger, arena, key, 0),
                              .copies = ledger_copies(session->ledger, arena, key)};
    ledger_read_texts(session->ledger, arena, &showing.copies);
    if (!ledger_commit(session->ledger) || !showing.copies.count)
        return false;
    texts_recover(session, &showing.copies);
    showing.transcript = transcript_of(arena, &showing.copies);
    showing.unread = unread_count(session, arena, &showing.copies);
    if (view.only_new)
        transcript_keep_new(&showing.transcript, session->config, &showing.thread);
    if (!view.is_whole)
        transcript_drop_earlier_reports(arena, &showing.transcript, session->config);
    if (view.json) {
        print_json(transcript_json(&showing), "\n");
        return true;
    }
    replies_link(session, &showing.transcript);
    print_transcript(&showing);
    return true;
}
