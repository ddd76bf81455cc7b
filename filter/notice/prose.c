/* Whom a post mentions, and what it wants of them. The words are English. A mention in any other
 * language is a plain one or, with a question mark, a question; both give a turn. */
#include "prose.h"

#include <ctype.h>

#include "gitbox/base/digest.h"
#include "gitbox/mail/scan.h"

enum { MAX_MENTION = 140, MAX_MENTIONS = 10000, START = 20, SLOTS = 1024 };
enum { MAX_THANKS = 40, USUAL_LOGIN = 12 };

enum cue {
    ASKS = 1,
    THANKS = 2,
    COPIES = 4,
    CREDITS = 8,
    HAS_NEWS = 16,
    PRAISES = 32,
    OBJECTS = 64
};

/* In lower case, with a space for whatever is between words and "@" for a mention. */
static const struct {
    enum cue cue;
    const char *phrases;
} cues[] = {
    {.cue = ASKS,
     .phrases = "|please|pls|plz|ptal|ping|wdyt|thoughts|opinion|opinions|"
                "can you|could you|would you|will you|"
                "do you|you could|you can|you should|me know|a look|another look|for review|"
                "would appreciate|need your|needs your|need a|needs a|"},
    {.cue = THANKS, .phrases = "|thanks|thank|thx|kudos|congrats|congratulations|"},
    {.cue = COPIES, .phrases = "|cc|fyi|"},
    {.cue = CREDITS,
     .phrases = "|by @|with @|as @|from @|of @|per @|like @|@ s|@ said|@ suggested|@ mentioned|"
                "@ pointed|@ noted|"},
    {.cue = HAS_NEWS,
     .phrases = "|addressed|updated|fixed|done|pushed|rebased|reverted|resolved|changed|"
                "addresses|force-pushed|squashed|"},
    {.cue = PRAISES, .phrases = "|great|nice|good|awesome|cool|ok|sure|makes sense|got it|"},
    {.cue = OBJECTS, .phrases = "|but|however|"},
};

static int is_address_byte(int c)
{
    return scan_is_word_byte(c) || c == '.' || c == '+' || c == '@';
}

/* Takes all up to the end of the next mention, and returns its name; nothing if there is none. */
static struct span take_mention(struct span *text, const char *host)
{
    const char *start = text->data;
    while (scan_past(text, "@")) {
        int before = text->data - 1 > start ? (unsigned char)text->data[-2] : ' ';
        /* In an address or a URL, as opposed to "@ann/@bo". */
        if (isalnum(before) || (before == '/' && text->data - 2 > start))
            continue;
        /* Only GitHub's names never have a dot. */
        struct span name = strcmp(host, DEFAULT_HOST) == 0
                               ? span_take_while(text, scan_is_word_byte)
                               : span_take_while(text, is_address_byte);
        while (span_take_suffix(&name, "."))
            *text = span_between(span_end(name), span_end(*text));
        struct span team = *text;
        if (name.len && span_take(&team, "/") && span_take_while(&team, scan_is_word_byte).len)
            *text = team;
        span_take(text, "[bot]");
        if (name.len && text->data - name.data <= MAX_MENTION)
            return span_between(name.data, text->data);
    }
    return span_of("");
}

void prose_add_mentions(struct arena *arena, const char *host, struct span prose,
                        struct names *mentions)
{
    for (struct span name;
         mentions->count < MAX_MENTIONS && (name = take_mention(&prose, host)).len;)
        names_add(arena, mentions, arena_string(arena, name));
}

struct span prose_take_sentence(struct span *prose)
{
    span_take_while(prose, isspace);
    size_t len = 0;
    for (char last = ' '; len < prose->len && prose->data[len] != '\n'; last = prose->data[len++])
        if (prose->data[len] == ' ' && (last == '.' || last == '!' || last == '?'))
            break;
    struct span sentence = span_head(*prose, len);
    *prose = span_from(*prose, len);
    return sentence;
}

static int is_between_words(int c)
{
    return !isalnum(c) && c != '@';
}

static size_t slot_of(struct span phrase)
{
    return digest_of(phrase) % SLOTS;
}

/* `phrase` is between two "|". Nearly all are ruled out by their digest, which is far quicker. */
static unsigned cue_of(const char *phrase, size_t len)
{
    static bool is_used[SLOTS], is_filled;
    for (size_t i = 0; !is_filled && i < COUNT_OF(cues); i++)
        for (struct span rest = span_of(cues[i].phrases); rest.len;)
            is_used[slot_of(span_take_until(&rest, '|'))] = true;
    is_filled = true;
    if (!is_used[slot_of(span_between(phrase + 1, phrase + 1 + len))])
        return 0;
    for (size_t i = 0; i < COUNT_OF(cues); i++)
        if (strstr(cues[i].phrases, phrase))
            return cues[i].cue;
    return 0;
}

