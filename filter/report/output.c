/* Text for a terminal, and JSON. */
#include "report/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 80, MIN_COLUMNS = 60 };

bool output_is_terminal(void)
{
    return isatty(STDOUT_FILENO);
}

const char *paint(struct arena *arena, enum colour colour, const char *text)
{
    static const int codes[] = {[BOLD] = 1, [DIM] = 2, [GREEN] = 32, [RED] = 31, [YELLOW] = 33};
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (colour == PLAIN || (no_colour && *no_colour) ||
        (terminal && strcmp(terminal, "dumb") == 0) || !output_is_terminal())
        return text;
    return arena_printf(arena, "\033[%dm%s\033[0m", codes[colour], text);
}

size_t output_columns(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return DEFAULT_COLUMNS;
    return size.ws_col < MIN_COLUMNS ? MIN_COLUMNS : size.ws_col;
}

void print_wrapped(const char *text, size_t indent)
{
    size_t width = output_columns(), column = indent;
    for (struct span rest = span_of(text); rest.len;) {
        struct span word = span_take_until(&rest, ' ');
        if (column > indent && column + 1 + word.len >= width) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        }
        printf("%s%.*s", column > indent ? " " : "", (int)word.len, word.data);
        column += (column > indent) + word.len;
    }
    printf("\n");
}

const char *counted(struct arena *arena, int64_t count, const char *noun)
{
    return arena_printf(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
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

json_t *json_fields(const struct field *fields)
{
    json_t *object = json_object();
    for (; fields->name; fields++)
        if (json_object_set_new(object, fields->name, fields->value) != 0)
            out_of_memory();
    return object;
}

json_t *json_text(const char *text)
{
    struct arena arena = {0};
    json_t *value = text && *text ? json_string(text_block(&arena, span_of(text))) : json_null();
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
        json_array_append_new(array, json_text(*name));
    return array;
}

json_t *json_time(time_t when)
{
    struct arena arena = {0};
    json_t *value = json_text(when ? text_time(&arena, "%Y-%m-%dT%H:%M:%SZ", when) : NULL);
    arena_free(&arena);
    return value;
}
