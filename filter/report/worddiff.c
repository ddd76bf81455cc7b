/* A diff by words, on the longest common subsequence. */
#include "gitbox/report/output.h"

#include <ctype.h>

/* Past this the changed middle is shown as one removal and one addition. */
enum { MAX_CELLS = 4 << 20 };

struct word {
    struct span text, space; /* and the white space after it */
};

struct words {
    struct word *items;
    size_t count;
};

struct diff {
    struct buf out;
    bool colour;
    struct words before, after;
};

static int is_word_byte(int c)
{
    return !isspace(c);
}

static struct words split(struct arena *arena, const char *text)
{
    struct words words = {0};
    for (struct span rest = span_of(text); rest.len;) {
        struct word *word = ARRAY_PUSH(arena, &words);
        word->text = span_take_while(&rest, is_word_byte);
        word->space = span_take_while(&rest, isspace);
    }
    return words;
}

static bool same(const struct diff *diff, size_t i, size_t j)
{
    return span_equal(diff->before.items[i].text, diff->after.items[j].text);
}

/* Adds the words from `from` up to `to`, between two marks. */
static void add_run(struct diff *diff, const struct words *words, size_t from, size_t to,
                    enum colour colour)
{
    if (from == to)
        return;
    struct arena *arena = diff->out.arena;
    const struct word *last = &words->items[to - 1];
    const char *run =
        arena_string(arena, span_between(words->items[from].text.data, last->space.data));
    if (colour != PLAIN)
        run = arena_printf(arena, colour == RED ? "[-%s-]" : "{+%s+}", run);
    if (diff->out.len && !isspace((unsigned char)diff->out.data[diff->out.len - 1]))
        buf_add_byte(&diff->out, ' ');
    buf_add_string(&diff->out, diff->colour ? paint(arena, colour, run) : run);
    buf_add(&diff->out, last->space);
}

/* lengths[i][j] is the length of the longest common subsequence from there to the ends. */
static uint16_t *tabulate(const struct diff *diff, size_t start, size_t rows, size_t columns)
{
    uint16_t *lengths = arena_alloc(diff->out.arena, (rows + 1) * (columns + 1) * sizeof *lengths);
    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            uint16_t *cell = &lengths[i * (columns + 1) + j], *below = cell + columns + 1;
            uint16_t longer = cell[1] > *below ? cell[1] : *below;
            *cell = same(diff, start + i, start + j) ? (uint16_t)(below[1] + 1) : longer;
        }
    }
    return lengths;
}

static void add_middle(struct diff *diff, size_t start, size_t rows, size_t columns)
{
    size_t removed_from = start, added_from = start;
    const uint16_t *lengths =
        (rows + 1) * (columns + 1) <= MAX_CELLS ? tabulate(diff, start, rows, columns) : NULL;
    for (size_t i = 0, j = 0; lengths && i < rows && j < columns;) {
        const uint16_t *cell = &lengths[i * (columns + 1) + j];
        if (same(diff, start + i, start + j)) {
            add_run(diff, &diff->before, removed_from, start + i, RED);
            add_run(diff, &diff->after, added_from, start + j, GREEN);
            add_run(diff, &diff->after, start + j, start + j + 1, PLAIN);
            removed_from = start + ++i;
            added_from = start + ++j;
        } else if (cell[columns + 1] >= cell[1]) {
            i++;
        } else {
            j++;
        }
    }
    add_run(diff, &diff->before, removed_from, start + rows, RED);
    add_run(diff, &diff->after, added_from, start + columns, GREEN);
}

const char *word_diff(struct arena *arena, const char *before, const char *after, bool colour)
{
    struct diff diff = {.out.arena = arena,
                        .colour = colour,
                        .before = split(arena, before),
                        .after = split(arena, after)};
    size_t start = 0, old_end = diff.before.count, new_end = diff.after.count;
    while (start < old_end && start < new_end && same(&diff, start, start))
        start++;
    while (old_end > start && new_end > start && same(&diff, old_end - 1, new_end - 1)) {
        old_end--;
        new_end--;
    }
    add_run(&diff, &diff.after, 0, start, PLAIN);
    add_middle(&diff, start, old_end - start, new_end - start);
    add_run(&diff, &diff.after, new_end, diff.after.count, PLAIN);
    return buf_string(&diff.out);
}
