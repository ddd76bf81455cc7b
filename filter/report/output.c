/* Text for a terminal, and JSON. */
#include "gitbox/report/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 80, MIN_COLUMNS = 60, DEFAULT_ROWS = 24 };

static const struct terminal {
    bool is_known, is_there;
    struct winsize size;
} * terminal(void)
{
    static struct terminal terminal;
    if (!terminal.is_known) {
        terminal = (struct terminal){.is_known = true, .is_there = isatty(STDOUT_FILENO)};
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal.size);
    }
    return &terminal;
}

bool output_is_terminal(void)
{
    return terminal()->is_there;
}

static bool takes_escapes(void)
{
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    return output_is_terminal() && !(no_colour && *no_colour) &&
           !(kind && strcmp(kind, "dumb") == 0);
}

const char *paint(struct arena *arena, enum colour colour, const char *text)
{
    static const int codes[] = {[BOLD] = 1, [DIM] = 2, [GREEN] = 32, [RED] = 31, [YELLOW] = 33};
    if (colour == PLAIN || !*text || !takes_escapes())
        return text;
    return arena_printf(arena, "\033[%dm%s\033[0m", codes[colour], text);
}

const char *hyperlink(struct arena *arena, const char *url, const char *text)
{
    if (!*url || !takes_escapes())
        return text;
    return arena_printf(arena, "\033]8;;%s\033\\%s\033]8;;\033\\", url, text);
}

size_t output_columns(void)
{
    size_t columns = terminal()->size.ws_col;
    return !columns ? DEFAULT_COLUMNS : columns < MIN_COLUMNS ? MIN_COLUMNS : columns;
}

size_t output_rows(void)
{
    return terminal()->size.ws_row ? terminal()->size.ws_row : DEFAULT_ROWS;
}

/* Pasted text can have Unicode's separators of lines and paragraphs, which are white space. */
const char *printable_block(struct arena *arena, struct span text)
{
    struct buf plain = {.arena = arena};
    for (const char *found; (found = span_find(text, "\xE2\x80"));) {
        buf_add(&plain, span_between(text.data, found));
        text = span_between(found, span_end(text));
        if (span_take(&text, "\u2028") || span_take(&text, "\u2029"))
            buf_add_byte(&plain, '\n');
        else if (span_take(&text, "\xE2\x80"))
            buf_add_string(&plain, "\xE2\x80");
    }
    buf_add(&plain, text);
    return text_block(arena, buf_span(&plain));
}

const char *printable(struct arena *arena, const char *text)
{
    return text_line(arena, span_of(printable_block(arena, span_of(text))));
}

const char *printable_name(struct arena *arena, const char *person)
{
    return printable(arena, person_name(arena, person));
}

const char *printable_url(struct arena *arena, const struct thread_key *key,
                          const struct thread *thread, const char *post)
{
    return text_token(arena, span_of(thread_url(arena, key, thread, post)));
}

const char *shortened(struct arena *arena, const char *line, size_t columns)
{
    return arena_string(arena, span_trim_end(span_of(text_fit(arena, line, columns))));
}

const char *time_for_programs(struct arena *arena, time_t when)
{
    return text_time(arena, "%Y-%m-%dT%H:%M:%SZ", when);
}

const char *time_for_people(struct arena *arena, time_t when)
{
    return text_time(arena, "%Y-%m-%d %H:%M:%S UTC", when);
}

const char *local_day(struct arena *arena, time_t when)
{
    return text_local_time(arena, "%Y-%m-%d", when);
}

const char *thread_short_name(const char *name)
{
    struct span rest = span_of(name);
    span_take(&rest, "apache/");
    return rest.data;
}

const char *age_in_brief(struct arena *arena, time_t seconds)
{
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, YEAR = 365 * DAY };
    static const struct {
        time_t from, unit;
        char letter;
    } units[] = {{.from = 2 * YEAR, .unit = YEAR, .letter = 'y'},
                 {.from = 2 * DAY, .unit = DAY, .letter = 'd'},
                 {.from = HOUR, .unit = HOUR, .letter = 'h'},
                 {.from = 0, .unit = MINUTE, .letter = 'm'}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (seconds >= units[i].from)
            return arena_printf(arena, "%d%c", (int)(seconds / units[i].unit), units[i].letter);
    return "0m";
}

void print_wrapped_at(const char *text, const char *margin)
{
    size_t width = output_columns(), indent = strlen(margin), column = indent;
    for (struct span rest = span_of(text); rest.len;) {
        struct span word = span_take_until(&rest, ' ');
        if (column > indent && column + 1 + word.len >= width) {
            printf("\n%s", margin);
            column = indent;
        }
        printf("%s%.*s", column > indent ? " " : "", (int)word.len, word.data);
        column += (column > indent) + word.len;
    }
    printf("\n");
}

void print_wrapped(const char *text, size_t indent)
{
    char margin[MIN_COLUMNS];
    (void)snprintf(margin, sizeof margin, "%*s", (int)indent, "");
    print_wrapped_at(text, margin);
}

const char *counted(struct arena *arena, int64_t count, const char *noun)
{
    return arena_printf(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static int largest_first(const void *a, const void *b)
{
    const struct tally *left = a, *right = b;
    if (left->mails != right->mails)
        return left->mails > right->mails ? -1 : 1;
    return strcmp(left->name, right->name);
}

void tallies_sort(struct tallies *tallies)
{
    if (tallies->count)
        qsort(tallies->items, tallies->count, sizeof *tallies->items, largest_first);
}

void print_json(json_t *value, const char *after)
{
    char *text = value ? json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII) : NULL;
    if (!text)
        out_of_memory();
    printf("%s%s", text, after);
    free(text);
    json_decref(value);
}

void print_json_item(json_t *value, size_t before)
{
    printf("%s", before ? ",\n" : "");
    print_json(value, "");
}

void print_list_end(size_t count, const char *nothing, bool json)
{
    if (json)
        printf("]\n");
    else if (!count && output_is_terminal())
        printf("%s\n", nothing);
}

json_t *json_fields(const struct field *fields)
{
    json_t *object = json_object();
    for (; fields->name; fields++)
        if (json_object_set_new(object, fields->name, fields->value) != 0)
            out_of_memory();
    return object;
}

void json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        out_of_memory();
}

json_t *json_text(const char *text)
{
    struct arena arena = {0};
    json_t *value =
        text && *text ? json_string(printable_block(&arena, span_of(text))) : json_null();
    arena_free(&arena);
    return value;
}

json_t *json_person(const char *person)
{
    struct arena scratch = {0};
    json_t *name = json_text(person_name(&scratch, person));
    arena_free(&scratch);
    return name;
}

json_t *json_names(const struct names *names)
{
    json_t *array = json_array();
    ARRAY_EACH (name, names)
        json_append(array, json_text(*name));
    return array;
}

json_t *json_time(time_t when)
{
    struct arena arena = {0};
    json_t *value = json_text(when ? time_for_programs(&arena, when) : NULL);
    arena_free(&arena);
    return value;
}

json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}
