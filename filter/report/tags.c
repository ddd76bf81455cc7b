/* Lines for `notmuch tag --batch`. notmuch knows a message by its Message-ID alone, so one leaves
 * the inbox only when every copy with that id is folded. */
#include "gitbox/report.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/work/session.h"

struct printer {
    bool json;
    size_t printed;
};

static const char *encode_tag(struct arena *arena, const char *tag)
{
    struct buf encoded = {.arena = arena};
    for (const unsigned char *c = (const unsigned char *)tag; *c; c++)
        buf_add_string(
            &encoded,
            arena_printf(arena, isalnum(*c) || strchr("@=.,_+-", *c) ? "%c" : "%%%02x", *c));
    return buf_string(&encoded);
}

static const char *id_query(struct arena *arena, const char *message_id)
{
    struct buf quoted = {.arena = arena};
    for (const char *c = message_id; *c; c++)
        buf_add(&quoted, *c == '"' ? span_of("\"\"") : (struct span){.data = c, .len = 1});
    return arena_printf(arena, "id:\"%s\"", buf_string(&quoted));
}

static void print_batch(struct arena *arena, const struct tagged *message, const struct names *tags,
                        const struct names *ended)
{
    const char *query = id_query(arena, message->message_id);
    bool all_folded = message->folded == message->copies;
    ARRAY_EACH (tag, tags)
        printf("+%s ", encode_tag(arena, *tag));
    ARRAY_EACH (tag, ended)
        printf("-%s ", encode_tag(arena, *tag));
    if (all_folded || tags->count || ended->count)
        printf("%s-- %s\n", all_folded ? "+folded -inbox -unread " : "", query);
    /* A reopening shares its id with mail that may be folded, and an undo unfolds. */
    if (!all_folded)
        printf("-folded +inbox -- %s and tag:folded\n", query);
}

static void print_message(const struct tagged *message, void *context)
{
    struct printer *printer = context;
    struct arena arena = {0};
    struct names all = names_split(&arena, message->tags, ' '), tags = {0};
    names_add_all(&arena, &tags, &all);
    struct names former = names_split(&arena, message->former_tags, ' '), ended = {0};
    ARRAY_EACH (tag, &former)
        if (!names_has(&tags, *tag))
            names_add_once(&arena, &ended, *tag);
    if (printer->json)
        print_json_item(JSON_OBJECT({"message_id", json_text(message->message_id)},
                                    {"tags", json_names(&tags)},
                                    {"removed_tags", json_names(&ended)},
                                    {"folded", json_boolean(message->folded == message->copies)}),
                        printer->printed++);
    else
        print_batch(&arena, message, &tags, &ended);
    arena_free(&arena);
}

void report_tags(struct session *session, time_t since, bool json)
{
    printf("%s", json ? "[" : "");
    query_tags(session->ledger, since, print_message, &(struct printer){.json = json});
    printf("%s", json ? "]\n" : "");
}
