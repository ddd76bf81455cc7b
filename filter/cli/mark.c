/* mute, unmute, follow and unfollow. */
#include "cli/cli.h"

static int mark_thread(struct invocation *call, const struct link *link)
{
    struct arena *arena = call->arena;
    const struct config *config = call->session.config;
    struct span verb = span_of(call->command->name);
    bool removes = span_take(&verb, "un");
    enum mark mark = (enum mark)name_index(mark_names, verb.data);
    const char *state = mark == MARK_MUTE ? "muted" : "followed";
    const char *thread = config_thread_name(arena, config, &link->key);

    struct marks marks = marks_load(arena, config);
    if (removes && marks_find(&marks, config, &link->key) != mark) {
        printf("%s was not %s.\n", thread, state);
        return EX_OK;
    }
    struct marked_thread line = {removes ? MARK_NONE : mark, link->key};
    if (!marks_store(arena, config, &line))
        return EX_CANTCREAT;
    printf("%s is %s %s.\n", thread, removes ? "no longer" : "now", state);
    return EX_OK;
}

int run_mark(struct invocation *call)
{
    if (!cli_start(call))
        return EX_CONFIG;
    if (call->arguments.count == 0)
        names_add(call->arena, &call->arguments, "-");
    ARRAY_OF(struct target) targets = {0};
    int status = EX_OK;
    ARRAY_EACH (argument, &call->arguments)
        if (status == EX_OK)
            status = cli_read_target(call, *argument, ARRAY_PUSH(call->arena, &targets));
    ARRAY_EACH (target, &targets)
        if (status == EX_OK)
            status = mark_thread(call, &target->link);
    return status;
}