static unsigned cues_in(struct span sentence)
{
    enum { MAX_WORD = 15 };
    struct span end = span_trim_end(sentence);
    unsigned found = span_find(sentence, "? ") || span_find(sentence, "?)") ||
                             span_take_suffix(&end, "?") || span_find(sentence, "\uff1f")
                         ? ASKS
                         : 0;
    /* It holds "|PREVIOUS WORD|", and then "|WORD|" at its end. */
    char phrase[2 * MAX_WORD + 4] = "|";
    for (size_t at = 1; span_take_while(&sentence, is_between_words), sentence.len;) {
        bool is_mention = span_take(&sentence, "@");
        struct span word = span_head(span_take_while(&sentence, scan_is_word_byte), MAX_WORD);
        word = is_mention ? span_of("@") : word;
        phrase[at] = ' ';
        for (size_t i = 0; i < word.len; i++)
            phrase[at + 1 + i] = (char)tolower((unsigned char)word.data[i]);
        memcpy(phrase + at + 1 + word.len, "|", 2);
        found |= cue_of(phrase, at + word.len);
        phrase[at] = '|';
        found |= cue_of(phrase + at, word.len);
        memmove(phrase + 1, phrase + at + 1, word.len);
        at = 1 + word.len;
    }
    return found;
}

/* The people whom one sentence names. What follows is for them too, until others are named. */
struct address {
    struct names names;
    unsigned own, following; /* cues */
};

static void sort_mentions(struct arena *arena, const struct address *address, struct notice *notice)
{
    bool is_third_person = (address->own & (CREDITS | ASKS | HAS_NEWS)) == CREDITS;
    unsigned all = address->own | (is_third_person ? 0 : address->following);
    bool is_aside = is_third_person || address->own & COPIES ||
                    (address->own & THANKS && !(all & HAS_NEWS) && !(address->own & OBJECTS));
    struct remarks *remarks = &notice->remarks;
    names_add_all(arena, &notice->mentions, &address->names);
    names_add_all(arena, is_aside && !(all & ASKS) ? &remarks->named : &remarks->addressed,
                  &address->names);
    if (all & ASKS)
        names_add_all(arena, &remarks->questioned, &address->names);
}

void prose_read(struct arena *arena, const struct markdown *text, struct notice *notice)
{
    struct remarks *remarks = &notice->remarks;
    struct address address = {0};
    bool is_first = true;
    for (struct span rest = text->prose, sentence; (sentence = prose_take_sentence(&rest)).len;) {
        struct address next = {.own = cues_in(sentence)};
        if (notice->mentions.count < MAX_MENTIONS)
            prose_add_mentions(arena, notice->key.host, sentence, &next.names);
        remarks->asks |= (next.own & ASKS) != 0;
        remarks->has_news |= (next.own & HAS_NEWS) != 0;
        bool names_another = next.names.count > 1 ||
                             (next.names.count && !person_is(next.names.items[0], notice->actor));
        remarks->is_directed |= is_first && names_another && !notice->extras.count &&
                                !(next.own & CREDITS) &&
                                (span_starts(sentence, "@") || next.own & THANKS);
        is_first = false;
        if (!next.names.count) {
            address.following |= next.own;
            continue;
        }
        sort_mentions(arena, &address, notice);
        address = next;
    }
    sort_mentions(arena, &address, notice);
}

static int is_in_clause(int c)
{
    return !strchr(",.;:!\n", c);
}

/* Whether a clause says something else, as in "Thanks, tests fail". */
static bool says_more_than_thanks(struct span prose)
{
    for (; prose.len; prose = span_from(prose, 1)) {
        struct span clause = span_take_while(&prose, is_in_clause), words = clause;
        while (span_take_while(&words, is_between_words), span_take(&words, "@"))
            span_take_while(&words, scan_is_word_byte);
        bool ends_list = span_starts(words, "for ") || span_starts(words, "and ");
        if (words.len && !ends_list && !(cues_in(clause) & (THANKS | COPIES | PRAISES)))
            return true;
    }
    return false;
}

bool prose_is_thanks(struct span prose)
{
    prose = span_trim(prose);
    if (prose.len > MAX_THANKS + USUAL_LOGIN * span_count(prose, '@') || span_find(prose, "`"))
        return false;
    unsigned found = cues_in(prose);
    return found & (THANKS | COPIES) && !(found & (ASKS | HAS_NEWS | OBJECTS)) &&
           !says_more_than_thanks(prose);
}

uint32_t prose_start(struct span prose)
{
    char letters[START];
    size_t count = 0;
    for (size_t i = 0; i < prose.len && count < START; i++)
        if (!isspace((unsigned char)prose.data[i]))
            letters[count++] = prose.data[i];
    return count < START ? 0
                         : (uint32_t)digest_of((struct span){.data = letters, .len = START}) | 1;
}
