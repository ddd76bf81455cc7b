/* Templates. The input's lines are a template and the values from mail. */
#include "fuzz.h"

#include <string.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/folder.h"
#include "rules/template.h"

static void check_folder(struct arena *arena, const char *template,
                         const struct template_values *values, enum template_use use)
{
    struct span name = span_of(template_expand(arena, template, values, use));
    REQUIRE(!folder_check(name.data));
    REQUIRE(span_count(name, '/') == span_count(span_of(template), '/'));
    REQUIRE(use != TEMPLATE_FOLDER || span_count(name, '.') == span_count(span_of(template), '.'));
    REQUIRE(!strchr(folder_dir(arena, LAYOUT_MAILDIRPP, name.data), '/'));
    for (const char *c = folder_dir(arena, LAYOUT_FS, name.data); *c; c++)
        REQUIRE(*c >= ' ' && *c <= '~');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct span rest = {(const char *)data, size};
    const char *template = text_line(&arena, span_take_until(&rest, '\n'));
    struct notice notice = {.date = (time_t)size << 24};
    struct template_values values = {&notice};
    values.repo = arena_string(&arena, span_take_until(&rest, '\n'));
    notice.key.host = values.repo;
    values.author = values.reviewer = arena_string(&arena, span_take_until(&rest, '\n'));
    notice.list = arena_string(&arena, span_take_until(&rest, '\n'));
    notice.actor = arena_string(&arena, rest);

    if (!template_check(&arena, template, TEMPLATE_TAG)) {
        const char *tag = template_expand(&arena, template, &values, TEMPLATE_TAG);
        REQUIRE(!template_has_variables(tag) && !template_check(&arena, tag, TEMPLATE_TAG));
    }
    if (!template_check(&arena, template, TEMPLATE_FOLDER)) {
        check_folder(&arena, template, &values, TEMPLATE_FOLDER);
        check_folder(&arena, template, &values, TEMPLATE_FOLDER_WITH_DOTS);
    }
    arena_free(&arena);
    return 0;
}
