/* The message or thread that a host or a reader hands to a command. */
#include "cli.h"

#include <string.h>
#include <unistd.h>

static int status_of(enum mbox_status status)
{
    return status == MBOX_OK ? EX_OK : status == MBOX_NOT_MAIL ? EX_DATAERR : EX_NOINPUT;
}

bool cli_take_delivery(const struct invocation *call, struct spool *message)
{
    if (!spool_drain(message, STDIN_FILENO))
        return false;
    if (mbox_holds_several(buf_span(&message->head)))
        complain("this looks like an mbox of several messages, but `%s` takes it as one; see "
                 "`import` and `collapse`",
                 call->command->name);
    return true;
}

int cli_read_message(struct invocation *call, const char *path, struct spool *message)
{
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        return cli_usage_error(call, "give %s, or pipe a message in", call->command->arguments);
    struct mbox file;
    int status = status_of(mbox_open(call->arena, path, &file));
    if (status == EX_OK && !mbox_has_more(&file)) {
        complain("%s is not mail: it is empty", file.name);
        status = EX_DATAERR;
    }
    if (status == EX_OK && !mbox_next(&file, message))
        status = EX_IOERR;
    if (status == EX_OK && mbox_has_more(&file))
        complain("%s holds several messages; only the first is used", file.name);
    mbox_close(&file);
    return status;
}

int cli_open_sources(struct invocation *call, struct sources *sources)
{
    if (call->arguments.count == 0 && isatty(STDIN_FILENO))
        return cli_usage_error(call, "name the files to %s, or pipe mail in", call->command->name);
    if (call->arguments.count == 0)
        names_add(call->arena, &call->arguments, "-");
    return status_of(sources_open(call->arena, &call->arguments, &call->config->trash, sources));
}

static int read_piped_target(struct invocation *call, struct target *target)
{
    struct spool message = spool_new(call->arena);
    int status = cli_read_message(call, "-", &message);
    /* The reader has chosen this message, so neither `sources` nor `trust` has a say. */
    struct recognition found = {0};
    if (status == EX_OK)
        found = notice_recognise(call->arena, &message, ~0U, time(NULL));
    spool_close(&message);
    if (status == EX_OK && !found.notice) {
        complain("this message is not a notice: %s", found.why_not);
        return EX_DATAERR;
    }
    if (found.notice) {
        const struct notice *notice = found.notice;
        *target = (struct target){
            .link = {.key = notice->key, .type = notice->type, .comment = notice->comment},
            .post = notice->post};
    }
    return status;
}

static int read_number(struct invocation *call, int64_t number, struct target *target)
{
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    struct thread_keys keys = report_numbered_threads(call->session, number);
    if (keys.count != 1)
        return keys.count                           ? EX_USAGE
               : session_read_ledger(call->session) ? EX_NOINPUT
                                                    : EX_TEMPFAIL;
    *target = (struct target){.link = {.key = keys.items[0], .comment = ""}, .post = POST_OPENING};
    return EX_OK;
}

static int read_target(struct invocation *call, const char *text, struct target *target)
{
    if (strcmp(text, "-") == 0)
        return read_piped_target(call, target);
    struct span digits = span_from(span_of(text), *text == '#');
    int64_t number;
    if (span_take_number(&digits, &number) && !digits.len)
        return read_number(call, number, target);
    if (!link_parse_reference(call->arena, span_of(text), &target->link))
        return cli_usage_error(call, "%s is neither a link to a thread nor a name like tvm#9126",
                               text);
    target->post = *target->link.comment ? target->link.comment : POST_OPENING;
    return EX_OK;
}

int cli_read_targets(struct invocation *call, struct targets *targets)
{
    if (call->arguments.count == 0)
        names_add(call->arena, &call->arguments, "-");
    ARRAY_EACH (argument, &call->arguments) {
        struct target *target = ARRAY_PUSH(call->arena, targets);
        int status = read_target(call, *argument, target);
        if (status != EX_OK)
            return status;
        target->link.key = session_resolve(call->session, &target->link);
        if (!*target->link.key.repo)
            return cli_usage_error(call, "no mail has come about %s, so name it as HOST/PROJECT#N",
                                   *argument);
    }
    return EX_OK;
}
