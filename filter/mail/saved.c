#include "gitbox/mail/saved.h"

#include <stdlib.h>

#include "gitbox/mail/scan.h"

static const struct {
    uint64_t flag;
    const char *field, *letter;
    unsigned long mozilla_bits; /* those of X-Mozilla-Status2 are the upper sixteen */
} spellings[] = {
    {.flag = FLAG_SEEN, .field = "Status", .letter = "R", .mozilla_bits = 0x1},
    {.flag = FLAG_ANSWERED, .field = "X-Status", .letter = "A", .mozilla_bits = 0x2},
    {.flag = FLAG_FLAGGED, .field = "X-Status", .letter = "F", .mozilla_bits = 0x4},
    {.flag = FLAG_TRASHED, .field = "X-Status", .letter = "D", .mozilla_bits = 0x8 | 0x200000},
};

static int is_status_letter(int c)
{
    return c && strchr("RONUADFT$ ", c);
}

/* Other programs put words in these fields, as in "Status: REJECTED". */
static bool has_letter(struct span status, const char *letter)
{
    struct span letters = span_take_while(&status, is_status_letter);
    return !status.len && letters.len <= 4 && span_find(letters, letter);
}

static unsigned long hex_field(struct arena *arena, const struct mail *mail, const char *name)
{
    return strtoul(arena_string(arena, span_head(mail_field(mail, name), 8)), NULL, 16);
}

static uint64_t flags_of(struct arena *arena, const struct mail *mail)
{
    unsigned long mozilla = (hex_field(arena, mail, "X-Mozilla-Status") & 0xFFFF) |
                            (hex_field(arena, mail, "X-Mozilla-Status2") & ~0xFFFFUL);
    uint64_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if ((mozilla & spellings[i].mozilla_bits) ||
            has_letter(mail_field(mail, spellings[i].field), spellings[i].letter))
            flags |= spellings[i].flag;
    return flags;
}

/* Gmail's own labels are in the account's language. It has none for read mail that was never
 * opened, so that is known by the lack of "Unread" beside a word of the same language. */
enum { SAYS_LANGUAGE = 1, SAYS_UNREAD = 2, SAYS_STARRED = 4, SAYS_TRASH = 8, SAYS_SPAM = 16 };

static unsigned meaning_of(struct span label)
{
    static const struct {
        unsigned says;
        const char *names[9];
    } labels[] = {
        {SAYS_LANGUAGE,
         {"Opened", "Archived", "Sent", "Inbox", "Ouvert", "Messages archivés",
          "Boîte de réception", "Geöffnet"}},
        {SAYS_LANGUAGE | SAYS_UNREAD, {"Unread", "Non lus", "Ungelesen"}},
        {SAYS_UNREAD, {"Ongelezen"}}, /* Dutch has "Inbox" too */
        {SAYS_LANGUAGE | SAYS_STARRED, {"Starred", "Favoris", "Markiert"}},
        {SAYS_LANGUAGE | SAYS_TRASH, {"Trash", "Bin", "Corbeille", "Papierkorb"}},
        /* Of other languages only the word that keeps deleted mail from coming back. */
        {SAYS_TRASH, {"Papelera", "Cestino", "Lixeira", "Prullenbak", "Kosz", "Корзина", "ゴミ箱"}},
        {SAYS_SPAM, {"Spam", "Спам", "迷惑メール"}},
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        for (const char *const *name = labels[i].names; *name; name++)
            if (span_is(label, *name))
                return labels[i].says;
    return 0;
}

static void add_gmail_labels(struct span labels, struct saved_marks *marks)
{
    unsigned says = 0;
    while ((labels = span_trim(labels)).len) {
        /* Only the user's own labels are quoted, for the commas in them. */
        if (span_take(&labels, "\""))
            span_take_until(&labels, '"');
        says |= meaning_of(span_trim(span_take_until(&labels, ',')));
    }
    marks->gmail = says & SAYS_LANGUAGE ? GMAIL_UNDERSTOOD : GMAIL_FOREIGN;
    marks->flags |= (says & SAYS_LANGUAGE && !(says & SAYS_UNREAD) ? FLAG_SEEN : 0) |
                    (says & SAYS_STARRED ? FLAG_FLAGGED : 0);
    if (says & (SAYS_TRASH | SAYS_SPAM))
        marks->role = says & SAYS_TRASH ? ROLE_TRASH : ROLE_JUNK;
}

static bool has_junk_keyword(struct arena *arena, const struct mail *mail, const char *field)
{
    struct names keywords = names_split(arena, mail_field_text(arena, mail, field), ' ');
    return names_has(&keywords, "Junk") || names_has(&keywords, "$Junk");
}

/* Most mail has none, and one look at each line is quicker than a search for each field. */
static bool may_have_marks(struct span header)
{
    static const char *const starts[] = {"Status",  "X-Status", "X-Mozilla",
                                         "X-Gmail", "X-Keyw",   NULL};
    for (struct span line; span_take_line(&header, &line);)
        if (scan_starts_any(line, starts))
            return true;
    return false;
}

struct saved_marks saved_marks_read(const struct mail *mail)
{
    if (!may_have_marks(mail->header))
        return (struct saved_marks){0};
    struct arena arena = {0};
    struct saved_marks marks = {.flags = flags_of(&arena, mail)};
    if (has_junk_keyword(&arena, mail, "X-Mozilla-Keys") ||
        has_junk_keyword(&arena, mail, "X-Keywords"))
        marks.role = ROLE_JUNK;
    struct span labels = span_of(mail_field_text(&arena, mail, "X-Gmail-Labels"));
    if (labels.len)
        add_gmail_labels(labels, &marks);
    arena_free(&arena);
    return marks;
}

bool saved_marks_discard(const struct saved_marks *marks)
{
    return role_discards(marks->role) || (marks->flags & FLAG_TRASHED);
}

const char *saved_marks_lines(struct arena *arena, const struct mail *mail, uint64_t flags)
{
    uint64_t had = flags ? saved_marks_read(mail).flags : 0, lacking = flags & ~had;
    struct buf letters = {.arena = arena};
    bool lacks_any = false;
    for (size_t i = 1; i < COUNT_OF(spellings); i++) {
        lacks_any = lacks_any || (lacking & spellings[i].flag);
        buf_add_string(&letters, (flags | had) & spellings[i].flag ? spellings[i].letter : "");
    }
    return arena_printf(arena, "%s%s", lacking & FLAG_SEEN ? "Status: RO\n" : "",
                        lacks_any ? arena_printf(arena, "X-Status: %s\n", buf_string(&letters))
                                  : "");
}
