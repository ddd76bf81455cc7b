/* Gerrit's mail about a change. X-Gerrit-MessageType says what happened, and the text is:
 *
 *     lead
 *     Change subject: TITLE
 *     ..........
 *     content, which gerrit_content.c reads
 *     --
 *     links
 *     Gerrit-KEY: VALUE
 *
 * People have no logins here. The footers give their names and addresses. */
#include "sender.h"

#include <inttypes.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/text.h"

enum { MAX_PERSON = 400, MAX_PEOPLE = 1000 };

/* The words follow the actor's name in the lead. */
static const struct type {
    const char *name;
    struct phrase phrase;
} types[] = {
    {.name = "newchange",
     .phrase = {.words = " has uploaded ", .event = EVENT_OPENED, .state = STATE_OPEN}},
    {.name = "newpatchset", .phrase = {.words = " has uploaded ", .event = EVENT_PUSHED}},
    {.name = "comment", .phrase = {.words = " has posted comments ", .event = EVENT_COMMENT}},
    {.name = "merged",
     .phrase = {.words = " has submitted ", .event = EVENT_MERGED, .state = STATE_MERGED}},
    {.name = "abandon",
     .phrase = {.words = " has abandoned ", .event = EVENT_CLOSED, .state = STATE_CLOSED}},
    {.name = "restore",
     .phrase = {.words = " has restored ", .event = EVENT_OTHER, .state = STATE_OPEN}},
    {.name = NULL, .phrase = {.words = " has ", .event = EVENT_OTHER}},
};

struct parts {
    struct span lead, title, content, footers;
};

/* A site's own templates may give less. People's words can imitate the markers, but come after the
 * first and before the last. */
static struct parts split(struct span text)
{
    struct span above = layout_before_last(text, "To view, visit ");
    if (above.len == text.len)
        above = layout_before_last(text, "-- \n");
    struct parts parts = {.lead = span_head(above, 0),
                          .title = span_of(""),
                          .content = above,
                          .footers = span_from(text, above.len)};
    struct span rest = above, line = span_last_line(above);
    if (span_is(line, "--"))
        parts.content = rest = span_between(above.data, line.data);
    while (span_take_line(&rest, &line)) {
        const char *start = line.data;
        if (span_take(&line, "Change subject: ") && span_starts(rest, "..........")) {
            span_take_until(&rest, '\n');
            return (struct parts){.lead = span_between(above.data, start),
                                  .title = span_trim(line),
                                  .content = rest,
                                  .footers = parts.footers};
        }
    }
    return parts;
}

/* The footers are laid out as header fields. Old versions have some facts only there. */
static struct span field(const struct reading *reading, const struct parts *parts, const char *name)
{
    struct span value = mail_field(reading->mail, name);
    return value.len ? value
                     : mail_field(&(struct mail){.header = parts->footers}, name + strlen("X-"));
}

static bool read_link(const struct reading *reading, const struct parts *parts, struct link *link)
{
    struct span url = mail_field(reading->mail, "X-Gerrit-ChangeURL");
    struct span footers = parts->footers;
    if (!url.len && scan_past(&footers, "To view, visit "))
        url = span_take_until(&footers, '\n');
    span_take(&url, "<");
    return link_parse_forge(reading->arena, span_take_until(&url, '>'), link) &&
           repo_parse_on(reading->arena, span_of(link->key.host),
                         field(reading, parts, "X-Gerrit-Project"), &link->key);
}

static void add_people(struct arena *arena, struct span footers, const char *key,
                       struct names *people)
{
    struct span value;
    while (people->count < MAX_PEOPLE && mail_next_field(&footers, key, &value))
        if (value.len && value.len <= MAX_PERSON)
            names_add(arena, people, text_line(arena, value));
}

/* Adds the address to a name, unless two people share that. */
static const char *person_called(struct arena *arena, const struct names *people, struct span name)
{
    name = span_head(name, MAX_LOGIN);
    const char *bare = text_line(arena, span_trim(span_take_until(&name, '<'))), *found = NULL;
    ARRAY_EACH (person, people) {
        if (!person_is(*person, bare))
            continue;
        if (found && !person_is(*person, found))
            return bare;
        found = *person;
    }
    return found ? found : bare;
}

