/* What `check` has found out about a server. */
#include "gitbox/report.h"

#include "gitbox/work/session.h"

/* How work on this server differs from work on one that has everything. */
static struct names differences(const struct session *session, const struct inspection *server)
{
    const struct config *config = session->config;
    const struct {
        bool applies;
        const char *text;
    } all[] = {
        {!server->can_move, "Mail stays in its folder. What is folded is marked read and tagged."},
        {server->can_move && !server->move,
         "Without MOVE, mail is copied, checked and then removed, which needs room in the quota."},
        {server->can_move && !server->uidplus,
         "Without UIDPLUS, moved mail has to be looked for again, which is slower."},
        {!server->idle, "Without IDLE, `watch` asks for new mail every few seconds."},
        {!server->keywords, "The inbox keeps no new keywords, so tags are not set."},
        {server->keywords && !config->keywords,
         "Tags are not set, although the server would keep them; see the setting `keywords`."},
        {server->gmail,
         "On Gmail, folders are labels. Mail stays in All Mail, which is not swept."},
    };
    struct names texts = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].applies)
            names_add(session->arena, &texts, all[i].text);
    ARRAY_EACH (folder, &server->missing)
        names_add(session->arena, &texts,
                  arena_printf(session->arena, "There is no folder %s to watch; check imap.watch.",
                               *folder));
    return texts;
}

static const char *filer_in_words(struct arena *arena, const struct claim *claim)
{
    if (!*claim->holder)
        return "no computer at present";
    return arena_printf(arena, "%s, which is %s computer", claim->holder,
                        claim->state == CLAIM_OURS ? "this" : "another");
}

json_t *server_json(const struct session *session, const struct inspection *server)
{
    struct arena *arena = session->arena;
    struct names texts = differences(session, server);
    const struct field fields[] = {
        {"mailbox", json_text(session_mailbox(session))},
        {"move", json_boolean(server->move)},
        {"uidplus", json_boolean(server->uidplus)},
        {"idle", json_boolean(server->idle)},
        {"keywords", json_boolean(server->keywords)},
        {"gmail", json_boolean(server->gmail)},
        {"can_move", json_boolean(server->can_move)},
        {"prefix", json_text(server->prefix)},
        {"separator", json_text(arena_printf(arena, "%c", server->separator))},
        {"missing_folders", json_names(&server->missing)},
        {"filing", *server->claim.holder ? json_text(server->claim.holder) : json_null()},
        {"filing_here", json_boolean(server->claim.state == CLAIM_OURS)},
        {"differences", json_names(&texts)},
        {NULL},
    };
    return json_fields(fields);
}

static void print_row(struct arena *arena, const char *label, const char *text)
{
    enum { INDENT = 11 };
    printf("  %-*s", INDENT - 2, label);
    print_wrapped(printable(arena, text), INDENT);
}

void server_print(const struct session *session, const struct inspection *server)
{
    struct arena *arena = session->arena;
    const struct {
        bool has;
        const char *name;
    } abilities[] = {{server->move, "MOVE"},
                     {server->uidplus, "UIDPLUS"},
                     {server->idle, "IDLE"},
                     {server->keywords, "keywords"}};
    struct names has = {0}, lacks = {0}, texts = differences(session, server);
    for (size_t i = 0; i < COUNT_OF(abilities); i++)
        names_add(arena, abilities[i].has ? &has : &lacks, abilities[i].name);

    printf("%s: logged in\n", session_mailbox(session));
    if (has.count)
        print_row(arena, "Has", names_join(arena, &has, ", "));
    if (lacks.count)
        print_row(arena, "Lacks", names_join(arena, &lacks, ", "));
    print_row(arena, "Folders",
              arena_printf(arena, "A/B is %sA%cB there", server->prefix, server->separator));
    print_row(arena, "Filing", filer_in_words(arena, &server->claim));
    ARRAY_EACH (text, &texts)
        print_row(arena, "Note", *text);
}