/* The lead comes first, because a list may have rewritten From. */
static struct span actor_name(const struct reading *reading, struct span lead, const char *verb)
{
    struct span line;
    while (span_take_line(&lead, &line))
        if (span_find(line, verb) && !span_starts(line, "Attention is "))
            return scan_before(line, verb);
    struct span from = layout_sender_name(reading);
    return span_find(from, GERRIT_SENDER) ? scan_before(from, GERRIT_SENDER) : span_of("");
}

/* Takes a name and the comma after it. One of `people` may have a comma within, as "Stone, Bob". */
static struct span take_name(struct span *list, const struct names *people)
{
    struct span whole = span_trim(*list), name = span_take_until(list, ',');
    if (list->len == 0)
        return name;
    struct span after = *list;
    struct span longer = span_between(whole.data, span_end(span_take_until(&after, ',')));
    ARRAY_EACH (person, people) {
        struct span rest = span_of(*person);
        if (span_equal(span_trim(span_take_until(&rest, '<')), longer)) {
            *list = after;
            return longer;
        }
    }
    return name;
}

/* Those greeted in "Hello A, B,". */
static struct names read_greeted(struct arena *arena, struct span lead, const struct names *people)
{
    struct names greeted = {0};
    const char *hello = span_find_last_line(lead, "Hello ");
    struct span rest = hello ? span_between(hello + strlen("Hello "), span_end(lead)) : span_of("");
    rest = span_take_until(&rest, '\n');
    for (int i = 0; rest.len && i < MAX_PEOPLE; i++) {
        const char *person = person_called(arena, people, take_name(&rest, people));
        if (*person)
            names_add(arena, &greeted, person);
    }
    return greeted;
}

/* An empty set is not mentioned, so only the version tells it from none. They came with 3.3.
 * Where an archive has dropped the version, the form of the link tells a new one. */
static bool has_attention_sets(const struct mail *mail, struct span footers)
{
    if (!mail_field(mail, "X-Gerrit-MessageType").len)
        return span_find(footers, "usp=email");
    struct span agent = mail_field(mail, "User-Agent");
    int64_t major, minor;
    return !span_take(&agent, "Gerrit/") || !span_take_number(&agent, &major) ||
           !span_take(&agent, ".") || !span_take_number(&agent, &minor) || major > 3 ||
           (major == 3 && minor >= 3);
}

static bool read_people(const struct reading *reading, const struct parts *parts, const char *verb)
{
    struct arena *arena = reading->arena;
    struct notice *notice = reading->notice;
    struct names all = {0};
    add_people(arena, parts->footers, "Gerrit-Owner", &all);
    notice->author = all.count ? all.items[0] : "";
    add_people(arena, parts->footers, "Gerrit-Reviewer", &notice->reviewers);
    add_people(arena, parts->footers, "Gerrit-Attention", &notice->attention);
    notice->states_attention =
        notice->attention.count || (all.count && has_attention_sets(reading->mail, parts->footers));
    names_add_all(arena, &all, &notice->reviewers);
    add_people(arena, parts->footers, "Gerrit-CC", &all);

    notice->actor = person_called(arena, &all, actor_name(reading, parts->lead, verb));
    if (!*notice->actor && (notice->event == EVENT_OPENED || notice->event == EVENT_PUSHED))
        notice->actor = notice->author;
    if (notice->event == EVENT_OPENED)
        notice->asked = read_greeted(arena, parts->lead, &all);
    return *notice->actor;
}

/* "[SIZE] Change in PROJECT[BRANCH]: TITLE", which may be cut short. */
static const char *read_title(const struct reading *reading, const struct parts *parts)
{
    if (parts->title.len)
        return title_from_text(reading, parts->title);
    struct span subject = span_of(reading->subject);
    scan_past(&subject, "]: ");
    return subject.data;
}

/* No id of a comment is mailed that rises with time, as `keep` needs. So it gets its date, and a
 * digest of its Message-ID to tell it from another of that second. */
static const char *comment_id(const struct reading *reading, const struct parts *parts)
{
    struct span id = span_of(mail_message_id(reading->arena, reading->mail));
    time_t date = mail_parse_date(field(reading, parts, "X-Gerrit-Comment-Date"));
    date = date ? date : mail_parse_date(mail_field(reading->mail, "Date"));
    return id.len && date > 0 ? arena_printf(reading->arena, "message-%" PRId64 "-%08" PRIx32,
                                             (int64_t)date, (uint32_t)digest_of(id))
                              : "";
}

/* The commit message is the opening post, and each patch set is an edit of it. The text starts with
 * what else a mail says, so that it is no repeat of one that did not say that. */
static void read_patch_set(const struct reading *reading, const struct parts *parts)
{
    struct arena *arena = reading->arena;
    struct notice *notice = reading->notice;
    struct span number = span_head(field(reading, parts, "X-Gerrit-PatchSet"), MAX_LOGIN);
    /* The same type of mail tells of reviewers who are added later. */
    if (notice->event == EVENT_OPENED &&
        ((*notice->author && !person_is(notice->actor, notice->author)) ||
         (notice->asked.count && !span_is(number, "1")))) {
        notice->event = EVENT_OTHER;
        notice->state = STATE_UNKNOWN;
    }
    notice->revisable = notice->event != EVENT_OTHER && number.len;
    notice->post = notice->revisable ? POST_OPENING : "";

    struct buf text = {.arena = arena};
    buf_add_string(&text, arena_printf(arena, "Patch Set %s", text_line(arena, number)));
    ARRAY_EACH (person, &notice->asked)
        buf_add_string(&text,
                       arena_printf(arena, "%s%s", person == notice->asked.items ? ", for " : ", ",
                                    person_name(arena, *person)));
    struct span rest = parts->content;
    buf_add_string(&text, ":\n\n");
    buf_add(&text, layout_text(arena, gerrit_take_commit(reading, &rest), 0));
    notice->text = span_trim_end(buf_span(&text));
    /* Mail with extras is never superseded. */
    if (span_is(field(reading, parts, "X-Gerrit-HasComments"), "Yes") ||
        !gerrit_is_only_patch(parts->title, parts->content, rest))
        layout_add_comment(reading, span_of(""), span_of(""),
                           span_is_blank(rest) ? parts->content : rest);
}

bool gerrit_begins(const struct reading *reading, struct span text)
{
    (void)text;
    return mail_field(reading->mail, "X-Gerrit-ChangeURL").len ||
           strstr(reading->from, GERRIT_SENDER);
}

bool gerrit_read(const struct reading *reading, struct span text)
{
    struct notice *notice = reading->notice;
    struct parts parts = split(text);
    const struct type *type = types;
    struct span type_name = field(reading, &parts, "X-Gerrit-MessageType");
    while (type->name && !span_is(type_name, type->name))
        type++;
    struct link link;
    if (!type_name.len || !read_link(reading, &parts, &link))
        return false;
    link.type = TYPE_PR;
    link.comment = comment_id(reading, &parts);
    lead_apply(reading, &(struct lead){.actor = span_of(""), .phrase = &type->phrase}, &link);
    notice->title = read_title(reading, &parts);
    if (!read_people(reading, &parts, type->phrase.words))
        return false;

    if (notice->event == EVENT_OPENED || notice->event == EVENT_PUSHED)
        read_patch_set(reading, &parts);
    else if (notice->event == EVENT_COMMENT)
        gerrit_read_review(reading, parts.content);
    else if (notice->event == EVENT_MERGED)
        notice->text = layout_text(reading->arena, gerrit_take_commit(reading, &parts.content), 0);
    else
        notice->text = layout_text(reading->arena, parts.content, 0);
    return true;
}

/* No other mail tells of the votes that a patch set has outdated. As an extra, that is shown, and
 * keeps the mail from being superseded. */
void gerrit_refine(const struct reading *reading, struct span text)
{
    struct notice *notice = reading->notice;
    struct span lead = split(text).lead, line;
    if (span_find(scan_before(notice->text, "\n"), "-Code-Review") && notice_is_writing(notice))
        names_add(reading->arena, &notice->retracted, notice->actor);
    const char *start = span_find(lead, "The following approvals got outdated");
    if (!start)
        return;
    lead = span_between(start, span_end(lead));
    layout_add_comment(reading, span_of(""), span_of(""), lead);
    notice->extras_digest = complete_extras_digest(notice);
    for (lead = scan_before(lead, "\n\n"); span_take_line(&lead, &line);)
        while (notice->retracted.count < MAX_PEOPLE && scan_past(&line, "Code-Review") &&
               scan_past(&line, " by "))
            names_add(reading->arena, &notice->retracted,
                      person_called(reading->arena, &notice->reviewers,
                                    take_name(&line, &notice->reviewers)));
}
